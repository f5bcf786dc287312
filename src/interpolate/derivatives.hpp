// What the cubic method needs at the points, in the order of the tree and with fields side by side.
#pragma once

#include <batten/core/detail/buffer.hpp>
#include <batten/interpolate/detail/located.hpp>
#include <batten/interpolate/detail/mesh.hpp>

namespace batten::detail::interpolate {

/// The second derivatives, for four points or more on a line.
[[nodiscard]] Buffer<double> spline_moments(const Executor& executor, const PointTree& tree,
                                            const Fields& fields);

[[nodiscard]] Buffer<Point<2>> vertex_gradients(const Executor& executor, const Mesh<2>& mesh,
                                                const Fields& fields);

}  // namespace batten::detail::interpolate
