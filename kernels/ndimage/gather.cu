#include "kernels/ndimage/gather.cuh"
#include "kernels/ndimage/launchers.hpp"

namespace batten::detail::gpu {
namespace {

template <int Order, int Rank, class Real>
void launch_gather(const Executor& executor, const Gather& job, const BrickPlan& plan,
                   const Slabs& slabs) {
  SharedLayout layout;
  const auto edges = layout.add<int>(plan.shape.threads / kWarpSize * kEdgeCapacity);
  const Launch shape{plan.shape.blocks, plan.shape.threads, layout.bytes()};
  const auto launch_as = [&]<class Job>(const Job& typed) {
    launch(executor, gather_kernel<Order, Rank, Real, Job>, shape, typed, Interior(job),
           plan.bricks, slabs, edges);
  };
  if constexpr (Order == 1 && Rank > 1) {
    using FromTable = FloatGather<Positions::Kind::table>;
    using FromMatrix = FloatGather<Positions::Kind::matrix>;
    if (FromTable::fits(job)) return launch_as(FromTable{job});
    if (FromMatrix::fits(job)) return launch_as(FromMatrix{job});
  }
  launch_as(job);
}

}  // namespace

void run(const Executor& executor, const Gather& job) {
  const DeviceLimits limits = device_limits(executor.device());
  const BrickPlan plan = plan_bricks(job, limits.multiprocessors);
  const Slabs slabs = plan_slabs(job, limits.cache_bytes);
  visit_gather(job, [&](auto order, auto rank, auto real) {
    launch_gather<decltype(order)::value, decltype(rank)::value, decltype(real)>(executor, job,
                                                                                 plan, slabs);
  });
  if (slabs.count > 1) launch_slab_gather(executor, job, slabs);
}

}  // namespace batten::detail::gpu
