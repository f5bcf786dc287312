#pragma once

#include <filesystem>

#include "common/any_array.hpp"

namespace example {

struct Input {
  AnyArray array;
  /// Whether the axes are known to be rows, columns and perhaps channels.
  bool is_image = false;
};

/// Reads a .npy or PNG file, going by its content and not its name. The array has rank 1 or more
/// and is not empty. Throws std::runtime_error, with one line that gives the path and the cause.
[[nodiscard]] Input read_input(const std::filesystem::path& path);

}  // namespace example
