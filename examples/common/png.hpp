// PNG images, through libpng.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string_view>

#include "common/any_array.hpp"
#include "common/file.hpp"

namespace example {

inline constexpr std::string_view kPngSignature = "\x89PNG";

/// The samples as stored, with no gamma or colour correction: uint16 in a 16-bit image and else
/// uint8. Grey has the shape (rows, columns), and anything else (rows, columns, channels). A
/// palette becomes RGB or RGBA, and grey of under 8 bits is stretched to 0-255.
[[nodiscard]] AnyArray read_png(InputFile& file);

/// `image` is a host array of the shape (rows, columns, channels). Its 1 to 4 channels are grey,
/// grey and alpha, RGB or RGBA.
void write_png(const std::filesystem::path& path, const batten::Array<std::uint8_t>& image);

}  // namespace example
