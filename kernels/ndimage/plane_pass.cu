#include "kernels/ndimage/launchers.hpp"
#include "kernels/ndimage/plane_pass.cuh"

namespace batten::detail::ndimage::gpu {
namespace {

template <int Order, class Real>
struct PlanePassLaunch {
  using Plan = PlanePassPlan<Order, Real>;

  PlanePassLaunch(const PlanePass& pass, int max_threads) {
    AxisPass along_rows{};
    along_rows.from = pass.from_columns;
    along_rows.to = pass.to_columns;
    const Windows windows = plan_windows(along_rows, Plan::kReach, max_threads);
    const Index strips = ceil_div(pass.to_rows.extent, Index{Plan::kRows});
    const int threads = round_up(windows.cells, kWarpSize);
    plan.windows = Divisor(windows.count);
    plan.strips = Divisor(strips);
    plan.outputs_per_window = windows.outputs;

    SharedLayout layout;
    plan.rows = SampleTable(layout, Plan::kRows + 2 * Plan::kMargin);
    plan.filter = RunFilter<Real, Plan::kRows>(layout, threads, prefilter_for<Real>(Order));
    plan.tile = LineTile<Real, Plan::kRows>(layout, threads);
    shape = {windows.count * strips * pass.planes.count(), threads, layout.bytes()};
  }

  Plan plan{};
  Launch shape{};
};

template <int Order, class Real>
void launch_pass(const Executor& executor, const PlanePass& pass) {
  const int shared_bytes = device_limits(executor.device()).shared_bytes;
  for (int threads = tuning::plane_pass::kMaxThreads;; threads -= kWarpSize) {
    const PlanePassLaunch<Order, Real> planned(pass, threads);
    if (planned.shape.shared_bytes > shared_bytes) continue;
    return launch(executor, plane_pass_kernel<Order, Real>, planned.shape, pass, planned.plan);
  }
}

}  // namespace

void run(const Executor& executor, const PlanePass& pass) {
  visit_constant<2, kMaxOrder>(pass.how.order, [&](auto order) {
    visit_precision(pass.how.float32, [&](auto real) {
      launch_pass<decltype(order)::value, decltype(real)>(executor, pass);
    });
  });
}

bool prefers_plane_pass(Index rows, Index columns, Index elements) {
  if (elements <= tuning::plane_pass::kLaunchBoundElements) return true;
  return rows >= tuning::plane_pass::kFewestRows && columns >= tuning::plane_pass::kFewestColumns;
}

}  // namespace batten::detail::ndimage::gpu
