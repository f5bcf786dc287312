// Sampling at the positions that a matrix, or a shift in an array, gives.
#include <memory>
#include <span>

#include <batten/core/detail/lifetimes.hpp>
#include <batten/core/detail/message.hpp>
#include <batten/ndimage/detail/api.hpp>

#include "kernels/ndimage/launchers.hpp"
#include "src/core/backends.hpp"
#include "src/core/entry_scope.hpp"
#include "src/core/float_mode.hpp"
#include "src/core/staging.hpp"
#include "src/ndimage/map_arrays.hpp"
#include "src/ndimage/operation.hpp"
#include "src/ndimage/position_derivative.hpp"
#include "src/ndimage/sampler.hpp"
#include "src/ndimage/streaming.hpp"

namespace batten::detail::ndimage {
namespace {

MapArrays arrays_of(const AffineMap& map) {
  MapArrays arrays{.matrix = entries_of(map.matrix), .offset = map.offset};
  if (!map.offsets.empty()) arrays.offsets = entries_of(map.offsets);
  return arrays;
}

/// A transform, checked as far as shapes and the host's numbers allow.
class Transform {
 public:
  /// `extents` are the points' if they are not empty, and else `output` gives those.
  Transform(const MapArrays& arrays, const Shape& input, const Shape& extents, const Shape& output,
            const SampleOptions& options)
      : arrays_(arrays),
        input_(input),
        settings_(settings_for(input, options)),
        layout_(layout_of(input.size(), settings_.axes, output.size())),
        output_(extents.empty() ? shape_for_points_of(output, input, settings_.axes)
                                : sampled_shape(input, settings_.axes, extents)),
        positions_(positions_in(arrays)) {}

  /// For one affine map on the host.
  [[nodiscard]] Operation operation() const { return operation_for(positions_); }

  void run(const Executor& executor, const Operands& operands) const {
    const auto& [input, output, task] = operands;
    const bool is_linear =
        !operands.is(Task::Kind::position_gradient) && !operands.is(Task::Kind::position_tangent);
    const bool is_operation = is_linear && !settings_.batched && !arrays_.is_projective;
    if (is_operation && arrays_.is_on_host())
      return apply(executor, operation(), input, output, task);

    const Settings settings = operands.fitted(executor, settings_);
    operands.check(executor, output_);
    if (arrays_.matrix) check_input(executor, "matrix", *arrays_.matrix);
    if (arrays_.offsets) check_input(executor, arrays_.offsets_name(), *arrays_.offsets);
    if (!is_linear) check_derivatives(executor, task);
    const bool streams =
        is_operation && operands.is(Task::Kind::forward) && may_stream(executor, input, output);
    if (streams || (is_operation && is_worth_a_fetch(executor))) {
      const MapCopies fetched = MapCopies::on_host(executor, arrays_);
      // A number that is not finite gives cval whatever the size, unless the call must stream.
      if (streams || fetched.is_finite())
        return apply(executor, operation_for(positions_in(fetched.arrays())), input, output, task);
    }
    if (is_linear && operands.written().size() == 0) return;
    if (!settings.batched && arrays_.is_on_host())
      return run_task(executor, operands, by_value(positions_), layout_, settings);
    const MapCopies resident = MapCopies::for_kernels(executor, arrays_, operands.written());
    run_task(executor, operands, positions_in(resident.arrays()), layout_, settings);
  }

 private:
  void check_derivatives(const Executor& executor, const Task& task) const {
    if (task.parameter) {
      check_derivative(executor, task, "matrix", *task.parameter,
                       arrays_.matrix.value_or(AnyView{}).shape);
    }
    if (task.offsets) {
      check_derivative(
          executor, task, arrays_.offsets_name(), *task.offsets,
          offsets_shape(input_, {.axes = settings_.axes, .batched = settings_.batched}));
    }
  }

  /// The separable path needs the map on the host, and can repay the wait for it.
  [[nodiscard]] bool is_worth_a_fetch([[maybe_unused]] const Executor& executor) const {
    if constexpr (kHasCuda) {
      return positions_.kind == PositionKind::axis_maps && !is_capturing(executor) &&
             gpu::prefers_fetching_maps(settings_.order, settings_.axes.size(),
                                        element_count(output_));
    }
    return false;
  }

  [[nodiscard]] Positions positions_in(const MapArrays& arrays) const {
    return stored_positions(arrays, input_, settings_, layout_.point_axes.size());
  }

  /// The same positions, with the first item's map held by value.
  [[nodiscard]] Positions by_value(Positions positions) const {
    positions.map = positions.map_of(settings_.axes.size(), 0);
    positions.stored.rows = 0;
    return positions;
  }

  [[nodiscard]] Operation operation_for(const Positions& on_host) const {
    const Positions positions = by_value(on_host);
    Operation operation{Operation::Kind::maps, input_, output_, settings_};
    if (positions.kind == PositionKind::axis_maps) {
      operation.maps = std::span(positions.map.axis_maps).last(settings_.axes.size());
    } else {
      operation.kind = Operation::Kind::matrix;
      operation.matrix = std::make_shared<Positions>(positions);
    }
    return operation;
  }

  MapArrays arrays_;
  Shape input_;
  Settings settings_;
  OutputLayout layout_;
  Shape output_;
  Positions positions_;
};

}  // namespace

Shape transformed_shape(const Shape& input, const SampleOptions& options, const Shape& extents) {
  if (extents.empty()) return input;
  return sampled_shape(input, interpolated_axes(options, input.size()), extents);
}

Shape offsets_shape(const Shape& input, const SampleOptions& options) {
  const Index rank = interpolated_axes(options, input.size()).size();
  return options.batched ? Shape{input[0], rank} : Shape{rank};
}

void affine_transform(const Executor& executor, const AnyView& input, const AffineMap& map,
                      const AnyView& output, const SampleOptions& options, const Task& task) {
  const EntryScope scope("affine_transform", suffix_of(task));
  Transform(arrays_of(map), input.shape, map.output_shape, output.shape, options)
      .run(executor, {input, output, task});
}

void projective_transform(const Executor& executor, const AnyView& input, const ProjectiveMap& map,
                          const AnyView& output, const SampleOptions& options, const Task& task) {
  const EntryScope scope("projective_transform", suffix_of(task));
  const MapArrays arrays{.is_projective = true, .matrix = entries_of(map.matrix)};
  Transform(arrays, input.shape, map.output_shape, output.shape, options)
      .run(executor, {input, output, task});
}

void shift(const Executor& executor, const AnyView& input, const AffineMap::Matrix& shifts,
           const AnyView& output, const SampleOptions& options, const Task& task) {
  const EntryScope scope("shift", suffix_of(task));
  Transform({.offsets = entries_of(shifts)}, input.shape, {}, input.shape, options)
      .run(executor, {input, output, task});
}

SharedOperation plan_affine(const Shape& input, const AffineMap& map, const Shape& output,
                            const SampleOptions& options) {
  const DefaultFloatMode mode;
  refuse_batched(options, "Resampling");
  const MapArrays arrays = arrays_of(map);
  require(arrays.is_on_host(), "matrix or offset is in device memory, but a Resampling needs ",
          "both on the host");
  return keep(Transform(arrays, input, map.output_shape, output, options).operation());
}

}  // namespace batten::detail::ndimage
