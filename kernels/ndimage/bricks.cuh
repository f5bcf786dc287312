// How a gather's items, points and channels are shared out. A block takes a compact brick of
// points, because near points mostly read near samples, and those then come from the cache.
#pragma once

#include <algorithm>
#include <array>

#include <batten/ndimage/detail/gather.hpp>

#include "kernels/core/primitives.cuh"
#include "kernels/ndimage/gpu.hpp"
#include "kernels/ndimage/lean.hpp"

namespace batten::detail::ndimage::gpu {

/// How one axis is shared among blocks, threads and a thread's turns.
struct BrickAxis {
  Divisor bricks;
  int shift = 0;  ///< A thread's place in the brick is `bits` bits of its number, from this one up.
  int bits = 0;
  int turns = 1;  ///< Each moves a thread on by 2^bits.
  Lean lean;      ///< Under stored maps, the steepest that there are bricks for.

  /// Those of a thread's turns that are within the axis, and the index of the first.
  struct Share {
    Index first;
    int turns;
  };

  /// Takes this axis's digit out of `block`. `lag` is the thread's Lean::lag.
  BATTEN_DEVICE Share share(unsigned& block, int thread, Index extent, int lag = 0) const {
    const int place = (thread >> shift) & ((1 << bits) - 1);
    Index first = Index{bricks.divide(block)} * (turns << bits) + place;
    int skipped = 0;
    if (lag != 0) {
      first -= lag;
      skipped = first < 0 ? -(static_cast<int>(first) >> bits) : 0;
      first += skipped << bits;
    }
    const Index within = ((extent - first - 1) >> bits) + 1;
    return {first, std::max(0, static_cast<int>(std::min<Index>(turns - skipped, within)))};
  }
};

/// A block's number has a digit for each axis of the points, from the last to the first, and then
/// for the channels and the item.
struct Bricks {
  std::array<BrickAxis, kMaxRank> points;  ///< At most one has several turns, and at most 32.
  PointMove turn;
  RowFollower
      follower;  ///< Under stored maps, each block finds its own leans with it, if it is set.

  BrickAxis channels;  ///< The fastest axis of the channels.
  Gather::Channel channel_turn;

  Divisor per_item;
};

struct BrickPlan {
  Bricks bricks;
  Launch shape;  ///< One block a brick, of whole warps.
};

[[nodiscard]] BrickPlan plan_bricks(const Gather& job, int multiprocessors);

}  // namespace batten::detail::ndimage::gpu
