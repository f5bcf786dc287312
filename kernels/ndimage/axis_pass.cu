#include <algorithm>

#include "kernels/ndimage/axis_pass.cuh"
#include "kernels/ndimage/launchers.hpp"

namespace batten::detail::ndimage::gpu {
namespace {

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
AxisPassLaunch<Order, Real> plan_launch(const Executor& executor, const AxisPass& pass) {
  return widest_launch(device_limits(executor.device()), tuning::axis_pass::kMaxThreads,
                       [&](int threads) { return AxisPassLaunch<Order, Real>(pass, threads); });
}

}  // namespace

void run(const Executor& executor, const AxisPass& pass) {
  if (try_short_lines(executor, pass)) return;
  visit_constant<0, kMaxOrder>(pass.resample ? pass.how.order : kNoResampling, [&](auto order) {
    visit_precision(pass.how.float32, [&]<class Real>(Real) {
      constexpr int kOrder = decltype(order)::value;
      const auto planned = plan_launch<kOrder, Real>(executor, pass);
      launch(executor, axis_pass_kernel<kOrder, Real>, planned.shape, pass, planned.plan);
    });
  });
}

void run_if(const Executor& executor, const int* flag, const AxisPass& pass) {
  const long long resident =
      Index{device_limits(executor.device()).multiprocessors} * tuning::axis_pass::kBlocks;
  visit_constant<2, 3>(pass.how.order, [&](auto order) {
    constexpr int kOrder = decltype(order)::value;
    const auto [plan, shape] = plan_launch<kOrder, double>(executor, pass);
    const Launch few{std::min(shape.blocks, resident), shape.threads, shape.shared_bytes};
    launch(executor, conditional_pass_kernel<kOrder>, few, flag, pass, plan, shape.blocks,
           few.blocks);
  });
}

}  // namespace batten::detail::ndimage::gpu
