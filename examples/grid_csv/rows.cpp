#include "rows.hpp"

#include <algorithm>
#include <stdexcept>
#include <utility>

#include "cells.hpp"

namespace grid_csv {
namespace {

std::string trimmed(const std::string& cell) {
  const std::size_t first = cell.find_first_not_of(" \t");
  if (first == std::string::npos) return {};
  return cell.substr(first, cell.find_last_not_of(" \t") + 1 - first);
}

class Splitter {
 public:
  Splitter(std::string_view text, char delimiter) : rest_(text), delimiter_(delimiter) {}

  [[nodiscard]] bool done() const { return rest_.empty(); }

  /// Whether the text ended inside quotes.
  [[nodiscard]] bool quote_is_open() const { return quote_is_open_; }

  Row next_row() {
    Row row{line_, {next_cell()}};
    while (take(delimiter_)) row.cells.push_back(next_cell());
    take_line_end();
    std::string& first = row.cells.front();
    row.is_comment = first.starts_with('#') && !is_missing(first) && !is_formula_error(first);
    if (row.is_comment) first = trimmed(first.substr(1));
    return row;
  }

 private:
  bool take(char c) {
    if (!rest_.starts_with(c)) return false;
    rest_.remove_prefix(1);
    return true;
  }

  /// Takes CRLF, LF or CR.
  bool take_line_end() {
    const bool cr = take('\r');
    if (!take('\n') && !cr) return false;
    ++line_;
    return true;
  }

  char next_char() {
    const char c = rest_.front();
    rest_.remove_prefix(1);
    return c;
  }

  /// The text up to the closing quote. A doubled quote stands for one, and a line end for a space.
  std::string quoted_text() {
    std::string text;
    while (!done()) {
      if (take('"') && !rest_.starts_with('"')) return text;
      text += take_line_end() ? ' ' : next_char();
    }
    quote_is_open_ = true;
    return text;
  }

  std::string next_cell() {
    while (rest_.starts_with(' ')) rest_.remove_prefix(1);
    std::string cell = take('"') ? quoted_text() : "";
    while (!done() && rest_[0] != delimiter_ && rest_[0] != '\r' && rest_[0] != '\n') {
      cell += next_char();
    }
    return trimmed(cell);
  }

  std::string_view rest_;
  char delimiter_;
  std::size_t line_ = 1;
  bool quote_is_open_ = false;
};

/// The comma comes last and so loses a tie, because it also splits "1,5;2,5;3,5" into numbers.
char find_delimiter(std::string_view text) {
  constexpr int kSampleRows = 1000;
  char best = ',';
  int best_count = 0;
  for (const char delimiter : {'\t', ';', ','}) {
    Splitter splitter(text, delimiter);
    int count = 0;
    for (int row = 0; row < kSampleRows && !splitter.done(); ++row) {
      if (holds_numbers(splitter.next_row())) ++count;
    }
    if (count > best_count) {
      best = delimiter;
      best_count = count;
    }
  }
  return best;
}

}  // namespace

Rows split_rows(std::string_view text) {
  if (text.find('\0') != std::string_view::npos) {
    throw std::runtime_error("this is UTF-16, a workbook or an archive; save it as CSV in UTF-8");
  }
  constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
  if (text.starts_with(kByteOrderMark)) text.remove_prefix(kByteOrderMark.size());

  Rows result{find_delimiter(text), {}};
  for (Splitter splitter(text, result.delimiter); !splitter.done();) {
    Row row = splitter.next_row();
    if (splitter.quote_is_open()) {
      refuse_line(row.line, "the quote before '" + row.cells.back().substr(0, 20) +
                                "' is never closed; close it or remove it");
    }
    const auto is_empty = [](const std::string& cell) { return cell.empty(); };
    if (!std::ranges::all_of(row.cells, is_empty)) result.rows.push_back(std::move(row));
  }
  return result;
}

bool holds_numbers(const Row& row) {
  return !row.is_comment && row.cells.size() >= 3 &&
         std::ranges::count_if(row.cells, looks_numeric) >= 2;
}

void refuse_line(std::size_t line, const std::string& message) {
  throw std::runtime_error("line " + std::to_string(line) + ": " + message);
}

}  // namespace grid_csv
