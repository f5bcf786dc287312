#include "cells.hpp"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cmath>
#include <cstddef>
#include <initializer_list>
#include <system_error>

namespace grid_csv {
namespace {

bool is_one_of(std::string cell, std::initializer_list<std::string_view> lower_case_words) {
  for (char& c : cell) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return std::ranges::find(lower_case_words, cell) != lower_case_words.end();
}

}  // namespace

std::optional<double> parse_number(std::string cell) {
  constexpr std::string_view kUnicodeMinus = "\xE2\x88\x92";
  if (cell.starts_with(kUnicodeMinus)) cell.replace(0, kUnicodeMinus.size(), 1, '-');
  if (cell.starts_with('+') && !cell.starts_with("+-")) cell.erase(0, 1);
  std::ranges::replace(cell, ',', '.');
  double value = 0;
  const char* const last = cell.data() + cell.size();
  const auto [end, error] = std::from_chars(cell.data(), last, value);
  if (error != std::errc() || end != last || !std::isfinite(value)) return std::nullopt;
  return value;
}

bool is_missing(const std::string& cell) {
  return is_one_of(
      cell, {"", "nan", "-nan", "na", "n/a", "#n/a", "<na>", "null", "none", "-", "--", "?"});
}

bool is_formula_error(std::string_view cell) {
  const auto is_prose = [](unsigned char c) {
    return c == '#' || c == ' ' || std::islower(c) != 0;
  };
  return cell.starts_with('#') && (cell.ends_with('!') || cell.ends_with('?')) &&
         std::ranges::none_of(cell.substr(1), is_prose);
}

bool names_total(const std::string& cell) {
  return is_one_of(cell, {"total", "totals", "total:", "grand total", "sum", "mean", "average"});
}

bool looks_numeric(std::string cell) {
  // Two points and no comma make a date, such as 01.02.2024.
  if (cell.find(',') != std::string::npos) std::erase(cell, '.');
  std::erase_if(cell, [](unsigned char c) { return c == ',' || c == ' ' || c == '\'' || c > 127; });
  return parse_number(cell).has_value();
}

bool looks_like_name(const std::string& cell) {
  return !is_missing(cell) && cell.find_first_of("0123456789+-.") != 0;
}

bool may_be_thousands(std::string_view cell) {
  if (cell.starts_with('-') || cell.starts_with('+')) cell.remove_prefix(1);
  const std::size_t mark = cell.find_first_of(".,");
  return mark >= 1 && mark <= 3 && cell.size() == mark + 4 && !cell.starts_with('0') &&
         cell.find_first_of("eE") == std::string_view::npos;
}

}  // namespace grid_csv
