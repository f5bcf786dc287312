// Splits the text of a CSV file into rows of cells.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace grid_csv {

struct Row {
  /// Where the row starts, from 1.
  std::size_t line = 0;
  /// Without their quotes, or the spaces around them.
  std::vector<std::string> cells;
  /// Whether the row starts with a '#', which its first cell leaves out.
  bool is_comment = false;
};

struct Rows {
  char delimiter = ',';
  /// All but the blank ones.
  std::vector<Row> rows;
};

/// The delimiter is the tab, semicolon or comma that gives the most rows of numbers. Throws if the
/// bytes are not 8-bit text, or a quote is left open.
[[nodiscard]] Rows split_rows(std::string_view text);

/// Whether the row is no comment, and has three cells or more with numbers in two of them.
[[nodiscard]] bool holds_numbers(const Row& row);

/// Throws a std::runtime_error that says "line N: " and then the message.
[[noreturn]] void refuse_line(std::size_t line, const std::string& message);

}  // namespace grid_csv
