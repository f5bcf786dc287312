#include "src/image/taps.hpp"

#include <algorithm>

namespace batten::detail::image {
namespace {

double scale_of(const AxisRule& rule) {
  switch (rule.rule) {
    case TapRule::identity: return 1;
    case TapRule::blocks: return rule.block;
    case TapRule::pillow_filter:
    case TapRule::torch_filter:
    case TapRule::centred_nearest: return pillow_scale(rule);
    case TapRule::stepped_nearest:
      return rule.filter == ResizeFilter::nearest ? pillow_scale(rule) : rule.high / rule.outputs;
    default: return opencv_scale(rule.inputs, rule.outputs);
  }
}

/// Pillow gives 0 beyond the image, and OpenCV the last pixel.
TapSpan nearest_to(const AxisRule& rule, double position) {
  if (position < rule.inputs) return {static_cast<int>(position), 1};
  return rule.filter == ResizeFilter::nearest ? TapSpan{rule.inputs, 0}
                                              : TapSpan{rule.inputs - 1, 1};
}

/// Appends the taps of outputs that exist.
void add_outputs(const AxisRule& rule, int begin, int end, AxisTaps& taps) {
  const auto origin = static_cast<int>(rule.low);
  double stepped = rule.low + taps.scale * 0.5;
  for (int i = 0; i < begin && rule.rule == TapRule::stepped_nearest; ++i) stepped += taps.scale;
  const auto span_of = [&](int i) -> TapSpan {
    switch (rule.rule) {
      case TapRule::identity: taps.weights.push_back(1); return {origin + i, 1};
      case TapRule::blocks: {
        const int first = origin + i * rule.block;
        return {first, std::min(rule.block, static_cast<int>(rule.high) - first)};
      }
      case TapRule::torch_nearest: {
        const float ratio = static_cast<float>(rule.inputs) / static_cast<float>(rule.outputs);
        return {std::min(rule.inputs - 1, static_cast<int>(static_cast<float>(i) * ratio)), 1};
      }
      case TapRule::torch_filter:
      case TapRule::pillow_filter: return pillow_taps(rule, i, taps.weights);
      case TapRule::stepped_nearest: return nearest_to(rule, stepped);
      case TapRule::centred_nearest: return nearest_to(rule, taps.scale * (i + 0.5) + rule.low);
      default: return opencv_taps(rule, i, taps.weights);
    }
  };
  for (int i = begin; i < end; ++i, stepped += taps.scale) taps.spans.push_back(span_of(i));
}

}  // namespace

AxisTaps taps_of(const AxisRule& rule) {
  AxisTaps taps{{}, {}, scale_of(rule)};
  taps.spans.reserve(rule.kept);
  const int begin = std::max(0, rule.first_kept);
  add_outputs(rule, begin, std::min(rule.outputs, rule.first_kept + rule.kept), taps);
  taps.spans.insert(taps.spans.begin(), begin - rule.first_kept, {taps.spans.front().first, 0});
  taps.spans.resize(rule.kept, {taps.spans.back().end(), 0});
  if (rule.rule == TapRule::torch_filter && rule.format == WeightFormat::int32)
    round_like_torch(rule, taps.weights);
  return taps;
}

}  // namespace batten::detail::image
