// The functions of batten.ndimage. Each takes its caller's arguments as they came, and does the
// whole call, or the derivative of it that its `task` names.
#include <nanobind/stl/pair.h>

#include <optional>
#include <utility>

#include "mapping.hpp"
#include "ndimage_arguments.hpp"
#include "placement.hpp"
#include "task_call.hpp"

namespace batten::python {
namespace {

namespace ndimage = detail::ndimage;
using detail::AnyView;
using ndimage::Task;
using Handle = nb::handle;

nb::object spline_filter1d(Handle input, Handle axis, Handle output, Handle order, Handle mode,
                           Handle allow_float32, Handle task) {
  const TaskCall call(input, task);
  const int rank = call.rank();
  const SplineFilterOptions options = filter_options(order, mode, allow_float32, nb::none(), rank);
  const std::optional<Index> plain = plain_integer(axis, -rank, rank - 1);
  const int along = plain ? static_cast<int>(*plain)
                          : nb::cast<int>(convert_in_python("checked_axis", axis, rank));
  return call.run_task(
      output, call.input_shape(),
      [&](const Executor& executor, const AnyView& from, const AnyView& to, const Task& kind) {
        ndimage::spline_filter1d(executor, from, along, to, options, kind);
      });
}

nb::object spline_filter(Handle input, Handle output, Handle order, Handle mode,
                         Handle allow_float32, Handle axes, Handle device, Handle memory_budget,
                         Handle progress, Handle task) {
  TaskCall call(input, task);
  call.stream_with(device, memory_budget, progress);
  const SplineFilterOptions options = filter_options(order, mode, allow_float32, axes, call.rank());
  return call.run_task(
      output, call.input_shape(),
      [&](const Executor& executor, const AnyView& from, const AnyView& to, const Task& kind) {
        ndimage::spline_filter(executor, from, to, options, kind);
      });
}

SampleOptions batched_options(const GivenOptions& given, const TaskCall& call, Handle batched) {
  SampleOptions options = given.converted(call.rank(), is_complex(call.input().type));
  options.batched = flag("batched", batched);
  return options;
}

int axis_count(const TaskCall& call, const SampleOptions& options) {
  return python::axis_count(options, call.rank(), options.batched);
}

nb::object map_coordinates(const GivenOptions& given, Handle input, Handle coordinates,
                           Handle output, Handle batched, Handle task) {
  const TaskCall call(input, task);
  const SampleOptions options = batched_options(given, call, batched);
  const Operand table = real_operand(call, "coordinates"_name, coordinates);
  return call.run_task(
      output, ndimage::mapped_shape(call.input_shape(), options, table.shape),
      [&](const Executor& executor, const AnyView& from, const AnyView& to, const Task& kind) {
        ndimage::map_coordinates(executor, from, table, to, options, kind);
      });
}

nb::object geometric_transform(const GivenOptions& given, Handle input, Handle mapping,
                               Handle output_shape, Handle output) {
  const CallHandle call = CallHandle::on(input);
  const SampleOptions options = given.converted(call);
  const ndimage::CoordinateSource source = coordinates_from(mapping);
  return call.run(output, shape_of_output(call, output_shape, nb::none()),
                  [&](const Executor& executor, const AnyView& from, const AnyView& to) {
                    ndimage::geometric_transform(executor, from, source, to, options);
                  });
}

void refuse_batched_blocks(const TaskCall& call, const SampleOptions& options) {
  if (options.batched && call.is_streamed()) {
    throw InvalidArgument(
        "batched is set with device, memory_budget or progress, but a batched call does not go a "
        "block at a time");
  }
}

nb::object affine_transform(const GivenOptions& given, Handle input, Handle matrix, Handle offset,
                            Handle output_shape, Handle output, Handle batched, Handle device,
                            Handle memory_budget, Handle progress, Handle task) {
  TaskCall call(input, task);
  call.stream_with(device, memory_budget, progress);
  const SampleOptions options = batched_options(given, call, batched);
  refuse_batched_blocks(call, options);
  const Shape shape = call.output_shape(output_shape, output);
  MatrixArgument linear = any_matrix(call, "matrix", matrix);
  AffineMap map{std::move(linear.matrix)};
  const nb::object offset_owner =
      set_offset(map, &call, offset, axis_count(call, options), options.batched);
  return call.run_task(
      output, shape,
      [&](const Executor& executor, const AnyView& from, const AnyView& to, const Task& kind) {
        ndimage::affine_transform(executor, from, map, to, options, kind);
      });
}

nb::object projective_transform(const GivenOptions& given, Handle input, Handle matrix,
                                Handle output_shape, Handle output, Handle batched, Handle task) {
  const TaskCall call(input, task);
  const SampleOptions options = batched_options(given, call, batched);
  const Shape shape = call.output_shape(output_shape, output);
  MatrixArgument homography = any_matrix(call, "matrix", matrix);
  const ProjectiveMap map{std::move(homography.matrix)};
  return call.run_task(
      output, shape,
      [&](const Executor& executor, const AnyView& from, const AnyView& to, const Task& kind) {
        ndimage::projective_transform(executor, from, map, to, options, kind);
      });
}

nb::object shift(const GivenOptions& given, Handle input, Handle shifts, Handle output,
                 Handle batched, Handle device, Handle memory_budget, Handle progress,
                 Handle task) {
  TaskCall call(input, task);
  call.stream_with(device, memory_budget, progress);
  const SampleOptions options = batched_options(given, call, batched);
  refuse_batched_blocks(call, options);
  const auto run_with = [&](const auto& amounts) {
    return call.run_task(
        output, call.input_shape(),
        [&](const Executor& executor, const AnyView& from, const AnyView& to, const Task& kind) {
          ndimage::shift(executor, from, amounts, to, options, kind);
        });
  };
  if (const std::optional<MatrixArgument> borrowed = device_matrix(call, "shift", shifts))
    return run_with(borrowed->matrix);
  if (options.batched || call.differentiates_positions())
    return run_with(host_matrix("shift", shifts));
  return run_with(floats_per_axis("shift", shifts, axis_count(call, options)));
}

nb::object zoom(const GivenOptions& given, Handle input, Handle factors, Handle output,
                Handle grid_mode, Handle keep_edge, Handle device, Handle memory_budget,
                Handle progress, Handle task) {
  TaskCall call(input, task);
  call.stream_with(device, memory_budget, progress);
  const ZoomArguments arguments(call.input_shape(), is_complex(call.input().type), factors,
                                grid_mode, keep_edge, given);
  return call.run_task(
      output, arguments.zoomed.shape,
      [&](const Executor& executor, const AnyView& from, const AnyView& to, const Task& kind) {
        ndimage::zoom(executor, from, arguments.zoomed, to, arguments.options, kind);
      });
}

nb::object zoom_to(const GivenOptions& given, Handle input, Handle output_shape, Handle output,
                   Handle grid_mode, Handle keep_edge, Handle device, Handle memory_budget,
                   Handle progress, Handle task) {
  TaskCall call(input, task);
  call.stream_with(device, memory_budget, progress);
  auto options = given.converted<ZoomOptions>(call.rank(), is_complex(call.input().type));
  options.grid_mode = flag("grid_mode", grid_mode);
  options.keep_edge = flag("keep_edge", keep_edge);
  return call.run_task(
      output, checked_shape("shape", output_shape),
      [&](const Executor& executor, const AnyView& from, const AnyView& to, const Task& kind) {
        ndimage::zoom_to(executor, from, to, options, kind);
      });
}

ndimage::Turn turn_by(Handle angle) {
  if (is_number(angle)) return ndimage::Turn(to_double(angle));
  const auto [degrees, in_float32] =
      nb::cast<std::pair<double, bool>>(convert_in_python("degrees_of", angle));
  ndimage::Turn turn(degrees);
  if (in_float32) {
    turn.cos = detail::rounded_to_float(turn.cos);
    turn.sin = detail::rounded_to_float(turn.sin);
  }
  return turn;
}

nb::object rotate(const GivenOptions& given, Handle input, Handle angle, Handle output,
                  Handle reshape, Handle task) {
  const TaskCall call(input, task);
  const int rank = call.rank();
  const nb::object plane = is_plain_axes(given.axes, rank)
                               ? nb::borrow(given.axes)
                               : convert_in_python("plane_of", given.axes, rank);
  GivenOptions in_plane = given;
  in_plane.axes = plane;
  auto options = in_plane.converted<RotateOptions>(rank, is_complex(call.input().type));
  options.reshape = flag("reshape", reshape);
  const ndimage::Turn turn = turn_by(angle);
  return call.run_task(
      output, ndimage::turned_shape(call.input_shape(), turn, options),
      [&](const Executor& executor, const AnyView& from, const AnyView& to, const Task& kind) {
        ndimage::rotate(executor, from, turn, to, options, kind);
      });
}

nb::object resample(const GivenOptions& given, Handle input, Handle source, Handle target,
                    Handle output_shape, Handle output, Handle like, Handle device,
                    Handle memory_budget, Handle progress, Handle task) {
  TaskCall call(input, task);
  call.stream_with(device, memory_budget, progress);
  SampleOptions options = given.converted(call.rank(), is_complex(call.input().type));
  options.like = converted_like(like);
  const Placement source_place = placement_of(source, axis_count(call, options));
  const Placement target_place = placement_of(target, axis_count(call, options));
  return call.run_task(
      output, call.output_shape(output_shape, output),
      [&](const Executor& executor, const AnyView& from, const AnyView& to, const Task& kind) {
        ndimage::resample(executor, from, source_place, target_place, to, options, kind);
      });
}

nb::object warp(const GivenOptions& given, Handle input, Handle displacement, Handle source,
                Handle target, Handle output, Handle batched, Handle like, Handle task) {
  const TaskCall call(input, task);
  SampleOptions options = batched_options(given, call, batched);
  options.like = converted_like(like);
  const Operand field = real_operand(call, "displacement"_name, displacement);
  const Placement source_place = placement_of(source, axis_count(call, options));
  const Placement target_place = placement_of(target, axis_count(call, options));
  return call.run_task(
      output, ndimage::warped_shape(call.input_shape(), options, field.shape),
      [&](const Executor& executor, const AnyView& from, const AnyView& to, const Task& kind) {
        ndimage::warp(executor, from, field, source_place, target_place, to, options, kind);
      });
}

nb::object grid_sample(const GivenOptions& given, Handle input, Handle grid, Handle align_corners,
                       Handle output, Handle batched, Handle task) {
  const TaskCall call(input, task);
  const SampleOptions options = batched_options(given, call, batched);
  const Operand units = real_operand(call, "grid"_name, grid);
  const bool aligns = flag("align_corners", align_corners);
  return call.run_task(
      output, ndimage::warped_shape(call.input_shape(), options, units.shape),
      [&](const Executor& executor, const AnyView& from, const AnyView& to, const Task& kind) {
        ndimage::grid_sample(executor, from, units, aligns, to, options, kind);
      });
}

}  // namespace

void bind_ndimage(nb::module_& module) {
  def_task(module, "spline_filter1d", &spline_filter1d, "input", "axis", "output", "order", "mode",
           "allow_float32", "task");
  def_task(module, "spline_filter", &spline_filter, "input", "output", "order", "mode",
           "allow_float32", "axes", "device", "memory_budget", "progress", "task");
  def_sampling_task(module, "map_coordinates", &map_coordinates, "coordinates", "output",
                    "batched");
  def_sampling(module, "geometric_transform", &geometric_transform, "input", "mapping",
               "output_shape", "output");
  def_sampling_task(module, "affine_transform", &affine_transform, "matrix", "offset",
                    "output_shape", "output", "batched", "device", "memory_budget", "progress");
  def_sampling_task(module, "projective_transform", &projective_transform, "matrix", "output_shape",
                    "output", "batched");
  def_sampling_task(module, "shift", &shift, "shift", "output", "batched", "device",
                    "memory_budget", "progress");
  def_sampling_task(module, "zoom", &zoom, "zoom", "output", "grid_mode", "keep_edge", "device",
                    "memory_budget", "progress");
  def_sampling_task(module, "zoom_to", &zoom_to, "output_shape", "output", "grid_mode", "keep_edge",
                    "device", "memory_budget", "progress");
  def_sampling_task(module, "rotate", &rotate, "angle", "output", "reshape");
  def_sampling_task(module, "resample", &resample, "source", "target", "output_shape", "output",
                    "like", "device", "memory_budget", "progress");
  def_sampling_task(module, "grid_sample", &grid_sample, "grid", "align_corners", "output",
                    "batched");
  def_sampling_task(module, "warp", &warp, "displacement", "source", "target", "output", "batched",
                    "like");
}

}  // namespace batten::python
