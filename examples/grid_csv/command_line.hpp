#pragma once

#include <filesystem>
#include <span>
#include <string_view>

#include "csv.hpp"
#include "grid.hpp"

namespace grid_csv {

struct Arguments {
  std::filesystem::path input;
  ColumnChoice columns;
  Method method;
  int width = 800;
  bool check = false;
  bool cpu = false;
  std::filesystem::path picture = "grid.png";
  bool help = false;
};

/// `words` is the command line without the program's name. Throws, naming the word at fault.
[[nodiscard]] Arguments parse_arguments(std::span<const std::string_view> words);

/// The text of --help.
[[nodiscard]] std::string_view usage();

}  // namespace grid_csv
