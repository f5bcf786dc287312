// scikit-image's resizes, a step at a time. The input is already in the range that is wanted, so
// they ignore options.unit_range. `extents` has one entry for each of options.axes.
#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>
#include <utility>
#include <vector>

#include <batten/reference/gaussian.hpp>
#include <batten/reference/zoom.hpp>

namespace batten::reference {
namespace detail {

/// The least and the greatest number of each item, by the item's indices.
[[nodiscard]] inline auto item_ranges(const Grid& grid, const AxisSplit& split) {
  constexpr double kNone = std::numeric_limits<double>::quiet_NaN();
  std::map<std::vector<Index>, std::pair<double, double>> ranges;
  for_each_index(grid.shape, [&](const Shape& index) {
    const Shape item = split.batch(index);
    auto& [low, high] = ranges.try_emplace({item.begin(), item.end()}, kNone, kNone).first->second;
    low = std::fmin(low, element(grid.view(), index));
    high = std::fmax(high, element(grid.view(), index));
  });
  return ranges;
}

[[nodiscard]] inline Grid clipped(const Grid& result, const Grid& input,
                                  const RescaleOptions& options) {
  const AxisSplit split(options.axes, input.shape.size());
  const auto given = item_ranges(input, split);
  const auto reached = item_ranges(result, split);
  return tabulate(result.shape, [&](const Shape& index) {
    const Shape item = split.batch(index);
    auto [low, high] = given.at({item.begin(), item.end()});
    const auto [least, most] = reached.at({item.begin(), item.end()});
    if (on_grid(options.mode) == Mode::grid_constant && least <= options.cval &&
        options.cval <= most) {
      low = std::min(low, options.cval);
      high = std::max(high, options.cval);
    }
    return std::min(std::max(element(result.view(), index), low), high);
  });
}

/// The edges of the cell of sample i of n, on an axis that runs from 0 to 1.
[[nodiscard]] inline std::pair<double, double> cell_of(Index i, Index n, bool grid_mode) {
  const double inset = grid_mode || n == 1 ? 0 : 0.5;
  const auto edge = [&](Index k) {
    return std::clamp((static_cast<double>(k) - inset) / (static_cast<double>(n) - 2 * inset), 0.0,
                      1.0);
  };
  return {edge(i), edge(i + 1)};
}

}  // namespace detail

/// batten::rescale_to: a Gaussian filter, a zoom and a clip.
[[nodiscard]] inline Grid rescale_to(const Grid& input, const Shape& extents,
                                     const RescaleOptions& options = {}) {
  const Shape from = detail::interpolated_extents(input, options.axes);
  PerAxis<double> sigmas = options.sigma;
  for (int i = 0; i < from.size() && options.sigma.empty(); ++i)
    sigmas.push_back(
        std::max(0.0, (static_cast<double>(from[i]) / static_cast<double>(extents[i]) - 1) / 2));
  const Grid smooth = gaussian_filter(input, options.anti_aliasing ? sigmas : 0.0,
                                      {.mode = options.smoothing_mode.value_or(options.mode),
                                       .cval = options.cval,
                                       .axes = options.axes});
  const Grid result = zoom_to(smooth, extents,
                              {.order = options.order,
                               .mode = detail::on_grid(options.mode),
                               .cval = options.cval,
                               .grid_mode = true,
                               .axes = options.axes});
  return options.clip ? detail::clipped(result, input, options) : result;
}

/// batten::local_mean_to.
[[nodiscard]] inline Grid local_mean_to(Grid grid, const Shape& extents,
                                        const LocalMeanOptions& options = {}) {
  const Axes axes = batten::detail::checked_axes(options.axes, grid.shape.size());
  for (int i = 0; i < axes.size(); ++i) {
    grid = detail::map_lines(grid, axes[i], extents[i], [&](const auto& line, Index at) {
      const auto [low, high] = detail::cell_of(at, extents[i], options.grid_mode);
      double sum = 0;
      for (Index k = 0; k < std::ssize(line); ++k) {
        const auto [begin, end] = detail::cell_of(k, std::ssize(line), options.grid_mode);
        const double shared = std::min(high, end) - std::max(low, begin);
        if (shared > 0) sum += shared * line[k];
      }
      return sum / (high - low);
    });
  }
  return grid;
}

/// batten::block_mean.
[[nodiscard]] inline Grid block_mean(Grid grid, const Shape& block,
                                     const BlockMeanOptions& options = {}) {
  const Axes axes = batten::detail::checked_axes(options.axes, grid.shape.size());
  for (int i = 0; i < axes.size(); ++i) {
    const Index size = detail::entry_or(block, i, Index{1});
    grid = detail::map_lines(grid, axes[i], (grid.shape[axes[i]] + size - 1) / size,
                             [&](const auto& line, Index at) {
                               double sum = 0;
                               for (Index k = at * size; k < (at + 1) * size; ++k)
                                 sum += k < std::ssize(line) ? line[k] : options.cval;
                               return sum / static_cast<double>(size);
                             });
  }
  return grid;
}

/// A logit that is not finite counts only where it has weight.
[[nodiscard]] inline Grid resize_argmax(const Grid& logits, const Shape& shape) {
  ZoomOptions options{.order = 1, .mode = Mode::nearest, .grid_mode = true};
  for (int axis = 1; axis < logits.shape.size(); ++axis) options.axes.push_back(axis);
  const auto zoom_each = [&](auto f) {
    Grid grid = logits;
    std::ranges::transform(grid.values, grid.values.begin(), f);
    return zoom_to(grid, shape, options);
  };
  Grid resized = zoom_each([](double x) { return std::isfinite(x) ? x : 0.0; });
  for (const double sign : {-1.0, 1.0}) {
    // A NaN counts as both infinities.
    const double infinity = sign * std::numeric_limits<double>::infinity();
    const Grid weights = zoom_each([&](double x) { return x == infinity || std::isnan(x); });
    for (std::size_t i = 0; i < resized.values.size(); ++i)
      resized.values[i] += weights.values[i] > 0 ? infinity : 0;
  }
  Grid winners = detail::zeros(shape);
  const std::size_t count = winners.values.size();
  std::vector<double> best(count, -std::numeric_limits<double>::infinity());
  for (std::size_t i = 0; i < resized.values.size(); ++i) {
    if (!(resized.values[i] > best[i % count])) continue;
    best[i % count] = resized.values[i];
    const std::size_t winner = i / count;
    winners.values[i % count] = static_cast<double>(winner);
  }
  return winners;
}

}  // namespace batten::reference
