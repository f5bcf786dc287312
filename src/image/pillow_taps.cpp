// Pillow's filters. The order of the operations is Pillow's, since float images show every bit.
#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>
#include <span>

#include "src/image/taps.hpp"

namespace batten::detail::image {
namespace {

double sinc(double t) {
  const double angle = t * std::numbers::pi;
  return t == 0 ? 1 : std::sin(angle) / angle;
}

// These take the distance from the centre, which is less than the support.

double hamming(double u) {
  constexpr double kMean = 0.54F;
  constexpr double kSwing = 0.46F;
  return u == 0 ? 1 : sinc(u) * (kMean + kSwing * std::cos(u * std::numbers::pi));
}

double bicubic(double u) {
  return u < 1 ? (1.5 * u - 2.5) * u * u + 1 : (((u - 5) * u + 8) * u - 4) * -0.5;
}

double square(double x) { return x * x; }

// John Costella's Magic Kernel Sharp, in its two versions.

double mks2013(double u) {
  if (u < 0.5) return 17.0 / 16 - 1.75 * square(u);
  return u < 1.5 ? (1 - u) * (1.75 - u) : -0.125 * square(u - 2.5);
}

double mks2021(double u) {
  if (u < 0.5) return 577.0 / 576 - 239.0 / 144 * square(u);
  if (u < 1.5) return 35.0 / 36 * (u - 1) * (u - 239.0 / 140);
  if (u < 2.5) return 1.0 / 6 * (u - 2) * (65.0 / 24 - u);
  return u < 3.5 ? 1.0 / 36 * (u - 3) * (u - 3.75) : -1.0 / 288 * square(u - 4.5);
}

double filter_at(ResizeFilter filter, double t) {
  if (filter == ResizeFilter::box) return t > -0.5 && t <= 0.5 ? 1 : 0;
  if (filter == ResizeFilter::lanczos) return t >= -3 && t < 3 ? sinc(t) * sinc(t / 3) : 0;
  const double u = std::fabs(t);
  if (u >= support_of(filter)) return 0;
  switch (filter) {
    case ResizeFilter::hamming: return hamming(u);
    case ResizeFilter::bicubic: return bicubic(u);
    case ResizeFilter::mks2013: return mks2013(u);
    case ResizeFilter::mks2021: return mks2021(u);
    default: return 1 - u;
  }
}

}  // namespace

double support_of(ResizeFilter filter) {
  switch (filter) {
    case ResizeFilter::box: return 0.5;
    case ResizeFilter::bicubic: return 2;
    case ResizeFilter::mks2013: return 2.5;
    case ResizeFilter::lanczos: return 3;
    case ResizeFilter::mks2021: return 4.5;
    default: return 1;
  }
}

double pillow_scale(const AxisRule& rule) {
  return double{static_cast<float>(rule.high) - static_cast<float>(rule.low)} / rule.outputs;
}

TapSpan pillow_taps(const AxisRule& rule, int output, std::vector<double>& weights) {
  const double scale = pillow_scale(rule);
  const double stretch = std::max(scale, 1.0);
  const double reach = support_of(rule.filter) * stretch;
  const double centre = rule.low + (output + 0.5) * scale;
  const auto edge = [&](double at) {
    return std::clamp(static_cast<int>(std::floor(at + 0.5)), 0, rule.inputs);
  };
  const TapSpan span{edge(centre - reach), edge(centre + reach) - edge(centre - reach)};
  for (int j = span.first; j < span.end(); ++j)
    weights.push_back(filter_at(rule.filter, (j - centre + 0.5) * (1 / stretch)));
  const std::span own = std::span(weights).last(span.count);
  const double sum = std::accumulate(own.begin(), own.end(), 0.0);
  for (double& weight : own) weight /= sum == 0 ? 1 : sum;
  return span;
}

}  // namespace batten::detail::image
