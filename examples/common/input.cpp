#include "common/input.hpp"

#include <array>
#include <exception>
#include <stdexcept>
#include <string>
#include <string_view>

#include "common/file.hpp"
#include "common/npy.hpp"
#include "common/png.hpp"

namespace example {
namespace {

struct OtherFormat {
  std::string_view signature;
  std::string_view complaint;
};

constexpr std::array<OtherFormat, 7> kOtherFormats{{
    {"PK\x03\x04", "this is a .npz or zip archive; save one of its arrays with numpy.save"},
    {"\x1f\x8b", "this file is compressed with gzip; unpack it first"},
    {"\xff\xd8\xff", "this is a JPEG image; convert it to PNG"},
    {"GIF8", "this is a GIF image; convert it to PNG"},
    {"II*", "this is a TIFF image; convert it to PNG or .npy"},
    {{"MM\0*", 4}, "this is a TIFF image; convert it to PNG or .npy"},
    {"version https://git-lfs", "this is a Git LFS pointer; fetch the file with git lfs pull"},
}};

Input read_by_signature(InputFile& file) {
  const std::string start = file.peek(32);
  if (start.empty()) throw std::runtime_error("the file is empty");
  if (start.starts_with(kNpySignature)) return {read_npy(file), false};
  if (start.starts_with(kPngSignature)) return {read_png(file), true};
  for (const auto& [signature, complaint] : kOtherFormats) {
    if (start.starts_with(signature)) throw std::runtime_error(std::string(complaint));
  }
  throw std::runtime_error("this is neither a .npy file nor a PNG image");
}

}  // namespace

Input read_input(const std::filesystem::path& path) {
  try {
    InputFile file(path);
    return read_by_signature(file);
  } catch (const std::exception& error) {
    throw std::runtime_error(path.string() + ": " + error.what());
  }
}

}  // namespace example
