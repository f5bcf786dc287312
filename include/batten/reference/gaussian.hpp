// scipy.ndimage's Gaussian filter, as a direct sum along one axis after another.
#pragma once

#include <cmath>
#include <utility>
#include <vector>

#include <batten/reference/detail/resample.hpp>

namespace batten::reference {
namespace detail {

/// The grid whose lines along an axis are f(line), each with `length` entries.
template <class F>
[[nodiscard]] Grid map_lines(const Grid& grid, int axis, Index length, F f) {
  Shape shape = grid.shape;
  shape[axis] = length;
  Grid result = zeros(shape);
  shape[axis] = 1;
  for_each_index(shape, [&](Shape index) {
    std::vector<double> line;
    for (index[axis] = 0; index[axis] < grid.shape[axis]; ++index[axis])
      line.push_back(element(grid.view(), index));
    for (index[axis] = 0; index[axis] < length; ++index[axis])
      element(batten::view(result.values, result.shape), index) = f(line, index[axis]);
  });
  return result;
}

/// The derivative of that order of exp(-x^2 / (2 sigma^2)), by Hermite's recurrence.
[[nodiscard]] inline double bell_derivative(double x, double sigma, int order) {
  double below = 0;
  double value = std::exp(-x * x / (2 * sigma * sigma));
  for (int n = 0; n < order; ++n)
    below = std::exchange(value, -(x * value + n * below) / (sigma * sigma));
  return value;
}

/// A filter's `constant` and `wrap` are the grid's.
[[nodiscard]] inline Mode on_grid(Mode mode) {
  if (mode == Mode::constant) return Mode::grid_constant;
  return mode == Mode::wrap ? Mode::grid_wrap : mode;
}

/// The i-th entry of a list, or its only one, or else `otherwise`.
template <class T>
[[nodiscard]] T entry_or(const PerAxis<T>& list, int i, T otherwise) {
  return list.empty() ? otherwise : list[list.size() == 1 ? 0 : i];
}

}  // namespace detail

/// batten::gaussian_filter, with one sigma or one an axis.
[[nodiscard]] inline Grid gaussian_filter(Grid grid, const PerAxis<double>& sigmas,
                                          const GaussianOptions& options = {}) {
  const Axes axes = batten::detail::checked_axes(options.axes, grid.shape.size());
  for (int i = 0; i < axes.size(); ++i) {
    const double sigma = detail::entry_or(sigmas, i, 0.0);
    if (sigma <= 1e-15) continue;
    const Index radius =
        detail::entry_or(options.radius, i, {})
            .value_or(static_cast<Index>(std::floor(options.truncate * sigma + 0.5)));
    const Mode mode = detail::on_grid(detail::entry_or(options.axis_modes, i, options.mode));
    const int order = detail::entry_or(options.order, i, 0);
    double total = 0;
    std::vector<double> kernel;
    for (Index k = -radius; k <= radius; ++k) {
      total += detail::bell_derivative(static_cast<double>(k), sigma, 0);
      kernel.push_back(detail::bell_derivative(static_cast<double>(k), sigma, order));
    }
    grid = detail::map_lines(grid, axes[i], grid.shape[axes[i]], [&](const auto& line, Index at) {
      double sum = 0;
      for (Index k = -radius; k <= radius; ++k) {
        const Index from = detail::tap_index(at - k, std::ssize(line), mode);
        sum += kernel[k + radius] * (from == detail::kOutside ? options.cval.real() : line[from]);
      }
      return sum / total;
    });
  }
  return grid;
}

}  // namespace batten::reference
