#include "arguments.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstddef>
#include <deque>
#include <stdexcept>
#include <string>
#include <system_error>

namespace demo {
namespace {

[[noreturn]] void refuse(std::string_view word, std::string_view reason) {
  throw std::invalid_argument("'" + std::string(word) + "' " + std::string(reason));
}

/// Nothing unless the whole text, spaces aside, is a number.
template <class T>
std::optional<T> parse_number(std::string_view text) {
  while (text.starts_with(' ')) text.remove_prefix(1);
  while (text.ends_with(' ')) text.remove_suffix(1);
  T value{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return value;
}

int parse_order(std::string_view text) {
  const int order = parse_number<int>(text).value_or(-1);
  if (order < 0 || order > 5) refuse(text, "is not an order: --order takes 0 to 5");
  return order;
}

std::vector<double> parse_factors(std::string_view text) {
  std::vector<double> factors;
  for (std::size_t start = 0; start <= text.size();) {
    const std::size_t end = std::min(text.find(',', start), text.size());
    const double factor = parse_number<double>(text.substr(start, end - start)).value_or(0.0);
    if (!std::isfinite(factor) || factor <= 0) {
      refuse(text, "is not a list of positive numbers, as in --factors 0.5,2");
    }
    factors.push_back(factor);
    start = end + 1;
  }
  return factors;
}

/// Hands out the words in turn, with "--name=value" as two.
class Words {
 public:
  explicit Words(std::span<const std::string_view> words) {
    for (const std::string_view word : words) {
      const std::size_t equals = word.starts_with("--") ? word.find('=') : std::string_view::npos;
      rest_.push_back(word.substr(0, equals));
      if (equals != std::string_view::npos) rest_.push_back(word.substr(equals + 1));
    }
  }

  [[nodiscard]] bool done() const { return rest_.empty(); }

  std::string_view next() {
    const std::string_view word = rest_.front();
    rest_.pop_front();
    return word;
  }

  std::string_view value_of(std::string_view option) {
    if (done() || rest_.front().starts_with("--")) refuse(option, "needs a value");
    return next();
  }

 private:
  std::deque<std::string_view> rest_;
};

void parse_option(std::string_view option, Words& words, Arguments& arguments) {
  if (option == "--factors") {
    arguments.factors = parse_factors(words.value_of(option));
  } else if (option == "--order") {
    arguments.zoom.order = parse_order(words.value_of(option));
  } else if (option == "--mode") {
    arguments.zoom.mode = batten::parse_mode(words.value_of(option));
  } else if (option == "--keep-edge") {
    arguments.zoom.keep_edge = true;
  } else if (option == "--cpu") {
    arguments.cpu = true;
  } else if (option == "--save") {
    arguments.save = words.value_of(option);
  } else if (option == "--picture") {
    arguments.picture = words.value_of(option);
  } else if (option == "--help" || option == "-h") {
    arguments.help = true;
  } else {
    refuse(option, "is not an option; see --help");
  }
}

/// The default picture could otherwise replace an input that an earlier run wrote.
void protect_input(const std::filesystem::path& input, const std::filesystem::path& output) {
  std::error_code missing;
  if (std::filesystem::equivalent(input, output, missing)) {
    refuse(output.string(), "is the input, so --picture or --save must name another file");
  }
}

}  // namespace

Arguments parse_arguments(std::span<const std::string_view> words) {
  Arguments arguments;
  for (Words rest(words); !rest.done();) {
    const std::string_view word = rest.next();
    if (word.starts_with('-')) {
      parse_option(word, rest, arguments);
    } else if (arguments.input) {
      refuse(word, "would be a second input file; see --help");
    } else {
      arguments.input = word;
    }
  }
  if (arguments.input) {
    protect_input(*arguments.input, arguments.picture);
    if (arguments.save) protect_input(*arguments.input, *arguments.save);
  }
  return arguments;
}

std::string_view usage() {
  return R"(Usage: batten_demo [FILE.npy|FILE.png] [options]

Zooms an array as scipy.ndimage.zoom does, times it, checks it against batten's float64
reference, and draws a slice before and after. With no file, the array is a generated head
scan: 21 volumes on a GPU, one on the CPU.

  --factors A,B,...  One factor an axis. Or one for each spatial axis, or one for all of those,
                     and the other axes stay as they are. The spatial axes are the first two of
                     a PNG and the first three of anything else.
                     Default: 0.97212501,1.37501857,1.15326139, as far as they go.
  --order N          The degree of the spline, 0 to 5. Default: 3.
  --mode NAME        constant, grid-constant, nearest, mirror, reflect, grid-mirror, wrap or
                     grid-wrap. Default: constant.
  --keep-edge        Keep the last plane where SciPy's rounding loses it.
  --cpu              Use the CPU even if there is a GPU.
  --save OUT.npy     Write the zoomed array.
  --picture OUT.png  Where the picture goes. Default: zoom.png.
  --help             Print this text.
)";
}

}  // namespace demo
