// Curves from their coefficients, and what a curve shows of itself.
#include "src/interpolate/fitted_curve.hpp"

#include <utility>

#include <batten/core/detail/message.hpp>

#include "src/core/algorithms.hpp"
#include "src/core/entry_scope.hpp"
#include "src/core/views.hpp"
#include "src/interpolate/arguments.hpp"

namespace batten::detail::interpolate {
namespace {

/// Its factorial must be finite.
constexpr int kHighestPower = 100;

}  // namespace

LineShape LineShape::of(std::string_view name, const AnyView& values, int axis) {
  const int rank = values.rank();
  require(axis >= -rank && axis < rank, "axis ", axis, " is out of bounds for ", name,
          ", which has ", rank, " dimensions");
  LineShape shape{{}, axis < 0 ? axis + rank : axis, batten::detail::is_complex(values.type)};
  for (int r = 0; r < rank; ++r) {
    if (r != shape.axis) shape.lines.push_back(values.shape[r]);
  }
  return shape;
}

Shape LineShape::around(const Shape& middle) const {
  require(lines.size() + middle.size() <= kMaxRank, "the result would have ",
          lines.size() + middle.size(), " axes, but may have at most ", kMaxRank);
  Shape shape;
  for (int r = 0; r < axis; ++r) shape.push_back(lines[r]);
  for (const Index extent : middle) shape.push_back(extent);
  for (int r = axis; r < lines.size(); ++r) shape.push_back(lines[r]);
  return shape;
}

LineLayout LineShape::layout() const {
  return layout_along({.type = type(), .shape = around({1})}, axis);
}

FittedCurve::FittedCurve(const Executor& executor, CurveForm own_form, int own_degree,
                         const LineShape& own_shape, Knots own_knots)
    : form(own_form), degree(own_degree), shape(own_shape), knots(std::move(own_knots)) {
  require(form != CurveForm::powers || degree <= kHighestPower, "the curve would have degree ",
          degree, ", but may have at most ", kHighestPower);
  coefficients = Storage(executor, shape.around({rows()}), shape.type());
}

Index FittedCurve::rows() const {
  const Index count = knots.axis.count;
  if (form == CurveForm::bsplines) return count;
  return form == CurveForm::hermite ? 2 * (count + 1) : count * (degree + 1);
}

SharedCurve curve_from_powers(const Executor& executor, const AnyView& breakpoints,
                              const AnyView& coefficients, int axis) {
  const EntryScope scope("Curve::from_powers");
  check_axis(executor, "x", breakpoints, 2);
  check_input(executor, "c", coefficients);
  require(axis >= 0 && axis + 1 < coefficients.rank(), "c has shape ", coefficients.shape,
          ", but must have the axes ", axis, " and ", Index{axis} + 1,
          " for its powers and pieces");
  const Index terms = coefficients.shape[axis];
  require(terms >= 1 && terms <= kHighestPower + 1, "c has ", terms,
          " powers, but must have from 1 to ", kHighestPower + 1);
  require(coefficients.shape[axis + 1] == breakpoints.size() - 1, "c has ",
          coefficients.shape[axis + 1], " pieces, but x has ", breakpoints.size(), " breakpoints");
  const AxisPoints points(executor, breakpoints);
  require(points.is_finite(), "x must contain only finite values, with a finite range");
  require(points.survey().never_falls != 0 || points.survey().never_rises != 0,
          "x rises and falls, but must be increasing or decreasing");

  LineShape shape{{}, axis, is_complex(coefficients.type)};
  for (int r = 0; r < coefficients.rank(); ++r) {
    if (r != axis && r != axis + 1) shape.lines.push_back(coefficients.shape[r]);
  }
  const double way = points.descends() ? -1 : 1;
  Buffer<double> knots(executor, points.count());
  for_each(executor, knots.size(), ScalePoints{points.data(), way, knots.data()});
  auto curve = std::make_shared<FittedCurve>(
      executor, CurveForm::powers, static_cast<int>(terms - 1), shape,
      Knots(std::move(knots), 0, way * points.survey().front, way * points.survey().back));
  curve->way = way;
  copy(executor, coefficients, coefficients_of(*curve));
  return curve;
}

SharedCurve curve_from_bsplines(const Executor& executor, const AnyView& knots,
                                const AnyView& coefficients, int degree, int axis) {
  const EntryScope scope("Curve::from_bsplines");
  require(degree >= 0 && degree <= kHighestSplineDegree, "the degree is ", degree,
          ", but must be from 0 to ", kHighestSplineDegree);
  check_axis(executor, "t", knots, 2 * degree + 2);
  check_input(executor, "c", coefficients);
  const LineShape shape = LineShape::of("c", coefficients, axis);
  const Index count = knots.size() - degree - 1;
  require(coefficients.shape[shape.axis] >= count, "c has ", coefficients.shape[shape.axis],
          " coefficients, but the knots and the degree need ", count);
  const AxisPoints points(executor, knots, degree);
  points.require_rising("t", true);
  require(degree == 0 || points.low() < points.high(),
          "t must have at least two distinct internal knots");
  auto curve = std::make_shared<FittedCurve>(executor, CurveForm::bsplines, degree, shape,
                                             points.as_knots(degree));
  copy(executor, slice_of(coefficients, shape.axis, 0, count), curve->coefficients.view());
  return curve;
}

CurveOutline outline_of(const FittedCurve& curve) {
  const KnotAxis& axis = curve.knots.axis;
  const auto [low, high] = std::minmax({curve.way * axis.low, curve.way * axis.high});
  return {curve.form, curve.degree, curve.shape.axis, curve.shape.lines, curve.shape.is_complex,
          low,        high};
}

CurveKnots knots_of(const FittedCurve& curve) {
  return {view_of(curve.knots.buffer, curve.coefficients.view().space), curve.way};
}

AnyView coefficients_of(const FittedCurve& curve) {
  AnyView view = curve.coefficients.view();
  if (curve.form == CurveForm::bsplines) return view;
  const int axis = curve.shape.axis;
  const Index terms = curve.form == CurveForm::hermite ? 2 : curve.degree + 1;
  view.shape = curve.shape.around({curve.rows() / terms, terms});
  Axes fastest;
  for (int r = view.rank() - 1; r >= 0; --r) fastest.push_back(r);
  view.strides = dense_strides(view.shape, fastest, view.type);
  std::swap(view.shape[axis], view.shape[axis + 1]);
  std::swap(view.strides[axis], view.strides[axis + 1]);
  return view;
}

Shape result_shape(const FittedCurve& curve, const Shape& queries) {
  return curve.shape.around(queries);
}

}  // namespace batten::detail::interpolate
