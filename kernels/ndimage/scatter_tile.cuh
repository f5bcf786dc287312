// Near points share most of their taps, so a block first sums its points' terms in a tile of shared
// memory, and then adds each cell of the tile to the global sums once.
//
// A tile is the bounding box of the stencils that lie in the interior. Each adds at most one term
// to a cell.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <limits>

#include <batten/ndimage/detail/scatter.hpp>

#include "kernels/core/shared.cuh"
#include "kernels/core/warp_reduce.cuh"
#include "kernels/ndimage/adjoint_tuning.hpp"
#include "kernels/ndimage/gpu.hpp"

namespace batten::detail::ndimage::gpu {

/// What a term adds to a word of the sums, as high 2^kLowBits + low. Shared memory has atomic
/// addition only in 32 bits, and a block's limbs of either kind cannot overflow those.
struct Limbs {
  static constexpr int kLowBits = 20;
  static_assert(FixedSums::kMostTermBits - kLowBits + tuning::scatter::kMostTilePointBits < 31);

  int high;
  int low;

  BATTEN_DEVICE static Limbs of(const FixedSums& sums, double term, int word) {
    const std::int64_t part = sums.part_of(term, word);
    return {static_cast<int>(part >> kLowBits), static_cast<int>(part & ((1 << kLowBits) - 1))};
  }

  /// For sums of one word. It needs no float64, and no conversion, which most cards are slow at.
  BATTEN_DEVICE static Limbs of(const FixedSums& /*sums*/, float term, int /*word*/) {
    // A sum with this constant holds a whole number in its last bits.
    constexpr float kLowRounder = 0x1.8p23F;
    constexpr float kHighRounder = kLowRounder * (1 << kLowBits);
    const float high = term + kHighRounder;
    const float low = (term - (high - kHighRounder)) + kLowRounder;
    return {steps_between(kHighRounder, high), steps_between(kLowRounder, low)};
  }

  [[nodiscard]] BATTEN_DEVICE Atomic64 joined() const {
    const std::int64_t sum = std::int64_t{high} * (1 << kLowBits) + low;
    return static_cast<Atomic64>(sum);
  }

 private:
  BATTEN_DEVICE static int steps_between(float from, float to) {
    return static_cast<int>(std::bit_cast<unsigned>(to) - std::bit_cast<unsigned>(from));
  }
};

/// Within two units of its last place. A division would need a call, and so registers to spare.
BATTEN_DEVICE float rough_inverse(float value) {
#ifdef __CUDA_ARCH__
  return __fdividef(1, value);
#else
  return 1 / value;
#endif
}

struct TileMemory {
  SharedArray<int> bounds;  ///< For each warp, the two ends of its box along each axis.
  SharedArray<int> high_limbs;
  SharedArray<int> low_limbs;
};

/// Empties a block's tile, before a barrier. Every later use leaves it empty.
BATTEN_DEVICE void clear_tile(const TileMemory& memory) {
  for (int cell = thread_index(); cell < memory.high_limbs.count; cell += block_size())
    memory.high_limbs[cell] = memory.low_limbs[cell] = 0;
}

/// A point's weights and first taps, if it is in the interior. V has a fixed rank.
template <class V>
struct TilePoint : StencilWeights<V> {
  bool has_stencil = false;
  std::array<int, V::kRank> first_taps{};

  BATTEN_DEVICE Zone place(const SampleSpace& space, const typename V::Position& x) {
    std::array<AxisLocation<V>, V::kRank> at;
    has_stencil = true;
    BATTEN_UNROLL
    for (int r = 0; r < V::kRank; ++r) {
      at[r] = space.axes[r].locate_quickly<V>(x[r]);
      has_stencil = has_stencil && at[r].is_interior;
    }
    if (!has_stencil) [[unlikely]] {
      bool is_interior = true;
      BATTEN_UNROLL
      for (int r = 0; r < V::kRank; ++r) {
        if (at[r].is_interior) continue;
        if (!space.axes[r].reaches(x[r])) return Zone::outside;
        at[r] = space.axes[r].locate_in_interior<V>(x[r], space.mode);
        is_interior = is_interior && at[r].is_interior;
      }
      if (!is_interior) return Zone::edge;
      has_stencil = true;
    }
    BATTEN_UNROLL
    for (int r = 0; r < V::kRank; ++r) {
      first_taps[r] = at[r].first_tap;
      this->weigh(r, at[r].past_knot, space.cubic);
    }
    return Zone::interior;
  }
};

/// One thread's view of a tile, to which each thread brings Count points.
template <class V, int Count>
class ScatterTile {
  static constexpr int kRank = V::kRank;
  using Real = typename V::Real;

 public:
  static constexpr int kBounds = 2 * kRank;

  /// A tile with more cells than its points have terms would not pay.
  static constexpr int most_cells(int threads) {
    for (int r = 0; r < kRank; ++r) threads *= V::kTaps;
    return Count * threads;
  }

  BATTEN_DEVICE ScatterTile(const SampleSpace& space, const FixedSums& sums,
                            const TileMemory& memory)
      : sums_(sums), space_(space), memory_(memory) {}

  /// Gives point i a stencil if x is in the interior.
  BATTEN_DEVICE Zone place(int i, const typename V::Position& x) {
    return points_[i].place(space_, x);
  }

  [[nodiscard]] BATTEN_DEVICE bool has_stencil(int i) const { return points_[i].has_stencil; }

  /// Fits the tile around the block's stencils. Returns false if there are none, or if they lie too
  /// far apart. The whole block calls it, and then either add() or a barrier.
  BATTEN_DEVICE bool fit() {
    const std::array<int, kBounds> bounds = block_bounds();
    if (bounds[0] == kNoBound) return false;
    cells_ = 1;
    BATTEN_UNROLL
    for (int r = kRank - 1; r >= 0; --r) {
      const int extent = -bounds[kRank + r] - bounds[r] + V::kTaps;
      if (Index{cells_} * extent > memory_.high_limbs.count) return false;
      pitches_[r] = cells_;
      BATTEN_UNROLL
      for (int i = 0; i < Count; ++i)
        firsts_[i] += has_stencil(i) ? (points_[i].first_taps[r] - bounds[r]) * cells_ : 0;
      cells_ *= extent;
      corner_ = add_wide_product(corner_, bounds[r], static_cast<int>(space_.axes[r].pitch));
    }
    return true;
  }

  /// Adds each point's scaled value, which is finite, to one word of the slice that starts at
  /// `first_cell`. The whole block calls it, with a barrier between two calls. A point with no
  /// stencil has the value 0.
  BATTEN_DEVICE void add(const std::array<Real, Count>& values, Index first_cell, int word) const {
    BATTEN_UNROLL
    for (int i = 0; i < Count; ++i) {
      if (values[i] == 0) continue;
      spread(Stencil{points_[i], pitches_}, firsts_[i], values[i], [&](int cell, Real term) {
        const Limbs limbs = Limbs::of(sums_, term, word);
        atomic_add(&memory_.high_limbs[cell], limbs.high);
        atomic_add(&memory_.low_limbs[cell], limbs.low);
      });
    }
    sync_block();
    empty_into(sums_.word_at(first_cell + corner_, word));
  }

 private:
  static constexpr int kNoBound = std::numeric_limits<int>::max();

  /// A point as a stencil whose offsets count cells of the tile.
  struct Stencil {
    using Variant = V;
    static constexpr int kFirstUnrolledAxis = 0;

    const TilePoint<V>& point;
    const std::array<int, kRank>& pitches;

    [[nodiscard]] BATTEN_INLINE Real weight(int axis, int k) const { return point.weight(axis, k); }
    [[nodiscard]] BATTEN_INLINE int offset(int axis, int k) const {
      return axis + 1 == kRank ? k : k * pitches[axis];
    }
    [[nodiscard]] BATTEN_INLINE static int first_axis() { return 0; }
    [[nodiscard]] BATTEN_INLINE static bool is_filled(int /*axis*/, int /*k*/) { return false; }
  };

  /// The least first tap along each axis, and then the greatest, negated.
  [[nodiscard]] BATTEN_DEVICE std::array<int, kBounds> block_bounds() const {
    std::array<int, kBounds> bounds;
    BATTEN_UNROLL
    for (int b = 0; b < kBounds; ++b) {
      int own = kNoBound;
      BATTEN_UNROLL
      for (const TilePoint<V>& point : points_) {
        const int bound = b < kRank ? point.first_taps[b] : -point.first_taps[b - kRank];
        if (point.has_stencil) own = std::min(own, bound);
      }
      bounds[b] = warp_min(own);
    }
    if (lane_index() == 0) {
      BATTEN_UNROLL
      for (int b = 0; b < kBounds; ++b)
        memory_.bounds[thread_index() / kWarpSize * kBounds + b] = bounds[b];
    }
    sync_block();
    const int warp = lane_index() & (block_size() / kWarpSize - 1);
    BATTEN_UNROLL
    for (int b = 0; b < kBounds; ++b) bounds[b] = warp_min(memory_.bounds[warp * kBounds + b]);
    return bounds;
  }

  /// `corner` is the global word under the tile's first cell.
  BATTEN_DEVICE void empty_into(Atomic64* corner) const {
    // 2^32 over each pitch, a little too large, divides any number of a cell exactly.
    std::array<unsigned, kRank> reciprocals{};
    BATTEN_UNROLL
    for (int r = 0; r + 1 < kRank; ++r)
      reciprocals[r] =
          static_cast<unsigned>(0x1.00001p32F * rough_inverse(static_cast<float>(pitches_[r]))) + 1;
    BATTEN_NO_UNROLL
    for (int cell = thread_index(); cell < cells_; cell += block_size()) {
      const Limbs sum{memory_.high_limbs[cell], memory_.low_limbs[cell]};
      if ((sum.high | sum.low) == 0) continue;
      memory_.high_limbs[cell] = memory_.low_limbs[cell] = 0;
      Index target = 0;
      int rest = cell;
      BATTEN_UNROLL
      for (int r = 0; r + 1 < kRank; ++r) {
        const auto k =
            static_cast<int>((std::uint64_t{reciprocals[r]} * static_cast<unsigned>(rest)) >> 32U);
        rest -= k * pitches_[r];
        target = add_wide_product(target, k, static_cast<int>(space_.axes[r].pitch));
      }
      atomic_add(corner + target + (space_.axes[kRank - 1].pitch == 0 ? 0 : rest), sum.joined());
    }
  }

  const FixedSums& sums_;
  const SampleSpace& space_;
  const TileMemory& memory_;
  std::array<TilePoint<V>, Count> points_;
  std::array<int, kRank> pitches_{};
  std::array<int, Count> firsts_{};  // Each point's first tap, in the tile.
  int cells_ = 0;
  Index corner_ = 0;  // The tile's first cell, in a slice.
};

}  // namespace batten::detail::ndimage::gpu
