#include "settings.hpp"

#include <charconv>
#include <stdexcept>
#include <string>
#include <system_error>

namespace resize {
namespace {

[[noreturn]] void refuse(std::string_view word, std::string_view reason) {
  throw std::invalid_argument("'" + std::string(word) + "' " + std::string(reason));
}

int parse_size(std::string_view text) {
  int size = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), size);
  if (error != std::errc() || end != text.data() + text.size() || size < 1 || size > 2000) {
    refuse(text, "is not a size: --size takes 1 to 2000");
  }
  return size;
}

}  // namespace

Settings parse_settings(std::span<const std::string_view> words) {
  Settings settings;
  for (auto next = words.begin(); next != words.end();) {
    const std::string_view word = *next++;
    const auto value = [&] {
      if (next == words.end() || next->empty() || next->starts_with("--")) {
        refuse(word, "needs a value");
      }
      return *next++;
    };
    if (word == "--size") {
      settings.longer_edge = parse_size(value());
    } else if (word == "--cpu") {
      settings.cpu = true;
    } else if (word == "--picture") {
      settings.picture = value();
    } else if (word == "--help" || word == "-h") {
      settings.help = true;
    } else if (word.starts_with('-')) {
      refuse(word, "is not an option; see --help");
    } else if (settings.input) {
      refuse(word, "would be a second input file; see --help");
    } else {
      settings.input = word;
    }
  }
  std::error_code missing;
  if (settings.input && std::filesystem::equivalent(*settings.input, settings.picture, missing)) {
    refuse(settings.picture.string(), "is the input, so --picture must name another file");
  }
  return settings;
}

std::string_view usage() {
  return R"(Usage: batten_resize [FILE.png] [options]

Resizes a picture with three of Pillow's filters and three of OpenCV's, times them, checks every
sample against batten's reference, and draws Pillow's above OpenCV's. With no file, the picture is
a generated test card. Exits with 1 if a sample differs.

  --size N           The longer edge of each result, 1 to 2000. Default: 300.
  --cpu              Use the CPU even if there is a GPU.
  --picture OUT.png  Where the picture goes. Default: resize.png.
  --help             Print this text.
)";
}

}  // namespace resize
