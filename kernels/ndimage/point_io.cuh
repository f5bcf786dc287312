// How a thread finds the position of a gather's point, and writes its result.
#pragma once

#include <array>

#include <batten/ndimage/detail/point_position.hpp>

#include "kernels/core/shared.cuh"
#include "kernels/ndimage/gpu.hpp"

namespace batten::detail::ndimage::gpu {

/// Copies an item's stored map into shared memory. The whole block calls it.
template <class V>
BATTEN_DEVICE void load_item_map(const Gather& job, Index item, PointMap& map) {
  bool is_bad = false;
  BATTEN_NO_UNROLL
  for (int entry = thread_index(); entry < job.positions.stored_entries(); entry += block_size())
    is_bad = !job.positions.read_entry(rank_of<V>(job), item, entry, map) || is_bad;
  if (!sync_block_any(is_bad)) return;
  if (thread_index() == 0) map.spoil();
  sync_block();
}

/// What load_item_map has filled, if the job has stored maps.
template <class Job>
BATTEN_DEVICE const PointMap* map_in(const Job& job, const SharedArray<PointMap>& item_map) {
  return job.has_stored_maps() ? &item_map[0] : nullptr;
}

template <class V, class Job>
BATTEN_DEVICE typename V::Position position_of(const Job& job,
                                               const SharedArray<PointMap>& item_map,
                                               const GatherPoint<V::kAxes>& point) {
  return ndimage::position_of<V>(job, map_in(job, item_map), point);
}

/// `offset` is the point's and the channel's, in bytes.
template <class V, class Job>
BATTEN_DEVICE void write_sums(const Job& job, const Sums<V>& sums, Index offset) {
  // A job that truncates is in float64.
  constexpr bool kMayTruncate = Job::kMayWriteIntegers && sizeof(sums.value) == sizeof(double);
  const auto value = kMayTruncate && job.truncates ? truncated(sums.value) : sums.value;
  if (!V::kWithSlopes || job.output().data != nullptr) job.output().write(value, offset);
  if constexpr (V::kWithSlopes) {
    const int first_axis = V::kAxes - rank_of<V>(job);
    std::array<typename V::Real, V::kAxes> slopes;
    BATTEN_UNROLL
    for (int axis = 0; axis < V::kAxes; ++axis) slopes[axis] = sums.slopes[axis];
    Target{job.gradient, job.output().type}.write(
        slopes, [&](int axis) { return offset + (axis - first_axis) * job.gradient_stride; },
        [&](int axis) { return axis >= first_axis; });
  }
}

}  // namespace batten::detail::ndimage::gpu
