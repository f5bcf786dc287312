// A tensor product at the outer product of its queries, as one pass along each axis.
#pragma once

#include <functional>
#include <span>

#include "src/interpolate/fitted_curve.hpp"

namespace batten::detail::interpolate {

enum class PassOrder : std::uint8_t {
  cheapest,  ///< The passes commute, so those that shrink the array most go first.
  last_first,
};

/// pass(axis, from, queries, to) takes one dense array to another, in which the queries have taken
/// the place of the axis.
using RasterPass = std::function<void(int, const AnyView&, const AnyView&, const AnyView&)>;

/// The coefficients, the queries and the output are dense, are not empty, and lie in the executor's
/// memory. The queries are float64, and the others float64 or complex128.
void run_passes(const Executor& executor, const AnyView& coefficients,
                std::span<const AnyView> queries, const AnyView& output, PassOrder order,
                const RasterPass& pass);

/// The arrays of a RasterPass, as a pass of a curve.
[[nodiscard]] CurvePass curve_pass(int axis, const AnyView& from, const AnyView& queries,
                                   const AnyView& to);

}  // namespace batten::detail::interpolate
