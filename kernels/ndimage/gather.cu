// What bounds a gather depends on its order. At order 1, a table of smooth positions is bound by
// memory, and an affine map by instructions. From order 3, warps wait for their taps in the
// first-level cache, since the registers allow only a third of the warps that a multiprocessor can
// hold.
#include <cmath>

#include <batten/core/detail/buffer.hpp>

#include "kernels/ndimage/gather.cuh"
#include "kernels/ndimage/launchers.hpp"

namespace batten::detail::ndimage::gpu {
namespace {

/// visit_variant, with higher fixed ranks at the orders where the kernel for any rank falls far
/// behind.
template <class F>
void visit_kernel(const Gather& job, F f) {
  constexpr int kMostRank = tuning::gather::kMostLinearRank;
  const SampleSpace& space = job.space;
  const bool is_high = space.rank > kMaxFixedRank && space.rank <= kMostRank && space.order <= 1 &&
                       job.positions.point_rank <= space.rank && has_narrow_stencils(space);
  if (!is_high) return visit_variant<false>(job, f);
  visit_constant<kMaxFixedRank + 1, kMostRank>(space.rank, [&](auto rank) {
    visit_constant<0, 1>(space.order, [&](auto order) {
      f(Variant<decltype(order)::value, decltype(rank)::value, double>{});
    });
  });
}

}  // namespace

void run(const Executor& executor, const Gather& job) {
  if (job.gradient != nullptr) return launch_gradient_gather(executor, job);
  if (!job.truncates && try_nearest_gather(executor, job)) return;
  Reordering reordering = plan_reordering(job, device_limits(executor.device()).cache_bytes);
  Buffer<int> is_crowded;
  if (reordering.remedy == Remedy::sorting) {
    is_crowded = {executor, 1};
    reordering.is_crowded = is_crowded.data();
    if (!try_sorted_gather(executor, job, reordering)) reordering = {};
  }
  visit_kernel(job, [&]<class V>(V) { launch_bricks<V>(executor, job, reordering); });
  if (reordering.remedy == Remedy::partitions) launch_partitioned_gather(executor, job, reordering);
}

bool prefers_fetching_maps(int order, int rank, Index elements) {
  return static_cast<double>(elements) * std::pow(order + 1, rank) >= tuning::gather::kTapsPerFetch;
}

bool prefers_one_launch(const Executor& executor, int order, int rank, Index elements) {
  if (order >= 2) return rank <= kMaxFixedRank && elements <= tuning::gather::kLaunchBoundElements;
  const Index multiprocessors = device_limits(executor.device()).multiprocessors;
  return rank <= tuning::gather::kMostLinearRank &&
         elements <= multiprocessors * tuning::gather::kLaunchBoundPoints;
}

}  // namespace batten::detail::ndimage::gpu
