#pragma once

#include <batten/reference/compare.hpp>

#include "grid.hpp"

namespace grid_csv {

/// Compares 1,024 nodes of make_grid's result with batten::reference. `method` has no `rescale`.
[[nodiscard]] batten::reference::Comparison check_grid(const Grid& grid,
                                                       const Measurements& measurements,
                                                       const Method& method);

}  // namespace grid_csv
