#include "table.hpp"

#include <algorithm>
#include <span>
#include <stdexcept>
#include <utility>

#include "cells.hpp"

namespace grid_csv {
namespace {

using Columns = std::vector<std::size_t>;

Columns find_numeric_columns(std::span<const Row> rows) {
  std::vector<std::ptrdiff_t> votes;
  for (const Row& row : rows) {
    if (!holds_numbers(row)) continue;
    votes.resize(std::max(votes.size(), row.cells.size()));
    for (std::size_t column = 0; column < row.cells.size(); ++column) {
      const std::string& cell = row.cells[column];
      if (!is_missing(cell)) votes[column] += looks_numeric(cell) ? 1 : -1;
    }
  }
  Columns columns;
  for (std::size_t column = 0; column < votes.size(); ++column) {
    if (votes[column] > 0) columns.push_back(column);
  }
  return columns;
}

/// Two names are enough, because a column may also be headed by a year or by nothing.
bool names_columns(const Row& row, const Columns& columns) {
  return row.cells.size() >= 3 && std::ranges::count_if(columns, [&](std::size_t column) {
                                    return column < row.cells.size() &&
                                           looks_like_name(row.cells[column]);
                                  }) >= 2;
}

/// pandas heads the columns of a bare array 0, 1, 2 and so on, after an empty cell for its index.
bool numbers_columns(const Row& row) {
  for (std::size_t column = 1; column < row.cells.size(); ++column) {
    if (row.cells[column] != std::to_string(column - 1)) return false;
  }
  return row.cells.size() > 3 && row.cells.front().empty();
}

/// Whether a row below the names gives units, if only for some columns, as "-,-,m" does.
bool gives_units(const Row& row, const Columns& columns) {
  const auto has_unit = [&](std::size_t column) {
    return column < row.cells.size() &&
           (row.cells[column] == "-" || looks_like_name(row.cells[column]));
  };
  return !row.is_comment && std::ranges::none_of(row.cells, looks_numeric) &&
         std::ranges::any_of(columns, has_unit);
}

/// The header's rows among those above `first_data`.
std::span<const Row> find_header(std::span<const Row> rows, std::size_t first_data,
                                 const Columns& columns) {
  const auto is_header = [&](std::size_t i) {
    return !rows[i].is_comment && (names_columns(rows[i], columns) || numbers_columns(rows[i]));
  };
  const auto matches_next = [&](std::size_t i) {
    return rows[i].cells.size() == rows[i + 1].cells.size();
  };
  for (std::size_t end = first_data; end > 0; --end) {
    if (!is_header(end - 1)) continue;
    std::size_t begin = end - 1;
    while (begin > 0 && is_header(begin - 1) && matches_next(begin - 1)) --begin;
    const bool has_units = matches_next(end - 1) && gives_units(rows[end], columns);
    return rows.subspan(begin, end - begin + (has_units ? 1 : 0));
  }
  // As numpy.savetxt writes it: "# x,y,z".
  if (first_data > 0 && names_columns(rows[first_data - 1], columns) &&
      matches_next(first_data - 1)) {
    return rows.subspan(first_data - 1, 1);
  }
  return {};
}

/// Without a header, the data start with the first numbers, or with rows just above them that only
/// lack some.
std::size_t first_line_of_data(std::span<const Row> rows, std::size_t first_numbers) {
  const auto is_incomplete = [&](const Row& row) {
    return row.cells.size() == rows[first_numbers].cells.size() &&
           std::ranges::all_of(row.cells, [](const std::string& cell) {
             return is_missing(cell) || looks_numeric(cell);
           });
  };
  std::size_t first = first_numbers;
  while (first > 0 && is_incomplete(rows[first - 1])) --first;
  return rows[first].line;
}

std::size_t width_without_empty_end(const Row& row) {
  std::size_t width = row.cells.size();
  while (width > 0 && row.cells[width - 1].empty()) --width;
  return width;
}

/// Gives the row the model's width. Only empty cells at the end of either may make the difference,
/// since any other could have moved numbers into the wrong columns.
void fit_width(Row& row, const Row& model) {
  const bool too_many = width_without_empty_end(row) > model.cells.size();
  if (too_many || row.cells.size() < width_without_empty_end(model)) {
    refuse_line(row.line, "the row that starts with '" + row.cells.front() + "' ends at column " +
                              std::to_string(row.cells.size()) + ", but line " +
                              std::to_string(model.line) + " at column " +
                              std::to_string(model.cells.size()) + "; " +
                              (too_many ? "write decimal points, and quote text that holds the "
                                          "delimiter"
                                        : "add the missing cells, or put # in front of the row"));
  }
  row.cells.resize(model.cells.size());
}

/// A spreadsheet's sums would pass for one more measurement, far from the others.
void refuse_total(const Row& last) {
  const auto cell = std::ranges::find_if(last.cells, names_total);
  if (cell == last.cells.end()) return;
  refuse_line(last.line, "'" + *cell + "' is not a measurement; put # in front of the row");
}

[[noreturn]] void refuse_without_numbers(std::span<const Row> rows) {
  if (rows.empty()) throw std::runtime_error("the file is empty");
  refuse_line(rows.back().line,
              "no row has x, y and a value, down to this last one, which starts with '" +
                  rows.back().cells.front().substr(0, 60) +
                  "'; write plain numbers with commas, semicolons or tabs between them");
}

}  // namespace

Table find_table(std::vector<Row> rows) {
  Table table;
  table.numeric_columns = find_numeric_columns(rows);
  const auto numbers = std::ranges::find_if(rows, [&](const Row& row) {
    return holds_numbers(row) && !names_columns(row, table.numeric_columns) &&
           !numbers_columns(row);
  });
  if (numbers == rows.end()) refuse_without_numbers(rows);

  const auto first_data = static_cast<std::size_t>(numbers - rows.begin());
  const std::span<const Row> header = find_header(rows, first_data, table.numeric_columns);
  table.header.assign(header.begin(), header.end());
  const Row model = header.empty() ? *numbers : header.back();
  const std::size_t first_line =
      header.empty() ? first_line_of_data(rows, first_data) : model.line + 1;

  for (Row& row : rows) {
    if (row.line < first_line || row.is_comment) continue;
    fit_width(row, model);
    table.data.push_back(std::move(row));
  }
  refuse_total(table.data.back());
  std::erase_if(table.numeric_columns, [&](std::size_t at) { return at >= model.cells.size(); });
  table.ignored_rows = rows.size() - table.data.size() - table.header.size();
  return table;
}

std::string column_label(const Table& table, std::size_t column) {
  std::string name;
  for (const Row& row : table.header) {
    if (!row.cells[column].empty()) name += (name.empty() ? "" : ", ") + row.cells[column];
  }
  return std::to_string(column + 1) + (name.empty() ? "" : " (" + name + ")");
}

}  // namespace grid_csv
