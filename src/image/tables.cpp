#include "src/image/tables.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include <batten/image/detail/arithmetic.hpp>

namespace batten::detail::image {
namespace {

std::int32_t fixed_point(const AxisRule& rule, double weight) {
  const double scaled = weight * (1U << rule.fraction_bits);
  if (rule.fraction_bits == kPillowBits) return round_to_integer<std::int32_t>(scaled);
  return static_cast<std::int32_t>(std::rint(scaled));
}

void add_to_quad(WeightQuad& quad, int place, std::int32_t weight) {
  for (std::uint32_t* const digits : {&quad.low, &quad.middle, &quad.high}) {
    const auto digit = static_cast<std::uint8_t>(weight);
    *digits |= std::uint32_t{digit} << (8 * place);
    weight = (weight - static_cast<std::int8_t>(digit)) / 256;
  }
}

/// As in WeightQuad. An empty span takes a quad that is inside the image, and beside its
/// neighbours'.
std::uint32_t place_of(TapSpan span) {
  const int last = std::max(0, span.end() - 1) / 4;
  const int first = span.count > 0 ? span.first / 4 : last;
  return (static_cast<std::uint32_t>(first) << 8U) + (last - first);
}

/// Calls visit(output, tap, weight).
template <class Visit>
void for_each_weight(const AxisTaps& taps, Visit visit) {
  auto weight = taps.weights.begin();
  for (Index i = 0; i < std::ssize(taps.spans); ++i) {
    for (int k = 0; k < taps.spans[i].count; ++k) visit(i, k, *weight++);
  }
}

template <class T>
std::vector<T> weights_as(const AxisRule& rule, const AxisTaps& taps, int stride) {
  std::vector<T> weights(taps.spans.size() * stride);
  for_each_weight(taps, [&](Index i, int k, double weight) {
    weights[i * stride + k] =
        static_cast<T>(std::is_integral_v<T> ? fixed_point(rule, weight) : weight);
  });
  return weights;
}

Index append_weights(const AxisRule& rule, const AxisTaps& taps, int stride, TableBytes& bytes) {
  switch (rule.format) {
    case WeightFormat::int16: return bytes.append(weights_as<std::int16_t>(rule, taps, stride));
    case WeightFormat::int32: return bytes.append(weights_as<std::int32_t>(rule, taps, stride));
    case WeightFormat::float32: return bytes.append(weights_as<float>(rule, taps, stride));
    case WeightFormat::float64: return bytes.append(weights_as<double>(rule, taps, stride));
    default: return 0;
  }
}

std::vector<WeightQuad> quads_of(const AxisRule& rule, const AxisTaps& taps, int stride) {
  std::vector<WeightQuad> quads(taps.spans.size() * stride);
  for_each_weight(taps, [&](Index i, int k, double weight) {
    const int place = taps.spans[i].first % 4 + k;
    add_to_quad(quads[i * stride + place / 4], place % 4, fixed_point(rule, weight));
  });
  for (Index i = 0; i < std::ssize(taps.spans); ++i)
    quads[i * stride].place = place_of(taps.spans[i]);
  return quads;
}

}  // namespace

AxisLayout::AxisLayout(const AxisRule& rule, const Executor& executor, TableBytes& bytes) {
  const AxisTaps taps = taps_of(rule);
  table_.taps = std::max(1, std::ranges::max(taps.spans, {}, &TapSpan::count).count);
  table_.quads_each = (table_.taps + 6) / 4;
  table_.is_identity = rule.rule == TapRule::identity;
  table_.scale = taps.scale;
  spans_ = bytes.append(taps.spans);
  weights_ = append_weights(rule, taps, table_.taps, bytes);
  const auto fits_three_bytes = [](double weight) { return std::fabs(weight) < 1.99; };
  if (executor.is_cuda() && rule.fraction_bits == kPillowBits && table_.taps <= kMostQuadTaps &&
      std::ranges::all_of(taps.weights, fits_three_bytes))
    quads_ = bytes.append(quads_of(rule, taps, table_.quads_each));
}

AxisTable AxisLayout::in(const std::byte* memory) const {
  AxisTable placed = table_;
  placed.spans = reinterpret_cast<const TapSpan*>(memory + spans_);
  placed.weights = memory + weights_;
  placed.quads = quads_ ? reinterpret_cast<const WeightQuad*>(memory + *quads_) : nullptr;
  return placed;
}

}  // namespace batten::detail::image
