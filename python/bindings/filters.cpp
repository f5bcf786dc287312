// gaussian_filter, and the functions behind batten.transform. Python has turned their arguments
// into plain numbers and tuples.
#include <nanobind/stl/optional.h>

#include <optional>

#include "task_call.hpp"

namespace batten::python {
namespace {

namespace ndimage = detail::ndimage;
using detail::AnyView;
using ndimage::Task;
using Handle = nb::handle;

nb::object gaussian_filter(Handle input, Handle sigma, Handle order, Handle output, Handle mode,
                           Handle cval, Handle truncate, Handle radius, Handle allow_float32,
                           Handle axes, Handle device, Handle memory_budget, Handle progress,
                           Handle task) {
  TaskCall call(input, task);
  call.stream_with(device, memory_budget, progress);
  GaussianOptions options{.order = per_axis<int>(order),
                          .cval = GivenOptions::one_cval(cval, is_complex(call.input().type)),
                          .truncate = to_double(truncate),
                          .radius = per_axis<std::optional<Index>>(radius),
                          .allow_float32 = flag("allow_float32", allow_float32),
                          .axes = GivenOptions::converted_axes(axes, call.rank())};
  for (const Handle name : mode) options.axis_modes.push_back(GivenOptions::converted_mode(name));
  const PerAxis<double> sigmas = per_axis<double>(sigma);
  return call.run_task(
      output, call.input_shape(),
      [&](const Executor& executor, const AnyView& from, const AnyView& to, const Task& kind) {
        ndimage::gaussian_filter(executor, from, sigmas, to, options, kind);
      });
}

nb::object rescale_to(Handle input, Handle output_shape, Handle output, Handle order, Handle mode,
                      Handle cval, Handle clip, Handle unit_range, Handle sigma,
                      Handle smoothing_mode, Handle allow_float32, Handle axes, Handle device,
                      Handle memory_budget, Handle progress, Handle task) {
  TaskCall call(input, task);
  call.stream_with(device, memory_budget, progress);
  const RescaleOptions options{.order = GivenOptions::converted_order(order),
                               .mode = GivenOptions::converted_mode(mode),
                               .cval = to_double(cval),
                               .clip = flag("clip", clip),
                               .unit_range = flag("unit_range", unit_range),
                               .sigma = per_axis<double>(sigma),
                               .allow_float32 = flag("allow_float32", allow_float32),
                               .axes = GivenOptions::converted_axes(axes, call.rank()),
                               .smoothing_mode = GivenOptions::converted_mode(smoothing_mode)};
  return call.run_task(
      output, checked_shape("output_shape", output_shape),
      [&](const Executor& executor, const AnyView& from, const AnyView& to, const Task& kind) {
        ndimage::rescale_to(executor, from, to, options, kind);
      });
}

nb::object local_mean_to(Handle input, Handle output_shape, Handle output, Handle grid_mode,
                         Handle unit_range, Handle allow_float32, Handle axes, Handle device,
                         Handle memory_budget, Handle progress, Handle task) {
  TaskCall call(input, task);
  call.stream_with(device, memory_budget, progress);
  const LocalMeanOptions options{flag("grid_mode", grid_mode), flag("unit_range", unit_range),
                                 flag("allow_float32", allow_float32),
                                 GivenOptions::converted_axes(axes, call.rank())};
  return call.run_task(
      output, checked_shape("output_shape", output_shape),
      [&](const Executor& executor, const AnyView& from, const AnyView& to, const Task& kind) {
        ndimage::local_mean_to(executor, from, to, options, kind);
      });
}

nb::object block_mean(Handle input, Handle factors, Handle output, Handle cval,
                      Handle allow_float32, Handle axes, Handle device, Handle memory_budget,
                      Handle progress, Handle task) {
  TaskCall call(input, task);
  call.stream_with(device, memory_budget, progress);
  const BlockMeanOptions options{to_double(cval), flag("allow_float32", allow_float32),
                                 GivenOptions::converted_axes(axes, call.rank())};
  const Shape block = per_axis<Index>(factors);
  return call.run_task(
      output, ndimage::block_counts(call.input_shape(), block, options.axes),
      [&](const Executor& executor, const AnyView& from, const AnyView& to, const Task& kind) {
        ndimage::block_mean(executor, from, block, to, options, kind);
      });
}

nb::object resize_argmax(Handle input, Handle output_shape, Handle output, Handle allow_float32,
                         Handle device, Handle memory_budget, Handle progress, Handle task) {
  TaskCall call(input, task);
  call.stream_with(device, memory_budget, progress);
  const ArgmaxOptions options{flag("allow_float32", allow_float32)};
  return call.run_task(
      output, checked_shape("shape", output_shape),
      [&](const Executor& executor, const AnyView& from, const AnyView& to, const Task& kind) {
        ndimage::resize_argmax(executor, from, to, options, kind);
      });
}

}  // namespace

void bind_filters(nb::module_& module) {
  def_task(module, "gaussian_filter", &gaussian_filter, "input", "sigma", "order", "output", "mode",
           "cval", "truncate", "radius", "allow_float32", "axes", "device", "memory_budget",
           "progress", "task");
  def_task(module, "rescale_to", &rescale_to, "input", "output_shape", "output", "order", "mode",
           "cval", "clip", "unit_range", "sigma", "smoothing_mode", "allow_float32", "axes",
           "device", "memory_budget", "progress", "task");
  def_task(module, "local_mean_to", &local_mean_to, "input", "output_shape", "output", "grid_mode",
           "unit_range", "allow_float32", "axes", "device", "memory_budget", "progress", "task");
  def_task(module, "block_mean", &block_mean, "input", "factors", "output", "cval", "allow_float32",
           "axes", "device", "memory_budget", "progress", "task");
  def_task(module, "resize_argmax", &resize_argmax, "input", "output_shape", "output",
           "allow_float32", "device", "memory_budget", "progress", "task");
}

}  // namespace batten::python
