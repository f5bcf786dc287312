#include <cstdlib>
#include <span>

#include "kernels/ndimage/slab_gather.cuh"

namespace batten::detail::gpu {
namespace {

namespace tuned = tuning::slab_gather;

bool has_slab_kernel(const Gather& job) {
  return job.positions.kind == Positions::Kind::table && job.batch.count() == 1 &&
         job.how.order > 0 && job.rank > 1 && job.rank <= kMaxFixedRank &&
         job.point_rank <= kMaxFixedRank;
}

}  // namespace

// Slabs pay where the points read each part of the input several times, and looking at every point
// once a slab costs less than the misses that this saves.
Slabs plan_slabs(const Gather& job, int cache_bytes) {
  constexpr Index kSectorBytes = 32;
  constexpr Index kFewestReads = 4;
  constexpr Index kMostPoints = Index{1} << 30;
  if (!has_slab_kernel(job)) return {};

  const auto bytes_along = [](const InputAxis& axis) {
    return axis.length * std::abs(axis.stride);
  };
  const auto axes = std::span(job.from).first(job.rank);
  const auto slowest = std::ranges::max_element(axes, {}, bytes_along);
  const Index bytes = bytes_along(*slowest);
  const int per_cache = tuned::slabs_per_cache(job.how.order);
  const auto count = ceil_div<Index>(bytes, cache_bytes / per_cache);
  Index rows = 1;  // Of taps, each of which is a miss.
  for (int r = 1; r < job.rank; ++r) rows *= job.how.order + 1;
  if (count < per_cache || count > tuned::most_slabs(rows) || count > slowest->length) return {};

  const std::optional<PointLine> line = points_as_line(job);
  const Index fewest = std::max<Index>(kWarpSize, kFewestReads * bytes / (kSectorBytes * rows));
  if (!line || line->count < fewest || line->count > kMostPoints) return {};
  return {.count = static_cast<int>(count),
          .per_sample = static_cast<float>(count) / static_cast<float>(slowest->length),
          .coordinate = (slowest - axes.begin()) * job.positions.table_step,
          .points = static_cast<int>(line->count),
          .table_stride = line->table_stride,
          .output_stride = line->output_stride};
}

void launch_slab_gather(const Executor& executor, const Gather& job, const Slabs& slabs) {
  constexpr int kWarps = tuned::kThreads / kWarpSize;
  visit_gather(job, [&](auto order, auto rank, auto real) {
    constexpr int kOrder = decltype(order)::value;
    constexpr int kRank = decltype(rank)::value;
    if constexpr (kOrder > 0 && kRank > 1) {
      using Real = decltype(real);
      const int blocks = device_limits(executor.device()).multiprocessors *
                         tuned::kBlocks<kOrder, Real> * tuned::waves_per_slab(kOrder);
      SharedLayout layout;
      const SlabPlan plan{slabs, blocks, layout.add<int>(kWarps * SlabPlan::kFoundCapacity),
                          layout.add<int>(kWarps * SlabPlan::kEdgeCapacity)};
      launch(executor, slab_gather_kernel<kOrder, kRank, Real>,
             {Index{blocks} * slabs.count, tuned::kThreads, layout.bytes()}, job, Interior(job),
             plan);
    }
  });
}

}  // namespace batten::detail::gpu
