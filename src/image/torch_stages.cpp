// PyTorch's anti-aliased resize is Pillow's, with coarser weights at 8 bits and the pass across
// always first.
#include <algorithm>
#include <cmath>

#include "src/image/stages.hpp"

namespace batten::detail::image {
namespace {

constexpr int kMostBits = 22;

AxisRule rule_for(const ResizeRequest& request, Index inputs, Index outputs) {
  if (inputs == outputs) return unchanged_axis(inputs);
  const bool is_nearest = request.filter == ResizeFilter::nearest;
  AxisRule rule =
      whole_axis(is_nearest ? TapRule::torch_nearest : TapRule::torch_filter, inputs, outputs);
  rule.filter = request.filter;
  return rule;
}

/// The most fraction bits with which every weight of the whole axis fits an int16.
int fraction_bits_for(const AxisRule& rule) {
  double largest = 0;
  std::vector<double> weights;
  for (int i = 0; i < rule.outputs; ++i) {
    weights.clear();
    static_cast<void>(pillow_taps(rule, i, weights));
    largest = std::max(largest, std::ranges::max(weights));
  }
  int bits = 0;
  while (bits < kMostBits && 0.5 + std::ldexp(largest, bits + 1) < 1 << 15) ++bits;
  return bits;
}

}  // namespace

Stage torch_stage(const ResizeRequest& request) {
  if (request.from == request.to) return copy_stage(request.from);
  const AxisRule rows = rule_for(request, request.from.height, request.to.height);
  const AxisRule columns = rule_for(request, request.from.width, request.to.width);
  if (request.filter == ResizeFilter::nearest) return {Scheme::pick, rows, columns};
  return filter_stage(request.type, rows, columns);
}

void round_like_torch(const AxisRule& rule, std::vector<double>& weights) {
  const int bits = fraction_bits_for(rule);
  for (double& weight : weights) weight = std::ldexp(std::round(std::ldexp(weight, bits)), -bits);
}

}  // namespace batten::detail::image
