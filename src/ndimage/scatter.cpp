// Plans a Scatter and its sums.
#include <cmath>
#include <vector>

#include "kernels/ndimage/adjoint_launchers.hpp"
#include "src/core/backends.hpp"
#include "src/core/fixed_sums.hpp"
#include "src/ndimage/spreading.hpp"

namespace batten::detail::ndimage {
namespace {

/// How the axes of the coefficients run through the sums.
struct SumLayout {
  Strides cells;
  Strides slices;
  Index slice_cells = 1;
  Index slice_count = 1;

  SumLayout(const Shape& shape, const Axes& axes)
      : cells(Strides::filled(shape.size(), 0)), slices(cells) {
    for (int r = axes.size() - 1; r >= 0; --r) {
      cells[axes[r]] = slice_cells;
      slice_cells *= shape[axes[r]];
    }
    for (int axis = shape.size() - 1; axis >= 0; --axis) {
      if (contains(axes, axis)) continue;
      slices[axis] = slice_count;
      cells[axis] = slice_count * slice_cells;
      slice_count *= shape[axis];
    }
  }

  /// The strides of the values in the numbers of the slices.
  [[nodiscard]] Strides slices_of_values(const OutputLayout& layout) const {
    Strides strides;
    for (const int axis : layout.input_axes) strides.push_back(axis < 0 ? 0 : slices[axis]);
    return strides;
  }
};

SumBounds bounds_of(Index points, const Settings& settings) {
  const int rank = settings.axes.size();
  // A B-spline's weights are positive and sum to 1. Keys' outer two sum to at most |a| / 4.
  const double axis_gain = 1 + std::fabs(settings.keys.value_or(0)) / 2;
  return {points, std::pow(settings.order + 1, rank), std::pow(axis_gain, rank)};
}

/// A job with all but its values' address and its sums.
Scatter plan_scatter(const AnyView& values, const Positions& positions, const OutputLayout& layout,
                     const Shape& padded, const SumLayout& sums, const Settings& settings) {
  Scatter job{.gather = plan_points(positions, layout, values, settings),
              .sums = {},
              .slice_cells = sums.slice_cells};
  const AnyView cells{.type = ElementType::uint8, .shape = padded, .strides = sums.cells};
  job.gather.space =
      space_of(padded_shape(padded, settings.axes, -settings.pad()), cells, settings, true);
  if (settings.batched) job.gather.items = {values.shape[0], sums.slices[0], values.strides[0]};
  for (const int axis : channel_axes(layout, values, settings)) {
    job.gather.channels.add_outer_axis(
        values.shape[axis], {sums.slices[layout.input_axes[axis]], values.strides[axis], 0});
  }
  return job;
}

void run(const Executor& executor, const Scatter& job) {
  if constexpr (kHasCuda) {
    if (executor.is_cuda()) return gpu::run(executor, job);
  }
  host::run(executor, job);
}

}  // namespace

void scatter(const Executor& executor, const AnyView& values, const Positions& positions,
             const OutputLayout& layout, const AnyView& coefficients, const Settings& settings) {
  const SumLayout sums(coefficients.shape, settings.axes);
  Scatter job = plan_scatter(values, positions, layout, coefficients.shape, sums, settings);
  // A host job allocates, so no part is written until all have run.
  std::vector<FixedSumArray> parts;
  for (int part = 0; part < part_count(values); ++part) {
    const FixedSumArray& array =
        parts.emplace_back(executor, coefficients.size(), sums.slice_count,
                           bounds_of(point_count(job.gather), settings), settings.float32);
    job.sums = array.sums();
    job.gather.values = target_of(part_of(values, part));
    array.clear(executor);
    array.admit(executor, part_of(values, part), sums.slices_of_values(layout));
    run(executor, job);
  }
  for (int part = 0; part < part_count(values); ++part)
    parts[part].write(executor, part_of(coefficients, part), sums.cells, sums.slices);
}

}  // namespace batten::detail::ndimage
