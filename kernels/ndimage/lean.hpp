// Under an oblique matrix, a warp whose points lie along a row of the output would read across many
// rows of the input. Leaning its brick, by moving each lane back along the slower axes of the
// output, makes it follow one row instead.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>

#include <batten/ndimage/detail/gather.hpp>

#include "kernels/core/primitives.cuh"
#include "kernels/ndimage/gpu.hpp"

namespace batten::detail::ndimage::gpu {

/// The axes of the points that can lean start here.
inline constexpr int kFirstLeaningAxis = kMaxRank - kMaxFixedRank;

/// Along each of those, in points a lane.
using Rises = std::array<float, kMaxFixedRank>;

struct Lean {
  static constexpr int kOne = 1 << 16;  ///< In the fixed point of `slope`.

  int slope = 0;
  int lane_mask = 0;  ///< Lanes that differ only in other bits move together.

  /// For a warp that rises by `rise` points a lane, in groups of `lanes`.
  static Lean of(float rise, int lanes) {
    return {static_cast<int>(-rise * kOne), kWarpSize - lanes};
  }

  /// The lean that is nearest to a finite rise, and no steeper than this one.
  [[nodiscard]] BATTEN_INLINE Lean towards(float rise) const {
    const auto steepest = static_cast<float>(std::abs(slope));
    return {static_cast<int>(std::fmin(std::fmax(-rise * kOne, -steepest), steepest)), lane_mask};
  }

  /// It is never negative.
  [[nodiscard]] BATTEN_INLINE int lag(int lane) const {
    const int steps = slope < 0 ? ~lane & lane_mask : lane & lane_mask;
    return static_cast<int>(static_cast<unsigned>(std::abs(slope) * steps + kOne / 2) / kOne);
  }

  [[nodiscard]] int greatest_lag() const { return std::max(lag(0), lag(kWarpSize - 1)); }
};

/// Finds how a warp must rise so that only the input's fastest coordinate changes.
struct RowFollower {
  std::int8_t input_axis = -1;  ///< The fastest.
  std::int8_t lane_axis = 0;    ///< The axis of the lanes, counted from kFirstLeaningAxis.

  [[nodiscard]] BATTEN_INLINE bool is_set() const { return input_axis >= 0; }

  /// For a square matrix of rank 2 or 3. The direction is at right angles to its other rows.
  [[nodiscard]] BATTEN_INLINE Rises rises(const PointMap& map, int rank) const {
    const auto row = [&](int later) {
      const auto& factors = map.rows[(input_axis + later) % rank].factors;
      const auto at = [&](int a) { return static_cast<float>(factors[kFirstLeaningAxis + a]); };
      return Rises{rank == 3 ? at(0) : 0, at(1), at(2)};
    };
    const Rises a = row(1);
    const Rises b = rank == 3 ? row(2) : Rises{1, 0, 0};
    const Rises way{a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2],
                    a[0] * b[1] - a[1] * b[0]};
    const float slower = lane_axis == 0 ? way[0] : way[1];
    const float inverse = 1 / (lane_axis == 2 ? way[2] : slower);
    const auto rise = [&](int axis) { return axis == lane_axis ? 0 : way[axis] * inverse; };
    return {rise(0), rise(1), rise(2)};
  }

  /// False if a rise is NaN.
  BATTEN_INLINE static bool are_within(const Rises& rises, float steepest) {
    const auto is_within = [&](int axis) { return std::fabs(rises[axis]) <= steepest; };
    return is_within(0) && is_within(1) && is_within(2);
  }
};

/// Renumbers the threads of a brick that is a warp wide and at least four rows high, so that each
/// warp is 8 by 4. That reads few rows of the input at any angle.
BATTEN_INLINE int in_compact_warps(int thread) {
  const int swapped = ((thread >> 2) ^ thread) & 0b11000;
  return thread ^ swapped ^ (swapped << 2);
}

}  // namespace batten::detail::ndimage::gpu
