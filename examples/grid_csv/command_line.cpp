#include "command_line.hpp"

#include <charconv>
#include <cstddef>
#include <deque>
#include <stdexcept>
#include <string>
#include <system_error>

namespace grid_csv {
namespace {

using Words = std::deque<std::string_view>;

[[noreturn]] void refuse(std::string_view word, std::string_view reason) {
  throw std::invalid_argument("'" + std::string(word) + "' " + std::string(reason));
}

/// 0 unless the whole text is a number.
template <class T>
T number_or_zero(std::string_view text) {
  T value{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  return error == std::errc() && end == text.data() + text.size() ? value : T{};
}

int parse_width(std::string_view text) {
  const int width = number_or_zero<int>(text);
  if (width < 100 || width > 4000) refuse(text, "is not a width: --width takes 100 to 4000");
  return width;
}

double parse_distance(std::string_view text) {
  const auto distance = number_or_zero<double>(text);
  if (distance > 0) return distance;
  refuse(text, "is not a positive number, as in --max-distance 2.5");
}

/// Makes two words of "--name=value".
Words split_at_equals(std::span<const std::string_view> words) {
  Words result;
  for (const std::string_view word : words) {
    const std::size_t equals = word.starts_with("--") ? word.find('=') : std::string_view::npos;
    result.push_back(word.substr(0, equals));
    if (equals != std::string_view::npos) result.push_back(word.substr(equals + 1));
  }
  return result;
}

std::string_view next(Words& words) {
  const std::string_view word = words.front();
  words.pop_front();
  return word;
}

std::string_view value_of(std::string_view option, Words& words) {
  if (words.empty() || words.front().empty() || words.front().starts_with("--")) {
    refuse(option, "needs a value");
  }
  return next(words);
}

void parse_option(std::string_view option, Words& words, Arguments& arguments) {
  if (option == "--x") {
    arguments.columns[0] = value_of(option, words);
  } else if (option == "--y") {
    arguments.columns[1] = value_of(option, words);
  } else if (option == "--value") {
    arguments.columns[2] = value_of(option, words);
  } else if (option == "--method") {
    arguments.griddata.method = batten::parse_griddata_method(value_of(option, words));
  } else if (option == "--width") {
    arguments.width = parse_width(value_of(option, words));
  } else if (option == "--max-distance") {
    arguments.griddata.max_distance = parse_distance(value_of(option, words));
  } else if (option == "--extrapolate") {
    arguments.griddata.extrapolate = true;
  } else if (option == "--rescale") {
    arguments.griddata.rescale = true;
  } else if (option == "--check") {
    arguments.check = true;
  } else if (option == "--cpu") {
    arguments.cpu = true;
  } else if (option == "--picture") {
    arguments.picture = value_of(option, words);
  } else if (option == "--help" || option == "-h") {
    arguments.help = true;
  } else {
    refuse(option, "is not an option; see --help");
  }
}

}  // namespace

Arguments parse_arguments(std::span<const std::string_view> words) {
  Arguments arguments;
  for (Words rest = split_at_equals(words); !rest.empty();) {
    const std::string_view word = next(rest);
    if (word.starts_with('-')) {
      parse_option(word, rest, arguments);
    } else if (!arguments.input.empty()) {
      refuse(word, "would be a second input file; see --help");
    } else {
      arguments.input = word;
    }
  }
  if (arguments.help) return arguments;
  if (arguments.input.empty()) throw std::invalid_argument("name a CSV file; see --help");
  if (arguments.check && arguments.griddata.rescale) refuse("--check", "cannot go with --rescale");
  std::error_code missing;
  if (std::filesystem::equivalent(arguments.input, arguments.picture, missing)) {
    refuse(arguments.picture.string(), "is the input, so --picture must name another file");
  }
  return arguments;
}

std::string_view usage() {
  return R"(Usage: batten_grid_csv FILE [options]

Grids the scattered measurements in a CSV file as scipy.interpolate.griddata does, and draws
them as a map. The file has commas, semicolons or tabs, and may have a header. Rows that start
with # are comments. Rows whose value or coordinate is empty or NaN are skipped, and counted.

  --x COLUMN         The columns of the coordinates and the value, by name or by number from 1.
  --y COLUMN         Default: x and y, easting and northing, or longitude and latitude, and z or
  --value COLUMN     value, if the header has such names. Otherwise the first numeric columns
                     that are not an index or an id.
  --method NAME      nearest, linear or cubic. Default: linear.
  --width N          The map's width in pixels, 100 to 4000. The height follows from the data,
                     between a quarter of the width and four times it. Default: 800.
  --max-distance D   Leave blank what is farther than D from every measurement.
  --extrapolate      Outside the measurements' hull, take the value at its closest point.
  --rescale          Divide x and y by their extents, for axes in different units. D is then a
                     fraction of the extent.
  --check            Compare 1,024 nodes with batten's brute-force reference, and exit with 1 if
                     one differs. It is slow on a large file.
  --cpu              Use the CPU even if there is a GPU.
  --picture OUT.png  Where the picture goes. Default: grid.png.
  --help             Print this text.
)";
}

}  // namespace grid_csv
