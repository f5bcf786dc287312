#include "common/npy_header.hpp"

#include <algorithm>
#include <charconv>
#include <cstddef>
#include <set>
#include <stdexcept>
#include <system_error>

namespace example {
namespace {

[[noreturn]] void malformed(const std::string& reason) {
  throw std::runtime_error("the .npy header is malformed: " + reason);
}

/// Reads Python literals from left to right.
class Scanner {
 public:
  explicit Scanner(std::string_view text) : rest_(text) {}

  /// Passes over the token if it comes next.
  bool accept(std::string_view token) {
    skip_spaces();
    if (!rest_.starts_with(token)) return false;
    rest_.remove_prefix(token.size());
    return true;
  }

  void expect(std::string_view token) {
    if (!accept(token)) malformed("expected " + std::string(token));
  }

  /// Calls read_item() for each item of a list, which may have a comma after its last.
  template <class ReadItem>
  void list(std::string_view open, std::string_view close, ReadItem read_item) {
    expect(open);
    while (!accept(close)) {
      read_item();
      if (accept(",")) continue;
      expect(close);
      break;
    }
  }

  /// The result is printable, so that a message can quote it.
  std::string string() {
    const std::string_view quote = accept("\"") ? "\"" : "'";
    if (quote == "'") expect(quote);
    const std::string_view text = rest_.substr(0, rest_.find(quote));
    if (std::ranges::any_of(text, [](char c) { return c < ' ' || c > '~'; })) {
      malformed("a string is not plain text");
    }
    rest_.remove_prefix(text.size());
    expect(quote);
    return std::string(text);
  }

  bool boolean() {
    if (accept("True")) return true;
    if (!accept("False")) malformed("expected True or False");
    return false;
  }

  batten::Index extent() {
    skip_spaces();
    batten::Index value = 0;
    const auto [end, error] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), value);
    if (error == std::errc::result_out_of_range) {
      throw std::runtime_error("the shape is too large: an extent overflows");
    }
    if (error != std::errc()) malformed("expected an extent");
    rest_.remove_prefix(static_cast<std::size_t>(end - rest_.data()));
    accept("L");  // Python 2 marked long integers so.
    return value;
  }

 private:
  void skip_spaces() {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\r\n"), rest_.size()));
  }

  std::string_view rest_;
};

void read_value(Scanner& scanner, const std::string& key, NpyHeader& header) {
  if (key == "descr") {
    if (scanner.accept("[")) throw std::runtime_error("the array holds records, not numbers");
    header.descr = scanner.string();
  } else if (key == "fortran_order") {
    header.fortran_order = scanner.boolean();
  } else if (key == "shape") {
    scanner.list("(", ")", [&] { header.shape.push_back(scanner.extent()); });
  } else {
    malformed("unknown key '" + key + "'");
  }
}

}  // namespace

NpyHeader parse_npy_header(std::string_view text) {
  NpyHeader header;
  Scanner scanner(text);
  std::set<std::string> keys;
  scanner.list("{", "}", [&] {
    const std::string key = scanner.string();
    if (!keys.insert(key).second) malformed("'" + key + "' is given twice");
    scanner.expect(":");
    read_value(scanner, key, header);
  });
  if (keys.size() != 3) malformed("it needs descr, fortran_order and shape");
  return header;
}

std::string format_npy_header(const NpyHeader& header) {
  std::string text = "{'descr': '" + header.descr + "', 'fortran_order': ";
  text += header.fortran_order ? "True" : "False";
  text += ", 'shape': (";
  for (const batten::Index extent : header.shape) text += std::to_string(extent) + ",";
  return text + ")}";
}

}  // namespace example
