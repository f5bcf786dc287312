#include <cstdlib>

#include "kernels/ndimage/axis_pass.cuh"
#include "kernels/ndimage/launchers.hpp"

namespace batten::detail::ndimage::gpu {
namespace {

/// `array` is 0 for the input and 1 for the output.
Walk choose_walk(const AxisPass& pass, int array) {
  const Index along = std::abs(array == 0 ? pass.from.stride : pass.to.stride);
  const Index across = std::abs(pass.lines.inner_strides()[array]);
  return pass.lines.count() > 1 && along >= across * tuning::axis_pass::kAdjacentLines
             ? Walk::across_lines
             : Walk::along_lines;
}

template <int Order, class Real>
struct AxisPassLaunch {
  using Plan = AxisPassPlan<Order, Real>;

  AxisPassLaunch(const AxisPass& pass, int max_threads) {
    const auto prefilter = prefilter_for<Real>(pass.prefilter ? pass.how.order : 0);
    const Windows windows = plan_windows(pass, prefilter.reach, max_threads);
    const int threads = round_up(windows.cells, kWarpSize);
    plan.windows = Divisor(windows.count);
    plan.outputs_per_window = windows.outputs;
    plan.load = choose_walk(pass, 0);
    plan.store = choose_walk(pass, 1);

    SharedLayout layout;
    plan.input_lines = layout.add<Index>(Plan::kRun);
    plan.output_lines = layout.add<Index>(Plan::kRun);
    plan.samples = SampleTable(layout, threads);
    plan.filter = RunFilter<Real, Plan::kRun>(layout, threads, prefilter);
    if (pass.resample || plan.load == Walk::along_lines || plan.store == Walk::along_lines) {
      plan.tile = LineTile<Real, Plan::kRun>(layout, threads);
    }
    if (pass.resample) plan.warp_minima = layout.add<Index>(threads / kWarpSize);
    if (pass.resample && plan.store == Walk::across_lines) {
      plan.first_cells = layout.add<int>(threads);
      plan.weights = layout.add<typename Plan::Weights>(threads);
    }
    shape = {windows.count * ceil_div(pass.lines.count(), Index{Plan::kRun}), threads,
             layout.bytes()};
  }

  Plan plan{};
  Launch shape{};
};

template <int Order, class Real>
void launch_pass(const Executor& executor, const AxisPass& pass) {
  const int shared_bytes = device_limits(executor.device()).shared_bytes;
  for (int threads = tuning::axis_pass::kMaxThreads;; threads -= kWarpSize) {
    const AxisPassLaunch<Order, Real> planned(pass, threads);
    if (planned.shape.shared_bytes > shared_bytes) continue;
    return launch(executor, axis_pass_kernel<Order, Real>, planned.shape, pass, planned.plan);
  }
}

}  // namespace

void run(const Executor& executor, const AxisPass& pass) {
  visit_constant<0, kMaxOrder>(pass.resample ? pass.how.order : kNoResampling, [&](auto order) {
    visit_precision(pass.how.float32, [&](auto real) {
      launch_pass<decltype(order)::value, decltype(real)>(executor, pass);
    });
  });
}

}  // namespace batten::detail::ndimage::gpu
