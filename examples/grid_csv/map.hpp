#pragma once

#include <cstdint>

#include <batten/core.hpp>

#include "csv.hpp"
#include "grid.hpp"

namespace grid_csv {

/// The grid in bands of colour, a pixel a node, with a colour bar on its right, in the form that
/// write_png takes. The colours span the measured values, so a result beyond those gets the colour
/// of the nearer end. The measurements show as dots unless they would hide the map.
[[nodiscard]] batten::Array<std::uint8_t> draw_map(const Grid& grid,
                                                   const Measurements& measurements);

}  // namespace grid_csv
