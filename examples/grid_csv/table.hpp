// Finds the header and the data among the rows of a CSV file.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "rows.hpp"

namespace grid_csv {

struct Table {
  /// No row, one, or several, such as names above units.
  std::vector<Row> header;
  /// Never empty. Every row has the same number of cells, and so has the header.
  std::vector<Row> data;
  /// The columns with more numbers than words, from 0.
  std::vector<std::size_t> numeric_columns;
  /// Titles and comments.
  std::size_t ignored_rows = 0;
};

/// The header ends with the last row above the numbers that names their columns or gives their
/// units, or else is a comment that does. Throws if there are no numbers, a row has too few or too
/// many cells, or the last one is a total.
[[nodiscard]] Table find_table(std::vector<Row> rows);

/// For example "3 (depth)", "3 (depth, m)", or "3" if the column has no name. `column` counts from
/// 0.
[[nodiscard]] std::string column_label(const Table& table, std::size_t column);

}  // namespace grid_csv
