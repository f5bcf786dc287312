#include "kernels/ndimage/launchers.hpp"
#include "kernels/ndimage/sweep.cuh"

namespace batten::detail::gpu {
namespace {

template <int Order, int CrossRank, class Real>
void launch_sweep(const Executor& executor, const Sweep& sweep) {
  using tuning::sweep::kThreads;
  using Plan = SweepPlan<Order, Real>;
  constexpr Index kColumnsPerBlock =
      Index{kThreads} * SweepThread<Order, CrossRank, Real>::kColumns;
  const Index groups = ceil_div(sweep.columns.count(), kColumnsPerBlock);
  const Index rows = sweep.to[0].extent;

  const Index blocks_wanted = Index{device_limits(executor.device()).multiprocessors} *
                              tuning::sweep::kBlocksPerMultiprocessor / std::max(1, CrossRank);
  const Index longest =
      std::clamp<Index>(ceil_div(rows, std::max<Index>(1, blocks_wanted / groups)),
                        tuning::sweep::kFewestRows, tuning::sweep::kMostRows);
  const Index strips = ceil_div(rows, longest);
  const auto rows_per_block = static_cast<int>(ceil_div(rows, strips));

  SharedLayout layout;
  const Plan plan{Divisor(groups), rows_per_block,
                  layout.add<SweepRow<Order, Real>>(rows_per_block),
                  std::fabs(sweep.maps[0].scale) < 1, size_of(sweep.input.type)};
  launch(executor, sweep_kernel<Order, CrossRank, Real>,
         {groups * strips, kThreads, layout.bytes()}, sweep, plan);
}

}  // namespace

void run(const Executor& executor, const Sweep& sweep) {
  visit_sweep(sweep, [&](auto order, auto cross_rank, auto real) {
    launch_sweep<decltype(order)::value, decltype(cross_rank)::value, decltype(real)>(executor,
                                                                                      sweep);
  });
}

}  // namespace batten::detail::gpu
