// The transposes of GriddataWeights::apply and of a linear or nearest regular grid.
#include <algorithm>
#include <span>

#include <batten/core/detail/message.hpp>
#include <batten/interpolate/detail/adjoint_terms.hpp>

#include "src/core/entry_scope.hpp"
#include "src/core/fixed_sums.hpp"
#include "src/core/staging.hpp"
#include "src/interpolate/arguments.hpp"
#include "src/interpolate/fields.hpp"
#include "src/interpolate/fitted_grid.hpp"

namespace batten::detail::interpolate {
namespace {

/// `nodes`, followed by the fields of values at the queries.
Shape with_fields(Shape nodes, const Shape& queries, const Shape& values) {
  require(
      values.size() >= queries.size() && std::equal(queries.begin(), queries.end(), values.begin()),
      "values has shape ", values, ", but must start with the queries' shape ", queries);
  for (int axis = queries.size(); axis < values.size(); ++axis) nodes.push_back(values[axis]);
  return nodes;
}

/// The real numbers that each node has, in an output whose first `rank` axes hold the nodes.
Index field_count(const AnyView& output, int rank) {
  return part_count(output) *
         element_count(std::span(output.shape.begin() + rank, output.shape.end()));
}

}  // namespace

Shape values_shape(const WeightTable& table, const Shape& result) {
  return with_fields({table.point_count}, table.queries, result);
}

void apply_adjoint(const Executor& executor, const WeightTable& table, const AnyView& values,
                   const AnyView& output) {
  const EntryScope scope("GriddataWeights::adjoint");
  check_input(executor, "values", values);
  check_output(executor, output, values_shape(table, values.shape), values.type);
  if (output.size() == 0) return;
  const DenseInput dense(executor, values, working_type(values.type));
  const DenseOutput target(executor, output, dense.view().type);
  const Index fields = field_count(output, 1);
  const Located located = rows_of(table);
  const FixedSumArray sums(executor, table.point_count * fields, fields, {table.indices.size()});
  sums.sum_terms(executor, values.size() * part_count(values),
                 WeightTerms{located, Divisor(fields), dense.data<double>()},
                 target.data<double>());
  target.finish(executor);
}

Shape values_shape(std::span<const AnyView> axes, const Shape& queries, const Shape& result) {
  Shape nodes;
  for (const AnyView& axis : axes) nodes.push_back(axis.size());
  return with_fields(nodes, query_shape({0, nodes.size()}, queries), result);
}

void interpn_adjoint(const Executor& executor, std::span<const AnyView> axes, const AnyView& values,
                     const AnyView& queries, const AnyView& output,
                     const RegularGridOptions& options) {
  const EntryScope scope("interpn_adjoint");
  const bool is_nearest = options.method == RegularGridMethod::nearest;
  require(is_nearest || options.method == RegularGridMethod::linear,
          "only the linear and nearest methods of a regular grid have an adjoint");
  check_input(executor, "values", values);
  check_real(executor, "queries", queries);
  check_output(executor, output, values_shape(axes, queries.shape, values.shape), values.type);

  // A grid that borrows a dense array gives the strides of the cells, and never reads that array.
  const ElementType type = working_type(values.type);
  const DenseOutput target(executor, output, type);
  const AnyView cells{target.data<std::byte>(), type, output.shape,
                      row_major_strides(output.shape, size_of(type)), executor.space()};
  const auto grid = fit_grid(executor, axes, cells, options.method, GridValues::borrowed);
  const DenseInput dense_queries(executor, queries, ElementType::float64);
  const GridQueries job = plan_queries(executor, *grid, dense_queries.view(), options);
  if (output.size() == 0) return;

  const DenseInput dense(executor, values, type);
  const Index fields = field_count(output, job.rank);
  const Index first_cell = (grid->coefficients.data - cells.data) / real_size(cells);
  const FixedSumArray sums(executor, output.size() * part_count(output), fields,
                           {queries.size() / job.rank});
  sums.sum_terms(executor, values.size() * part_count(values),
                 GridTerms{job, first_cell, is_nearest, Divisor(fields), dense.data<double>()},
                 target.data<double>());
  target.finish(executor);
}

}  // namespace batten::detail::interpolate
