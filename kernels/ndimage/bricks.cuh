// How a gather's items, points and channels are shared out. A block takes a compact brick of
// points, because near points mostly read near samples, and those then come from the cache.
#pragma once

#include <algorithm>
#include <array>

#include <batten/ndimage/detail/gather.hpp>

#include "kernels/core/primitives.cuh"
#include "kernels/ndimage/gpu.hpp"

namespace batten::detail::ndimage::gpu {

/// Under an oblique matrix, a warp whose points lie along a row of the output would read across
/// many rows of the input. Leaning the brick, by moving each lane back along the slower axes, makes
/// it follow one row instead.
struct Lean {
  static constexpr int kFractionBits = 16;

  int slope = 0;  ///< In fixed point, like `bias`.
  int bias = 0;
  int lane_mask = 0;  ///< Lanes that differ only in other bits move together.

  /// It is never negative.
  [[nodiscard]] BATTEN_INLINE int lag(int lane) const {
    return (bias + slope * (lane & lane_mask)) >> kFractionBits;
  }

  [[nodiscard]] int greatest_lag() const { return std::max(lag(0), lag(kWarpSize - 1)); }
};

/// How one axis is shared among blocks, threads and a thread's turns.
struct BrickAxis {
  Divisor bricks;
  int shift = 0;  ///< A thread's place in the brick is `bits` bits of its number, from this one up.
  int bits = 0;
  int turns = 1;  ///< Each moves a thread on by 2^bits.
  Lean lean;

  /// Those of a thread's turns that are within the axis, and the index of the first.
  struct Share {
    Index first;
    int turns;
  };

  /// Takes this axis's digit out of `block`. The axis leans only if `may_lean`.
  BATTEN_DEVICE Share share(unsigned& block, int thread, Index extent, bool may_lean) const {
    const int place = (thread >> shift) & ((1 << bits) - 1);
    Index first = Index{bricks.divide(block)} * (turns << bits) + place;
    int skipped = 0;
    if (may_lean) {
      first -= lean.lag(thread);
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
