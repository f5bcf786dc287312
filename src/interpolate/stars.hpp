#pragma once

#include <optional>

#include "src/interpolate/growth.hpp"

namespace batten::detail::interpolate {

/// The 2-D mesh of a tree's points, for a CUDA executor. It gives nothing if the points span no
/// triangle, or are so laid out that inserting them would be faster. Waits.
[[nodiscard]] std::optional<UnsortedCells<2>> join_stars(const Executor& executor,
                                                         const PointTree& tree);

}  // namespace batten::detail::interpolate
