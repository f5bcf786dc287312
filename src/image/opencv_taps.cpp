// OpenCV's weights. Where a type is float, OpenCV rounds to it.
#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

#include "src/image/taps.hpp"

namespace batten::detail::image {
namespace {

struct Position {
  int whole;
  float fraction;
};

Position position_of(const AxisRule& rule, int output) {
  const double scale = opencv_scale(rule.inputs, rule.outputs);
  if (rule.filter == ResizeFilter::area) {
    const auto whole = static_cast<int>(output * scale);
    const auto beyond = static_cast<float>(
        (output + 1) - (whole + 1) * (static_cast<double>(rule.outputs) / rule.inputs));
    return {whole, beyond <= 0 ? 0 : beyond - std::floor(beyond)};
  }
  const auto position = static_cast<float>((output + 0.5) * scale - 0.5);
  return {static_cast<int>(std::floor(position)), position - std::floor(position)};
}

/// Beyond the outer pixels' centres, a row takes the edge's pixel alone, but a column still blends
/// the edge's row with itself.
TapSpan linear(const AxisRule& rule, Position at, std::vector<double>& weights) {
  if (rule.is_horizontal && at.whole < 0) at = {0, 0};
  if (rule.is_horizontal && at.whole >= rule.inputs - 1) {
    weights.push_back(1);
    return {rule.inputs - 1, 1};
  }
  weights.insert(weights.end(), {1 - at.fraction, at.fraction});
  return {at.whole, 2};
}

TapSpan cubic(Position at, std::vector<double>& weights) {
  const auto inner = [](float u) { return (1.25F * u - 2.25F) * u * u + 1; };
  const auto outer = [](float u) { return ((-0.75F * u + 3.75F) * u - 6) * u + 3; };
  const float first = outer(at.fraction + 1);
  const float second = inner(at.fraction);
  const float third = inner(1 - at.fraction);
  weights.insert(weights.end(), {first, second, third, 1 - first - second - third});
  return {at.whole - 1, 4};
}

TapSpan lanczos4(Position at, std::vector<double>& weights) {
  constexpr int kTaps = 8;
  constexpr double kRoot = std::numbers::sqrt2 / 2;
  // cos(5 pi k / 4). The sine is six places on.
  constexpr std::array<double, kTaps> kCosines{1, -kRoot, 0, kRoot, -1, kRoot, 0, -kRoot};
  const auto angle_of = [](float distance) { return -distance * std::numbers::pi / 4; };
  const float to_first = at.fraction + 3;
  const double sine = std::sin(angle_of(to_first));
  const double cosine = std::cos(angle_of(to_first));
  std::array<float, kTaps> raw{};
  float sum = 0;
  for (int k = 0; k < kTaps; ++k) {
    const float distance = to_first - static_cast<float>(k);
    const double angle = angle_of(distance);
    const double wave = kCosines.at(k) * sine + kCosines.at((k + 6) % kTaps) * cosine;
    raw.at(k) = std::fabs(distance) < 1e-6F ? 1e30F : static_cast<float>(wave / (angle * angle));
    sum += raw.at(k);
  }
  for (const float weight : raw) weights.push_back(weight * (1 / sum));
  return {at.whole - 3, kTaps};
}

TapSpan linear_exact(const AxisRule& rule, int output, std::vector<double>& weights) {
  const double position = std::clamp(opencv_scale(rule.inputs, rule.outputs) * (output + 0.5) - 0.5,
                                     0.0, rule.inputs - 1.0);
  const double fraction = position - std::floor(position);
  weights.insert(weights.end(), {1 - fraction, fraction});
  return {static_cast<int>(position), 2};
}

/// Each input counts for its share of the output's cell. Slivers are dropped.
TapSpan area(const AxisRule& rule, int output, std::vector<double>& weights) {
  constexpr double kSliver = 1e-3;
  const double scale = opencv_scale(rule.inputs, rule.outputs);
  const double low = output * scale;
  const double high = low + scale;
  const double cell = std::min(scale, rule.inputs - low);
  const int last = std::min(static_cast<int>(high), rule.inputs - 1);
  const int inner = std::min(static_cast<int>(std::ceil(low)), last);
  TapSpan span{inner - low > kSliver ? inner - 1 : inner, 0};
  const auto add = [&](double overlap) {
    weights.push_back(static_cast<float>(overlap / cell));
    ++span.count;
  };
  if (span.first < inner) add(inner - low);
  for (int j = inner; j < last; ++j) add(1);
  if (high - last > kSliver) add(std::min({high - last, 1.0, cell}));
  return span;
}

}  // namespace

double opencv_scale(Index inputs, Index outputs) {
  return 1 / (static_cast<double>(outputs) / static_cast<double>(inputs));
}

TapSpan opencv_taps(const AxisRule& rule, int output, std::vector<double>& weights) {
  if (rule.rule == TapRule::opencv_nearest) {
    const auto index = static_cast<int>(output * opencv_scale(rule.inputs, rule.outputs));
    return {std::min(index, rule.inputs - 1), 1};
  }
  if (rule.rule == TapRule::opencv_linear_exact) return linear_exact(rule, output, weights);
  if (rule.rule == TapRule::opencv_area) return area(rule, output, weights);
  const Position at = position_of(rule, output);
  if (rule.filter == ResizeFilter::cubic) return cubic(at, weights);
  if (rule.filter == ResizeFilter::lanczos4) return lanczos4(at, weights);
  return linear(rule, at, weights);
}

}  // namespace batten::detail::image
