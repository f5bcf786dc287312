// How a thread finds the position of a gather's point, and writes its result.
#pragma once

#include <array>

#include <batten/ndimage/detail/gather.hpp>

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

/// The vector that the table holds for the point at `offset`.
template <class V, class Job>
BATTEN_DEVICE typename V::Position read_table(const Job& job, Index offset) {
  const auto read = job.table().template read<double, V::kAxes>([&](int r) {
    return offset + (r < rank_of<V>(job) ? r : 0) * job.positions.coordinate_stride;
  });
  typename V::Position x;
  BATTEN_UNROLL
  for (int r = 0; r < V::kAxes; ++r) x[r] = read[r];
  return x;
}

/// `item_map` is what load_item_map has filled, if the job has stored maps.
template <class V, class Job>
BATTEN_DEVICE typename V::Position position_of(const Job& job,
                                               const SharedArray<PointMap>& item_map,
                                               const GatherPoint<V::kAxes>& point) {
  const int rank = rank_of<V>(job);
  const int point_rank = Job::kMayMapMoreAxes ? job.positions.point_rank : rank;
  const auto mapped_by = [&](const PointMap& map, PositionKind kind) {
    return map.at<V::kAxes>(kind, rank, point_rank, point.indices);
  };
  if (reads_table(job.kind())) {
    const typename V::Position entry = read_table<V>(job, point.table_offset);
    if (job.kind() == PositionKind::table) return entry;
    return job.positions.displaced(mapped_by(job.positions.map, PositionKind::matrix), rank, entry);
  }
  // One reference to either map would make the compiler copy the job to local memory.
  if (job.has_stored_maps()) return mapped_by(item_map[0], job.kind());
  return mapped_by(job.positions.map, job.kind());
}

/// `offset` is the point's and the channel's, in bytes.
template <class V, class Job>
BATTEN_DEVICE void write_sums(const Job& job, const Sums<V>& sums, Index offset) {
  if (!V::kWithSlopes || job.output().data != nullptr) job.output().write(sums.value, offset);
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
