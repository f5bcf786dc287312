#include "kernels/ndimage/launchers.hpp"
#include "kernels/ndimage/sweep.cuh"

namespace batten::detail::ndimage::gpu {
namespace {

namespace tuned = tuning::sweep;

/// `wanted` strips fill the device several times over, and `resident` ones run at once.
Strips plan_strips(Index rows, Index wanted, Index resident) {
  const Index longest = std::clamp<Index>(ceil_div(rows, std::max<Index>(1, wanted)),
                                          tuned::kFewestRows, tuned::kMostRows);
  const Index count = ceil_div(rows, longest);
  const auto each = static_cast<int>(ceil_div(rows, count));
  const int runs = (each + Strips::kRun / 2) / Strips::kRun;
  const Index per_band = std::min(resident, count);
  if (runs < 2 || per_band < 2) return {each, Divisor(1)};
  return {runs * Strips::kRun, Divisor(per_band)};
}

template <int Order, int CrossRank, class Real>
void launch_sweep(const Executor& executor, const Sweep& sweep) {
  using Thread = SweepThread<Order, CrossRank, Real>;
  const Index groups = ceil_div(sweep.columns.count(), Index{tuned::kThreads} * Thread::kColumns);
  const Index rows = sweep.to[0].extent;
  const Index multiprocessors = device_limits(executor.device()).multiprocessors;
  const Index wanted = multiprocessors * tuned::kBlocksPerMultiprocessor / std::max(1, CrossRank);
  const Index resident = multiprocessors * tuned::kBlocks<Thread::kCorners>;
  const Strips strips = plan_strips(rows, wanted / groups, resident / groups);

  SharedLayout layout;
  const SweepPlan<Order, Real> plan{Divisor(groups), strips,
                                    layout.add<SweepRow<Order, Real>>(strips.rows),
                                    std::fabs(sweep.maps[0].scale) < 1, size_of(sweep.input.type)};
  launch(executor, sweep_kernel<Order, CrossRank, Real>,
         {groups * strips.count(rows), tuned::kThreads, layout.bytes()}, sweep, plan);
}

}  // namespace

void run(const Executor& executor, const Sweep& sweep) {
  visit_sweep(sweep, [&](auto order, auto cross_rank, auto real) {
    launch_sweep<decltype(order)::value, decltype(cross_rank)::value, decltype(real)>(executor,
                                                                                      sweep);
  });
}

}  // namespace batten::detail::ndimage::gpu
