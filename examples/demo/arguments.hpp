#pragma once

#include <filesystem>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include <batten/ndimage/options.hpp>

namespace demo {

struct Arguments {
  /// Nothing means the generated phantom.
  std::optional<std::filesystem::path> input;
  /// Empty means the default.
  std::vector<double> factors;
  batten::ZoomOptions zoom;
  bool cpu = false;
  std::optional<std::filesystem::path> save;
  std::filesystem::path picture = "zoom.png";
  bool help = false;
};

/// `words` is the command line without the program's name. Throws, naming the word at fault.
[[nodiscard]] Arguments parse_arguments(std::span<const std::string_view> words);

/// The text of --help.
[[nodiscard]] std::string_view usage();

}  // namespace demo
