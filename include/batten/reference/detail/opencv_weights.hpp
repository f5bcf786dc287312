// The pixels and weights that OpenCV's filters take along one axis. The order of the operations in
// each formula, and their precision, decide the last bit.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <numbers>
#include <vector>

#include <batten/core/shape.hpp>

namespace batten::reference::detail::opencv {

/// An axis of n pixels that becomes m.
struct Axis {
  Index n;
  Index m;

  [[nodiscard]] double zoom() const { return static_cast<double>(m) / static_cast<double>(n); }

  /// Input pixels for each output pixel. It is rounded twice, and so is not always n / m.
  [[nodiscard]] double step() const { return 1 / zoom(); }

  /// False for some whole ratios, such as 49, whose step is a bit off.
  [[nodiscard]] bool has_whole_step() const {
    return std::abs(step() - std::nearbyint(step())) < std::numeric_limits<double>::epsilon();
  }

  /// Where output i begins, if input j covers [j, j + 1].
  [[nodiscard]] double start(Index i) const { return static_cast<double>(i) * step(); }

  /// Where the centre of output i lies, if that of input j is at j.
  [[nodiscard]] double centre(Index i) const {
    return (static_cast<double>(i) + 0.5) * step() - 0.5;
  }

  [[nodiscard]] Index clamp(Index j) const { return std::clamp<Index>(j, 0, n - 1); }
};

[[nodiscard]] inline Index floor_index(double position) {
  return static_cast<Index>(std::floor(position));
}

[[nodiscard]] inline std::vector<Index> nearest_pixels(const Axis& axis) {
  std::vector<Index> pixels(axis.m);
  for (Index i = 0; i < axis.m; ++i) pixels[i] = axis.clamp(floor_index(axis.start(i)));
  return pixels;
}

/// Positions come from repeated addition of a step that is rounded only once.
[[nodiscard]] inline std::vector<Index> nearest_exact_pixels(const Axis& axis) {
  const double step = static_cast<double>(axis.n) / static_cast<double>(axis.m);
  std::vector<Index> pixels(axis.m);
  double position = step / 2;
  for (Index& pixel : pixels) {
    pixel = axis.clamp(floor_index(position));
    position += step;
  }
  return pixels;
}

/// A position that lies `fraction` past the centre of `pixel`.
struct Offset {
  Index pixel;
  float fraction;
};

[[nodiscard]] inline Offset centre_offset(const Axis& axis, Index i) {
  const auto position = static_cast<float>(axis.centre(i));
  return {floor_index(position), position - std::floor(position)};
}

/// What the area filter interpolates at, on both axes, if either grows.
[[nodiscard]] inline Offset area_offset(const Axis& axis, Index i) {
  const Index pixel = floor_index(axis.start(i));
  const auto overhang =
      static_cast<float>(static_cast<double>(i + 1) - static_cast<double>(pixel + 1) * axis.zoom());
  return {pixel, overhang <= 0 ? 0.0F : overhang - std::floor(overhang)};
}

/// The weights of consecutive input pixels. Those outside the image stand for its edge. A weight
/// of 0 counts: it spreads NaN.
struct Taps {
  Index first;
  std::vector<float> weights;
};

[[nodiscard]] inline Taps linear_taps(const Offset& at) {
  return {at.pixel, {1 - at.fraction, at.fraction}};
}

/// Along a row, but not down a column, a position beyond an edge moves to that edge. On the right
/// it then has one tap, and on the left still two.
[[nodiscard]] inline Taps linear_row_taps(const Axis& axis, const Offset& at) {
  if (axis.clamp(at.pixel) == axis.n - 1) return {axis.n - 1, {1.0F}};
  return linear_taps(at.pixel < 0 ? Offset{0, 0} : at);
}

[[nodiscard]] inline Taps cubic_taps(const Offset& at) {
  const auto inner = [](float v) { return (1.25F * v - 2.25F) * v * v + 1; };
  const float u = at.fraction + 1;
  const float w0 = ((-0.75F * u + 3.75F) * u - 6) * u + 3;
  const float w1 = inner(at.fraction);
  const float w2 = inner(1 - at.fraction);
  return {at.pixel - 1, {w0, w1, w2, 1 - w0 - w1 - w2}};
}

/// Every tap's product of two sines is, but for a common factor, one sine turned by a multiple of
/// 5 pi / 4.
[[nodiscard]] inline Taps lanczos4_taps(const Offset& at) {
  constexpr double kRoot = std::numbers::sqrt2 / 2;
  constexpr std::array<double, 8> kCosines{1, -kRoot, 0, kRoot, -1, kRoot, 0, -kRoot};
  constexpr std::array<double, 8> kSines{0, -kRoot, 1, -kRoot, 0, kRoot, -1, kRoot};
  const float from_first = at.fraction + 3;
  const double first_angle = -from_first * std::numbers::pi / 4;

  Taps taps{at.pixel - 3, {}};
  float total = 0;
  for (int k = 0; k < 8; ++k) {
    const float distance = from_first - static_cast<float>(k);
    const double angle = distance * std::numbers::pi / 4;
    const double sine = kCosines[k] * std::sin(first_angle) + kSines[k] * std::cos(first_angle);
    const bool on_pixel = std::abs(distance) < 1e-6F;
    taps.weights.push_back(on_pixel ? 1e30F : static_cast<float>(sine / (angle * angle)));
    total += taps.weights.back();
  }
  for (float& weight : taps.weights) weight *= 1 / total;
  return taps;
}

/// Each input pixel's share of output i, on an axis that does not grow. Slivers are dropped.
[[nodiscard]] inline Taps area_taps(const Axis& axis, Index i) {
  constexpr double kSliver = 1e-3;
  const double low = axis.start(i);
  const double high = low + axis.step();
  const double length = std::min(axis.step(), static_cast<double>(axis.n) - low);
  const Index whole_end = axis.clamp(floor_index(high));
  const Index whole_begin = std::min(static_cast<Index>(std::ceil(low)), whole_end);
  const double before = static_cast<double>(whole_begin) - low;
  const double after = high - static_cast<double>(whole_end);

  Taps taps{before > kSliver ? whole_begin - 1 : whole_begin, {}};
  const auto add = [&](double overlap) {
    taps.weights.push_back(static_cast<float>(overlap / length));
  };
  if (before > kSliver) add(before);
  for (Index j = whole_begin; j < whole_end; ++j) add(1);
  if (after > kSliver) add(std::min({after, 1.0, length}));
  return taps;
}

}  // namespace batten::reference::detail::opencv
