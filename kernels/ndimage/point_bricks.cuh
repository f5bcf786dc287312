// Compact bricks, for the jobs that derive from a gather. A block takes a few in turn, each of
// which has one point for each thread.
#pragma once

#include <algorithm>
#include <array>

#include "kernels/ndimage/bricks.cuh"
#include "kernels/ndimage/edge_turns.cuh"
#include "kernels/ndimage/point_io.cuh"

namespace batten::detail::ndimage::gpu {

/// A thread's points, and its block's item and channels.
template <class V>
struct ThreadPoints {
  PointIndices<V> first;
  int turns;  ///< Those that are within the points.
  Index item;
  Index first_channel;
  Index end_channel;
};

/// A block's number has a digit for each axis of the points, from the last to the first, and then
/// for the group of channels and the item.
class PointBricks {
 public:
  static constexpr int kMostTurns = 16;

  /// A block has whole warps, and at most 2^thread_bits threads. The fastest axis gets
  /// `fastest_lead` more of those bits than the next. A block takes several turns only while
  /// there are `blocks_wanted`. bricks.cu defines it.
  PointBricks(const Gather& job, int thread_bits, int fastest_lead, Index group_channels,
              Index blocks_wanted);

  [[nodiscard]] Launch shape(int shared_bytes) const { return {blocks_, threads_, shared_bytes}; }
  [[nodiscard]] int warps() const { return threads_ / kWarpSize; }

  [[nodiscard]] BATTEN_INLINE const PointMove& turn() const { return turn_; }

  /// The block's turns. No thread has more than thread 0.
  template <class V>
  [[nodiscard]] BATTEN_DEVICE int block_turns(const Gather& job) const {
    return share<V>(job, 0).turns;
  }

  template <class V>
  [[nodiscard]] BATTEN_DEVICE ThreadPoints<V> share(const Gather& job, int thread) const {
    constexpr int kFirstAxis = GatherPoint<V::kAxes>::kFirstAxis;
    ThreadPoints<V> points{};
    points.turns = 1;
    unsigned block = block_index();
    BATTEN_UNROLL
    for (int a = kMaxRank - 1; a >= kFirstAxis; --a) {
      const BrickAxis::Share own = points_[a].share(block, thread, job.to[a].extent);
      points.first[a - kFirstAxis] = own.first;
      points.turns *= own.turns;
    }
    points.first_channel = groups_.divide(block) * group_channels_;
    points.end_channel = std::min(points.first_channel + group_channels_, job.channels.count());
    points.item = block;
    return points;
  }

 private:
  std::array<BrickAxis, kMaxRank> points_{};
  PointMove turn_{};
  Index group_channels_;
  Divisor groups_;
  int threads_;
  Index blocks_;
};

/// Starts fetching a point's entry in the table, and its first value. Without this, each turn would
/// wait for memory twice.
template <class V, class Job>
BATTEN_DEVICE void prefetch_point(const Job& job, const GatherPoint<V::kAxes>& point) {
  prefetch(job.values.data + point.output_offset);
  if (!reads_table(job.kind())) return;
  BATTEN_UNROLL
  for (int r = 0; r < V::kRank; ++r)
    prefetch(job.table().data + point.table_offset + r * job.positions.coordinate_stride);
}

}  // namespace batten::detail::ndimage::gpu
