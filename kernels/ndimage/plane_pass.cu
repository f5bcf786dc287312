#include <cstdlib>

#include "kernels/ndimage/launchers.hpp"
#include "kernels/ndimage/plane_pass.cuh"

namespace batten::detail::ndimage::gpu {
namespace {

namespace tuned = tuning::plane_pass;

Windows windows_along(const PlanePass& pass, const PlanePass::Axis& axis, int reach, int cells) {
  return plan_windows({{}, {}, pass.how, true, pass.resample, axis.from, axis.to, axis.map, {}},
                      reach, cells);
}

template <int Order, class Real>
struct PlanePassLaunch {
  using Plan = PlanePassPlan<Order, Real>;

  PlanePassLaunch(const PlanePass& pass, int max_threads) {
    const Windows windows = windows_along(pass, pass.columns, Plan::kReach, max_threads);
    const Windows strips = windows_along(pass, pass.rows, 0, Plan::kRows);
    const int threads = round_up(windows.cells, kWarpSize);
    plan.windows = Divisor(windows.count);
    plan.strips = Divisor(strips.count);
    plan.outputs_per_window = windows.outputs;
    plan.outputs_per_strip = strips.outputs;

    SharedLayout layout;
    plan.rows = SampleTable(layout, Plan::kRows + 2 * Plan::kMargin);
    plan.filter = RunFilter<Real, Plan::kRows>(layout, threads, prefilter_for<Real>(Order));
    plan.tile = LineTile<Real, Plan::kRows>(layout, threads);
    plan.last_rows = layout.add<int>(pass.resample ? strips.outputs : 0);
    plan.weights = layout.add<typename Plan::Weights>(pass.resample ? strips.outputs : 0);
    shape = {windows.count * strips.count * pass.planes.count(), threads, layout.bytes()};
  }

  Plan plan{};
  Launch shape{};
};

template <int Order, class Real>
void launch_pass(const Executor& executor, const PlanePass& pass) {
  const auto planned =
      widest_launch(device_limits(executor.device()), tuned::kMaxThreads,
                    [&](int threads) { return PlanePassLaunch<Order, Real>(pass, threads); });
  launch(executor,
         pass.resample ? plane_resample_kernel<Order, Real> : plane_filter_kernel<Order, Real>,
         planned.shape, pass, planned.plan);
}

/// Whether the columns' axis is the fastest of both arrays.
bool runs_along_memory(const PlanePass& pass) {
  const auto is_fastest = [&](int array, Index along, Index down) {
    const Index across = std::abs(pass.planes.inner_strides()[array]);
    return std::abs(along) <= std::abs(down) &&
           (pass.planes.count() == 1 || std::abs(along) <= across);
  };
  return is_fastest(0, pass.columns.from.stride, pass.rows.from.stride) &&
         is_fastest(1, pass.columns.to.stride, pass.rows.to.stride);
}

bool prefers_tiles(const PlanePass& pass) {
  if (!runs_along_memory(pass)) return false;
  const Index rows = pass.rows.to.extent;
  const Index columns = pass.columns.to.extent;
  if (!pass.resample) {
    return rows * columns * pass.planes.count() <= tuned::kLaunchBoundElements ||
           (rows >= tuned::kFewestRows && columns >= tuned::kFewestColumns);
  }
  const auto suits = [&](const PlanePass::Axis& axis, int fewest) {
    return is_straight(axis, pass.how.mode) && axis.map.scale <= tuned::kGreatestScale &&
           static_cast<double>(axis.to.extent) * axis.map.scale >= fewest;
  };
  const double growth = 1 / (pass.rows.map.scale * pass.columns.map.scale);
  return growth >= tuned::least_growth(pass.how.float32) && suits(pass.rows, tuned::kFewestRows) &&
         suits(pass.columns, tuned::kFewestColumns);
}

}  // namespace

void run(const Executor& executor, const PlanePass& pass) {
  if (!prefers_tiles(pass) && try_short_lines(executor, pass)) return;
  visit_constant<2, kMaxOrder>(pass.how.order, [&](auto order) {
    visit_precision(pass.how.float32, [&](auto real) {
      launch_pass<decltype(order)::value, decltype(real)>(executor, pass);
    });
  });
}

bool prefers(const Executor& executor, const PlanePass& pass) {
  return prefers_tiles(pass) || has_short_lines(executor, pass);
}

}  // namespace batten::detail::ndimage::gpu
