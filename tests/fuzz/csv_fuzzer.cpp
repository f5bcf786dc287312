// The CSV reader refuses a text, or gives finite measurements. Either way, it does the same with
// the text as Windows saves it.
#include <algorithm>
#include <cmath>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "examples/grid_csv/csv.hpp"
#include "tests/fuzz/fuzzer.hpp"

namespace batten::fuzz {
namespace {

constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";

/// The points and then the values, or nothing if the text is refused.
std::optional<std::vector<double>> numbers_in(std::string_view text,
                                              const grid_csv::ColumnChoice& columns) {
  try {
    const grid_csv::Measurements read = grid_csv::parse_csv(text, columns);
    require(!read.values.empty(), "there are no values");
    require(read.points.size() == 2 * read.values.size(), "there is not one point for each value");
    std::vector<double> numbers = read.points;
    numbers.insert(numbers.end(), read.values.begin(), read.values.end());
    require(std::ranges::all_of(numbers, [](double x) { return std::isfinite(x); }),
            "a number is not finite");
    return numbers;
  } catch (const std::runtime_error&) {
    return std::nullopt;
  }
}

std::string as_windows_saves(std::string_view text) {
  std::string saved(kByteOrderMark);
  for (const char c : text) {
    if (c == '\n') saved += '\r';
    saved += c;
  }
  return saved;
}

void check(std::string_view text) {
  const auto numbers = numbers_in(text, {});
  if (!text.starts_with(kByteOrderMark) && text.find('\r') == std::string_view::npos) {
    require(numbers_in(as_windows_saves(text), {}) == numbers,
            "a byte order mark and CRLF changed the result");
  }
  numbers_in(text, {"y", "", "4"});
}

}  // namespace
}  // namespace batten::fuzz

BATTEN_FUZZ(batten::fuzz::check)
