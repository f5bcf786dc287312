// NumPy's .npy files.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "common/any_array.hpp"
#include "common/file.hpp"

namespace example {

inline constexpr std::string_view kNpySignature = "\x93NUMPY";

/// Reads format versions 1 to 3, in either byte order and in C or Fortran order. Throws if the
/// array is empty or has rank 0.
[[nodiscard]] AnyArray read_npy(InputFile& file);

void write_npy(const std::filesystem::path& path, const AnyArray& array);

/// NumPy's name for the element type, such as "uint8".
[[nodiscard]] std::string dtype_name(const AnyArray& array);

}  // namespace example
