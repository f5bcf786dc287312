// A Gather of points that lie far apart, a partition at a time. Blocks start roughly in order, so
// the device works on one partition at once.
#include <algorithm>

#include "kernels/ndimage/reordered_warp.cuh"
#include "kernels/ndimage/reordering.cuh"
#include "kernels/ndimage/tuning.hpp"

namespace batten::detail::ndimage::gpu {
namespace {

namespace tuned = tuning::reordering;

constexpr int kWarps = tuned::kThreads / kWarpSize;
constexpr int kScanned = tuned::kScannedAtOnce * kWarpSize;  // By a warp.
constexpr int kFoundCapacity = kScanned + kWarpSize;

struct PartitionPlan {
  Reordering reordering;
  int blocks_per_partition;
  SharedArray<int> found;
  SharedArray<int> edges;
};

/// Pushes those of kScanned points, from `first` on, that lie in the partition.
template <int Rank>
BATTEN_DEVICE void scan(const Positions& positions, const Reordering& reordering, int partition,
                        int first, WarpStack& found) {
  const auto point = [&](int i) { return first + i * kWarpSize + lane_index(); };
  const auto x = positions.table.read<float, tuned::kScannedAtOnce>([&](int i) {
    return reordering.coordinate +
           std::min(point(i), reordering.points - 1) * reordering.table_stride;
  });
  BATTEN_UNROLL
  for (int i = 0; i < tuned::kScannedAtOnce; ++i) {
    const bool is_own =
        point(i) < reordering.points &&
        part_holding(x[i], reordering.partitions_per_sample, reordering.partitions) == partition;
    if (is_own) {
      BATTEN_UNROLL
      for (int r = 0; r < Rank; ++r)
        prefetch(positions.table.data + point(i) * reordering.table_stride +
                 r * positions.coordinate_stride);
    }
    found.push_if(is_own, point(i));
  }
}

template <class V>
BATTEN_KERNEL(tuned::kThreads, tuned::kBlocks<V>)
partitioned_gather_kernel(const Gather job, const PartitionPlan plan) {
  const Reordering& reordering = plan.reordering;
  if (!reordering.is_found_in(job.positions.table)) return;
  const auto point_at = [&](int point) {
    return ListedPoint<V::kRank>{read_table<V>(job, point * reordering.table_stride),
                                 point * reordering.output_stride};
  };
  using Warp = ReorderedWarp<V, decltype(point_at)>;
  Warp warp(job, point_at, plan.edges);
  WarpStack found(plan.found, kFoundCapacity);

  const int partition = static_cast<int>(block_index()) / plan.blocks_per_partition;
  const int block = static_cast<int>(block_index()) % plan.blocks_per_partition;
  const int stride = plan.blocks_per_partition * kWarps * kScanned;
  BATTEN_NO_UNROLL
  for (int first = (block * kWarps + thread_index() / kWarpSize) * kScanned;
       first < reordering.points; first += stride) {
    scan<V::kRank>(job.positions, reordering, partition, first, found);
    const bool is_last = first + stride >= reordering.points;
    warp.take([&] { return found.size() >= (is_last ? 1 : Warp::kTeams); },
              [&] { return found.pop<Warp::kTeam>(); }, is_last);
  }
}

}  // namespace

void launch_partitioned_gather(const Executor& executor, const Gather& job,
                               const Reordering& reordering) {
  visit_variant<false>(job, [&]<class V>(V) {
    if constexpr (remedy_for(V::kOrder, V::kRank) == Remedy::partitions) {
      const int blocks = device_limits(executor.device()).multiprocessors * tuned::kBlocks<V>;
      SharedLayout layout;
      const PartitionPlan plan{reordering, blocks, layout.add<int>(kWarps * kFoundCapacity),
                               layout.add<int>(kWarps * kReorderedEdgeCapacity)};
      launch(executor, partitioned_gather_kernel<V>,
             {Index{blocks} * reordering.partitions, tuned::kThreads, layout.bytes()}, job, plan);
    }
  });
}

}  // namespace batten::detail::ndimage::gpu
