// Reads scattered measurements from a CSV file.
//
// The delimiter is a comma, a semicolon or a tab, and with the last two a comma may be the decimal
// mark. Cells may be quoted, and the header is optional. Blank rows, titles above the header and
// rows that start with '#' are passed over. Anything else that is not plainly a measurement is a
// std::runtime_error that names the line, the value and the fix.
#pragma once

#include <array>
#include <cstddef>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace grid_csv {

/// The columns of x, y and the value: each a name in the header or else a number from 1, or empty.
///
/// Empty coordinates are the pair that the header names, as "lat" and "lon" do, or else the first
/// numeric columns. An empty value is the column named z or value, or else the first numeric one
/// that is left, with times, errors, other coordinates and counts of the rows last. A column named
/// as an index or an id is taken only if it is chosen.
using ColumnChoice = std::array<std::string, 3>;

struct Measurements {
  /// x and y in turn: an array of the shape (n, 2). There is at least one point, and all is finite.
  std::vector<double> points;
  std::vector<double> values;
  /// The columns of x, y and the value, such as "3 (depth)".
  std::array<std::string, 3> columns;
  /// The numeric columns that were not taken.
  std::vector<std::string> other_columns;
  /// Rows whose value is empty or NaN.
  std::size_t skipped_rows = 0;
  /// Rows that have a value, but whose x or y is empty or NaN.
  std::size_t unplaced_rows = 0;
  /// Titles and comments.
  std::size_t ignored_rows = 0;
};

[[nodiscard]] Measurements parse_csv(std::string_view text, const ColumnChoice& choice = {});

/// parse_csv on a file. Its messages start with the path.
[[nodiscard]] Measurements read_csv(const std::filesystem::path& path,
                                    const ColumnChoice& choice = {});

}  // namespace grid_csv
