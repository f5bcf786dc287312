// The compiled library's curves and surfaces, with the element types erased. Each function checks
// its arguments. One that takes a built object may run on any stream of the object's device.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <limits>
#include <memory>
#include <vector>

#include <batten/core/executor.hpp>
#include <batten/interpolate/curve_options.hpp>

namespace batten::detail::interpolate {

struct FittedCurve;
using SharedCurve = std::shared_ptr<const FittedCurve>;

/// As in curve_bases.hpp.
enum class CurveForm : std::uint8_t { hermite, powers, bsplines };

/// What the host knows of a curve.
struct CurveOutline {
  CurveForm form;
  int degree;
  int axis;     ///< Counted from the front.
  Shape lines;  ///< The values' shape without the axis.
  bool is_complex;
  double low;  ///< The ends of the range in which the curve is not extrapolated.
  double high;
};

[[nodiscard]] SharedCurve fit_curve(const Executor& executor, const AnyView& x, const AnyView& y,
                                    const CurveOptions& options);

/// The same for a B-spline whose knots are in an array, in place of options.knots.
[[nodiscard]] SharedCurve fit_curve(const Executor& executor, const AnyView& x, const AnyView& y,
                                    const AnyView& knots, const CurveOptions& options);

[[nodiscard]] SharedCurve curve_from_slopes(const Executor& executor, const AnyView& x,
                                            const AnyView& y, const AnyView& slopes, int axis);
[[nodiscard]] SharedCurve curve_from_powers(const Executor& executor, const AnyView& breakpoints,
                                            const AnyView& coefficients, int axis);
[[nodiscard]] SharedCurve curve_from_bsplines(const Executor& executor, const AnyView& knots,
                                              const AnyView& coefficients, int degree, int axis);

[[nodiscard]] CurveOutline outline_of(const FittedCurve& curve);

/// The curve's own knots, which are negated if `way` is -1.
struct CurveKnots {
  AnyView view;
  double way;
};

[[nodiscard]] CurveKnots knots_of(const FittedCurve& curve);

/// A view of the curve's own, as the function that builds its form takes them. For `hermite`, the
/// values and the slopes lie along the axis, and the points along the next.
[[nodiscard]] AnyView coefficients_of(const FittedCurve& curve);

[[nodiscard]] Shape result_shape(const FittedCurve& curve, const Shape& queries);

void evaluate(const Executor& executor, const FittedCurve& curve, const AnyView& queries,
              const AnyView& output, const CurveQueryOptions& options);

/// B-splines stay B-splines. The other forms give powers, even at order 0.
[[nodiscard]] SharedCurve differentiate(const Executor& executor, const SharedCurve& curve,
                                        int order);

/// The least int has no opposite, and is far past every limit anyway.
[[nodiscard]] inline int opposite_order(int order) {
  return -std::max(order, -std::numeric_limits<int>::max());
}

void integrate(const Executor& executor, const FittedCurve& curve, double a, double b,
               Extrapolation extrapolation, const AnyView& output);

[[nodiscard]] std::vector<std::vector<double>> find_roots(const Executor& executor,
                                                          const SharedCurve& curve,
                                                          const RootOptions& options);

[[nodiscard]] Shape columns_shape(const Shape& values, const Shape& queries, int axis);

void interp_columns(const Executor& executor, const AnyView& x, const AnyView& y,
                    const AnyView& queries, const AnyView& output, const ColumnOptions& options);

struct FittedSurface;

template <class T>
using ForXAndY = std::array<T, 2>;

[[nodiscard]] std::shared_ptr<const FittedSurface> fit_surface(const Executor& executor,
                                                               const ForXAndY<AnyView>& axes,
                                                               const AnyView& values,
                                                               const ForXAndY<int>& degrees);

/// The surface whose knots_of() and coefficients_of() these are.
[[nodiscard]] std::shared_ptr<const FittedSurface> surface_from_bsplines(
    const Executor& executor, const ForXAndY<AnyView>& knots, const AnyView& coefficients,
    const ForXAndY<int>& degrees);

/// Views of the surface's own.
[[nodiscard]] AnyView knots_of(const FittedSurface& surface, int axis);
[[nodiscard]] AnyView coefficients_of(const FittedSurface& surface);

void evaluate(const Executor& executor, const FittedSurface& surface,
              const ForXAndY<AnyView>& queries, const ForXAndY<int>& derivatives,
              const AnyView& output);
void evaluate_on_grid(const Executor& executor, const FittedSurface& surface,
                      const ForXAndY<AnyView>& queries, const ForXAndY<int>& derivatives,
                      const AnyView& output);

}  // namespace batten::detail::interpolate
