// The position of one point of a gather.
#pragma once

#include <array>

#include <batten/ndimage/detail/gather.hpp>

namespace batten::detail::ndimage {

/// The same Variant in float64.
template <class V>
using InFloat64 = Variant<V::kOrder, V::kRank, double, V::kWithSlopes>;

/// A point's indices in its job's block of the output.
template <class V>
using PointIndices = std::array<Index, GatherPoint<V::kAxes>::kAxes>;

/// The point with those indices in one item.
template <class V>
BATTEN_INLINE GatherPoint<V::kAxes> point_in_item(const Gather& job, Index item,
                                                  const PointIndices<V>& indices) {
  auto point = GatherPoint<V::kAxes>::at(job, indices);
  point.table_offset += item * job.positions.table_item_stride;
  point.output_offset += item * job.items.output;
  return point;
}

/// The vector that the table holds for the point at `offset`.
template <class V, class Job>
BATTEN_INLINE typename V::Position read_table(const Job& job, Index offset) {
  const auto read = job.table().template read<double, V::kAxes>([&](int r) {
    return offset + (r < rank_of<V>(job) ? r : 0) * job.positions.coordinate_stride;
  });
  typename V::Position x;
  BATTEN_UNROLL
  for (int r = 0; r < V::kAxes; ++r) x[r] = read[r];
  return x;
}

/// If the job has stored maps, `item_map` is that of the point's item.
template <class V, class Job>
BATTEN_INLINE typename V::Position position_of(const Job& job, const PointMap* item_map,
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
  // One reference to either map would make a GPU's compiler copy the job to local memory.
  if (job.has_stored_maps()) return mapped_by(*item_map, job.kind());
  return mapped_by(job.positions.map, job.kind());
}

}  // namespace batten::detail::ndimage
