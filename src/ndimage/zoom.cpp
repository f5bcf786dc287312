#include <algorithm>
#include <cmath>

#include <batten/core/detail/message.hpp>
#include <batten/ndimage/zoom.hpp>

#include "src/core/entry_scope.hpp"
#include "src/core/float_mode.hpp"
#include "src/ndimage/operation.hpp"

namespace batten {
namespace detail::ndimage {
namespace {

AxisMap zoom_map(Index from, Index to, const ZoomOptions& options) {
  const auto n = static_cast<double>(from);
  const auto m = static_cast<double>(to);
  if (options.grid_mode) return edge_aligned_map(from, to);
  AxisMap map{.scale = to > 1 ? (n - 1) / (m - 1) : 1};
  if (options.keep_edge) map.limit = n - 1;
  return map;
}

/// SciPy copies when every factor is 1, unless it was told not to prefilter.
Operation zoom_between(const Shape& input, const ZoomedShape& zoomed, const ZoomOptions& options) {
  const Shape& output = zoomed.shape;
  const bool copies = zoomed.every_factor_is_1 && options.prefilter;
  Operation operation{copies ? Operation::Kind::copy : Operation::Kind::maps, input, output,
                      settings_for(input, sample_options(options))};
  for (const int axis : operation.settings.axes)
    operation.maps.push_back(zoom_map(input[axis], output[axis], options));
  return operation;
}

Operation zoom_by(const Shape& input, const PerAxis<double>& factors, const ZoomOptions& options) {
  return zoom_between(
      input,
      {zoom_shape(input, factors, options), std::ranges::count(factors, 1.0) == factors.size()},
      options);
}

/// The axes that are not interpolated keep the input's extents, whatever `output` has.
Operation zoom_to(const Shape& input, const Shape& output, const ZoomOptions& options) {
  const Shape shape = with_extents_of(input, output, options.axes);
  return zoom_between(input, {shape, shape == input}, options);
}

Operation shift_by(const Shape& input, const PerAxis<double>& shifts,
                   const SampleOptions& options) {
  refuse_batched(options, "a shift by a list of numbers");
  Operation operation{Operation::Kind::maps, input, input, settings_for(input, options)};
  for (const double amount : finite_per_axis("shift", shifts, operation.settings.axes.size()))
    operation.maps.push_back({.after = -amount});
  return operation;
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
          const AnyView& output, const ZoomOptions& options, const Task& task) {
  const EntryScope scope("zoom", suffix_of(task));
  apply(executor, zoom_by(input.shape, factors, options), input, output, task);
}

void zoom(const Executor& executor, const AnyView& input, const ZoomedShape& zoomed,
          const AnyView& output, const ZoomOptions& options, const Task& task) {
  const EntryScope scope("zoom", suffix_of(task));
  apply(executor, zoom_between(input.shape, zoomed, options), input, output, task);
}

void zoom_to(const Executor& executor, const AnyView& input, const AnyView& output,
             const ZoomOptions& options, const Task& task) {
  const EntryScope scope("zoom_to", suffix_of(task));
  apply(executor, zoom_to(input.shape, output.shape, options), input, output, task);
}

void shift(const Executor& executor, const AnyView& input, const PerAxis<double>& shifts,
           const AnyView& output, const SampleOptions& options, const Task& task) {
  const EntryScope scope("shift", suffix_of(task));
  apply(executor, shift_by(input.shape, shifts, options), input, output, task);
}

SharedOperation plan_zoom(const Shape& input, const PerAxis<double>& factors,
                          const ZoomOptions& options) {
  const DefaultFloatMode mode;
  return keep(zoom_by(input, factors, options));
}

SharedOperation plan_zoom(const Shape& input, const ZoomedShape& zoomed,
                          const ZoomOptions& options) {
  const DefaultFloatMode mode;
  return keep(zoom_between(input, zoomed, options));
}

SharedOperation plan_shift(const Shape& input, const PerAxis<double>& shifts,
                           const SampleOptions& options) {
  const DefaultFloatMode mode;
  return keep(shift_by(input, shifts, options));
}

}  // namespace detail::ndimage

Shape zoom_shape(const Shape& input, const PerAxis<double>& factors, const ZoomOptions& options) {
  const detail::DefaultFloatMode mode;
  const Axes axes = detail::ndimage::interpolated_axes(options.axes, input.size());
  const PerAxis<double> each = detail::ndimage::finite_per_axis("factor", factors, axes.size());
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
