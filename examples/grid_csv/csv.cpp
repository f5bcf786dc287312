#include "csv.hpp"

#include <algorithm>
#include <optional>
#include <stdexcept>
#include <utility>

#include "cells.hpp"
#include "columns.hpp"
#include "common/file.hpp"
#include "rows.hpp"
#include "table.hpp"

namespace grid_csv {
namespace {

using Columns = std::array<std::size_t, 3>;

std::string why_no_number(const std::string& cell) {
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
    if (is_missing(row.cells[x]) || is_missing(row.cells[y])) {
      ++result.unplaced_rows;
      continue;
    }
    result.points.push_back(numbers.read(row, x));
    result.points.push_back(numbers.read(row, y));
    result.values.push_back(numbers.read(row, value));
  }
  numbers.finish();
  if (result.values.empty() && result.unplaced_rows > 0) {
    throw std::runtime_error("no row with a value has coordinates in both " + result.columns[0] +
                             " and " + result.columns[1] + "; choose others with --x and --y");
  }
  if (result.values.empty()) {
    throw std::runtime_error("column " + result.columns[2] +
                             " has no values; choose another with --value");
  }
  return result;
}

Measurements read_csv(const std::filesystem::path& path, const ColumnChoice& choice) {
  try {
    example::InputFile file(path);
    return parse_csv(file.read(file.bytes_left()), choice);
  } catch (const std::runtime_error& error) {
    throw std::runtime_error(path.string() + ": " + error.what());
  }
}

}  // namespace grid_csv
