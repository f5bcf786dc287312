// Evaluating curves.
#include <algorithm>
#include <optional>

#include <batten/core/detail/message.hpp>

#include "src/core/algorithms.hpp"
#include "src/core/entry_scope.hpp"
#include "src/interpolate/arguments.hpp"
#include "src/interpolate/fitted_curve.hpp"

namespace batten::detail::interpolate {
namespace {

/// Waits.
void check_bounds(const Executor& executor, const CurveOutline& curve, const DenseInput& queries) {
  refuse_capture(executor, "the check that queries are within bounds, which waits");
  using Faults = std::array<FirstFault, 2>;
  const auto shared = Buffer<Faults>::holding(executor, {});
  const auto* const x = queries.data<double>();
  for_each(
      executor, queries.view().size(),
      FindQueriesOutside{x, curve.low, curve.high, reinterpret_cast<FirstFault*>(shared.data())});
  const auto [below, above] = fetch(executor, shared.data());
  if (!below.exists() && !above.exists()) return;
  const double query = fetch(executor, x + (below.exists() ? below : above).number());
  require(!below.exists(), "a query (", query,
          ") is below the interpolation range's minimum value (", curve.low, ")");
  require(false, "a query (", query, ") is above the interpolation range's maximum value (",
          curve.high, ")");
}

CurveSide::Rule rule_for(Extrapolation extrapolation) {
  require(extrapolation <= Extrapolation::error, "extrapolation is ",
          static_cast<int>(extrapolation), ", which is none of the kinds");
  if (extrapolation == Extrapolation::clamp) return CurveSide::Rule::clamp;
  return extrapolation == Extrapolation::periodic ? CurveSide::Rule::wrap : CurveSide::Rule::extend;
}

using Offsets = Indexer<5>::Offsets;

Offsets times(Offsets strides, Index factor) {
  for (Index& stride : strides) stride *= factor;
  return strides;
}

/// Runs of `most` of the `length` lines along an axis with those strides, as yet with no calls.
QueryRuns runs_along(const Offsets& strides, Index length, int most, Index spacing, Index inner) {
  const Offsets step = times(strides, spacing);
  return {{}, {step[0], step[1], step[2]}, Divisor(spacing), length, most, inner};
}

}  // namespace

QueryRuns share_out(const Executor& executor, const CurvePass& pass) {
  constexpr Index kWarp = 32;
  const auto [outer, inner] = pass.layout;
  // Longer runs share more of a query's work, but a GPU also needs enough of them to fill it.
  const bool is_large = pass.layout.count() * pass.query_count >= Index{1} << 23;
  const int most = executor.is_cuda() && !is_large ? 8 : 32;
  const bool runs_inner = inner >= (executor.is_cuda() ? kWarp : 4 * Index{most}) || outer == 1;
  const Offsets along_inner{1, 1, 1, 0, runs_inner ? 1 : 0};
  const Offsets along_outer{pass.rows * inner, pass.query_count * inner, inner, 0,
                            runs_inner ? 0 : 1};
  const Offsets along_queries{0, inner, 0, 1, 0};
  if (!runs_inner) {
    QueryRuns runs = runs_along(along_outer, outer, most, 1, inner);
    runs.firsts.add_outer_axis(inner, along_inner);
    runs.firsts.add_outer_axis(pass.query_count, along_queries);
    runs.firsts.add_outer_axis(ceil_div<Index>(outer, most), times(along_outer, most));
    return runs;
  }
  const auto count = ceil_div<Index>(inner, most);
  const Index abreast = executor.is_cuda() ? std::min(ceil_div<Index>(inner, 4), kWarp) : count;
  QueryRuns runs = runs_along(along_inner, inner, most, executor.is_cuda() ? abreast : 1, inner);
  runs.firsts.add_outer_axis(abreast, times(along_inner, executor.is_cuda() ? 1 : most));
  runs.firsts.add_outer_axis(pass.query_count, along_queries);
  runs.firsts.add_outer_axis(ceil_div(count, abreast), times(along_inner, abreast * most));
  runs.firsts.add_outer_axis(outer, along_outer);
  return runs;
}

void evaluate_bsplines(const Executor& executor, const KnotAxis& axis, int degree,
                       const CurvePass& pass) {
  if (degree <= 1) return evaluate_pass(executor, SplineBasis<1>{axis, degree}, pass);
  if (degree <= 3) return evaluate_pass(executor, SplineBasis<3>{axis, degree}, pass);
  if (degree <= 5) return evaluate_pass(executor, SplineBasis<5>{axis, degree}, pass);
  evaluate_pass(executor, SplineBasis<kHighestSplineDegree>{axis, degree}, pass);
}

void evaluate(const Executor& executor, const FittedCurve& curve, const AnyView& queries,
              const AnyView& output, const CurveQueryOptions& options) {
  const EntryScope scope("Curve::operator()");
  const LineShape& shape = curve.shape;
  check_real(executor, "queries", queries);
  check_output(executor, output, shape.around(queries.shape), shape.type());
  require(options.derivative >= 0, "the order of the derivative is ", options.derivative,
          ", but must not be negative");
  const CurveSide::Rule rule = rule_for(options.extrapolation);
  const StagedNumbers below(executor, "the fill below", options.below.value_or(0.0), "line",
                            shape.lines, shape.is_complex);
  const StagedNumbers above(executor, "the fill above", options.above.value_or(0.0), "line",
                            shape.lines, shape.is_complex);
  const DenseInput dense(executor, queries, ElementType::float64);
  if (options.extrapolation == Extrapolation::error)
    check_bounds(executor, outline_of(curve), dense);
  if (output.size() == 0) return;

  const DenseOutput target(executor, output, shape.type(),
                           {dense.view(), below.view(), above.view()});
  CurvePass pass{shape.layout(), curve.lines().data,    curve.rows(),      dense.data<double>(),
                 queries.size(), target.data<double>(), options.derivative};
  pass.sides = {CurveSide{options.below ? CurveSide::Rule::fill : rule, below.per_line()},
                CurveSide{options.above ? CurveSide::Rule::fill : rule, above.per_line()}};
  if (curve.way < 0) std::swap(pass.sides[0], pass.sides[1]);
  switch (curve.form) {
    case CurveForm::hermite: evaluate_pass(executor, HermiteBasis{curve.knots.axis}, pass); break;
    case CurveForm::powers: evaluate_pass(executor, curve.power_basis(), pass, curve.way); break;
    default: evaluate_bsplines(executor, curve.knots.axis, curve.degree, pass);
  }
  target.finish(executor);
}

}  // namespace batten::detail::interpolate
