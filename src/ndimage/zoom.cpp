#include <algorithm>
#include <cmath>

#include <batten/ndimage/zoom.hpp>

#include "src/core/message.hpp"
#include "src/core/staging.hpp"
#include "src/ndimage/arguments.hpp"
#include "src/ndimage/separable.hpp"

namespace batten {
namespace detail {
namespace {

AxisMap zoom_map(Index from, Index to, const ZoomOptions& options) {
  const auto n = static_cast<double>(from);
  const auto m = static_cast<double>(to);
  if (options.grid_mode) return {.before = 0.5, .scale = n / std::max(m, 1.0), .after = -0.5};
  AxisMap map{.scale = to > 1 ? (n - 1) / (m - 1) : 1};
  if (options.keep_edge) map.limit = n - 1;
  return map;
}

/// SciPy copies when every factor is 1, unless it was told not to prefilter.
void zoom_checked(const Executor& executor, const AnyView& input, bool every_factor_is_1,
                  const AnyView& output, const Settings& settings, const ZoomOptions& options) {
  if (every_factor_is_1 && options.prefilter) return copy(executor, input, output);
  PerAxis<AxisMap> maps;
  for (const int axis : settings.axes) {
    maps.push_back(zoom_map(input.shape[axis], output.shape[axis], options));
  }
  resample_separably(executor, input, maps, output, settings);
}

}  // namespace

Shape resized_shape(const Shape& input, const Axes& axes, const Shape& extents) {
  const Axes resized = interpolated_axes(axes, input.size());
  require(extents.size() == resized.size(), "shape ", extents, " must have one extent for each of ",
          resized.size(), " axes");
  Shape shape = input;
  for (int i = 0; i < resized.size(); ++i) shape[resized[i]] = extents[i];
  return shape;
}

void zoom(const Executor& executor, const AnyView& input, const PerAxis<double>& factors,
          const AnyView& output, const ZoomOptions& options) {
  const Settings settings = check_call(executor, input, sample_options(options));
  check_output(executor, output, zoom_shape(input.shape, factors, options), input.type);
  zoom_checked(executor, input, std::ranges::count(factors, 1.0) == factors.size(), output,
               settings, options);
}

void zoom_to(const Executor& executor, const AnyView& input, const AnyView& output,
             const ZoomOptions& options) {
  const Settings settings = check_call(executor, input, sample_options(options));
  require(output.rank() == input.rank(), "output has shape ", output.shape,
          ", but must have the input's rank ", input.rank());
  Shape shape = input.shape;
  for (const int axis : settings.axes) shape[axis] = output.shape[axis];
  check_output(executor, output, shape, input.type);
  zoom_checked(executor, input, shape == input.shape, output, settings, options);
}

void shift(const Executor& executor, const AnyView& input, const PerAxis<double>& shifts,
           const AnyView& output, const SampleOptions& options) {
  const Settings settings = check_call(executor, input, options);
  PerAxis<AxisMap> maps;
  for (const double amount : finite_per_axis("shift", shifts, settings.axes.size())) {
    maps.push_back({.after = -amount});
  }
  check_output(executor, output, input.shape, input.type);
  resample_separably(executor, input, maps, output, settings);
}

}  // namespace detail

Shape zoom_shape(const Shape& input, const PerAxis<double>& factors, const ZoomOptions& options) {
  const Axes axes = detail::interpolated_axes(options.axes, input.size());
  const PerAxis<double> each = detail::finite_per_axis("factor", factors, axes.size());
  Shape shape = input;
  for (int i = 0; i < axes.size(); ++i) {
    detail::require(each[i] >= 0, "factor ", factors, " is negative");
    const double extent = std::nearbyint(static_cast<double>(input[axes[i]]) * each[i]);
    detail::require(extent < 0x1p62, "factor ", factors, " makes the size of shape ", input,
                    " overflow");
    shape[axes[i]] = static_cast<Index>(extent);
  }
  static_cast<void>(element_count(shape));
  return shape;
}

}  // namespace batten
