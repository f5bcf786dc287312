// Near points share most of their taps, so a block first sums its brick's terms in a tile of shared
// memory, and then adds each cell of the tile to the global sums once.
//
// A tile is the bounding box of its taps before the mode has extended them. So every stencil in it
// is regular, and adds at most one term to a cell.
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
    constexpr float kLowRounder =
        0x1.8p23F;  // A sum with it holds a whole number in its last bits.
    constexpr float kHighRounder = kLowRounder * (1 << kLowBits);
    const float high = term + kHighRounder;
    const float low = (term - (high - kHighRounder)) + kLowRounder;
    return {steps_between(kHighRounder, high), steps_between(kLowRounder, low)};
  }

  [[nodiscard]] BATTEN_DEVICE Atomic64 joined() const {
    return static_cast<Atomic64>(std::int64_t{high} * (1 << kLowBits) + low);
  }

 private:
  BATTEN_DEVICE static int steps_between(float from, float to) {
    return static_cast<int>(std::bit_cast<unsigned>(to) - std::bit_cast<unsigned>(from));
  }
};

struct TileMemory {
  SharedArray<int> bounds;  ///< For each warp, the two ends of its box along each axis.
  SharedArray<int> high_limbs;
  SharedArray<int> low_limbs;
};

/// One thread's view of its block's tile, and its own stencil there. V has a fixed rank.
template <class V>
class ScatterTile : public StencilWeights<V> {
  static constexpr int kRank = V::kRank;

 public:
  using Variant = V;
  static constexpr int kFirstUnrolledAxis = 0;
  static constexpr int kBounds = 2 * kRank;

  /// A tile with more cells than its block has terms would not pay.
  static constexpr int most_cells(int threads) {
    for (int r = 0; r < kRank; ++r) threads *= V::kTaps;
    return threads;
  }

  BATTEN_DEVICE ScatterTile(const Scatter& job, const TileMemory& memory)
      : job_(job), space_(job.gather.space), memory_(memory) {}

  /// Gives this thread a stencil, unless the gather's value at x is simply cval.
  BATTEN_DEVICE void place(const typename V::Position& x) {
    BATTEN_UNROLL
    for (int r = 0; r < kRank; ++r) {
      AxisLocation<V> at = space_.axes[r].template locate_quickly<V>(x[r]);
      if (!at.is_interior) {
        if (!space_.axes[r].reaches(x[r])) return;
        at = space_.axes[r].template locate_anywhere<V>(x[r], space_.mode);
      }
      first_taps_[r] = at.first_tap;
      this->weigh(r, at.past_knot, space_.cubic);
    }
    has_stencil_ = true;
  }

  /// Fits an empty tile around the block's stencils. Returns false if there are none, or if they
  /// lie too far apart. The whole block calls it.
  BATTEN_DEVICE bool fit() {
    const std::array<int, kBounds> bounds = block_bounds();
    cells_ = 1;
    BATTEN_UNROLL
    for (int r = kRank - 1; r >= 0; --r) {
      if (bounds[r] == kNoBound) return false;
      const int extent = -bounds[kRank + r] - bounds[r] + V::kTaps;
      if (Index{cells_} * extent > memory_.high_limbs.count) return false;
      origin_[r] = bounds[r];
      pitches_[r] = cells_;
      cells_ *= extent;
    }
    for (int cell = thread_index(); cell < cells_; cell += block_size())
      memory_.high_limbs[cell] = memory_.low_limbs[cell] = 0;
    return true;
  }

  [[nodiscard]] BATTEN_DEVICE bool has_stencil() const { return has_stencil_; }

  /// Adds each thread's scaled value, which is finite, to the slice that starts at `first_cell`.
  /// The whole block calls it, and a thread with no stencil passes 0.
  BATTEN_DEVICE void add(typename V::Real value, Index first_cell) const {
    constexpr bool kIsNarrow = sizeof(value) == sizeof(float);
    int first = 0;
    BATTEN_UNROLL
    for (int r = 0; r < kRank; ++r)
      first += has_stencil_ ? offset(r, first_taps_[r] - origin_[r]) : 0;
    BATTEN_NO_UNROLL
    for (int word = 0; word < (kIsNarrow ? 1 : job_.sums.word_count); ++word) {
      sync_block();
      if (value != 0) {
        spread(*this, first, value, [&](int cell, typename V::Real term) {
          const Limbs limbs = Limbs::of(job_.sums, term, word);
          atomic_add(&memory_.high_limbs[cell], limbs.high);
          atomic_add(&memory_.low_limbs[cell], limbs.low);
        });
      }
      sync_block();
      empty_into(job_.sums.word_at(first_cell, word));
    }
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
      const int least = warp_min(has_stencil_ ? own : kNoBound);
      if (lane_index() == 0) memory_.bounds[i * kWarpSize + thread_index() / kWarpSize] = least;
    }
    sync_block();
    const bool is_warp = lane_index() < block_size() / kWarpSize;
    BATTEN_UNROLL
    for (int i = 0; i < kBounds; ++i)
      bounds[i] = warp_min(is_warp ? memory_.bounds[i * kWarpSize + lane_index()] : kNoBound);
    return bounds;
  }

  /// Adds the tile to one word of a slice's sums, and leaves it empty.
  BATTEN_DEVICE void empty_into(Atomic64* slice) const {
    const Extension rule = tap_extension(space_.mode);
    std::array<unsigned, kRank> reciprocals{};  // They divide any cell's number exactly.
    BATTEN_UNROLL
    for (int r = 0; r + 1 < kRank; ++r)
      reciprocals[r] = ~0U / static_cast<unsigned>(pitches_[r]) + 1;
    BATTEN_NO_UNROLL
    for (int cell = thread_index(); cell < cells_; cell += block_size()) {
      const Limbs sum{memory_.high_limbs[cell], memory_.low_limbs[cell]};
      if (sum.high == 0 && sum.low == 0) continue;
      memory_.high_limbs[cell] = memory_.low_limbs[cell] = 0;
      Index target = 0;
      bool is_filled_tap = false;
      int rest = cell;
      BATTEN_UNROLL
      for (int r = 0; r < kRank; ++r) {
        const int k =
            r + 1 == kRank
                ? rest
                : static_cast<int>((std::uint64_t{reciprocals[r]} * static_cast<unsigned>(rest)) >>
                                   32U);
        rest -= offset(r, k);
        const GatherAxis& axis = space_.axes[r];
        const int index = extend(origin_[r] + k, static_cast<int>(axis.length), rule);
        is_filled_tap = is_filled_tap || index == kFilled;
        target = add_wide_product(target, index, static_cast<int>(axis.pitch));
      }
      if (!is_filled_tap) atomic_add(slice + target, sum.joined());
    }
  }

  const Scatter& job_;
  const SampleSpace& space_;
  const TileMemory& memory_;
  bool has_stencil_ = false;
  std::array<int, kRank> first_taps_{};
  std::array<int, kRank> origin_{};
  std::array<int, kRank> pitches_{};
  int cells_ = 0;
};

}  // namespace batten::detail::ndimage::gpu
