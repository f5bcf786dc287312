// The job for separable resampling at orders 0 and 1.
#pragma once

#include <array>
#include <cmath>
#include <limits>

#include <batten/core/detail/indexer.hpp>
#include <batten/ndimage/detail/job.hpp>
#include <batten/ndimage/detail/taps.hpp>

namespace batten::detail {

inline constexpr int kMaxSweepRank = 4;

/// Resamples in one pass. Each column of the output walks along the first interpolated axis, and
/// keeps the two input planes around it, interpolated along the other axes, while they last.
struct Sweep {
  struct Axis {
    InputAxis from;
    OutputAxis to;
    AxisMap map;  ///< No output's position is one where the result is simply cval.
  };

  Source input;
  Target output;
  Interpolation how;
  int rank;
  std::array<Axis, kMaxSweepRank> axes;
  /// A column's offsets in the input and the output, and then its indices along axes 1 and up.
  Indexer<kMaxSweepRank + 1> columns;
  /// A value this close to a half is computed again in SciPy's order. Negative if none need be.
  double tie_margin;

  template <int Order, class Real>
  [[nodiscard]] BATTEN_INLINE Taps<Order, Real> taps(int axis, Index i) const {
    double x = axes[axis].map(axes[axis].to.origin + i);
    static_cast<void>(axes[axis].from.locate(x, how.mode));
    return taps_at<Order, Real>(x, axes[axis].from, how.mode);
  }

  [[nodiscard]] BATTEN_INLINE bool is_near_tie(double value) const {
    return std::fabs(value - std::floor(value) - 0.5) <= tie_margin;
  }
};

/// A column of a sweep that has CrossRank interpolated axes besides the one it walks.
template <int Order, int CrossRank, class Real>
struct SweepColumn {
  Cell<Order, CrossRank, Real> cell;
  Index output_offset;

  BATTEN_INLINE static SweepColumn at(const Sweep& sweep, Index column) {
    const auto where = sweep.columns(column);
    const auto taps_of = [&](int axis) {
      return sweep.taps<Order, Real>(axis + 1, where[axis + 2]);
    };
    return {make_cell<Order, CrossRank, Real>(where[0], taps_of), where[1]};
  }

  [[nodiscard]] BATTEN_INLINE double value_like_scipy(const Sweep& sweep,
                                                      const Taps<Order, Real>& row) const {
    const auto whole = cell.extruded(row);
    return whole.blend_like_scipy(whole.read(sweep.input, sweep.how.cval));
  }
};

/// Planes are named by their offsets, apart from these two.
inline constexpr Index kNoPlane = std::numeric_limits<Index>::min();
inline constexpr Index kFilledPlane = kNoPlane + 1;

template <int Order, class Real>
BATTEN_INLINE Index plane_of(const Taps<Order, Real>& row, int k) {
  return row.is_filled(k) ? kFilledPlane : row.offsets[k];
}

/// Calls f(order, cross_rank, Real{}), the first two as integral constants.
template <class F>
void visit_sweep(const Sweep& sweep, F f) {
  visit_constant<0, kMaxSweepRank - 1>(sweep.rank - 1, [&](auto cross_rank) {
    if (sweep.how.order == 0) return f(std::integral_constant<int, 0>{}, cross_rank, double{});
    visit_precision(sweep.how.float32,
                    [&](auto real) { f(std::integral_constant<int, 1>{}, cross_rank, real); });
  });
}

}  // namespace batten::detail
