// Derivatives, integrals and roots of curves.
#include <algorithm>
#include <cmath>
#include <utility>

#include <batten/core/detail/message.hpp>
#include <batten/interpolate/detail/calculus_steps.hpp>

#include "src/core/algorithms.hpp"
#include "src/core/entry_scope.hpp"
#include "src/interpolate/fitted_curve.hpp"

namespace batten::detail::interpolate {
namespace {

constexpr Index kGrain = 1024;

/// Replaces each row with the sum of those before it.
void sum_rows_before(const Executor& executor, const Lines<double>& lines, const LineLayout& layout,
                     int rows) {
  const int count = ceil_div(rows, SumRowsBefore::kChunk);
  SumRowsBefore step{lines, rows, layout.elements(count), {}, true};
  Buffer<double> totals;
  if (count > 1) {
    totals = Buffer<double>(executor, step.chunks.count);
    step.totals = layout.lines(totals.data(), count);
    for_each(executor, step.chunks.count, step, 64);
    sum_rows_before(executor, step.totals, layout, count);
  }
  step.is_first_round = false;
  for_each(executor, step.chunks.count, step, 64);
}

/// The knots of the same pieces at another degree.
Knots knots_for(const Executor& executor, const Knots& knots, int degree) {
  const int own = knots.degree();
  const int count = static_cast<int>(knots.buffer.size());
  // This rule repeats each end `degree - own` times, and so leaves knots out if that is negative.
  PlaceKnots place{{knots.buffer.data(), 1}, count, degree - own, KnotRule::every_point, nullptr};
  Buffer<double> buffer(executor, place.knot_count());
  place.knots = buffer.data();
  for_each(executor, buffer.size(), place);
  return {std::move(buffer), degree, knots.axis.low, knots.axis.high};
}

/// A derivative from -1 up, in powers. `from` is as in ExpandPieces.
SharedCurve in_powers(const Executor& executor, const FittedCurve& curve, int derivative,
                      double from = -kInfinity) {
  auto result = std::make_shared<FittedCurve>(executor, CurveForm::powers,
                                              std::max(0, curve.degree - derivative), curve.shape,
                                              knots_for(executor, curve.knots, 0));
  result->way = curve.way;
  result->skips_empty_ends =
      curve.skips_empty_ends || (curve.form == CurveForm::bsplines && curve.degree == 1);
  if (curve.shape.empty()) return result;
  const int count = result->knots.axis.count;
  const LineElements pieces = curve.shape.layout().elements(count);
  const auto expand = [&]<class Basis>(const Basis& basis) {
    for_each(executor, pieces.count,
             ExpandPieces<Basis>{basis, result->knots.axis.knots, curve.way,
                                 curve.lines().read_only(), std::min(derivative, curve.degree + 1),
                                 from, result->degree, result->lines(), pieces},
             kGrain);
  };
  switch (curve.form) {
    case CurveForm::hermite: expand(HermiteBasis{curve.knots.axis}); break;
    case CurveForm::powers: expand(curve.power_basis()); break;
    default: expand(SplineBasis<kHighestSplineDegree>{curve.knots.axis, curve.degree});
  }
  if (derivative < 0) {
    sum_rows_before(executor, result->lines().from(result->degree, result->degree + 1),
                    curve.shape.layout(), count);
  }
  return result;
}

/// The derivative or the antiderivative of B-splines.
SharedCurve step_degree(const Executor& executor, const FittedCurve& curve, bool integrates) {
  const int degree = curve.degree + (integrates ? 1 : -1);
  auto result = std::make_shared<FittedCurve>(executor, CurveForm::bsplines, degree, curve.shape,
                                              knots_for(executor, curve.knots, degree));
  if (curve.shape.empty()) return result;
  const int rows = result->knots.axis.count;
  const LineElements elements = curve.shape.layout().elements(rows);
  for_each(executor, elements.count,
           StepSplineDegree{curve.knots.axis.knots, curve.knots.axis.count, curve.degree,
                            integrates, curve.lines().read_only(), result->lines(), elements});
  if (integrates) sum_rows_before(executor, result->lines(), curve.shape.layout(), rows);
  return result;
}

/// Where a periodic curve repeats x, and how many periods lie between.
std::pair<double, double> wrapped(const CurveOutline& curve, double x) {
  const double period = curve.high - curve.low;
  const double periods = std::floor((x - curve.low) / period);
  return {std::clamp(x - periods * period, curve.low, curve.high), periods};
}

/// One line's slots, without their NaNs and repeats.
std::vector<double> listed_roots(std::span<const double> slots) {
  std::vector<double> roots;
  for (const double slot : slots) {
    if (std::isinf(slot)) {
      roots.push_back(kNan);
    } else if (!std::isnan(slot) && (roots.empty() || roots.back() != slot)) {
      roots.push_back(slot);
    }
  }
  return roots;
}

}  // namespace

SharedCurve differentiate(const Executor& executor, const SharedCurve& curve, int order) {
  const EntryScope scope("Curve::derivative");
  const bool is_spline = curve->form == CurveForm::bsplines;
  if (!is_spline && order >= 0) return in_powers(executor, *curve, order);
  const Index degree = Index{curve->degree} - order;
  require(!is_spline || (degree >= 0 && degree <= kHighestSplineDegree), "a derivative of order ",
          order, " would give the spline degree ", degree, ", but that must be from 0 to ",
          kHighestSplineDegree);
  SharedCurve result = curve;
  while (result->degree != degree)
    result =
        is_spline ? step_degree(executor, *result, order < 0) : in_powers(executor, *result, -1);
  return result;
}

void integrate(const Executor& executor, const FittedCurve& curve, double a, double b,
               Extrapolation extrapolation, const AnyView& output) {
  const EntryScope scope("Curve::integrate");
  const LineShape& shape = curve.shape;
  check_output(executor, output, shape.lines, shape.type());
  require(extrapolation == Extrapolation::extend || extrapolation == Extrapolation::periodic,
          "an integral's extrapolation must be extend or periodic");
  require(!std::isnan(a) && !std::isnan(b), "the bounds of the integral are ", a, " and ", b,
          ", but must not be NaN");
  if (output.size() == 0) return;
  const CurveOutline outline = outline_of(curve);
  double periods = 0;
  if (extrapolation == Extrapolation::periodic) {
    const auto [start, before] = wrapped(outline, a);
    const auto [end, after] = wrapped(outline, b);
    a = start;
    b = end;
    periods = after - before;
  }
  // Leaving out the pieces before the bounds keeps their size, and their NaNs, out of the result.
  const double from = periods != 0 ? -kInfinity : std::min(curve.way * a, curve.way * b);
  const SharedCurve antiderivative = in_powers(executor, curve, -1, from);
  const auto bounds =
      Buffer<double>::uploaded(executor, std::array{a, b, curve.way * curve.knots.axis.high});
  const Storage values(executor, shape.around({3}), shape.type());
  evaluate(executor, *antiderivative, view_of(bounds, executor.space()), values.view(), {});
  const DenseOutput target(executor, output, shape.type());
  for_each(executor, shape.layout().count(),
           FinishIntegrals{shape.layout().lines(reinterpret_cast<const double*>(values.data()), 3),
                           curve.way * periods, target.data<double>()});
  target.finish(executor);
}

std::vector<std::vector<double>> find_roots(const Executor& executor, const SharedCurve& curve,
                                            const RootOptions& options) {
  const EntryScope scope("Curve::roots");
  require(!curve->shape.is_complex, "the curve is complex, but only a real one has roots");
  require(curve->degree <= PiecePolynomial::kHighestDegree, "the curve has degree ", curve->degree,
          ", but roots are found only up to degree ", PiecePolynomial::kHighestDegree);
  refuse_capture(executor, "the search for roots, which waits");
  if (curve->shape.empty()) return {};
  const SharedCurve powers =
      curve->form == CurveForm::powers ? curve : in_powers(executor, *curve, 0);
  const LineElements pieces = curve->shape.layout().elements(powers->knots.axis.count);
  const Buffer<double> slots(executor, pieces.count * (curve->degree + 2));
  for_each(executor, pieces.count,
           FindRoots{powers->power_basis(), powers->lines().read_only(), pieces, options.level,
                     options.extend, options.jumps, slots.data()},
           64);
  std::vector<double> all(slots.size());
  copy_bytes(executor, slots.data(), all.data(), all.size() * sizeof(double));
  executor.synchronize();
  std::vector<std::vector<double>> roots(curve->shape.layout().count());
  const std::size_t each = all.size() / roots.size();
  for (std::size_t line = 0; line < roots.size(); ++line)
    roots[line] = listed_roots(std::span(all).subspan(line * each, each));
  return roots;
}

}  // namespace batten::detail::interpolate
