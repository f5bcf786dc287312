// Natural neighbours, for a geometry that has triangles.
#pragma once

#include <batten/interpolate/detail/natural.hpp>

#include "src/interpolate/geometry.hpp"
#include "src/interpolate/query_batches.hpp"

namespace batten::detail::interpolate {

[[nodiscard]] NaturalRows natural_rows(const Geometry& geometry, const double* queries,
                                       const Located& linear);

void apply_natural(const Executor& executor, const NaturalRows& rows, Index count,
                   const Fields& fields);

/// Waits.
[[nodiscard]] WeightTable natural_weights(const Executor& executor, const Geometry& geometry,
                                          const QueryBatches& batches, const QueryLocator& locator,
                                          const Shape& queries);

}  // namespace batten::detail::interpolate
