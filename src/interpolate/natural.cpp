#include "src/interpolate/natural.hpp"

#include <cstdint>
#include <limits>

#include <batten/core/detail/message.hpp>

#include "src/core/algorithms.hpp"

namespace batten::detail::interpolate {

NaturalRows natural_rows(const Geometry& geometry, const double* queries, const Located& linear) {
  // NOLINTNEXTLINE(bugprone-unchecked-optional-access): the method has been checked to be in 2-D.
  return {geometry.triangles->view(), queries, linear};
}

void apply_natural(const Executor& executor, const NaturalRows& rows, Index count,
                   const Fields& fields) {
  const Index sharers = executor.is_cuda() ? ceil_div<Index>(fields.count.value(), 16) : 1;
  for_each(executor, count * sharers, ApplyNatural{rows, fields, Divisor(sharers)}, kQueryGrain);
}

WeightTable natural_weights(const Executor& executor, const Geometry& geometry,
                            const QueryBatches& batches, const QueryLocator& locator,
                            const Shape& queries) {
  const RowStorage linear(executor, GriddataMethod::natural, locator.width(), batches.most());
  const auto for_each_query = [&](const auto& step_from) {
    batches.for_each_batch([&](const double* rows, Index first, Index count) {
      locator.locate(rows, count, linear.located());
      for_each(executor, count, step_from(natural_rows(geometry, rows, linear.located()), first),
               kQueryGrain);
    });
  };
  const Buffer<std::uint32_t> counts(executor, element_count(queries) + 1);
  zero_bytes(executor, counts.data(), counts.size() * sizeof(std::uint32_t));
  const auto shared = Buffer<Atomic64>::holding(executor, 0);
  for_each_query([&](const NaturalRows& rows, Index first) {
    return CountNatural{rows, counts.data() + first, shared.data()};
  });
  const auto total = static_cast<Index>(fetch(executor, shared.data()));
  if (total >= std::numeric_limits<std::uint32_t>::max())
    throw OutOfMemory(message("the queries have ", total,
                              " natural neighbours, but a table holds fewer than 2^32"));
  exclusive_sum(executor, counts.data(), counts.size());

  WeightTable table{geometry.shape[0],
                    queries,
                    {executor, {total}},
                    {executor, {total}},
                    {executor, {counts.size()}}};
  copy(executor,
       as_input(View<const std::uint32_t>(counts.data(), {counts.size()}, executor.space())),
       as_output(table.offsets));
  for_each_query([&](const NaturalRows& rows, Index first) {
    return ListNatural{
        rows,
        {0, table.indices.data(), table.weights.data(), nullptr, table.offsets.data() + first}};
  });
  locator.finish();
  return table;
}

}  // namespace batten::detail::interpolate
