#include "src/ndimage/line_taps.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include <batten/ndimage/detail/scatter.hpp>

#include "src/ndimage/sampler.hpp"

namespace batten::detail::ndimage {
namespace {

Window convolved(const Window& a, const Window& b) {
  if (a.weights.empty()) return a;
  Window result{a.first + b.first, std::vector(a.weights.size() + b.weights.size() - 1, 0.0)};
  for (std::size_t i = 0; i < a.weights.size(); ++i) {
    for (std::size_t k = 0; k < b.weights.size(); ++k)
      result.weights[i + k] += a.weights[i] * b.weights[k];
  }
  return result;
}

/// The prefilter's response to one sample, as far as float64 can tell it from 0.
Window prefilter_response(int order) {
  const Prefilter<double> filter = prefilter_for<double>(order);
  std::vector<double> line(4 * filter.reach + 1);
  line[line.size() / 2] = filter.gain;
  for (int p = 0; p < filter.pole_count; ++p) {
    for (std::size_t i = 1; i < line.size(); ++i) line[i] += filter.poles.at(p) * line[i - 1];
    for (std::size_t i = line.size() - 1; i > 0; --i) line[i - 1] += filter.poles.at(p) * line[i];
  }
  return {-filter.reach, {line.begin() + filter.reach, line.end() - filter.reach}};
}

/// The coefficients of the polynomial q for which q(x) g(x) is that derivative of the Gaussian g.
std::vector<double> derivative_factor(const Smoothing& smoothing) {
  std::vector<double> q{1};
  for (int order = 0; order < smoothing.derivative; ++order) {
    std::vector<double> next(q.size() + 1);
    for (std::size_t power = 0; power < q.size(); ++power) {
      if (power > 0) next[power - 1] += static_cast<double>(power) * q[power];
      next[power + 1] -= q[power] / (smoothing.sigma * smoothing.sigma);
    }
    q = std::move(next);
  }
  return q;
}

/// An offset from any index of a line that reaches the same sample as `offset`, and is at most the
/// line's length. So a kernel is never much longer than the line.
Index shortest_offset(Index offset, Index length, Extension extension) {
  if (std::abs(offset) <= length) return offset;
  if (extension == Extension::clamp || extension == Extension::fill || length == 1)
    return std::clamp(offset, -length, length);
  const Index twice = extension == Extension::half_sample ? 2 * length : 2 * length - 2;
  return nearest_alias(offset, extension == Extension::periodic ? length : twice, 0);
}

/// The taps around index 0.
Window gaussian_taps(const Smoothing& smoothing, Index length) {
  if (smoothing.sigma == 0) return {0, {1}};
  const std::vector<double> q = derivative_factor(smoothing);
  const Index kept = std::min(smoothing.radius, length);
  Window taps{-kept, std::vector(2 * kept + 1, 0.0)};
  double total = 0;
  for (Index offset = -smoothing.radius; offset <= smoothing.radius; ++offset) {
    const auto x = static_cast<double>(-offset);  // A convolution reverses its kernel.
    const double bell = std::exp(-0.5 * (x / smoothing.sigma) * (x / smoothing.sigma));
    double factor = 0;
    for (std::size_t power = q.size(); power-- > 0;) factor = factor * x + q[power];
    taps.add(shortest_offset(offset, length, smoothing.extension), factor * bell);
    total += bell;
  }
  for (double& weight : taps.weights) weight /= total;
  return taps;
}

/// What a stencil needs to know of a line whose pad is that long.
SampleSpace line_space(const LineRule& rule, int pad) {
  const Index samples = rule.inputs - 2 * Index{rule.pad};
  InputAxis axis(samples, pad, 1, ElementType::uint8);
  if (axis.length == 1) axis.stride = axis.pitch = 0;
  return {rule.order,
          rule.mode,
          cubics_for(rule.keys),
          1,
          {GatherAxis(axis, rule.order, rule.mode, false)}};
}

}  // namespace

void Window::add(Index index, double weight) {
  if (weights.empty()) first = index;
  if (index < first) {
    weights.insert(weights.begin(), first - index, 0);
    first = index;
  }
  if (index >= end()) weights.resize(index - first + 1);
  weights[index - first] += weight;
}

Index nearest_alias(Index index, Index length, double x) {
  const double periods = (static_cast<double>(index) - x) / static_cast<double>(length);
  return index - length * std::llround(periods);
}

LineTaps::LineTaps(const LineRule& rule)
    : rule_(rule),
      pad_(rule.prefilter ? prefilter_pad(rule.mode) : rule.pad),
      gaussian_(gaussian_taps(rule.smoothing, rule.inputs)) {
  if (rule.sampling == Sampling::spline) space_ = line_space(rule, pad_);
  if (rule.prefilter) prefilter_ = prefilter_response(rule.order);
}

Extension LineTaps::extension() const {
  if (rule_.smoothing.sigma > 0) return rule_.smoothing.extension;
  if (rule_.sampling == Sampling::block_means) return Extension::fill;
  return tap_extension(rule_.mode);
}

Window LineTaps::row(Index output) const {
  const Folded taps = sampled(output);
  Window window = convolved(taps.window, gaussian_);
  // Any tap past an end is cval, and the taps reach at least one end.
  if (taps.fill) window.add(window.first <= 0 ? -1 : rule_.inputs, *taps.fill);
  return window;
}

LineTaps::Folded LineTaps::sampled(Index output) const {
  switch (rule_.sampling) {
    case Sampling::none: return {{output, {1}}, {}};
    case Sampling::spline: return spline_taps(output);
    case Sampling::block_means: {
      const auto block = static_cast<Index>(rule_.map.scale);
      const Index count = std::min(block, rule_.inputs + 1);  // The last stands for all the rest.
      Window window{output * block, std::vector(count, rule_.gain() / rule_.map.scale)};
      window.weights.back() *= static_cast<double>(block - count + 1);
      return {window, {}};
    }
    default: return {mean_taps(output), {}};
  }
}

LineTaps::Folded LineTaps::spline_taps(Index output) const {
  const double x = rule_.map(output);
  const Index length = space_.axes[0].length;
  Folded taps;
  visit_constant<0, kMaxOrder>(rule_.order, [&]<int Order>(std::integral_constant<int, Order>) {
    LineStencil<Order> stencil;
    if (!stencil.place(space_, {x})) return;
    for (int k = 0; k <= Order; ++k) {
      const Index index = stencil.first() + stencil.offset(0, k);
      if (stencil.is_filled(0, k)) {
        taps.fill = taps.fill.value_or(0) + stencil.weight(0, k);
      } else {
        const bool wraps = rule_.mode == Mode::grid_wrap;
        taps.window.add(wraps ? nearest_alias(index, length, x) : index, stencil.weight(0, k));
      }
    }
  });
  if (!rule_.prefilter) return taps;
  taps.window = convolved(taps.window, prefilter_);
  fold(taps, length, prefilter_extension(rule_.mode));
  taps.window.first -= pad_;
  fold(taps, rule_.inputs, tap_extension(rule_.mode));
  return taps;
}

/// Each input weighs as much as its cell shares with the output's.
Window LineTaps::mean_taps(Index output) const {
  // In units that make every edge a whole number, and so every share exact.
  const Index ends = rule_.sampling == Sampling::centre_means ? 1 : 0;
  const auto input_cell = static_cast<double>(std::max<Index>(1, rule_.outputs - ends));
  const auto output_cell = static_cast<double>(std::max<Index>(1, rule_.inputs - ends));
  const double whole = input_cell * output_cell;
  const auto edge = [&](Index i, Index count, double cell) {
    if (i == 0 || i == count) return i == 0 ? 0 : whole;
    return (static_cast<double>(i) - 0.5 * static_cast<double>(ends)) * cell;
  };
  const double low = edge(output, rule_.outputs, output_cell);
  const double high = edge(output + 1, rule_.outputs, output_cell);
  Window window;
  for (Index i = std::max<Index>(0, static_cast<Index>(low / input_cell) - 1);
       i < rule_.inputs && edge(i, rule_.inputs, input_cell) < high; ++i) {
    const double share = std::min(high, edge(i + 1, rule_.inputs, input_cell)) -
                         std::max(low, edge(i, rule_.inputs, input_cell));
    if (share > 0) window.add(i, share / (high - low));
  }
  return window;
}

void LineTaps::fold(Folded& taps, Index length, Extension extension) {
  const Window& window = taps.window;
  if (extension == Extension::periodic || (window.first >= 0 && window.end() <= length)) return;
  Window within;
  for (Index i = window.first; i < window.end(); ++i) {
    const double weight = window.weights[i - window.first];
    if (const Index at = extend(i, length, extension); at != kFilled) {
      within.add(at, weight);
    } else {
      taps.fill = taps.fill.value_or(0) + weight;
    }
  }
  taps.window = std::move(within);
}

}  // namespace batten::detail::ndimage
