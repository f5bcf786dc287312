#include <batten/core/detail/buffer.hpp>

#include "kernels/ndimage/gather.cuh"
#include "kernels/ndimage/launchers.hpp"

namespace batten::detail::ndimage::gpu {
namespace {

template <int Order, int Rank, class Real>
void launch_gather(const Executor& executor, const Gather& job, const BrickPlan& plan,
                   const Reordering& reordering) {
  SharedLayout layout;
  const auto edges = layout.add<int>(plan.shape.threads / kWarpSize * kEdgeCapacity);
  const Launch shape{plan.shape.blocks, plan.shape.threads, layout.bytes()};
  const auto launch_as = [&]<class Job>(const Job& typed) {
    launch(executor, gather_kernel<Order, Rank, Real, Job>, shape, typed, Interior(job),
           plan.bricks, reordering, edges);
  };
  if constexpr (Order == 1 && Rank > 1) {
    using FromTable = FloatGather<Positions::Kind::table>;
    using FromMatrix = FloatGather<Positions::Kind::matrix>;
    if (FromTable::fits(job)) return launch_as(FromTable{job});
    if constexpr (Rank <= kMaxFixedRank) {
      if (FromMatrix::fits(job)) return launch_as(FromMatrix{job});
    }
  }
  launch_as(job);
}

/// visit_gather, with higher fixed ranks at the orders where the general kernel falls far behind.
template <class F>
void visit_kernel(const Gather& job, F f) {
  constexpr int kMostRank = tuning::gather::kMostLinearRank;
  const bool is_high = job.rank > kMaxFixedRank && job.rank <= kMostRank;
  if (!is_high || job.how.order > 1 || job.point_rank > job.rank) return visit_gather(job, f);
  visit_constant<kMaxFixedRank + 1, kMostRank>(job.rank, [&](auto rank) {
    visit_constant<0, 1>(job.how.order, [&](auto order) { f(order, rank, double{}); });
  });
}

}  // namespace

void run(const Executor& executor, const Gather& job) {
  if (try_nearest_gather(executor, job)) return;
  const DeviceLimits limits = device_limits(executor.device());
  const BrickPlan plan = plan_bricks(job, limits.multiprocessors);
  Reordering reordering = plan_reordering(job, limits.cache_bytes);
  Buffer<int> is_crowded;
  if (reordering.remedy == Remedy::sorting) {
    is_crowded = {executor, 1};
    reordering.is_crowded = is_crowded.data();
    if (!try_sorted_gather(executor, job, reordering)) reordering = {};
  }
  visit_kernel(job, [&](auto order, auto rank, auto real) {
    launch_gather<decltype(order)::value, decltype(rank)::value, decltype(real)>(executor, job,
                                                                                 plan, reordering);
  });
  if (reordering.remedy == Remedy::partitions) launch_partitioned_gather(executor, job, reordering);
}

bool prefers_one_launch(const Executor& executor, int order, int rank, Index elements) {
  if (order >= 2) return rank <= kMaxFixedRank && elements <= tuning::gather::kLaunchBoundElements;
  const Index multiprocessors = device_limits(executor.device()).multiprocessors;
  return rank <= tuning::gather::kMostLinearRank &&
         elements <= multiprocessors * tuning::gather::kLaunchBoundPoints;
}

}  // namespace batten::detail::ndimage::gpu
