#include "tests/support/scipy_cases.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstddef>
#include <fstream>
#include <sstream>
#include <system_error>

namespace batten::testing {
namespace {

std::vector<std::string> split(const std::string& text, char separator) {
  std::vector<std::string> parts;
  std::istringstream stream(text);
  for (std::string part; std::getline(stream, part, separator);) parts.push_back(part);
  return parts;
}

std::vector<double> parse_numbers(const std::string& text, char separator) {
  std::vector<double> numbers;
  for (const std::string& word : split(text, separator)) {
    const char* const end = word.data() + word.size();
    const auto [stop, error] = std::from_chars(word.data(), end, numbers.emplace_back());
    if (error != std::errc() || stop != end) throw std::runtime_error("not a number: " + word);
  }
  return numbers;
}

reference::Grid parse_array(const std::string& text) {
  const std::size_t colon = text.find(':');
  if (colon == std::string::npos) return {{}, parse_numbers(text, ',')};
  return {parse_numbers(text.substr(0, colon), 'x'), parse_numbers(text.substr(colon + 1), ',')};
}

ScipyCase parse_case(const std::string& text, int line) {
  const std::vector<std::string> words = split(text, ' ');
  ScipyCase result;
  result.line = line;
  result.function = words.at(0);
  for (const std::string& word : std::span(words).subspan(1)) {
    const std::string name = word.substr(0, word.find('='));
    const std::string value = word.substr(name.size() + 1);
    if (name == "type") {
      result.type = value;
    } else if (name == "mode") {
      result.mode = parse_mode(value);
    } else {
      result.fields[name] = parse_array(value);
    }
  }
  return result;
}

std::vector<ScipyCase> read_cases(const std::string& path) {
  std::ifstream file(path);
  std::vector<ScipyCase> cases;
  int line = 0;
  for (std::string text; std::getline(file, text);) {
    ++line;
    if (!text.starts_with('#')) cases.push_back(parse_case(text, line));
  }
  if (cases.empty()) throw std::runtime_error(path + " is missing or has no cases");
  return cases;
}

double number_or(const ScipyCase& call, const std::string& name, double fallback) {
  return call.fields.contains(name) ? call.number(name) : fallback;
}

template <class Options>
Options resampling_options(const ScipyCase& call) {
  return {.order = call.order(),
          .mode = call.mode,
          .cval = number_or(call, "cval", 0),
          .prefilter = number_or(call, "prefilter", 1) != 0};
}

int interpolated_rank(const ScipyCase& call) {
  if (call.function == "spline_filter1d") return 1;
  return call.function == "rotate" ? 2 : call.array("input").shape.size();
}

}  // namespace

const reference::Grid& ScipyCase::array(const std::string& name) const { return fields.at(name); }

double ScipyCase::number(const std::string& name) const { return array(name).values.at(0); }

int ScipyCase::order() const { return static_cast<int>(number("order")); }

SplineFilterOptions ScipyCase::filter_options() const { return {.order = order(), .mode = mode}; }

SampleOptions ScipyCase::sample_options() const { return resampling_options<SampleOptions>(*this); }

ZoomOptions ScipyCase::zoom_options() const {
  auto options = resampling_options<ZoomOptions>(*this);
  options.grid_mode = number_or(*this, "grid_mode", 0) != 0;
  return options;
}

RotateOptions ScipyCase::rotate_options() const {
  auto options = resampling_options<RotateOptions>(*this);
  options.reshape = number("reshape") != 0;
  options.axes = array("axes").values;
  return options;
}

AffineMap ScipyCase::affine_map() const {
  return {.matrix = array("matrix"),
          .offset = array("offset").values,
          .output_shape = array("output_shape").values};
}

std::function<void(std::span<const Index>, std::span<double>)> ScipyCase::mapping() const {
  return [table = array("coordinates").view()](std::span<const Index> index,
                                               std::span<double> position) {
    View<const double> column = table;
    for (const Index i : index) column = column.select(1, i);
    for (std::size_t axis = 0; axis < position.size(); ++axis) position[axis] = column(axis);
  };
}

Shape ScipyCase::points() const { return array("coordinates").view().select(0, 0).shape(); }

reference::Tolerance ScipyCase::tolerance(bool allow_float32) const {
  const double pad = mode == Mode::grid_constant ? std::abs(number_or(*this, "cval", 0)) : 0.0;
  const double scale = std::max({reference::largest_magnitude(array("input")),
                                 reference::largest_magnitude(array("result")), pad});
  return reference::ndimage_tolerance(scale, order(), interpolated_rank(*this), allow_float32);
}

std::string ScipyCase::description() const {
  return "scipy_cases.txt:" + std::to_string(line) + ": " + function + " of " + type + " " +
         to_string(array("input").shape) + ", order " + std::to_string(order());
}

const std::vector<ScipyCase>& scipy_cases() {
  static const std::vector<ScipyCase> cases = read_cases(BATTEN_TEST_DATA_DIR "/scipy_cases.txt");
  return cases;
}

}  // namespace batten::testing
