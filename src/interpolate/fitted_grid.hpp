#pragma once

#include <vector>

#include <batten/core/detail/buffer.hpp>
#include <batten/interpolate/detail/grid_steps.hpp>
#include <batten/interpolate/regular_grid.hpp>

#include "src/core/views.hpp"
#include "src/interpolate/axis_points.hpp"

namespace batten::detail::interpolate {

struct FittedGrid {
  RegularGridMethod method;
  PerAxis<KnotAxis> axes;
  std::vector<Knots> knots;

  /// With every axis ascending. For linear and nearest they are the values, of any type and layout.
  /// Else they are dense, and float64 or complex128.
  AnyView coefficients;
  Storage storage;  ///< Theirs, unless they are the caller's own array.
};

/// The bytes of a real element, or of one part of a complex one. A grid's strides count those.
[[nodiscard]] inline Index real_size(const AnyView& values) {
  return size_of(values.type) / part_count(values);
}

/// That of the knots, which nearest and pchip share with linear.
[[nodiscard]] inline int degree_of(RegularGridMethod method) {
  if (method == RegularGridMethod::quintic) return 5;
  return method == RegularGridMethod::cubic ? 3 : 1;
}

/// A job with all but its coefficients and fields, for dense float64 queries in the executor's
/// memory. It checks the options, and waits if they ask for bounds_error.
[[nodiscard]] GridQueries plan_queries(const Executor& executor, const FittedGrid& grid,
                                       const AnyView& queries, const RegularGridOptions& options);

}  // namespace batten::detail::interpolate
