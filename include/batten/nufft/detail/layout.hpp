// The fine grid, and the order in which points are kept.
//
// Every grid has three slots: planes, rows and columns. A 2-D grid has one row, and a 1-D grid one
// plane too. A point belongs to the bin that holds its first tap. Bins are grouped into tiles, and
// points are sorted by tile and then by bin.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <type_traits>

#include <batten/core/shape.hpp>
#include <batten/nufft/detail/complex.hpp>
#include <batten/nufft/detail/kernel.hpp>

namespace batten::detail::nufft {

inline constexpr int kSlots = 3;

template <class T>
using PerSlot = std::array<T, kSlots>;

constexpr bool uses_slot(int rank, int slot) { return slot == 2 || rank >= 2 + slot; }

constexpr int slot_of_axis(int rank, int axis) { return axis == rank - 1 ? 2 : axis; }

/// log2 of a bin's cells along each slot. A plane of a bin is a warp's work, and its planes with
/// their halo fit the warp's registers.
template <class Real>
constexpr PerSlot<int> bin_bits(int rank) {
  if (rank == 3) return {sizeof(Real) == 4 ? 3 : 2, 3, 3};
  if (rank == 2) return {3, 0, 5};
  return {0, 0, sizeof(Real) == 4 ? 7 : 6};
}

/// x modulo `count`, for an x that is within a few counts of the range.
template <class Int>
BATTEN_INLINE Int wrapped(Int x, Int count) {
  while (x < 0) x += count;
  while (x >= count) x -= count;
  return x;
}

struct GridLayout {
  int rank;
  int width;               ///< The kernel's.
  PerSlot<int> cells;      ///< A whole number of bins.
  PerSlot<int> bin_bits;   ///< log2 of the cells in a bin.
  PerSlot<int> tile_bits;  ///< log2 of the bins in a tile.

  [[nodiscard]] BATTEN_INLINE int taps(int slot) const { return uses_slot(rank, slot) ? width : 1; }
  [[nodiscard]] BATTEN_INLINE int bins(int slot) const { return cells[slot] >> bin_bits[slot]; }
  [[nodiscard]] BATTEN_INLINE int tiles(int slot) const {
    return ((bins(slot) - 1) >> tile_bits[slot]) + 1;
  }

  /// The cells that the points of a tile can touch.
  [[nodiscard]] BATTEN_INLINE int tile_reach(int slot) const {
    return (1 << (bin_bits[slot] + tile_bits[slot])) + taps(slot) - 1;
  }

  /// How many bins before a bin have points that reach it.
  [[nodiscard]] BATTEN_INLINE int bins_behind(int slot) const {
    return ceil_div(taps(slot) - 1, 1 << bin_bits[slot]);
  }

  [[nodiscard]] BATTEN_INLINE Index cell_count() const {
    return Index{cells[0]} * cells[1] * cells[2];
  }
  [[nodiscard]] BATTEN_INLINE int tile_count() const { return tiles(0) * tiles(1) * tiles(2); }
  [[nodiscard]] BATTEN_INLINE int bins_per_tile() const {
    return 1 << (tile_bits[0] + tile_bits[1] + tile_bits[2]);
  }
  [[nodiscard]] BATTEN_INLINE int key_count() const { return tile_count() * bins_per_tile(); }

  [[nodiscard]] BATTEN_INLINE Index offset(int plane, int row, int column) const {
    return (Index{plane} * cells[1] + row) * cells[2] + column;
  }

  [[nodiscard]] BATTEN_INLINE int key(const PerSlot<int>& bin) const {
    int tile = 0;
    int within = 0;
    BATTEN_UNROLL
    for (int slot = 0; slot < kSlots; ++slot) {
      tile = tile * tiles(slot) + (bin[slot] >> tile_bits[slot]);
      within = (within << tile_bits[slot]) | (bin[slot] & ((1 << tile_bits[slot]) - 1));
    }
    return tile * bins_per_tile() + within;
  }

  /// The first cell of the bin with that key.
  [[nodiscard]] BATTEN_INLINE PerSlot<int> origin(int key) const {
    int tile = key / bins_per_tile();
    PerSlot<int> cell{};
    BATTEN_UNROLL
    for (int slot = kSlots - 1; slot >= 0; --slot) {
      const int within = key & ((1 << tile_bits[slot]) - 1);
      cell[slot] = (((tile % tiles(slot)) << tile_bits[slot]) + within) << bin_bits[slot];
      tile /= tiles(slot);
      key >>= tile_bits[slot];
    }
    return cell;
  }
};

/// A point, folded once. Every later stage takes its cells and its weights from here.
template <class Real>
struct alignas(16) Sample {
  using Word = std::conditional_t<sizeof(Real) == 4, std::uint32_t, std::uint64_t>;

  /// A GPU's tile has at most 2^kCellBits cells along a slot.
  static constexpr int kCellBits = 7;
  static constexpr int kFractionBits = 8 * int{sizeof(Word)} - kCellBits;
  static constexpr Word kOne = Word{1} << kFractionBits;

  PerSlot<Word> position;  ///< In fixed point, from the corner of its tile, or on a CPU its bin.
  std::uint32_t index;     ///< The caller's.

  /// For a fraction from 0 to 1, both included.
  [[nodiscard]] BATTEN_INLINE static Word fixed_point(int whole, double fraction) {
    const auto units = static_cast<Word>(static_cast<std::make_signed_t<Word>>(fraction * kOne));
    return whole * kOne + std::min(units, kOne - 1);
  }

  /// The first tap's cell, from that corner.
  [[nodiscard]] BATTEN_INLINE int cell(int slot) const {
    return static_cast<int>(position[slot] >> kFractionBits);
  }

  /// In 1-D on a GPU, the first tap's cell on the grid. The unused first slot has the tile's
  /// corner.
  [[nodiscard]] BATTEN_INLINE int cell_on_line() const {
    return static_cast<int>(position[0]) + cell(2);
  }

  /// KernelTable's t, at the middle of the fraction's last bit.
  [[nodiscard]] BATTEN_INLINE Real offset(int slot) const {
    const auto twice =
        static_cast<std::make_signed_t<Word>>(2 * (position[slot] & (kOne - 1)) + 1 - kOne);
    return static_cast<Real>(twice) * (Real{1} / kOne);
  }
};

/// Sorted points on a grid: what spreading and interpolation both work from.
template <class Real>
struct Gridding {
  GridLayout layout;
  KernelTable<Real> kernel;
  const Sample<Real>* samples;
  const int* starts;  ///< The first sample of each key, and then their number.
};

/// Vectors of a number at each point, one after another, that are to be spread.
template <class Real>
struct Strengths {
  const Complex<Real>* values;
  Index points;
  int vectors;
  const Real* weights = nullptr;  ///< If given, a point's strengths are spread times its weight.

  [[nodiscard]] BATTEN_INLINE Complex<Real> at(int vector, Index point) const {
    return values[vector * points + point];
  }
};

/// The sizes that follow from a rank and a width.
template <class Real, int Rank, int Width>
struct Footprint {
  static constexpr int kPlaneTaps = Rank >= 2 ? Width : 1;
  static constexpr int kRowTaps = Rank == 3 ? Width : 1;
  static constexpr int kBinPlanes = 1 << bin_bits<Real>(Rank)[0];
  static constexpr int kBinRows = 1 << bin_bits<Real>(Rank)[1];
  static constexpr int kBinColumns = 1 << bin_bits<Real>(Rank)[2];

  template <int Slot>
  BATTEN_INLINE static auto weights(const KernelTable<Real>& kernel, const Sample<Real>& sample) {
    if constexpr (uses_slot(Rank, Slot)) {
      return kernel.template weights<Width>(sample.offset(Slot));
    } else {
      return std::array<Real, 1>{1};
    }
  }

  /// The first tap's cell, within the bin.
  BATTEN_INLINE static PerSlot<int> cell_in_bin(const Sample<Real>& sample) {
    return {sample.cell(0) % kBinPlanes, sample.cell(1) % kBinRows, sample.cell(2) % kBinColumns};
  }
};

/// Calls f.template operator()<Rank, Width>() for the layout's.
template <class Real, std::size_t I = 0, class F>
void visit_footprint(const GridLayout& layout, F f) {
  constexpr int kWidth = kKernelWidths<Real>[I];
  if constexpr (I + 1 < kKernelWidths<Real>.size()) {
    if (layout.width != kWidth) return visit_footprint<Real, I + 1>(layout, f);
  }
  if (layout.rank == 1) return f.template operator()<1, kWidth>();
  if (layout.rank == 2) return f.template operator()<2, kWidth>();
  f.template operator()<3, kWidth>();
}

}  // namespace batten::detail::nufft
