#pragma once

#include <filesystem>
#include <optional>
#include <span>
#include <string_view>

namespace resize {

struct Settings {
  std::optional<std::filesystem::path> input;
  int longer_edge = 300;
  bool cpu = false;
  std::filesystem::path picture = "resize.png";
  bool help = false;
};

/// `words` is the command line without the program's name. Throws, naming the word at fault.
[[nodiscard]] Settings parse_settings(std::span<const std::string_view> words);

/// The text of --help.
[[nodiscard]] std::string_view usage();

}  // namespace resize
