// Near points share most of their taps, so a block first sums its brick's terms in a tile of shared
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
  static_assert(FixedSums::kMostTermBits - kLowBits + tuning::scatter::kThreadBits < 31);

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

/// One thread's view of the tile for one brick, and its own stencil there. V has a fixed rank.
template <class V>
class ScatterTile : public StencilWeights<V> {
  static constexpr int kRank = V::kRank;

 public:
  using Variant = V;
  static constexpr int kFirstUnrolledAxis = 0;
  static constexpr int kBounds = 2 * kRank;

  /// A tile with more cells than its brick has terms would not pay.
  static constexpr int most_cells(int threads) {
    for (int r = 0; r < kRank; ++r) threads *= V::kTaps;
    return threads;
  }

  BATTEN_DEVICE ScatterTile(const Scatter& job, const TileMemory& memory)
      : job_(job), space_(job.gather.space), memory_(memory) {}

  /// Gives this thread a stencil if x is in the interior.
  BATTEN_DEVICE Zone place(const typename V::Position& x) {
    bool is_reached = true;
    has_stencil_ = true;
    BATTEN_UNROLL
    for (int r = 0; r < kRank; ++r) {
      const GatherAxis& axis = space_.axes[r];
      AxisLocation<V> at = axis.locate_quickly<V>(x[r]);
      if (!at.is_interior) [[unlikely]] {
        is_reached = is_reached && axis.reaches(x[r]);
        if (is_reached) at = axis.locate_in_interior<V>(x[r], space_.mode);
      }
      has_stencil_ = has_stencil_ && at.is_interior;
      first_taps_[r] = at.first_tap;
      this->weigh(r, at.past_knot, space_.cubic);
    }
    if (has_stencil_) return Zone::interior;
    return is_reached ? Zone::edge : Zone::outside;
  }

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
      cells_ *= extent;
      corner_ = add_wide_product(corner_, bounds[r], static_cast<int>(space_.axes[r].pitch));
      first_ += has_stencil_ ? offset(r, first_taps_[r] - bounds[r]) : 0;
    }
    return true;
  }

  /// Adds each thread's scaled value, which is finite, to one word of the slice that starts at
  /// `first_cell`. The whole block calls it, with a barrier between two calls. A thread with no
  /// stencil passes 0.
  BATTEN_DEVICE void add(typename V::Real value, Index first_cell, int word) const {
    if (value != 0) {
      spread(*this, first_, value, [&](int cell, typename V::Real term) {
        const Limbs limbs = Limbs::of(job_.sums, term, word);
        atomic_add(&memory_.high_limbs[cell], limbs.high);
        atomic_add(&memory_.low_limbs[cell], limbs.low);
      });
    }
    sync_block();
    empty_into(job_.sums.word_at(first_cell + corner_, word));
  }

  // As a stencil, it counts cells of the tile.
  [[nodiscard]] BATTEN_INLINE int offset(int axis, int k) const {
    return axis + 1 == kRank ? k : k * pitches_[axis];
  }
  [[nodiscard]] BATTEN_INLINE static int first_axis() { return 0; }
  [[nodiscard]] BATTEN_INLINE static bool is_filled(int /*axis*/, int /*k*/) { return false; }

 private:
  static constexpr int kNoBound = std::numeric_limits<int>::max();

  /// The least first tap along each axis, and then the greatest, negated.
  [[nodiscard]] BATTEN_DEVICE std::array<int, kBounds> block_bounds() const {
    std::array<int, kBounds> bounds;
    BATTEN_UNROLL
    for (int i = 0; i < kBounds; ++i) {
      const int own = i < kRank ? first_taps_[i] : -first_taps_[i - kRank];
      bounds[i] = warp_min(has_stencil_ ? own : kNoBound);
    }
    if (lane_index() == 0) {
      BATTEN_UNROLL
      for (int i = 0; i < kBounds; ++i)
        memory_.bounds[thread_index() / kWarpSize * kBounds + i] = bounds[i];
    }
    sync_block();
    const int warp = lane_index() & (block_size() / kWarpSize - 1);
    BATTEN_UNROLL
    for (int i = 0; i < kBounds; ++i) bounds[i] = warp_min(memory_.bounds[warp * kBounds + i]);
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
        rest -= offset(r, k);
        target = add_wide_product(target, k, static_cast<int>(space_.axes[r].pitch));
      }
      atomic_add(corner + target + (space_.axes[kRank - 1].pitch == 0 ? 0 : rest), sum.joined());
    }
  }

  const Scatter& job_;
  const SampleSpace& space_;
  const TileMemory& memory_;
  bool has_stencil_ = false;
  std::array<int, kRank> first_taps_{};
  std::array<int, kRank> pitches_{};
  int first_ = 0;  // This thread's first tap, in the tile.
  int cells_ = 0;
  Index corner_ = 0;  // The tile's first cell, in a slice.
};

}  // namespace batten::detail::ndimage::gpu
