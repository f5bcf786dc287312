#include "columns.hpp"

#include <algorithm>
#include <cmath>
#include <optional>
#include <stdexcept>
#include <string>
#include <tuple>
#include <vector>

#include "cells.hpp"
#include "names.hpp"

namespace grid_csv {
namespace {

constexpr std::array kOptions{"--x", "--y", "--value"};

struct Column {
  /// From 0.
  std::size_t number = 0;
  Meaning meaning;
  bool is_numeric = false;
  bool counts_rows = false;
};

using Columns = std::vector<Column>;

/// The columns of x, y and the value, as far as they are known.
using Roles = std::array<std::optional<std::size_t>, 3>;

struct Pair {
  const Column* x;
  const Column* y;
};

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

/// Whether the column goes up by one in every row, from 0 or 1. Two rows could do so by chance.
bool counts_rows(const Table& table, std::size_t column) {
  std::size_t next = table.data.front().cells[column] == "0" ? 0 : 1;
  return table.data.size() > 2 && std::ranges::all_of(table.data, [&](const Row& row) {
           return row.cells[column] == std::to_string(next++);
         });
}

bool has_fractions(const Table& table, std::size_t column) {
  return std::ranges::any_of(table.data, [&](const Row& row) {
    const double number = parse_number(row.cells[column]).value_or(0);
    return number != std::trunc(number);
  });
}

/// By the highest row of the header that means anything.
Meaning meaning_in_header(const Table& table, std::size_t column) {
  for (const Row& row : table.header) {
    Meaning meaning = meaning_of(row.cells[column]);
    if (meaning.kind != Kind::unknown) return meaning;
  }
  return {};
}

/// pandas and R leave the columns of their index without a name, before all the others.
std::size_t count_unnamed_at_start(const Table& table) {
  if (table.header.empty()) return 0;
  const auto is_unnamed = [&](std::size_t column) {
    return std::ranges::all_of(table.header,
                               [&](const Row& row) { return is_missing(row.cells[column]); });
  };
  std::size_t count = 0;
  while (count < table.header.front().cells.size() && is_unnamed(count)) ++count;
  return count;
}

Columns describe_columns(const Table& table) {
  const std::size_t unnamed = count_unnamed_at_start(table);
  Columns columns;
  for (std::size_t number = 0; number < table.data.front().cells.size(); ++number) {
    columns.push_back(
        {number, number < unnamed ? Meaning{Kind::index} : meaning_in_header(table, number),
         std::ranges::binary_search(table.numeric_columns, number), counts_rows(table, number)});
  }
  return columns;
}

Columns without_taken(Columns columns, const Roles& roles) {
  std::erase_if(columns, [&](const Column& column) {
    return std::ranges::count(roles, std::optional(column.number)) > 0;
  });
  return columns;
}

/// Each x with the y that is named likewise. Unlike names are a pair if there is just one of each.
std::vector<Pair> find_pairs(const Columns& columns) {
  std::vector<const Column*> xs;
  std::vector<const Column*> ys;
  for (const Column& column : columns) {
    if (column.meaning.kind == Kind::x) xs.push_back(&column);
    if (column.meaning.kind == Kind::y) ys.push_back(&column);
  }
  std::vector<Pair> pairs;
  for (const Column* x : xs) {
    for (const Column* y : ys) {
      if (x->meaning.is_compass != y->meaning.is_compass) continue;
      const bool alike = x->meaning.is_geographic == y->meaning.is_geographic &&
                         x->meaning.qualifiers == y->meaning.qualifiers;
      const bool alone = xs.size() == 1 && ys.size() == 1;
      if (alike || alone) pairs.push_back({x, y});
    }
  }
  return pairs;
}

/// The lower the better: numbers before text, and then plain names before vague or qualified ones.
auto doubt_about(const Pair& pair) {
  const Meaning& name = pair.x->meaning;
  return std::tuple(!pair.x->is_numeric || !pair.y->is_numeric, name.is_compass,
                    !name.qualifiers.empty());
}

/// Plain pairs, such as x and y beside lon and lat, give the same places, so any will do. Qualified
/// ones, such as a start and an end, need not.
Pair best_pair(const Table& table, const std::vector<Pair>& pairs) {
  // R names an index X when it reads one back.
  const Pair best = std::ranges::min(pairs, {}, [](const Pair& pair) {
    const auto [left, right] = std::minmax(pair.x->number, pair.y->number);
    return std::tuple(doubt_about(pair), pair.x->counts_rows, right - left);
  });
  const auto rival = std::ranges::find_if(pairs, [&](const Pair& pair) {
    return doubt_about(pair) == doubt_about(best) &&
           pair.x->meaning.qualifiers != best.x->meaning.qualifiers;
  });
  if (rival == pairs.end()) return best;
  const auto label = [&](const Pair& pair) {
    return column_label(table, pair.x->number) + " and " + column_label(table, pair.y->number);
  };
  throw std::runtime_error("the coordinates could be " + label(best) + ", or " + label(*rival) +
                           "; choose with --x and --y");
}

/// Takes a pair that agrees with the user's choices. It may hold text, such as "97.8 W", since an
/// error that names the cell is better than a map of other columns.
void take_named_coordinates(const Table& table, const Columns& columns, Roles& roles) {
  std::vector<Pair> pairs = find_pairs(columns);
  std::erase_if(pairs, [&](const Pair& pair) {
    const std::size_t x = pair.x->number;
    const std::size_t y = pair.y->number;
    return roles[0].value_or(x) != x || roles[1].value_or(y) != y || roles[2] == x || roles[2] == y;
  });
  if (pairs.empty()) return;
  const Pair pair = best_pair(table, pairs);
  roles[0] = pair.x->number;
  roles[1] = pair.y->number;
}

[[noreturn]] void refuse_too_few(const Table& table, const Columns& free, std::size_t role) {
  const auto index = std::ranges::find_if(free, [](const Column& column) {
    return column.is_numeric && column.meaning.kind == Kind::index;
  });
  if (index == free.end()) {
    throw std::runtime_error("three columns must hold plain numbers, without units, but " +
                             describe_first_row(table));
  }
  throw std::runtime_error("column " + column_label(table, index->number) +
                           " is an index or an id, and no other is left for " + kOptions[role] +
                           "; choose with --x, --y and --value: " + describe_first_row(table));
}

bool holds_data(const Column& column) {
  return column.is_numeric && column.meaning.kind != Kind::index;
}

/// The first column that could be a coordinate. One that counts the rows is passed over if enough
/// others are left.
std::size_t first_coordinate(const Table& table, const Columns& free, const Roles& roles,
                             std::size_t role) {
  const bool can_spare = std::ranges::count_if(free, holds_data) >
                         std::ranges::count(roles, std::optional<std::size_t>());
  const auto found = std::ranges::find_if(free, [&](const Column& column) {
    const Kind kind = column.meaning.kind;
    const bool is_counter = kind == Kind::unknown && column.counts_rows;
    return holds_data(column) && kind != Kind::value && !(is_counter && can_spare);
  });
  if (found == free.end()) refuse_too_few(table, free, role);
  return found->number;
}

bool is_named_value(const Column& column) {
  return column.meaning.kind == Kind::z || column.meaning.kind == Kind::value;
}

/// The lower the better.
int doubt_as_value(const Column& column) {
  const Meaning& name = column.meaning;
  const bool is_coordinate = name.kind == Kind::x || name.kind == Kind::y;
  if (is_named_value(column)) return 0;
  if (name.kind == Kind::height) return 1;
  if (column.counts_rows) return 3;
  if (is_coordinate && name.qualifiers.empty() && !name.is_compass) return 2;
  return name.kind == Kind::note ? 2 : 1;
}

std::size_t best_value(const Table& table, const Columns& free) {
  // As with coordinates, a z that holds text should give an error, and not give way.
  Columns candidates = free;
  std::erase_if(candidates, [](const Column& c) { return !holds_data(c) && !is_named_value(c); });
  if (candidates.empty()) refuse_too_few(table, free, 2);
  const Column best = std::ranges::min(candidates, {}, doubt_as_value);

  // Whole numbers under a strange name are more likely a code than a measurement.
  const auto height =
      std::ranges::find(candidates, Kind::height, [](const Column& c) { return c.meaning.kind; });
  const bool yields = height != candidates.end() && best.meaning.kind == Kind::unknown &&
                      !has_fractions(table, best.number);
  return yields ? height->number : best.number;
}

}  // namespace

std::array<std::size_t, 3> choose_columns(const Table& table, const ColumnChoice& choice) {
  Roles roles;
  for (std::size_t role = 0; role < roles.size(); ++role) {
    if (!choice[role].empty()) roles[role] = find_column(table, kOptions[role], choice[role]);
  }
  const Columns columns = describe_columns(table);
  take_named_coordinates(table, columns, roles);

  std::array<std::size_t, 3> chosen{};
  for (std::size_t role = 0; role < roles.size(); ++role) {
    const Columns free = without_taken(columns, roles);
    if (const std::optional<std::size_t> known = roles[role]) {
      chosen[role] = *known;
    } else {
      chosen[role] =
          role < 2 ? first_coordinate(table, free, roles, role) : best_value(table, free);
      roles[role] = chosen[role];
    }
  }
  if (chosen[0] == chosen[1]) {
    throw std::runtime_error("--x and --y are both column " + column_label(table, chosen[0]));
  }
  return chosen;
}

}  // namespace grid_csv
