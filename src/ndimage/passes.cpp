#include "src/ndimage/passes.hpp"

#include <algorithm>
#include <cstddef>

#include <batten/core/detail/buffer.hpp>

#include "kernels/ndimage/launchers.hpp"
#include "src/core/backends.hpp"
#include "src/core/copy.hpp"
#include "src/core/views.hpp"
#include "src/ndimage/backends.hpp"
#include "src/ndimage/fixed_passes.hpp"
#include "src/ndimage/pipeline.hpp"

namespace batten::detail::ndimage {
namespace {

/// The part of a pass that computes outputs [begin, end).
AxisPass with_outputs(AxisPass pass, Index begin, Index end) {
  pass.output.data += begin * pass.to.stride;
  pass.to.origin += begin;
  pass.to.extent = end - begin;
  return pass;
}

/// Back ends work across lines. So when lines are few and long, the pieces of their interior are
/// prefiltered as lines of their own, which overlap by the prefilter's reach.
void run_axis_pass(const Executor& executor, const AxisPass& pass) {
  constexpr Index kFewLines = 16;
  constexpr Index kPiece = 2048;
  constexpr Index kMargin = 64;  // Covers the greatest reach and the pad.
  const Index pieces = (pass.to.extent - 2 * kMargin) / kPiece;
  if (pass.resample || pass.lines.count() >= kFewLines || pieces < 2) return run(executor, pass);

  AxisPass interior = with_outputs(pass, kMargin, kMargin + kPiece);
  const Index overlap = kMargin - pass.from.pad;
  interior.input.data += pass.from.offset_of(interior.to.origin - pass.from.pad - overlap);
  interior.from = InputAxis(kPiece + 2 * overlap, 0, pass.from.stride, pass.input.type);
  interior.to.origin = overlap;
  interior.lines.add_outer_axis(pieces, {kPiece * pass.from.stride, kPiece * pass.to.stride});
  run(executor, interior);
  run(executor, with_outputs(pass, 0, kMargin));
  run(executor, with_outputs(pass, kMargin + pieces * kPiece, pass.to.extent));
}

void run_pass(const Executor& executor, const Pipeline& pipeline, const Pipeline::Slab& slab,
              int pass) {
  if constexpr (kHasCuda) {
    if (pipeline.takes_planes(pass)) return gpu::run(executor, pipeline.plane_pass(slab, pass));
  }
  run_axis_pass(executor, pipeline.axis_pass(slab, pass));
}

}  // namespace

void run_passes(const Executor& executor, const AnyView& input, const PassRequest& request,
                const AnyView& output, const Settings& settings) {
  if constexpr (kHasCuda) {
    if (executor.is_cuda() && try_fixed_passes(executor, input, request, output, settings)) return;
  }
  const Pipeline pipeline(executor, input, request, output, settings,
                          {settings.working_type(), true});
  const Buffer<std::byte> scratch(executor, pipeline.scratch_bytes());
  pipeline.for_each_slab(scratch.data(), [&](const Pipeline::Slab& slab) {
    for (int pass = 0; pass < pipeline.pass_count(); ++pass)
      run_pass(executor, pipeline, slab, pass);
  });
}

Index remaining_scratch(const AnyView& input, const AnyView& output, const Settings& settings,
                        Index held) {
  const Index copy =
      std::max(input.size(), output.size()) * part_count(input) * size_of(settings.working_type());
  return std::min(settings.scratch_limit, std::max(copy, 2 * copy - held));
}

void compute_coefficients(const Executor& executor, const AnyView& input, int pad,
                          const AnyView& output, const Settings& settings, Index scratch_limit) {
  PassRequest request{.changes = {}, .resample = false, .pad = pad, .scratch_limit = scratch_limit};
  for (const int axis : settings.axes) {
    if (settings.prefilter && output.shape[axis] > 1) request.changes.push_back({axis});
  }
  if (request.changes.empty()) return copy_elements(executor, input, output);
  run_passes(executor, input, request, output, settings);
}

void filter_samples(const Executor& executor, const AnyView& input, const AnyView& output,
                    const Settings& settings, Index scratch_limit) {
  PassRequest request{.changes = {}, .resample = false, .pad = 0, .scratch_limit = scratch_limit};
  for (const int axis : settings.axes) {
    const InputAxis from = settings.input_axis(axis, input.shape[axis], 0, input);
    const auto origin =
        static_cast<Index>(from.in_block(static_cast<double>(settings.origin(axis))));
    if (settings.prefilter && input.shape[axis] > 1) request.changes.push_back({axis, {}, origin});
  }
  if (request.changes.empty()) return copy_elements(executor, input, output);
  run_passes(executor, input, request, output, settings);
}

}  // namespace batten::detail::ndimage
