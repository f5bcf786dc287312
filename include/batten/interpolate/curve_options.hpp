// The options of curves, columns and surfaces.
#pragma once

#include <array>
#include <complex>
#include <cstdint>
#include <limits>
#include <optional>
#include <vector>

#include <batten/interpolate/number_or_array.hpp>

namespace batten {

/// How a Curve joins its points.
enum class CurveMethod : std::uint8_t {
  cubic,    ///< The cubic spline.
  pchip,    ///< Cubics that are monotonic where the values are. Values are real.
  akima,    ///< Akima's local cubics. Values are real.
  makima,   ///< Akima's, modified so that it is flat where three values are equal.
  bspline,  ///< The spline of CurveOptions::degree.

  // These take repeated points, and as few as one.
  linear,      ///< Straight lines. A value whose weight is 0 is not read.
  nearest,     ///< A midpoint takes the lower point's value.
  nearest_up,  ///< A midpoint takes the upper point's value.
  previous,    ///< The value of the last point that is not above the query.
  next,        ///< The value of the first point that is not below the query.
};

/// A derivative that a spline has at one end.
struct EndCondition {
  int derivative = 1;     ///< The order of the derivative.
  NumberOrArray value{};  ///< An array has the values' shape without their axis.
};

/// The options of a Curve's constructor.
struct CurveOptions {
  /// How the points are joined.
  CurveMethod method = CurveMethod::cubic;

  /// The axis of the values along which the points lie.
  int axis = 0;

  /// For `bspline`: from 0, which holds the previous value, to 5.
  int degree = 3;

  /// For `cubic`, each end has a first or a second derivative, or else is not-a-knot. For
  /// `bspline`, the two have degree - 1 derivatives in all, or else both are not-a-knot.
  std::vector<EndCondition> left{};
  /// The conditions at the upper end, where `left` has those at the lower end.
  std::vector<EndCondition> right{};

  /// Joins the ends of a `cubic` or a `bspline`, whose first and last values must agree.
  bool periodic = false;

  /// For `bspline`, if not empty: as many as there are values and end conditions, and degree + 1.
  std::vector<double> knots{};

  /// Sorts the points, and the values with them, and keeps equal points in order. Else they rise.
  bool sort = false;

  /// Refuses values that are not finite. Without it, a spline through one is NaN throughout a line.
  bool check_finite = true;
};

/// What a query beyond the knots gets.
enum class Extrapolation : std::uint8_t {
  extend,    ///< The end piece continues.
  clamp,     ///< It moves to the end.
  periodic,  ///< It moves by whole periods.
  error,     ///< It is refused. Checking makes a GPU call wait.
};

/// The options for evaluating a Curve.
struct CurveQueryOptions {
  /// The order of the derivative to give.
  int derivative = 0;
  /// What a query beyond the knots gets.
  Extrapolation extrapolation = Extrapolation::extend;

  /// If set, the result below the least knot, unless a query there is an error.
  std::optional<NumberOrArray> below{};
  /// If set, the result above the greatest knot, unless a query there is an error.
  std::optional<NumberOrArray> above{};
};

/// The options of Curve::roots.
struct RootOptions {
  /// The value to solve for.
  double level = 0;

  /// Whether the end pieces continue.
  bool extend = true;

  /// Whether a jump across the level counts.
  bool jumps = true;
};

/// The options of interp_columns.
struct ColumnOptions {
  /// `linear`, `pchip`, or `cubic` with not-a-knot ends.
  CurveMethod method = CurveMethod::linear;
  /// The axis along which each line's points lie.
  int axis = 0;

  /// The result beyond a line's points.
  std::complex<double> fill_value = std::numeric_limits<double>::quiet_NaN();
};

}  // namespace batten
