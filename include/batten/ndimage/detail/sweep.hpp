// The job for separable resampling at orders 0 and 1.
#pragma once

#include <array>
#include <cmath>
#include <cstdint>
#include <cstdlib>
#include <limits>
#include <span>

#include <batten/core/detail/indexer.hpp>
#include <batten/ndimage/detail/job.hpp>
#include <batten/ndimage/detail/taps.hpp>

namespace batten::detail::ndimage {

inline constexpr int kMaxSweepRank = 4;

/// An offset in elements across a sweep's columns, of which a GPU thread keeps many in registers.
using Narrow = std::int32_t;

/// Whether Narrow can number the taps along these axes, and hold their offsets' sums.
inline bool fits_narrow(std::span<const InputAxis> axes) {
  constexpr Index kMost = std::numeric_limits<Narrow>::max();
  Index span = 0;
  for (const InputAxis& axis : axes) {
    // A position may lie 8 past the end, and an extension's period is twice the length.
    if (axis.length > kMost / 4 || std::abs(axis.pitch) > kMost) return false;
    span += (axis.length - 1) * std::abs(axis.pitch);
  }
  return span <= kMost;
}

/// Resamples in one pass. Each column of the output walks along the first interpolated axis, and
/// keeps the two input planes around it, interpolated along the other axes, while they last.
struct Sweep {
  Source input;
  Target output;
  Interpolation how;
  int rank;
  std::array<InputAxis, kMaxSweepRank> from;  ///< All but the first pass fits_narrow().
  std::array<OutputAxis, kMaxSweepRank> to;
  std::array<AxisMap, kMaxSweepRank>
      maps;  ///< They give no position where the result is simply cval.
  /// A column's offsets in the input and the output, and then its indices along axes 1 and up.
  Indexer<kMaxSweepRank + 1> columns;
  /// A value this close to a half is computed again in SciPy's order. Negative if none need be.
  double tie_margin;

  template <int Order, class Real, class Int>
  [[nodiscard]] BATTEN_INLINE Taps<Order, Real, Int> taps(int axis, Index i) const {
    const double x = from[axis].locate(maps[axis](to[axis].origin + i), how.mode);
    return taps_at<Order, Real, Int>(x, from[axis], how.mode);
  }

  [[nodiscard]] BATTEN_INLINE bool is_near_tie(double value) const {
    return std::fabs(value - std::floor(value) - 0.5) <= tie_margin;
  }
};

/// Planes are named by their byte offsets, apart from these two.
inline constexpr Index kNoPlane = std::numeric_limits<Index>::min();
inline constexpr Index kFilledPlane = kNoPlane + 1;

/// The input planes that one row of a sweep blends.
template <int Order, class Real>
struct alignas(16) SweepRow {
  std::array<Index, Order + 1> planes;
  SmallArray<Real, Order + 1> weights;

  BATTEN_INLINE static SweepRow at(const Sweep& sweep, Index i) {
    const auto taps = sweep.taps<Order, Real, Index>(0, i);
    SweepRow row{{}, taps.weights};
    BATTEN_UNROLL
    for (int k = 0; k <= Order; ++k) {
      row.planes[k] =
          taps.is_filled(k) ? kFilledPlane : taps.offsets[k] * size_of(sweep.input.type);
    }
    return row;
  }
};

/// A column of a sweep that has CrossRank interpolated axes besides the one it walks.
template <int Order, int CrossRank, class Real>
struct SweepColumn {
  static constexpr int kCorners = SplineCell<Order, CrossRank, Real, Narrow>::kCorners;

  SplineCell<Order, CrossRank, Real, Narrow> cell;
  Index input_offset;
  Index output_offset;

  BATTEN_INLINE static SweepColumn at(const Sweep& sweep, Index column) {
    const auto where = sweep.columns(column);
    const auto taps_of = [&](int axis) {
      return sweep.taps<Order, Real, Narrow>(axis + 1, where[axis + 2]);
    };
    return {make_cell<Order, CrossRank, Real, Narrow>(taps_of), where[0], where[1]};
  }

  [[nodiscard]] BATTEN_INLINE double value_like_scipy(const Sweep& sweep,
                                                      const SweepRow<1, double>& row) const {
    const auto is_filled = [&](int c) { return row.planes[c / kCorners] == kFilledPlane; };
    auto values = sweep.input.read<double, 2 * kCorners>(
        [&](int c) { return input_offset + (is_filled(c) ? 0 : row.planes[c / kCorners]); },
        [&](int c) { return cell.offsets[c % kCorners]; });
    if (sweep.how.mode == Mode::grid_constant) {
      BATTEN_UNROLL
      for (int c = 0; c < 2 * kCorners; ++c) {
        if (is_filled(c) || cell.is_filled(c % kCorners)) values[c] = sweep.how.cval;
      }
    }
    return cell.extruded({{}, row.weights, 0}).blend_like_scipy(values);
  }
};

/// Calls f(order, cross_rank, Real{}), the first two as integral constants.
template <class F>
void visit_sweep(const Sweep& sweep, F f) {
  visit_constant<0, kMaxSweepRank - 1>(sweep.rank - 1, [&](auto cross_rank) {
    if (sweep.how.order == 0) return f(std::integral_constant<int, 0>{}, cross_rank, double{});
    visit_precision(sweep.how.float32,
                    [&](auto real) { f(std::integral_constant<int, 1>{}, cross_rank, real); });
  });
}

}  // namespace batten::detail::ndimage
