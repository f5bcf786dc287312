// A Gather of scattered points, a slab at a time. Blocks start roughly in order, so the
// device works on one slab at once.
#include <algorithm>

#include "kernels/ndimage/scatter.cuh"
#include "kernels/ndimage/scatter_warp.cuh"
#include "kernels/ndimage/tuning.hpp"

namespace batten::detail::gpu {
namespace {

namespace tuned = tuning::scatter;

constexpr int kWarps = tuned::kThreads / kWarpSize;
constexpr int kScanned = tuned::kScannedAtOnce * kWarpSize;  // By a warp.
constexpr int kFoundCapacity = kScanned + kWarpSize;

struct SlabPlan {
  Scatter scatter;
  int blocks_per_slab;
  SharedArray<int> found;
  SharedArray<int> edges;
};

/// Pushes those of kScanned points, from `first` on, that lie in the slab.
template <int Rank>
BATTEN_DEVICE void scan(const Positions& positions, const Scatter& scatter, int slab, int first,
                        WarpStack& found) {
  const auto point = [&](int i) { return first + i * kWarpSize + lane_index(); };
  const auto x = positions.table.read<float, tuned::kScannedAtOnce>([&](int i) {
    return scatter.coordinate + std::min(point(i), scatter.points - 1) * scatter.table_stride;
  });
  BATTEN_UNROLL
  for (int i = 0; i < tuned::kScannedAtOnce; ++i) {
    const bool is_own = point(i) < scatter.points &&
                        part_holding(x[i], scatter.slabs_per_sample, scatter.slabs) == slab;
    if (is_own) {
      BATTEN_UNROLL
      for (int r = 0; r < Rank; ++r)
        prefetch(positions.table.data + point(i) * scatter.table_stride + r * positions.table_step);
    }
    found.push_if(is_own, point(i));
  }
}

template <int Order, int Rank, class Real>
BATTEN_KERNEL(tuned::kThreads, (tuned::kBlocks<Order, Real>))
slab_gather_kernel(const Gather job, const Interior interior, const SlabPlan plan) {
  const Scatter& scatter = plan.scatter;
  if (!scatter.is_found_in(job.positions.table)) return;
  const auto point_at = [&](int point) {
    const auto x = job.positions.table.read<double, Rank>(
        [&](int r) { return point * scatter.table_stride + r * job.positions.table_step; });
    return ListedPoint<Rank>{x, point * scatter.output_stride};
  };
  using Warp = ScatterWarp<Order, Rank, Real, decltype(point_at)>;
  Warp warp(job, interior, point_at, plan.edges);
  WarpStack found(plan.found, kFoundCapacity);

  const int slab = static_cast<int>(block_index()) / plan.blocks_per_slab;
  const int block = static_cast<int>(block_index()) % plan.blocks_per_slab;
  const int step = plan.blocks_per_slab * kWarps * kScanned;
  BATTEN_NO_UNROLL
  for (int first = (block * kWarps + thread_index() / kWarpSize) * kScanned; first < scatter.points;
       first += step) {
    scan<Rank>(job.positions, scatter, slab, first, found);
    const bool is_last = first + step >= scatter.points;
    warp.take([&] { return found.size() >= (is_last ? 1 : Warp::kTeams); },
              [&] { return found.pop<Warp::kTeam>(); }, is_last);
  }
}

}  // namespace

void launch_slab_gather(const Executor& executor, const Gather& job, const Scatter& scatter) {
  visit_gather(job, [&]<class Real>(auto order, auto rank, Real) {
    constexpr int kOrder = decltype(order)::value;
    constexpr int kRank = decltype(rank)::value;
    if constexpr (remedy_for(kOrder, kRank) == Remedy::slabs) {
      const int blocks =
          device_limits(executor.device()).multiprocessors * tuned::kBlocks<kOrder, Real>;
      SharedLayout layout;
      const SlabPlan plan{scatter, blocks, layout.add<int>(kWarps * kFoundCapacity),
                          layout.add<int>(kWarps * kScatterEdgeCapacity)};
      launch(executor, slab_gather_kernel<kOrder, kRank, Real>,
             {Index{blocks} * scatter.slabs, tuned::kThreads, layout.bytes()}, job, Interior(job),
             plan);
    }
  });
}

}  // namespace batten::detail::gpu
