#include "command_line.hpp"

#include <algorithm>
#include <array>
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

double parse_positive(std::string_view text, std::string_view example) {
  const auto number = number_or_zero<double>(text);
  if (number > 0) return number;
  refuse(text, "is not a positive number, as in " + std::string(example));
}

int parse_neighbors(std::string_view text) {
  const int count = number_or_zero<int>(text);
  if (count < 3 || count > 500)
    refuse(text, "is not a count of points: --neighbors takes 3 to 500");
  return count;
}

void parse_method(std::string_view name, Method& method) {
  constexpr std::array kNames{"nearest", "linear", "cubic", "natural", "rbf"};
  if (std::ranges::count(kNames, name) == 0)
    refuse(name, "is not a method: --method takes one of nearest, linear, cubic, natural and rbf");
  method.rbf = name == "rbf" ? std::optional<batten::RbfOptions>(std::in_place) : std::nullopt;
  method.griddata.method = batten::parse_griddata_method(method.rbf ? "linear" : name);
}

/// Gives the RBF's options to a method that is one, and refuses them for any other.
void settle_rbf(batten::RbfOptions rbf, Method& method) {
  if (!method.rbf) {
    if (rbf.neighbors || rbf.smoothing.number != 0.0)
      refuse(rbf.neighbors ? "--neighbors" : "--smoothing", "needs --method rbf");
    return;
  }
  if (method.griddata.rescale) refuse("--rescale", "cannot go with --method rbf");
  rbf.neighbors = rbf.neighbors.value_or(30);
  method.rbf = rbf;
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

void parse_option(std::string_view option, Words& words, Arguments& arguments,
                  batten::RbfOptions& rbf) {
  if (option == "--x") {
    arguments.columns[0] = value_of(option, words);
  } else if (option == "--y") {
    arguments.columns[1] = value_of(option, words);
  } else if (option == "--value") {
    arguments.columns[2] = value_of(option, words);
  } else if (option == "--method") {
    parse_method(value_of(option, words), arguments.method);
  } else if (option == "--neighbors") {
    rbf.neighbors = parse_neighbors(value_of(option, words));
  } else if (option == "--smoothing") {
    rbf.smoothing = parse_positive(value_of(option, words), "--smoothing 0.01");
  } else if (option == "--width") {
    arguments.width = parse_width(value_of(option, words));
  } else if (option == "--max-distance") {
    arguments.method.griddata.max_distance =
        parse_positive(value_of(option, words), "--max-distance 2.5");
  } else if (option == "--extrapolate") {
    arguments.method.griddata.extrapolate = true;
  } else if (option == "--rescale") {
    arguments.method.griddata.rescale = true;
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
  batten::RbfOptions rbf;
  for (Words rest = split_at_equals(words); !rest.empty();) {
    const std::string_view word = next(rest);
    if (word.starts_with('-')) {
      parse_option(word, rest, arguments, rbf);
    } else if (!arguments.input.empty()) {
      refuse(word, "would be a second input file; see --help");
    } else {
      arguments.input = word;
    }
  }
  if (arguments.help) return arguments;
  if (arguments.input.empty()) throw std::invalid_argument("name a CSV file; see --help");
  if (arguments.check && arguments.method.griddata.rescale)
    refuse("--check", "cannot go with --rescale");
  settle_rbf(rbf, arguments.method);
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
  --method NAME      nearest, linear, cubic, natural (natural neighbour) or rbf (a thin-plate
                     spline). Default: linear. On noisy data and ship tracks, try natural.
  --neighbors N      With rbf, how many measurements each node is fitted to. Default: 30.
  --smoothing S      With rbf, lets the fit miss the measurements. Repeated points need it.
  --width N          The map's width in pixels, 100 to 4000. The height follows from the data,
                     between a quarter of the width and four times it. Default: 800.
  --max-distance D   Leave blank what is farther than D from every measurement.
  --extrapolate      Outside the measurements' hull, take the value at its closest point, or
                     with rbf continue the fit.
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
