#include "src/ndimage/gaussian.hpp"

#include <algorithm>
#include <cmath>

#include <batten/core/detail/message.hpp>

#include "src/core/entry_scope.hpp"
#include "src/core/float_mode.hpp"
#include "src/ndimage/task.hpp"

namespace batten::detail::ndimage {
namespace {

/// The host computes a weight for each tap, and this many take about a second.
constexpr Index kLargestRadius = Index{1} << 25;
constexpr int kHighestDerivative = 100;

/// SciPy leaves an axis alone up to here.
constexpr double kLeastSigma = 1e-15;

/// In a filter, `constant` blends and `wrap` has the period of the whole axis.
Extension filter_extension(Mode mode) {
  static_cast<void>(to_string(mode));
  if (mode == Mode::constant) return Extension::fill;
  return mode == Mode::wrap ? Extension::periodic : tap_extension(mode);
}

/// The entry of an option for the i-th of `count` axes.
template <class T>
T entry_of(std::string_view name, const PerAxis<T>& values, int i, int count, T otherwise) {
  require(values.size() <= 1 || values.size() == count, name, " has ", values.size(),
          " values, but must have one, or one for each of ", count, " axes");
  return values.empty() ? otherwise : values[std::min(i, values.size() - 1)];
}

Operation gaussian_of(const Shape& input, const PerAxis<double>& sigma,
                      const GaussianOptions& options) {
  const Axes axes = interpolated_axes(options.axes, input.size());
  const int count = axes.size();
  const PerAxis<double> sigmas = checked_sigmas(sigma, count);
  PerAxis<AxisRule> rules;
  for (int i = 0; i < count; ++i) {
    const Smoothing smoothing =
        smoothing_for(sigmas[i], entry_of("mode", options.axis_modes, i, count, options.mode),
                      options.truncate, entry_of("radius", options.radius, i, count, {}),
                      entry_of("order", options.order, i, count, 0));
    const Index length = input[axes[i]];
    if (smoothing.sigma > 0) rules.push_back({axes[i], {length, length, smoothing}});
  }
  return line_operation(input, input, rules,
                        {.cval = options.cval, .allow_float32 = options.allow_float32});
}

}  // namespace

PerAxis<double> checked_sigmas(const PerAxis<double>& sigma, int count) {
  const PerAxis<double> each = finite_per_axis("sigma", sigma, count);
  require(std::ranges::min(each) >= 0, "sigma is ", sigma, ", but must not be negative");
  return each;
}

Smoothing smoothing_for(double sigma, Mode mode, double truncate, std::optional<Index> radius,
                        int derivative) {
  const Extension extension = filter_extension(mode);
  require(derivative >= 0 && derivative <= kHighestDerivative, "order is ", derivative,
          ", but must be from 0 to ", kHighestDerivative);
  if (sigma <= kLeastSigma) return {};
  const double reach = radius ? static_cast<double>(*radius) : std::trunc(truncate * sigma + 0.5);
  require(radius || truncate >= 0, "truncate is ", truncate, ", but must not be negative");
  require(reach >= 0, "radius is ", reach, ", but must not be negative");
  require(reach * (derivative + 1) <= kLargestRadius, "sigma is ", sigma, " and its radius ", reach,
          ", but that must be at most ", kLargestRadius / (derivative + 1));
  return {sigma, derivative, static_cast<Index>(reach), extension};
}

void gaussian_filter(const Executor& executor, const AnyView& input, const PerAxis<double>& sigma,
                     const AnyView& output, const GaussianOptions& options, const Task& task) {
  const EntryScope scope("gaussian_filter", suffix_of(task));
  if (input.rank() > 0)
    return apply(executor, gaussian_of(input.shape, sigma, options), input, output, task);
  Operands{input, output, task}.check(executor, input.shape);
  apply(executor, gaussian_of({1}, 0.0, {}), at_least_rank_1(input), at_least_rank_1(output), task);
}

SharedOperation plan_gaussian(const Shape& input, const PerAxis<double>& sigma,
                              const GaussianOptions& options) {
  const DefaultFloatMode mode;
  return keep(gaussian_of(input, sigma, options));
}

}  // namespace batten::detail::ndimage
