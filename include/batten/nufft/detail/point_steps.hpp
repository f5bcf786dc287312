// The steps that fold points onto the grid and sort them.
#pragma once

#include <cmath>
#include <cstdint>

#include <batten/core/detail/atomic.hpp>
#include <batten/core/detail/convert.hpp>
#include <batten/nufft/detail/layout.hpp>

namespace batten::detail::nufft {

/// One coordinate of every point.
struct Coordinate {
  Source source;
  Index stride;

  BATTEN_INLINE double operator[](Index i) const {
    return source.read<double, 1>([&](int) { return i * stride; })[0];
  }
};

/// x makes (x - centre) * (high + low) turns, and lies `shift` of a cell beyond that.
struct AxisFold {
  double centre;
  double high;
  double low;
  double shift = 0;
  int period = 0;  ///< The cells in a turn, or 0 for the whole grid.
};

/// The turns in a radian, 1 / (2 pi), as the sum of two doubles.
inline constexpr AxisFold kRadians{0, 0.15915494309189535, -9.839338337591243e-18};

struct FoldedCoordinate {
  int cell;         ///< The first tap's.
  double fraction;  ///< From 0 to 1, both included.
};

/// Whole numbers as 64-bit integers, which suits a GPU. Arguments are below 2^62.
struct IntegerRounding {
  BATTEN_INLINE static Index truncated(double x) { return static_cast<Index>(x); }

  BATTEN_INLINE static Index floor(double x) {
    const Index whole = truncated(x);
    return whole - (x < static_cast<double>(whole) ? 1 : 0);
  }

  /// For a cell that is within a few grids of the grid.
  BATTEN_INLINE static int modulo(Index cell, int cells) {
    const Index usually_within = cell + ((cell >> 63) & cells);
    return static_cast<int>(wrapped<Index>(usually_within, cells));
  }
};

/// What is left of x after its whole turns, from -1 to 1. It is exact.
template <class Rounding>
BATTEN_INLINE double part_of_turn(double x) {
  return std::fabs(x) < 0x1p52 ? x - static_cast<double>(Rounding::truncated(x)) : 0;
}

/// Always in double, so that a float transform's error does not grow with the grid. With
/// `Compensated`, the products also keep what rounding takes from them.
template <bool Compensated, class Rounding = IntegerRounding>
BATTEN_INLINE FoldedCoordinate fold(double x, const AxisFold& axis, int grid_cells, int width) {
  const int cells = axis.period > 0 ? axis.period : grid_cells;
  const double from_centre = x - axis.centre;
  const double turns = from_centre * axis.high;
  const double turn = part_of_turn<Rounding>(turns);
  const double position = turn * cells;
  const auto whole = Rounding::truncated(position);
  double rest = (position - static_cast<double>(whole)) + (axis.shift - (width % 2 == 0 ? 0 : 0.5));
  if constexpr (Compensated) {
    const double lost = std::fma(from_centre, axis.high, -turns) + from_centre * axis.low;
    rest += std::fma(turn, cells, -position) + part_of_turn<Rounding>(lost) * cells;
  }
  const auto carry = Rounding::floor(rest);
  const int reach = width / 2;
  return {Rounding::modulo(whole + carry + 1 - reach, cells), rest - static_cast<double>(carry)};
}

/// A call takes a point.
template <class Real>
struct FoldPoints {
  GridLayout layout;
  PerSlot<Coordinate> coordinates;
  PerSlot<AxisFold> folds;
  Sample<Real>* samples;
  std::uint64_t* keys;
  int* order;
  int* first_bad;  ///< Lowered to the index of a point that is not finite.

  BATTEN_INLINE void operator()(Index i) const {
    Sample<Real> sample{{}, static_cast<std::uint32_t>(i)};
    PerSlot<int> bin{};
    BATTEN_UNROLL
    for (int slot = 0; slot < kSlots; ++slot) {
      if (!uses_slot(layout.rank, slot)) continue;
      const double x = coordinates[slot][i];
      if (!std::isfinite(x)) {
        atomic_min(first_bad, static_cast<int>(i));
        continue;
      }
      const auto [cell, fraction] =
          fold<sizeof(Real) == 8>(x, folds[slot], layout.cells[slot], layout.width);
      const int within = cell & ((1 << (layout.bin_bits[slot] + layout.tile_bits[slot])) - 1);
      sample.position[slot] = Sample<Real>::fixed_point(within, fraction);
      if (layout.rank == 1) sample.position[0] = cell - within;
      bin[slot] = cell >> layout.bin_bits[slot];
    }
    samples[i] = sample;
    keys[i] = layout.key(bin);
    order[i] = static_cast<int>(i);
  }
};

template <class Real>
struct GatherSamples {
  const Sample<Real>* samples;
  const int* order;
  Sample<Real>* sorted;

  BATTEN_INLINE void operator()(Index i) const { sorted[i] = samples[order[i]]; }
};

/// Counts the sorted keys that are below each key.
struct FindStarts {
  const std::uint64_t* keys;
  int count;
  int* starts;

  BATTEN_INLINE void operator()(Index key) const {
    int low = 0;
    for (int high = count; low < high;) {
      const int middle = low + (high - low) / 2;
      if (keys[middle] < static_cast<std::uint64_t>(key)) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    starts[key] = low;
  }
};

}  // namespace batten::detail::nufft
