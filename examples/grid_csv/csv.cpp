#include "csv.hpp"

#include <algorithm>
#include <optional>
#include <stdexcept>
#include <utility>

#include "cells.hpp"
#include "io/file.hpp"
#include "rows.hpp"
#include "table.hpp"

namespace grid_csv {
namespace {

using Columns = std::array<std::size_t, 3>;

constexpr std::array kOptions{"--x", "--y", "--value"};

/// For example "line 2 has 1 (x) = '0.5', 2 (y) = '7'".
std::string describe_first_row(const Table& table) {
  const Row& row = table.data.front();
  std::string text = "line " + std::to_string(row.line) + " has";
  for (std::size_t column = 0; column < row.cells.size(); ++column) {
    text += (column > 0 ? ", " : " ") + column_label(table, column);
    text += " = '" + row.cells[column] + "'";
  }
  return text;
}

std::size_t find_column(const Table& table, const char* option, const std::string& wanted) {
  for (const Row& header : table.header) {
    const std::vector<std::string>& names = header.cells;
    if (std::ranges::count(names, wanted) > 1) {
      refuse_line(header.line,
                  "several columns are named '" + wanted + "'; give " + option + " a number");
    }
    const auto found = std::ranges::find(names, wanted);
    if (found != names.end()) return static_cast<std::size_t>(found - names.begin());
  }
  for (std::size_t column = 0; column < table.data.front().cells.size(); ++column) {
    if (wanted == std::to_string(column + 1)) return column;
  }
  throw std::runtime_error("there is no column '" + wanted + "'; give " + option +
                           " one of these numbers or names: " + describe_first_row(table));
}

/// Moves the columns that the header calls x and y to the front, if there is just one of each.
void put_coordinates_first(const Table& table, std::vector<std::size_t>& columns) {
  const auto named = [&](bool (*names)(const std::string&)) {
    return [&table, names](std::size_t column) {
      return std::ranges::any_of(table.header,
                                 [&](const Row& row) { return names(row.cells[column]); });
    };
  };
  if (std::ranges::count_if(columns, named(names_x)) != 1 ||
      std::ranges::count_if(columns, named(names_y)) != 1) {
    return;
  }
  for (const auto names : {names_y, names_x}) {
    const auto found = std::ranges::find_if(columns, named(names));
    std::rotate(columns.begin(), found, found + 1);
  }
}

Columns choose_columns(const Table& table, const ColumnChoice& choice) {
  Columns columns{};
  std::vector<std::size_t> free = table.numeric_columns;
  for (std::size_t role = 0; role < columns.size(); ++role) {
    if (choice[role].empty()) continue;
    columns[role] = find_column(table, kOptions[role], choice[role]);
    std::erase(free, columns[role]);
  }
  if (choice[0].empty() && choice[1].empty()) put_coordinates_first(table, free);
  for (std::size_t role = 0; role < columns.size(); ++role) {
    if (!choice[role].empty()) continue;
    if (free.empty()) {
      throw std::runtime_error("three columns must hold plain numbers, without units, but " +
                               describe_first_row(table));
    }
    columns[role] = free.front();
    free.erase(free.begin());
  }
  if (columns[0] == columns[1]) {
    throw std::runtime_error("--x and --y are both column " + column_label(table, columns[0]));
  }
  return columns;
}

std::string why_no_number(const std::string& cell) {
  if (is_missing(cell)) {
    return "is a missing coordinate; fill it in, put # in front of the row, or choose other "
           "columns with --x and --y";
  }
  if (looks_numeric(cell)) {
    return "is not a plain number; write it without thousands separators or symbols";
  }
  return "is not a finite number; correct it, or put # in front of the row";
}

/// Reads numbers, and sees that their points and commas have only one possible meaning.
class NumberReader {
 public:
  NumberReader(const Table& table, char delimiter) : table_(table), delimiter_(delimiter) {}

  double read(const Row& row, std::size_t column) {
    const Place place{&row, column};
    const std::optional<double> number = parse_number(place.cell());
    if (!number) refuse(place, why_no_number(place.cell()));
    if (place.mark() != 0) note_mark(place);
    return *number;
  }

  /// Call it after the last number. Semicolons usually go with decimal commas and tabs with decimal
  /// points, so the other mark is believed only if some number cannot be read as thousands.
  void finish() const {
    if (!first_mark_ || mark_is_decimal_) return;
    if (first_mark_->mark() == (delimiter_ == ';' ? ',' : '.')) return;
    refuse(*first_mark_, "could have decimals or thousands; write '" + first_mark_->cell() +
                             "0' for decimals, or save the file without thousands separators");
  }

 private:
  struct Place {
    const Row* row;
    std::size_t column;

    [[nodiscard]] const std::string& cell() const { return row->cells[column]; }

    /// The cell's point or comma, or 0.
    [[nodiscard]] char mark() const {
      const std::size_t at = cell().find_first_of(".,");
      return at == std::string::npos ? '\0' : cell()[at];
    }
  };

  void note_mark(const Place& place) {
    if (place.mark() == delimiter_) {
      refuse(place,
             "has a comma in a comma-separated file; write decimal points, and no thousands "
             "separators");
    }
    if (!first_mark_) first_mark_ = place;
    if (place.mark() != first_mark_->mark()) {
      refuse(place, "has another decimal mark than '" + first_mark_->cell() + "' on line " +
                        std::to_string(first_mark_->row->line) +
                        "; use one mark, and no thousands separators");
    }
    if (!may_be_thousands(place.cell())) mark_is_decimal_ = true;
  }

  [[noreturn]] void refuse(const Place& place, const std::string& reason) const {
    refuse_line(place.row->line, "'" + place.cell() + "' in column " +
                                     column_label(table_, place.column) + " " + reason);
  }

  const Table& table_;
  char delimiter_;
  std::optional<Place> first_mark_;
  bool mark_is_decimal_ = false;
};

void label_columns(const Table& table, const Columns& columns, Measurements& result) {
  for (std::size_t role = 0; role < columns.size(); ++role) {
    result.columns[role] = column_label(table, columns[role]);
  }
  for (const std::size_t column : table.numeric_columns) {
    if (std::ranges::count(columns, column) > 0) continue;
    result.other_columns.push_back(column_label(table, column));
  }
}

}  // namespace

Measurements parse_csv(std::string_view text, const ColumnChoice& choice) {
  auto [delimiter, rows] = split_rows(text);
  const Table table = find_table(std::move(rows));
  const Columns columns = choose_columns(table, choice);
  const auto [x, y, value] = columns;

  Measurements result;
  label_columns(table, columns, result);
  result.ignored_rows = table.ignored_rows;
  NumberReader numbers(table, delimiter);
  for (const Row& row : table.data) {
    if (is_missing(row.cells[value])) {
      ++result.skipped_rows;
      continue;
    }
    result.points.push_back(numbers.read(row, x));
    result.points.push_back(numbers.read(row, y));
    result.values.push_back(numbers.read(row, value));
  }
  numbers.finish();
  if (result.values.empty()) {
    throw std::runtime_error("column " + result.columns[2] +
                             " has no values; choose another with --value");
  }
  return result;
}

Measurements read_csv(const std::filesystem::path& path, const ColumnChoice& choice) {
  try {
    demo::InputFile file(path);
    return parse_csv(file.read(file.bytes_left()), choice);
  } catch (const std::runtime_error& error) {
    throw std::runtime_error(path.string() + ": " + error.what());
  }
}

}  // namespace grid_csv
