// interp_columns.
#include <batten/core/detail/message.hpp>
#include <batten/interpolate/detail/column_steps.hpp>

#include "src/core/algorithms.hpp"
#include "src/core/entry_scope.hpp"
#include "src/interpolate/arguments.hpp"
#include "src/interpolate/fields.hpp"
#include "src/interpolate/fitted_curve.hpp"

namespace batten::detail::interpolate {
namespace {

void check_columns(const Executor& executor, const AnyView& x, const AnyView& y, int axis,
                   const ColumnOptions& options) {
  using enum CurveMethod;
  constexpr Index kMostPoints = Index{1} << 30;
  check_real(executor, "x", x);
  check_input(executor, "y", y);
  require(x.shape == y.shape, "x has shape ", x.shape, ", but must have y's shape ", y.shape);
  require(y.shape[axis] >= 2 && y.shape[axis] <= kMostPoints, "each line has ", y.shape[axis],
          " points, but must have from 2 to 2^30");
  require(options.method == linear || options.method == pchip || options.method == cubic,
          "method must be linear, pchip or cubic");
  require(options.method != pchip || !is_complex(y.type), "y is ", name_of(y.type),
          ", but pchip only works with real values");
  check_fill(options.fill_value, y.type);
}

/// Waits.
void check_points(const Executor& executor, const Lines<const double>& x, const LineLayout& layout,
                  int count) {
  using Faults = std::array<FirstFault, 2>;
  const auto shared = Buffer<Faults>::holding(executor, {});
  const LineElements runs = layout.elements(ceil_div(count - 1, SurveyColumns::kRun));
  for_each(executor, runs.count,
           SurveyColumns{x, count, runs, reinterpret_cast<FirstFault*>(shared.data())}, 512);
  const auto [not_finite, not_monotonic] = fetch(executor, shared.data());
  require(!not_finite.exists(), "x must contain only finite values, but line ", not_finite.number(),
          " does not");
  require(!not_monotonic.exists(), "each line of x must be strictly increasing or strictly ",
          "decreasing, but line ", not_monotonic.number(), " is not");
}

Buffer<double> spline_slopes(const Executor& executor, const Columns& columns,
                             const LineLayout& layout) {
  Buffer<double> slopes(executor, layout.count() * columns.count);
  const Buffer<double> factors(executor, slopes.size());
  for_each(executor, layout.count(),
           SolveColumns{columns, layout.lines(slopes.data(), columns.count),
                        layout.lines(factors.data(), columns.count)},
           ceil_div(2048, columns.count));
  return slopes;
}

}  // namespace

Shape columns_shape(const Shape& values, const Shape& queries, int axis) {
  constexpr Index kMostQueries = Index{1} << 30;
  const LineShape shape = LineShape::of("y", {.shape = values}, axis);
  const bool is_shared = queries.size() == 1;
  require(is_shared ||
              (queries.size() == values.size() && queries == shape.around({queries[shape.axis]})),
          "xi has shape ", queries, ", but must be 1-dimensional, or have y's shape ", values,
          " along all axes but ", shape.axis);
  const Index count = queries[is_shared ? 0 : shape.axis];
  require(count <= kMostQueries, "each line has ", count, " queries, but may have at most 2^30");
  return shape.around({count});
}

void interp_columns(const Executor& executor, const AnyView& x, const AnyView& y,
                    const AnyView& queries, const AnyView& output, const ColumnOptions& options) {
  const EntryScope scope("interp_columns");
  const LineShape shape = LineShape::of("y", y, options.axis);
  check_columns(executor, x, y, shape.axis, options);
  check_real(executor, "xi", queries);
  check_output(executor, output, columns_shape(y.shape, queries.shape, shape.axis), y.type);
  refuse_capture(executor, "interp_columns, which waits for the check of x");
  if (shape.empty()) return;

  const auto count = static_cast<int>(y.shape[shape.axis]);
  const LineLayout layout = shape.layout();
  const LineLayout real_layout = layout_along(x, shape.axis);
  const DenseInput points(executor, x, ElementType::float64);
  const DenseInput values(executor, y, shape.type());
  const Columns columns{real_layout.lines(points.data<double>(), count),
                        layout.lines(values.data<double>(), count), count,
                        shape.is_complex ? 1 : 0};
  check_points(executor, columns.x, real_layout, count);
  if (output.size() == 0) return;

  const auto rows = static_cast<int>(output.shape[shape.axis]);
  const DenseInput at(executor, queries, ElementType::float64);
  const Lines<const double> query_lines =
      queries.rank() == 1 ? Lines<const double>{at.data<double>(), 1, 0, Divisor(1)}
                          : real_layout.lines(at.data<double>(), rows);
  const DenseOutput target(executor, output, shape.type(),
                           {points.view(), values.view(), at.view()});
  const auto run = [&]<ColumnRule Rule>(const double* slopes) {
    using Step = InterpolateColumns<Rule>;
    const LineElements runs = layout.elements(ceil_div(rows, Step::kRun));
    for_each(executor, runs.count,
             Step{columns,
                  layout.lines(slopes, count),
                  query_lines,
                  rows,
                  {nullptr, fills_for(y.type, options.fill_value)},
                  layout.lines(target.data<double>(), rows),
                  runs},
             128);
  };
  if (options.method == CurveMethod::cubic) {
    run.operator()<ColumnRule::given_slopes>(spline_slopes(executor, columns, layout).data());
  } else if (options.method == CurveMethod::pchip) {
    run.operator()<ColumnRule::pchip>(nullptr);
  } else {
    run.operator()<ColumnRule::linear>(nullptr);
  }
  target.finish(executor);
}

}  // namespace batten::detail::interpolate
