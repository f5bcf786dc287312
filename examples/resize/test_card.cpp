#include "test_card.hpp"

#include <array>
#include <cmath>
#include <numbers>

namespace resize {

batten::Array<std::uint8_t> make_test_card(batten::Index side) {
  using batten::Index;
  batten::Array<std::uint8_t> card(batten::cpu(), {side, side, 3});
  const auto length = static_cast<double>(side);
  for (Index row = 0; row < side; ++row) {
    for (Index column = 0; column < side; ++column) {
      const double y = (static_cast<double>(row) + 0.5) / length - 0.5;
      const double x = (static_cast<double>(column) + 0.5) / length - 0.5;
      // At the middle of each edge, a ring is 3 pixels from the next.
      const double rings = (x * x + y * y) * length / 3;
      const double brightness = 0.55 + 0.45 * std::cos(2 * std::numbers::pi * rings);
      const std::array tint{0.75 + x / 2, 0.8 - 0.4 * y, 0.75 - x / 2};
      for (int channel = 0; channel < 3; ++channel) {
        card(row, column, channel) =
            static_cast<std::uint8_t>(std::lround(255 * brightness * tint.at(channel)));
      }
    }
  }
  return card;
}

}  // namespace resize
