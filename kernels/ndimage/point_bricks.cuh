// Bricks in which each thread has one point, for the jobs that derive from a gather.
#pragma once

#include <algorithm>
#include <array>

#include "kernels/ndimage/bricks.cuh"
#include "kernels/ndimage/point_io.cuh"

namespace batten::detail::ndimage::gpu {

/// A thread's point, and its block's item and channels.
template <class V>
struct BrickPoint {
  PointIndices<V> indices;
  bool exists;  ///< A brick may reach past the points.
  Index item;
  Index first_channel;
  Index end_channel;
};

/// A block's number has a digit for each axis of the points, from the last to the first, and then
/// for the group of channels and the item.
class PointBricks {
 public:
  /// A block has whole warps, and at most 2^thread_bits threads. bricks.cu defines it.
  PointBricks(const Gather& job, int thread_bits, Index group_channels);

  [[nodiscard]] Launch shape(int shared_bytes) const { return {blocks_, threads_, shared_bytes}; }

  /// Also loads `item_map`, if the job has stored maps. The whole block calls it.
  template <class V>
  [[nodiscard]] BATTEN_DEVICE BrickPoint<V> take(const Gather& job,
                                                 const SharedArray<PointMap>& item_map) const {
    constexpr int kFirstAxis = GatherPoint<V::kAxes>::kFirstAxis;
    BrickPoint<V> point{};
    point.exists = true;
    unsigned block = block_index();
    BATTEN_UNROLL
    for (int a = kMaxRank - 1; a >= kFirstAxis; --a) {
      const BrickAxis& axis = points_[a];
      const int place = (thread_index() >> axis.shift) & ((1 << axis.bits) - 1);
      point.indices[a - kFirstAxis] = (Index{axis.bricks.divide(block)} << axis.bits) + place;
      point.exists = point.exists && point.indices[a - kFirstAxis] < job.to[a].extent;
    }
    point.first_channel = groups_.divide(block) * group_channels_;
    point.end_channel = std::min(point.first_channel + group_channels_, job.channels.count());
    point.item = block;
    if (job.has_stored_maps()) load_item_map<V>(job, point.item, item_map[0]);
    return point;
  }

 private:
  std::array<BrickAxis, kMaxRank> points_{};
  Index group_channels_;
  Divisor groups_;
  int threads_;
  Index blocks_;
};

}  // namespace batten::detail::ndimage::gpu
