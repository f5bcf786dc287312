// Pillow's filters, and the weights that they give along one axis. The order of the operations in
// each formula decides the last bit.
#pragma once

#include <algorithm>
#include <cmath>
#include <numbers>
#include <vector>

#include <batten/core/error.hpp>
#include <batten/image/options.hpp>

namespace batten::reference::detail::pillow {

/// Halves go away from 0. Unlike std::round, so does the number just below 0.5.
[[nodiscard]] inline double round_away(double value) {
  return std::trunc(value + std::copysign(0.5, value));
}

[[nodiscard]] inline double square(double t) { return t * t; }

[[nodiscard]] inline double sinc(double t) {
  const double angle = t * std::numbers::pi;
  return t == 0 ? 1.0 : std::sin(angle) / angle;
}

[[nodiscard]] inline double box(double t) { return t > -0.5 && t <= 0.5 ? 1.0 : 0.0; }

[[nodiscard]] inline double bilinear(double t) { return std::max(0.0, 1 - std::abs(t)); }

/// The two constants are float32, so the window alone is not 1 at 0.
[[nodiscard]] inline double hamming(double t) {
  const double u = std::abs(t);
  if (u == 0) return 1;
  return u < 1 ? sinc(u) * (double{0.54F} + double{0.46F} * std::cos(u * std::numbers::pi)) : 0.0;
}

[[nodiscard]] inline double bicubic(double t) {
  const double u = std::abs(t);
  if (u < 1) return (1.5 * u - 2.5) * u * u + 1;
  return u < 2 ? (((u - 5) * u + 8) * u - 4) * -0.5 : 0.0;
}

[[nodiscard]] inline double lanczos(double t) {
  return t >= -3 && t < 3 ? sinc(t) * sinc(t / 3) : 0.0;
}

/// Costella's Magic Kernel Sharp, in its versions of 2013 and 2021.
[[nodiscard]] inline double mks2013(double t) {
  const double u = std::abs(t);
  if (u < 0.5) return 1.0625 - 1.75 * square(u);
  if (u < 1.5) return (1 - u) * (1.75 - u);
  return u < 2.5 ? -0.125 * square(u - 2.5) : 0.0;
}

[[nodiscard]] inline double mks2021(double t) {
  const double u = std::abs(t);
  if (u < 0.5) return 577.0 / 576 - 239.0 / 144 * square(u);
  if (u < 1.5) return 35.0 / 36 * (u - 1) * (u - 239.0 / 140);
  if (u < 2.5) return 1.0 / 6 * (u - 2) * (65.0 / 24 - u);
  if (u < 3.5) return 1.0 / 36 * (u - 3) * (u - 3.75);
  return u < 4.5 ? -1.0 / 288 * square(u - 4.5) : 0.0;
}

struct Kernel {
  double (*value)(double);
  double radius;
};

/// Throws InvalidArgument for nearest, which has no kernel, and for OpenCV's filters.
[[nodiscard]] inline Kernel kernel_of(ResizeFilter filter) {
  switch (filter) {
    case ResizeFilter::box: return {box, 0.5};
    case ResizeFilter::bilinear: return {bilinear, 1};
    case ResizeFilter::hamming: return {hamming, 1};
    case ResizeFilter::bicubic: return {bicubic, 2};
    case ResizeFilter::lanczos: return {lanczos, 3};
    case ResizeFilter::mks2013: return {mks2013, 2.5};
    case ResizeFilter::mks2021: return {mks2021, 4.5};
    default: throw InvalidArgument("the filter is not one of Pillow's kernels");
  }
}

/// The stretch [low, high] of an axis of n pixels, which becomes m pixels. Pillow keeps the edges,
/// and their difference, in float32.
struct Axis {
  Axis(Index from, Index to, double low_edge, double high_edge)
      : n(from), m(to), low(static_cast<float>(low_edge)), high(static_cast<float>(high_edge)) {}

  /// Input pixels for each output pixel.
  [[nodiscard]] double step() const { return double{high - low} / static_cast<double>(m); }

  [[nodiscard]] double centre(Index i) const {
    return low + (static_cast<double>(i) + 0.5) * step();
  }

  /// Whether each output pixel lies exactly on an input pixel.
  [[nodiscard]] bool is_crop() const { return low == std::trunc(low) && step() == 1; }

  [[nodiscard]] bool is_identity() const { return n == m && low == 0 && is_crop(); }

  Index n;
  Index m;
  float low;
  float high;
};

/// The weights of consecutive input pixels. A weight of 0 counts: it spreads NaN.
struct Taps {
  Index first;
  std::vector<double> weights;
};

/// The taps of output i. They may reach outside the stretch, but not outside the image.
[[nodiscard]] inline Taps taps_at(const Axis& axis, const Kernel& kernel, Index i) {
  const double widening = std::max(axis.step(), 1.0);
  const double reach = kernel.radius * widening;
  const double centre = axis.centre(i);
  const Index end = std::min(static_cast<Index>(round_away(centre + reach)), axis.n);

  Taps taps{std::max<Index>(static_cast<Index>(round_away(centre - reach)), 0), {}};
  double total = 0;
  for (Index j = taps.first; j < end; ++j) {
    taps.weights.push_back(kernel.value((static_cast<double>(j) - centre + 0.5) * (1 / widening)));
    total += taps.weights.back();
  }
  if (total != 0) {
    for (double& weight : taps.weights) weight /= total;
  }
  return taps;
}

}  // namespace batten::reference::detail::pillow
