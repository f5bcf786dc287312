// What batten.ndimage.Resampling is made of.
#include <utility>

#include "task_call.hpp"

namespace batten::python {
namespace {

namespace ndimage = detail::ndimage;

// A plan knows no type, so it takes any cval, and computing a region checks that.

Operation plan_zoom(const GivenOptions& given, nb::handle input_shape, nb::handle factors,
                    nb::handle grid_mode, nb::handle keep_edge) {
  const Shape input = checked_shape("input_shape", input_shape);
  const ZoomArguments zoom(input, true, factors, grid_mode, keep_edge, given);
  return {ndimage::plan_zoom(input, zoom.zoomed, zoom.options)};
}

Operation plan_shift(const GivenOptions& given, nb::handle input_shape, nb::handle shifts) {
  const Shape input = checked_shape("input_shape", input_shape);
  const SampleOptions options = given.converted(input.size(), true);
  return {ndimage::plan_shift(
      input, floats_per_axis("shift", shifts, axis_count(options, input.size())), options)};
}

Operation plan_affine(const GivenOptions& given, nb::handle input_shape, nb::handle matrix,
                      nb::handle offset, nb::handle output_shape) {
  const Shape input = checked_shape("input_shape", input_shape);
  const SampleOptions options = given.converted(input.size(), true);
  const Shape output = output_shape.is_none() ? input : checked_shape("output_shape", output_shape);
  AffineMap map{host_matrix("matrix", matrix)};
  set_offset(map, nullptr, offset, axis_count(options, input.size()), false);
  return {ndimage::plan_affine(input, map, output, options)};
}

Operation plan_filter(nb::handle input_shape, nb::handle order, nb::handle mode,
                      nb::handle allow_float32, nb::handle axes) {
  const Shape input = checked_shape("input_shape", input_shape);
  return {
      ndimage::plan_filter(input, filter_options(order, mode, allow_float32, axes, input.size()))};
}

nb::list input_region(const Operation& operation, nb::handle origin, nb::handle shape) {
  const Region region{per_axis<Index>(origin), per_axis<Index>(shape)};
  nb::list ranges;
  for (const AxisRange& axis : ndimage::input_region(*operation.shared, region).axes)
    ranges.append(nb::make_tuple(axis.begin, axis.gap_begin, axis.gap_end, axis.end));
  return ranges;
}

nb::object compute_region(const Operation& operation, nb::handle block, nb::handle origin,
                          nb::handle shape, nb::handle output, bool widens, nb::handle device) {
  CallHandle call = CallHandle::on(block, "block"_name);
  call.stream_with(device, nb::none(), nb::none());
  const Region region{per_axis<Index>(origin), per_axis<Index>(shape)};
  const auto work = [&](const Executor& executor, const auto& from, const auto& to) {
    ndimage::compute_region(executor, *operation.shared, from, region, to);
  };
  return call.run(output, region.shape, work, widens ? widened(call.input().type) : nb::object());
}

}  // namespace

void bind_regions(nb::module_& module) {
  nb::class_<Operation>(module, "Operation")
      .def_prop_ro("input_shape",
                   [](const Operation& o) { return to_tuple(input_shape(*o.shared)); })
      .def_prop_ro("output_shape",
                   [](const Operation& o) { return to_tuple(output_shape(*o.shared)); })
      .def("largest_block",
           [](const Operation& o, nb::handle shape) {
             return to_tuple(largest_block(*o.shared, per_axis<Index>(shape)));
           })
      .def("input_region", &input_region)
      .def("compute", &compute_region, any("block"), any("origin"), any("shape"), any("output"),
           nb::arg("widens") = false, any("device"));
  def_sampling(module, "plan_zoom", &plan_zoom, "input_shape", "zoom", "grid_mode", "keep_edge");
  def_sampling(module, "plan_shift", &plan_shift, "input_shape", "shift");
  def_sampling(module, "plan_affine", &plan_affine, "input_shape", "matrix", "offset",
               "output_shape");
  module.def("plan_filter", &plan_filter, any("input_shape"), nb::kw_only(), any("order"),
             any("mode"), any("allow_float32"), any("axes"));
}

}  // namespace batten::python
