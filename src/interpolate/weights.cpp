#include <algorithm>
#include <memory>
#include <type_traits>

#include <batten/core/detail/message.hpp>

#include "src/core/algorithms.hpp"
#include "src/core/entry_scope.hpp"
#include "src/core/staging.hpp"
#include "src/interpolate/arguments.hpp"
#include "src/interpolate/fields.hpp"
#include "src/interpolate/geometry.hpp"
#include "src/interpolate/natural.hpp"
#include "src/interpolate/query_batches.hpp"

namespace batten::detail::interpolate {
namespace {

/// A GPU's threads take neighbouring fields, and a few each, which share the loads of their row. A
/// CPU's thread takes all the fields of a query, as vectors.
template <int Width>
void apply_rows(const Executor& executor, const Located& located, Index queries,
                const Fields& fields) {
  const Index count = fields.count.value();
  if (executor.is_cuda()) {
    const Index sharers = std::min(count, 4 * ceil_div<Index>(count, 16));
    return for_each(executor, queries * sharers,
                    ApplyWeights<Width>{located, fields, Divisor(sharers)});
  }
  const auto apply_to = [&](auto known_count) {
    parallel_for(executor.threads(), queries, ceil_div<Index>(16384, count),
                 [&](Index begin, Index end) {
                   vectorized([=] {
                     const ApplyWeights<Width> step{located, fields, {}};
                     for (Index query = begin; query < end; ++query)
                       step.apply(query, known_count, 0, 1);
                   });
                 });
  };
  count == 1 ? apply_to(std::integral_constant<Index, 1>{}) : apply_to(count);
}

}  // namespace

void apply_weights(const Executor& executor, const Located& located, Index queries,
                   const Fields& fields) {
  switch (located.width) {
    case 1: return apply_rows<1>(executor, located, queries, fields);
    case 2: return apply_rows<2>(executor, located, queries, fields);
    case 3: return apply_rows<3>(executor, located, queries, fields);
    case 4: return apply_rows<4>(executor, located, queries, fields);
    default: return apply_rows<kAnyWidth>(executor, located, queries, fields);
  }
}

std::shared_ptr<const WeightTable> make_weights(const Executor& executor, const Geometry& geometry,
                                                const AnyQueries& queries,
                                                const GriddataOptions& options) {
  const EntryScope scope("GriddataWeights");
  refuse_scattered_capture(executor);
  geometry.check_serves(options);
  require(options.method != GriddataMethod::cubic,
          "method is cubic, but only linear, nearest and natural have weights");
  const Shape shape = check_queries(executor, geometry.shape, queries);
  const Index count = element_count(shape);
  const QueryBatches batches(executor, geometry.shape, queries);
  const QueryLocator locator(executor, geometry, options, batches.most());
  if (options.method == GriddataMethod::natural)
    return std::make_shared<WeightTable>(
        natural_weights(executor, geometry, batches, locator, shape));
  const Shape rows{count, locator.width()};
  auto table = std::make_shared<WeightTable>(
      WeightTable{geometry.shape[0], shape, {executor, rows}, {executor, rows}, {executor, {0}}});
  const Located located{locator.width(), table->indices.data(), table->weights.data(), nullptr};
  batches.for_each_batch([&](const double* coordinates, Index first, Index size) {
    const Index entry = first * located.width;
    locator.locate(coordinates, size,
                   {located.width, located.indices + entry, located.weights + entry, nullptr});
  });
  if (options.method == GriddataMethod::nearest) for_each(executor, count, WeighNearest{located});
  locator.finish();
  return table;
}

void apply(const Executor& executor, const WeightTable& table, const AnyView& values,
           const AnyView& output, std::complex<double> fill_value) {
  const EntryScope scope("GriddataWeights::apply");
  check_input(executor, "values", values);
  check_output(executor, output, result_shape(table.point_count, values.shape, table.queries),
               values.type);
  check_fill(fill_value, values.type);
  if (output.size() == 0) return;
  const DenseInput dense(executor, values, working_type(values.type));
  const DenseOutput target(executor, output, dense.view().type, {dense.view()});
  const Located located = rows_of(table);
  apply_weights(executor, located, element_count(table.queries),
                fields_of(dense.view(), fill_value, target.data<double>()));
  target.finish(executor);
}

}  // namespace batten::detail::interpolate
