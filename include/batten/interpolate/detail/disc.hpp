// Ruling out the points and boxes that lie outside a circle, whatever float64 has rounded.
#pragma once

#include <cmath>

#include <batten/core/detail/bits.hpp>
#include <batten/interpolate/detail/point.hpp>

namespace batten::detail::interpolate {

/// A closed disc whose circle passes through the origin, or a half-plane, as the points q at which
/// curvature |q|^2 - pull . q is not positive. Unlike a centre and a radius, that form stays
/// accurate however thin a triangle is. Each test errs towards "may hold".
///
/// Coordinates are rounded differences of points whose squared distances are_in_range().
class Disc {
 public:
  BATTEN_INLINE static bool are_in_range(double least, double most) {
    return least > 0x1p-300 && most < 0x1p300;
  }

  /// The half-plane to the left of the line from the origin to `end`.
  BATTEN_INLINE static Disc left_of(const Point<2>& end) {
    return {0, {-end[1], end[0]}, {std::fabs(end[1]), std::fabs(end[0])}};
  }

  /// The origin, a and b turn counter-clockwise.
  BATTEN_INLINE static Disc through(const Point<2>& a, const Point<2>& b) {
    const double lift_a = dot(a, a);
    const double lift_b = dot(b, b);
    const double doubt = kRounding * (std::fabs(a[0] * b[1]) + std::fabs(a[1] * b[0]));
    return {std::fmax(0.0, determinant(a, b) - doubt),
            {lift_a * b[1] - lift_b * a[1], lift_b * a[0] - lift_a * b[0]},
            {lift_a * std::fabs(b[1]) + lift_b * std::fabs(a[1]),
             lift_b * std::fabs(a[0]) + lift_a * std::fabs(b[0])}};
  }

  /// No point of the disc has a greater squared distance from the origin.
  [[nodiscard]] BATTEN_INLINE double squared_reach() const { return squared_reach_; }

  [[nodiscard]] BATTEN_INLINE bool may_hold(const Point<2>& q) const {
    return least_term(0, q[0], std::fabs(q[0])) + least_term(1, q[1], std::fabs(q[1])) < kUnderflow;
  }

  /// For a box that is not empty.
  [[nodiscard]] BATTEN_INLINE bool may_meet(const Point<2>& low, const Point<2>& high) const {
    const auto term = [&](int axis) {
      // A half-plane's centre is infinite, or NaN along an axis on which the term is flat.
      const double above_low = centre_[axis] > low[axis] ? centre_[axis] : low[axis];
      const double nearest = above_low < high[axis] ? above_low : high[axis];
      return least_term(axis, nearest, high[axis] > -low[axis] ? high[axis] : -low[axis]);
    };
    return term(0) + term(1) < kUnderflow;
  }

 private:
  /// No term has been through more than 16 roundings, and the rest covers the bounds' own.
  static constexpr double kRounding = 32 * 0x1p-53;

  /// More than all the products that may have underflowed.
  static constexpr double kUnderflow = 0x1p-700;

  /// `curvature` is a lower bound, and `magnitude` sums the magnitudes of the terms of `pull`.
  BATTEN_INLINE Disc(double curvature, const Point<2>& pull, const Point<2>& magnitude)
      : curvature_(curvature),
        pull_(pull),
        doubt_{kRounding * magnitude[0], kRounding * magnitude[1]} {
    const double inverse = 1 / curvature;
    centre_ = {pull[0] * inverse / 2, pull[1] * inverse / 2};
    const Point<2> diameter{(std::fabs(pull[0]) + doubt_[0]) * inverse,
                            (std::fabs(pull[1]) + doubt_[1]) * inverse};
    squared_reach_ = curvature > kUnderflow ? dot(diameter, diameter) : kInfinity;
  }

  /// One axis's term at x, less what rounding could add anywhere within `farthest` of 0.
  [[nodiscard]] BATTEN_INLINE double least_term(int axis, double x, double farthest) const {
    return x * (curvature_ * x - pull_[axis]) - doubt_[axis] * farthest;
  }

  double curvature_;
  Point<2> pull_;
  Point<2> doubt_;
  Point<2> centre_;
  double squared_reach_;
};

}  // namespace batten::detail::interpolate
