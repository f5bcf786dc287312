// What the fuzzers share.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <initializer_list>
#include <iostream>
#include <string_view>

/// Defines libFuzzer's entry point, which calls `function` with the input as a std::string_view.
#define BATTEN_FUZZ(function)                                                         \
  extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) { \
    function(std::string_view(reinterpret_cast<const char*>(data), size));            \
    return 0;                                                                         \
  }

namespace batten::fuzz {

/// Aborts unless the condition holds, so that libFuzzer keeps the input.
inline void require(bool condition, std::string_view fault) {
  if (condition) return;
  std::cerr << "fault: " << fault << '\n';
  std::abort();
}

/// Turns the input into choices, from left to right. Past its end, every byte is 0.
class Choices {
 public:
  explicit Choices(std::string_view input) : rest_(input) {}

  [[nodiscard]] bool done() const { return rest_.empty(); }

  /// Fewer than `count` at the end of the input.
  std::string_view bytes(std::size_t count) {
    const std::string_view taken = rest_.substr(0, count);
    rest_.remove_prefix(taken.size());
    return taken;
  }

  int byte() { return done() ? 0 : static_cast<unsigned char>(bytes(1).front()); }

  /// A number with any bits.
  template <class T>
  T any() {
    T value{};
    std::ranges::copy(bytes(sizeof(T)), reinterpret_cast<char*>(&value));
    return value;
  }

  template <class T>
  T pick(std::initializer_list<T> options) {
    return options.begin()[byte() % options.size()];
  }

 private:
  std::string_view rest_;
};

}  // namespace batten::fuzz
