#include <memory>

#include <batten/core/detail/message.hpp>

#include "src/core/algorithms.hpp"
#include "src/core/float_mode.hpp"
#include "src/core/staging.hpp"
#include "src/interpolate/arguments.hpp"
#include "src/interpolate/fields.hpp"
#include "src/interpolate/geometry.hpp"

namespace batten::detail::interpolate {

std::shared_ptr<const WeightTable> make_weights(const Executor& executor, const Geometry& geometry,
                                                const AnyView& queries,
                                                const GriddataOptions& options) {
  const DefaultFloatMode mode;
  refuse_scattered_capture(executor);
  geometry.check_serves(options);
  require(options.method != GriddataMethod::cubic,
          "method is cubic, but only linear and nearest have weights");
  const Shape shape = check_queries(executor, geometry.shape, queries);
  const Index count = element_count(shape);
  const DenseInput dense(executor, queries, ElementType::float64);
  const QueryLocator locator(executor, geometry, options, count);
  const Shape rows{count, locator.width()};
  auto table = std::make_shared<WeightTable>(
      WeightTable{geometry.shape[0], shape, {executor, rows}, {executor, rows}});
  const Located located{locator.width(), table->indices.data(), table->weights.data(), nullptr};
  locator.locate(dense.data<double>(), count, located);
  if (options.method == GriddataMethod::nearest) for_each(executor, count, WeighNearest{located});
  locator.finish();
  return table;
}

void apply(const Executor& executor, const WeightTable& table, const AnyView& values,
           const AnyView& output, std::complex<double> fill_value) {
  const DefaultFloatMode mode;
  check_input(executor, "values", values);
  check_output(executor, output, result_shape(table.point_count, values.shape, table.queries),
               values.type);
  check_fill(fill_value, values.type);
  if (output.size() == 0) return;
  const DenseInput dense(executor, values, working_type(values.type));
  const DenseOutput target(executor, output, dense.view().type, {dense.view()});
  const Located located{static_cast<int>(table.indices.shape()[1]),
                        const_cast<int*>(table.indices.data()),
                        const_cast<double*>(table.weights.data()), nullptr};
  for_each(executor, output.size() * part_count(output),
           ApplyWeights{located, fields_of(dense.view(), fill_value, target.data<double>())});
  target.finish(executor);
}

}  // namespace batten::detail::interpolate
