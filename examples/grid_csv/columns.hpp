// Chooses the columns of x, y and the value.
#pragma once

#include <array>
#include <cstddef>

#include "csv.hpp"
#include "table.hpp"

namespace grid_csv {

/// The columns of x, y and the value, from 0, by the rules of ColumnChoice. Throws if a chosen
/// column is not there, none is left for a role, or several pairs could be the coordinates.
[[nodiscard]] std::array<std::size_t, 3> choose_columns(const Table& table,
                                                        const ColumnChoice& choice);

}  // namespace grid_csv
