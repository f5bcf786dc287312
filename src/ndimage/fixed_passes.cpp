// Passes in fixed point move half the bytes of float64 ones, and need no float64 unit. They leave a
// few outputs in a million too near a half to round, which are computed again from the input. If
// there are many, the float64 passes run after all. The device decides, so the host never waits.
#include "src/ndimage/fixed_passes.hpp"

#include <algorithm>
#include <cstddef>
#include <cstdlib>

#include <batten/core/detail/buffer.hpp>

#include "kernels/ndimage/launchers.hpp"
#include "src/core/algorithms.hpp"
#include "src/ndimage/pipeline.hpp"

namespace batten::detail::ndimage {
namespace {

using gpu::FixedPoint;

bool suits_fixed_point(const AnyView& input, const PassRequest& request, const AnyView& output,
                       const Settings& settings) {
  const auto is_axis_straight = [&](const AxisChange& change) {
    const PlanePass::Axis axis{
        settings.input_axis(change.axis, input.shape[change.axis], request.pad, input),
        {output.shape[change.axis], change.origin},
        change.map};
    return is_straight(axis, settings.mode, true);
  };
  return request.resample && settings.prefilter && !settings.float32 && input.type == output.type &&
         FixedPoint::takes(input.type, settings.interpolation(0), request.changes.size()) &&
         std::ranges::all_of(request.changes, is_axis_straight);
}

/// The job that settles the ties of a slab's last pass.
gpu::TieRedo redo_for(const Pipeline& pipeline, const Pipeline::Slab& slab,
                      const FixedPoint& format, const gpu::Ties& ties) {
  using gpu::TieRedo;
  const int passes = pipeline.pass_count();
  Axes axes;
  for (int pass = 0; pass < passes; ++pass) {
    insert_sorted(axes, pipeline.axis_of(pass),
                  [&](int axis) { return -std::abs(slab.input.strides[axis]); });
  }
  const auto place_of = [&](int axis) {
    return TieRedo::kAxes - passes + static_cast<int>(std::ranges::find(axes, axis) - axes.begin());
  };
  const AnyView first = pipeline.array_after(slab, 0);
  TieRedo redo{{slab.input.data, {}}, {}, target_of(slab.output), slab.how, ties, passes, {}, {}};
  if (passes == TieRedo::kAxes) {
    redo.shortcut = {{first.data, {}},
                     place_of(pipeline.axis_of(0)),
                     format.zero_level(),
                     1 / format.units_before(1),
                     format.first_pass_error_bound()};
  }
  for (int pass = 0; pass < passes; ++pass) {
    const int axis = pipeline.axis_of(pass);
    const AxisPass job = pipeline.axis_pass(slab, pass);
    redo.axes.at(place_of(axis)) = {job.from, job.to, job.map};
    redo.input.strides.at(place_of(axis)) = slab.input.strides[axis];
    redo.shortcut.samples.strides.at(place_of(axis)) = first.strides[axis];
  }
  const auto add_axis = [&](int axis) {
    decltype(redo.outputs)::Offsets strides{slab.input.strides[axis], first.strides[axis],
                                            slab.output.strides[axis]};
    if (contains(axes, axis)) {
      strides = {0, 0, slab.output.strides[axis]};
      strides.at(TieRedo::kIndices + place_of(axis)) = 1;
    }
    redo.outputs.add_outer_axis(slab.output.shape[axis], strides);
  };
  const int last = pipeline.axis_of(passes - 1);
  add_axis(last);
  for (const int axis : fastest_first(slab.output)) {
    if (axis != last) add_axis(axis);
  }
  return redo;
}

}  // namespace

bool try_fixed_passes(const Executor& executor, const AnyView& input, const PassRequest& request,
                      const AnyView& output, const Settings& settings) {
  if (!suits_fixed_point(input, request, output, settings)) return false;
  const int passes = request.changes.size();
  if (!gpu::prefers_fixed_point(executor, output.size())) return false;
  const Pipeline fixed(executor, input, request, output, settings, {ElementType::int32, false});
  const Pipeline wide(executor, input, request, output, settings, {ElementType::float64, false});
  const Buffer<std::byte> scratch(executor, std::max(fixed.scratch_bytes(), wide.scratch_bytes()));
  const Buffer<Index> list(executor, gpu::most_ties(output.size(), passes));
  const Buffer<gpu::TieTally> tally(executor, 1);
  const gpu::Ties ties{tally.data(), list.data(), list.size()};

  const FixedPoint format(input.type, settings.interpolation(0), passes);
  std::size_t stale_bytes = sizeof(gpu::TieTally);
  fixed.for_each_slab(scratch.data(), [&](const Pipeline::Slab& slab) {
    for (int pass = 0; pass < passes; ++pass) {
      if (pass + 1 == passes) zero_bytes(executor, tally.data(), stale_bytes);
      gpu::run(executor, gpu::FixedPass{fixed.axis_pass(slab, pass), format.of_pass(pass), ties});
    }
    stale_bytes = offsetof(gpu::TieTally, has_overflowed);
    gpu::run(executor, redo_for(fixed, slab, format, ties));
  });
  wide.for_each_slab(scratch.data(), [&](const Pipeline::Slab& slab) {
    for (int pass = 0; pass < passes; ++pass)
      gpu::run_if(executor, &tally.data()->has_overflowed, wide.axis_pass(slab, pass));
  });
  return true;
}

Index tie_list_bytes(const Executor& executor, ElementType type, Index outputs) {
  if (size_of(type) != 1 || !gpu::prefers_fixed_point(executor, outputs)) return 0;
  return gpu::most_ties(outputs, 1) * Index{sizeof(Index)} + Index{sizeof(gpu::TieTally)};
}

}  // namespace batten::detail::ndimage
