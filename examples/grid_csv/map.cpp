#include "map.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <sstream>
#include <string>
#include <utility>

#include "digits.hpp"

namespace grid_csv {
namespace {

using Colour = std::array<double, 3>;
using Image = batten::Array<std::uint8_t>;

constexpr Colour kBackground{250, 250, 250};
constexpr Colour kInk{30, 34, 44};

/// Lightness rises in even steps, so the order of values survives grey print and colour blindness.
constexpr std::array<Colour, 6> kRamp{{{32, 28, 84},
                                       {34, 74, 136},
                                       {28, 122, 156},
                                       {62, 168, 158},
                                       {154, 204, 148},
                                       {246, 230, 156}}};

constexpr int kMargin = 24;
constexpr int kBarWidth = 18;
constexpr int kMinBarHeight = 200;
constexpr int kTextScale = 2;
constexpr int kTextAdvance = (kGlyphWidth + 1) * kTextScale;
constexpr int kBandsPerTick = 5;
constexpr double kDotRadius = 1.4;
constexpr batten::Index kMinPixelsPerDot = 150;

/// `fraction` is from 0 to 1.
Colour ramp(double fraction) {
  const double position = fraction * (kRamp.size() - 1);
  const std::size_t stop = std::min(static_cast<std::size_t>(position), kRamp.size() - 2);
  Colour colour{};
  for (std::size_t c = 0; c < colour.size(); ++c) {
    colour[c] = std::lerp(kRamp[stop][c], kRamp[stop + 1][c], position - static_cast<double>(stop));
  }
  return colour;
}

/// Bands of equal width that cover a range of values and meet at round numbers.
class Scale {
 public:
  Scale(double low, double high) {
    const double range = std::max({high - low, std::abs(high) * 1e-9, 1e-300});
    const double power = std::pow(10.0, std::floor(std::log10(range / 4)));
    double tick = power;
    for (const double factor : {2, 5, 10}) {
      if (range / tick > 8) tick = factor * power;
    }
    band_ = tick / kBandsPerTick;
    first_ = std::floor(low / band_);
    count_ = static_cast<int>(std::fmax(1, std::fmin(100, std::ceil(high / band_) - first_)));
  }

  [[nodiscard]] int band_count() const { return count_; }
  [[nodiscard]] Colour band_colour(double band) const { return ramp((band + 0.5) / count_); }

  [[nodiscard]] Colour colour(double value) const {
    return band_colour(std::fmax(0, std::fmin(count_ - 1, std::floor(value / band_) - first_)));
  }

  /// The value at which a band starts, or no text if that is not one of the ticks.
  [[nodiscard]] std::string label(int band) const {
    if (std::fmod(first_ + band, kBandsPerTick) != 0) return {};
    std::ostringstream text;
    text.precision(12);
    text << (first_ + band) * band_;
    return text.str();
  }

 private:
  double band_ = 1;
  /// Where the first band starts, in bands from 0.
  double first_ = 0;
  int count_ = 1;
};

void paint(Image& image, int x, int y, const Colour& colour, double opacity = 1) {
  std::uint8_t* pixel = &image(y, x, 0);
  for (std::size_t c = 0; c < colour.size(); ++c) {
    pixel[c] = static_cast<std::uint8_t>(std::lround(pixel[c] + (colour[c] - pixel[c]) * opacity));
  }
}

void fill(Image& image, int left, int top, int width, int height, const Colour& colour) {
  for (int y = top; y < top + height; ++y) {
    for (int x = left; x < left + width; ++x) paint(image, x, y, colour);
  }
}

void draw_text(Image& image, int left, int top, const std::string& text) {
  for (const char character : text) {
    for (int row = 0; row < kGlyphHeight; ++row) {
      for (int column = 0; column < kGlyphWidth; ++column) {
        if (!glyph_covers(character, column, row)) continue;
        fill(image, left + column * kTextScale, top + row * kTextScale, kTextScale, kTextScale,
             kInk);
      }
    }
    left += kTextAdvance;
  }
}

void draw_values(Image& image, const Grid& grid, const Scale& scale) {
  const double* value = grid.values.data();
  for (int y = 0; y < grid.y.size; ++y) {
    for (int x = 0; x < grid.x.size; ++x, ++value) {
      if (!std::isnan(*value)) paint(image, kMargin + x, kMargin + y, scale.colour(*value));
    }
  }
}

void draw_dot(Image& image, double centre_x, double centre_y, const Colour& colour) {
  for (int y = static_cast<int>(centre_y - kDotRadius); y <= centre_y + kDotRadius + 1; ++y) {
    for (int x = static_cast<int>(centre_x - kDotRadius); x <= centre_x + kDotRadius + 1; ++x) {
      const double cover = kDotRadius + 0.5 - std::hypot(x - centre_x, y - centre_y);
      paint(image, x, y, colour, 0.7 * std::clamp(cover, 0.0, 1.0));
    }
  }
}

void draw_dots(Image& image, const Grid& grid, const Measurements& measurements,
               const Scale& scale) {
  for (std::size_t i = 0; i < measurements.values.size(); ++i) {
    const bool on_dark = scale.colour(measurements.values[i])[1] < 120;
    draw_dot(image, kMargin + grid.x.index(measurements.points[2 * i]),
             kMargin + grid.y.index(measurements.points[2 * i + 1]), on_dark ? kBackground : kInk);
  }
}

void draw_bar(Image& image, int left, int height, const Scale& scale) {
  const int bands = std::max(1, scale.band_count());
  const auto edge = [&](int band) { return kMargin + height - band * height / bands; };
  for (int band = 0; band < bands; ++band) {
    const int top = edge(band + 1);
    fill(image, left, top, kBarWidth, edge(band) - top, scale.band_colour(band));
  }
  for (int band = 0; band <= scale.band_count(); ++band) {
    const std::string label = scale.label(band);
    if (label.empty()) continue;
    fill(image, left + kBarWidth, edge(band), kTextAdvance / 2, 1, kInk);
    draw_text(image, left + kBarWidth + kTextAdvance, edge(band) - kGlyphHeight * kTextScale / 2,
              label);
  }
}

int bar_width_with_labels(const Scale& scale) {
  std::size_t longest = 0;
  for (int band = 0; band <= scale.band_count(); ++band) {
    longest = std::max(longest, scale.label(band).size());
  }
  return kBarWidth + static_cast<int>(longest + 1) * kTextAdvance;
}

}  // namespace

Image draw_map(const Grid& grid, const Measurements& measurements) {
  const auto [low, high] = std::ranges::minmax(measurements.values);
  const Scale scale(low, high);
  const int bar_left = grid.x.size + 2 * kMargin;
  const int bar_height = std::max(grid.y.size, kMinBarHeight);
  const int width = bar_left + bar_width_with_labels(scale) + kMargin;
  const int height = bar_height + 2 * kMargin;

  Image image(batten::cpu(), {height, width, 3});
  std::ranges::fill(image, 0);
  fill(image, 0, 0, width, height, kBackground);
  draw_values(image, grid, scale);
  if (std::ssize(measurements.values) * kMinPixelsPerDot <= grid.values.size()) {
    draw_dots(image, grid, measurements, scale);
  }
  draw_bar(image, bar_left, bar_height, scale);
  return image;
}

}  // namespace grid_csv
