#include <algorithm>
#include <deque>
#include <vector>

#include <batten/core/detail/message.hpp>
#include <batten/interpolate/detail/grid_steps.hpp>

#include "src/core/algorithms.hpp"
#include "src/core/copy.hpp"
#include "src/core/entry_scope.hpp"
#include "src/core/staging.hpp"
#include "src/interpolate/arguments.hpp"
#include "src/interpolate/fields.hpp"
#include "src/interpolate/fitted_grid.hpp"
#include "src/interpolate/raster_passes.hpp"

namespace batten {
namespace detail::interpolate {
namespace {

constexpr Index kGrain = 1024;

void check_derivatives(const FittedGrid& grid, const PerAxis<int>& orders) {
  if (orders.empty()) return;
  require(grid.method != RegularGridMethod::nearest && grid.method != RegularGridMethod::pchip,
          "derivatives are only for the linear, cubic and quintic methods");
  require(orders.size() == grid.axes.size() && std::ranges::min(orders) >= 0,
          "the derivatives' orders are ", orders, ", but must be ", grid.axes.size(),
          " numbers, none of them negative");
}

/// Waits.
void check_bounds(const Executor& executor, const GridQueries& job, Index count,
                  int first_axis = 0) {
  refuse_capture(executor, "the check that bounds_error asks for, which waits");
  const auto first = Buffer<int>::holding(executor, job.rank);
  for_each(executor, count, FindStrayQueries{job, first.data()});
  const int axis = fetch(executor, first.data());
  require(axis == job.rank, "one of the requested xi is out of bounds in dimension ",
          first_axis + axis);
}

/// The fields are the axes of the values that follow the grid's, and then any two complex parts.
Indexer<1> field_starts(const AnyView& values, int rank) {
  Indexer<1> starts;
  starts.add_outer_axis(part_count(values), {1});
  for (int axis = values.rank() - 1; axis >= rank; --axis)
    starts.add_outer_axis(values.shape[axis], {values.strides[axis] / real_size(values)});
  return starts;
}

template <int Degree>
void sum(const Executor& executor, const GridQueries& job, Index count) {
  if (job.rank == 2) return for_each(executor, count, SumOverGrid<Degree, 2>{job}, kGrain);
  if (job.rank == 3) return for_each(executor, count, SumOverGrid<Degree, 3>{job}, kGrain);
  for_each(executor, count, SumOverGrid<Degree, 0>{job}, kGrain);
}

void run(const Executor& executor, RegularGridMethod method, const GridQueries& job, Index count) {
  switch (method) {
    case RegularGridMethod::nearest: return for_each(executor, count, PickFromGrid{job}, kGrain);
    case RegularGridMethod::pchip: return for_each(executor, count, PchipOverGrid{job}, kGrain);
    case RegularGridMethod::linear: return sum<1>(executor, job, count);
    case RegularGridMethod::cubic: return sum<3>(executor, job, count);
    default: return sum<5>(executor, job, count);
  }
}

/// Waits.
void check_raster_bounds(const Executor& executor, const FittedGrid& grid,
                         std::span<const AnyView> queries) {
  for (int r = 0; r < grid.axes.size(); ++r) {
    GridQueries line{};
    line.rank = 1;
    line.axes[0] = grid.axes[r];
    line.queries = reinterpret_cast<const double*>(queries[r].data);
    check_bounds(executor, line, queries[r].size(), r);
  }
}

void fill_raster(const Executor& executor, const FittedGrid& grid, std::span<const AnyView> queries,
                 std::complex<double> fill_value, const AnyView& output) {
  FillRaster step{};
  step.grid.rank = grid.axes.size();
  Index points = 1;
  for (int r = 0; r < step.grid.rank; ++r) {
    step.grid.axes.at(r) = grid.axes[r];
    step.coordinates.at(r) = reinterpret_cast<const double*>(queries[r].data);
    step.extents.at(r) = Divisor(queries[r].size());
    points *= queries[r].size();
  }
  const Index count = output.size() * part_count(output);
  step.grid.fields = {nullptr, Divisor(count / points), fills_for(output.type, fill_value),
                      reinterpret_cast<double*>(output.data)};
  for_each(executor, count, step);
}

/// One pass of on_grid, which continues the end pieces.
void interpolate_along(const Executor& executor, const FittedGrid& grid, int axis, int derivative,
                       CurvePass pass) {
  const KnotAxis& knots = grid.axes[axis];
  if (grid.method == RegularGridMethod::pchip)
    return evaluate_pass(executor, PchipBasis{knots}, pass);
  if (grid.method == RegularGridMethod::nearest)
    return evaluate_pass(executor, NearestBasis{knots}, pass);
  pass.derivative = derivative;
  evaluate_bsplines(executor, knots, knots.count > 1 ? degree_of(grid.method) : 0, pass);
}

}  // namespace

Shape raster_shape(const FittedGrid& grid, std::span<const AnyView> queries) {
  require(std::ssize(queries) == grid.axes.size(), "the queries have ", queries.size(),
          " axes, but the grid has ", grid.axes.size());
  Shape shape = grid.coefficients.shape;
  for (int r = 0; r < grid.axes.size(); ++r) shape[r] = queries[r].size();
  return shape;
}

void evaluate_on_grid(const Executor& executor, const FittedGrid& grid,
                      std::span<const AnyView> queries, const AnyView& output,
                      const RegularGridOptions& options) {
  const EntryScope scope("RegularGridInterpolator::on_grid");
  const ElementType type = working_type(grid.coefficients.type);
  check_output(executor, output, raster_shape(grid, queries), type);
  const Shape extents = check_raster(executor, queries);
  check_derivatives(grid, options.derivatives);
  check_fill(options.fill_value.value_or(0), type);
  std::deque<DenseInput> dense;
  std::deque<Storage> copies;
  std::vector<AnyView> axes;
  for (const AnyView& own : queries) {
    const AnyView& view = dense.emplace_back(executor, own, ElementType::float64).view();
    // The passes read queries after they have written some of the output.
    axes.push_back(may_overlap(view, output)
                       ? copies.emplace_back(dense_copy(executor, view, view.type)).view()
                       : view);
  }
  if (options.bounds_error && element_count(extents) > 0) check_raster_bounds(executor, grid, axes);
  if (output.size() == 0) return;

  const DenseInput coefficients(executor, grid.coefficients, type);
  const DenseOutput target(executor, output, type, {coefficients.view()});
  const bool commutes = grid.method != RegularGridMethod::pchip;
  run_passes(executor, coefficients.view(), axes, target.view(),
             commutes ? PassOrder::cheapest : PassOrder::last_first,
             [&](int axis, const AnyView& from, const AnyView& at, const AnyView& to) {
               const int derivative = options.derivatives.empty() ? 0 : options.derivatives[axis];
               interpolate_along(executor, grid, axis, derivative, curve_pass(axis, from, at, to));
             });
  if (options.fill_value && !options.bounds_error)
    fill_raster(executor, grid, axes, *options.fill_value, target.view());
  target.finish(executor);
}

Shape result_shape(const FittedGrid& grid, const Shape& queries) {
  Shape shape = query_shape({0, grid.axes.size()}, queries);
  const Shape& values = grid.coefficients.shape;
  for (int axis = grid.axes.size(); axis < values.size(); ++axis) shape.push_back(values[axis]);
  return shape;
}

GridQueries plan_queries(const Executor& executor, const FittedGrid& grid, const AnyView& queries,
                         const RegularGridOptions& options) {
  check_derivatives(grid, options.derivatives);
  GridQueries job{};
  job.rank = grid.axes.size();
  job.queries = reinterpret_cast<const double*>(queries.data);
  job.fills = options.fill_value.has_value();
  std::ranges::copy(grid.axes, job.axes.begin());
  for (int r = 0; r < options.derivatives.size(); ++r)
    job.derivatives.at(r) = std::min(options.derivatives[r], 6);
  if (options.bounds_error) check_bounds(executor, job, queries.size() / job.rank);
  return job;
}

void evaluate(const Executor& executor, const FittedGrid& grid, const AnyView& queries,
              const AnyView& output, const RegularGridOptions& options) {
  const EntryScope scope("interpn: evaluate");
  const AnyView& values = grid.coefficients;
  check_real(executor, "queries", queries);
  check_output(executor, output, result_shape(grid, queries.shape), values.type);
  check_fill(options.fill_value.value_or(0), values.type);

  const DenseInput dense(executor, queries, ElementType::float64);
  GridQueries job = plan_queries(executor, grid, dense.view(), options);
  if (output.size() == 0) return;

  const DenseOutput target(executor, output, working_type(values.type), {dense.view(), values});
  job.coefficients = source_of(part_of(values, 0));
  job.starts = field_starts(values, job.rank);
  job.fields = {nullptr, Divisor(job.starts.count()),
                fills_for(values.type, options.fill_value.value_or(0)), target.data<double>()};
  run(executor, grid.method, job, output.size() * part_count(values));
  target.finish(executor);
}

}  // namespace detail::interpolate

RegularGridMethod parse_regular_grid_method(std::string_view name) {
  using enum RegularGridMethod;
  if (name == "nearest") return nearest;
  if (name == "pchip") return pchip;
  if (name == "linear" || name == "slinear" || name == "slinear_legacy") return linear;
  if (name == "cubic" || name == "cubic_legacy") return cubic;
  detail::require(name == "quintic" || name == "quintic_legacy", "method is '", name,
                  "', but must be one of nearest, linear, slinear, cubic, quintic and pchip");
  return quintic;
}

}  // namespace batten
