// What the fuzzers of the demo's array files share.
#pragma once

#include <sys/mman.h>

#include <filesystem>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <variant>

#include "common/file.hpp"
#include "common/input.hpp"
#include "tests/fuzz/fuzzer.hpp"

namespace batten::fuzz {

/// A file in memory that belongs to this process.
inline const std::filesystem::path& scratch_file() {
  static const std::filesystem::path path =
      "/proc/self/fd/" + std::to_string(memfd_create("input", 0));
  return path;
}

/// The array in a file of these bytes, or nothing if it is refused.
inline std::optional<example::AnyArray> read_array(std::string_view bytes) {
  example::write_file(scratch_file(), {bytes});
  try {
    return example::read_input(scratch_file()).array;
  } catch (const std::runtime_error& error) {
    const std::string_view message = error.what();
    require(message.find('\n') == std::string_view::npos, "a message has several lines");
    return std::nullopt;
  }
}

inline std::string_view bytes_of(const example::AnyArray& array) {
  const auto bytes = []<class T>(const Array<T>& typed) {
    return std::string_view(reinterpret_cast<const char*>(typed.data()), typed.size() * sizeof(T));
  };
  return std::visit(bytes, array);
}

}  // namespace batten::fuzz
