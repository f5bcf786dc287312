// Piecewise polynomials in one variable: scipy.interpolate's PPoly, cubic classes, BSpline and
// interp1d.
//
// A Curve is a function for each line of an array along one axis, and all its lines share their
// knots. A result has that array's shape, with the queries' shape in place of the axis. Arrays have
// any element type and any strides, and only values may be complex. Arithmetic is float64.
#pragma once

#include <complex>
#include <concepts>
#include <memory>
#include <utility>
#include <vector>

#include <batten/core/array.hpp>
#include <batten/interpolate/detail/curve_api.hpp>

namespace batten {

/// A piecewise polynomial for each line of an array. T is double or std::complex<double>. It owns
/// what it keeps, which its copies share, and its calls are thread-safe. On a GPU, building one
/// from arrays waits for their checks, and `roots` waits.
template <class T>
  requires std::same_as<T, detail::Widened<T>>
class Curve {
  template <class Values>
  static constexpr bool kHolds = std::same_as<detail::Widened<ElementOf<Values>>, T>;

 public:
  /// The curve through the values `y` at the points `x`, which has rank 1.
  template <ArrayLike X, ArrayLike Y>
    requires kHolds<Y>
  Curve(const Executor& executor, const X& x, const Y& y, const CurveOptions& options = {})
      : Curve(executor, detail::interpolate::fit_curve(executor, detail::as_input(x),
                                                       detail::as_input(y), options)) {}

  /// The piecewise cubic with those values and slopes, which have one shape.
  template <ArrayLike X, ArrayLike Y, ArrayLike Slopes>
    requires kHolds<Y>
  [[nodiscard]] static Curve from_slopes(const Executor& executor, const X& x, const Y& y,
                                         const Slopes& slopes, int axis = 0) {
    return {executor, detail::interpolate::curve_from_slopes(executor, detail::as_input(x),
                                                             detail::as_input(y),
                                                             detail::as_input(slopes), axis)};
  }

  /// From the powers of the distance to each piece's first breakpoint. Those run along `axis` of
  /// `coefficients`, from the highest, and the pieces along the next axis. The breakpoints never
  /// fall, or never rise.
  template <ArrayLike X, ArrayLike Coefficients>
    requires kHolds<Coefficients>
  [[nodiscard]] static Curve from_powers(const Executor& executor, const X& breakpoints,
                                         const Coefficients& coefficients, int axis = 0) {
    return {executor,
            detail::interpolate::curve_from_powers(executor, detail::as_input(breakpoints),
                                                   detail::as_input(coefficients), axis)};
  }

  /// From B-splines of a degree up to 11. Their coefficients run along `axis`, and any beyond those
  /// that the knots need are not read.
  template <ArrayLike Knots, ArrayLike Coefficients>
    requires kHolds<Coefficients>
  [[nodiscard]] static Curve from_bsplines(const Executor& executor, const Knots& knots,
                                           const Coefficients& coefficients, int degree,
                                           int axis = 0) {
    return {executor,
            detail::interpolate::curve_from_bsplines(executor, detail::as_input(knots),
                                                     detail::as_input(coefficients), degree, axis)};
  }

  /// The degree of the pieces.
  [[nodiscard]] int degree() const { return detail::interpolate::outline_of(*fitted_).degree; }

  /// Each line's value at each query. A NaN query gives NaN. The output may overlap the queries.
  template <ArrayLike Queries, ArrayLike Output>
  void operator()(const Queries& queries, Output&& output,
                  const CurveQueryOptions& options = {}) const {
    detail::interpolate::evaluate(executor_, *fitted_, detail::as_input(queries),
                                  detail::as_output(output), options);
  }

  template <class Result = T, ArrayLike Queries>
  [[nodiscard]] Array<Result> operator()(const Queries& queries,
                                         const CurveQueryOptions& options = {}) const {
    Array<Result> output(
        executor_, detail::interpolate::result_shape(*fitted_, batten::view(queries).shape()));
    (*this)(queries, output, options);
    return output;
  }

  /// The derivative of that order, as a Curve. A negative order gives an antiderivative.
  [[nodiscard]] Curve derivative(int order = 1) const {
    return {executor_, detail::interpolate::differentiate(executor_, fitted_, order)};
  }

  /// The antiderivative of that order, which is continuous, and 0 at the first knot.
  [[nodiscard]] Curve antiderivative(int order = 1) const {
    return derivative(detail::interpolate::opposite_order(order));
  }

  /// Each line's integral from a to b, under `extend` or `periodic`.
  [[nodiscard]] Array<T> integrate(double a, double b,
                                   Extrapolation extrapolation = Extrapolation::extend) const {
    Array<T> output(executor_, detail::interpolate::result_shape(*fitted_, {}));
    detail::interpolate::integrate(executor_, *fitted_, a, b, extrapolation,
                                   detail::as_output(output));
    return output;
  }

  /// For each line in row-major order, where it is at a level, in the order of the pieces. A piece
  /// that is at the level throughout gives its start, and then a NaN.
  [[nodiscard]] std::vector<std::vector<double>> roots(const RootOptions& options = {}) const
    requires std::same_as<T, double>
  {
    return detail::interpolate::find_roots(executor_, fitted_, options);
  }

 private:
  Curve(Executor executor, detail::interpolate::SharedCurve fitted)
      : executor_(std::move(executor)), fitted_(std::move(fitted)) {}

  Executor executor_;
  detail::interpolate::SharedCurve fitted_;
};

template <ArrayLike X, ArrayLike Y>
Curve(const Executor&, const X&, const Y&, const CurveOptions& = {})
    -> Curve<detail::Widened<ElementOf<Y>>>;

/// Interpolates lines that each have points of their own, as from model levels to pressure levels.
/// `x` has the shape of `y`, and each of its lines strictly rises or strictly falls. `queries` has
/// rank 1, or else the result's shape. On a GPU it waits for the check of `x`.
template <ArrayLike X, ArrayLike Y, ArrayLike Queries, ArrayLike Output>
void interp_columns(const Executor& executor, const X& x, const Y& y, const Queries& queries,
                    Output&& output, const ColumnOptions& options = {}) {
  detail::interpolate::interp_columns(executor, detail::as_input(x), detail::as_input(y),
                                      detail::as_input(queries), detail::as_output(output),
                                      options);
}

template <class Result = void, ArrayLike X, ArrayLike Y, ArrayLike Queries>
[[nodiscard]] auto interp_columns(const Executor& executor, const X& x, const Y& y,
                                  const Queries& queries, const ColumnOptions& options = {}) {
  detail::ResultArray<Result, detail::Widened<ElementOf<Y>>> output(
      executor, detail::interpolate::columns_shape(batten::view(y).shape(),
                                                   batten::view(queries).shape(), options.axis));
  batten::interp_columns(executor, x, y, queries, output, options);
  return output;
}

}  // namespace batten
