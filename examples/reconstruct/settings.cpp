#include <charconv>
#include <stdexcept>
#include <string>

#include "reconstruct.hpp"

namespace reconstruct {
namespace {

[[noreturn]] void refuse(std::string_view word, const std::string& reason) {
  throw std::invalid_argument("'" + std::string(word) + "' " + reason);
}

int parse_number(std::string_view option, std::string_view text, int low, int high) {
  int value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || end != text.data() + text.size() || value < low || value > high) {
    refuse(option, "takes a whole number from " + std::to_string(low) + " to " +
                       std::to_string(high) + ", not '" + std::string(text) + "'");
  }
  return value;
}

}  // namespace

Settings parse_settings(std::span<const std::string_view> words) {
  Settings settings;
  for (auto next = words.begin(); next != words.end();) {
    const std::string_view option = *next++;
    const auto value = [&] {
      if (next == words.end() || next->empty() || next->starts_with("--")) {
        refuse(option, "needs a value");
      }
      return *next++;
    };
    if (option == "--size") {
      settings.size = parse_number(option, value(), 8, 256);
    } else if (option == "--coils") {
      settings.coils = parse_number(option, value(), 1, 32);
    } else if (option == "--iterations") {
      settings.iterations = parse_number(option, value(), 1, 1000);
    } else if (option == "--cpu") {
      settings.cpu = true;
    } else if (option == "--picture") {
      settings.picture = value();
    } else if (option == "--help" || option == "-h") {
      settings.help = true;
    } else {
      refuse(option, "is not an option; see --help");
    }
  }
  return settings;
}

std::string_view usage() {
  return R"(Usage: batten_reconstruct [options]

Samples a 3-D phantom on radial spokes in k-space with several coils, reconstructs it by CG-SENSE,
and draws three slices of the phantom above those of the result. Exits with 1 if the residual
rises, or if the transform is farther from the direct sum than batten promises.

  --size N           Voxels a side, 8 to 256. Default: 128 on a GPU and 32 on a CPU.
  --coils C          The coils round the head, 1 to 32. Default: 8.
  --iterations K     The most steps to take, 1 to 1000. Default: 20.
  --cpu              Use the CPU even if there is a GPU.
  --picture OUT.png  Where the picture goes. Default: reconstruct.png.
  --help             Print this text.
)";
}

}  // namespace reconstruct
