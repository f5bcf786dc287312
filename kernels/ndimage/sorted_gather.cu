// A Gather of points that lie far apart, which are first sorted so that a block's taps stay in its
// cache.
//
// At order 3, the sort is what bounds the call.
#include <algorithm>

#include <batten/core/detail/buffer.hpp>

#include "kernels/ndimage/point_sort.cuh"
#include "kernels/ndimage/tuning.hpp"

namespace batten::detail::ndimage::gpu {
namespace {

namespace tuned = tuning::reordering;

constexpr int kWarps = tuned::kThreads / kWarpSize;

struct SortedPlan {
  Reordering reordering;
  SortedPoints sorted;
  int count;
  int blocks;
  SharedArray<int> edges;
};

/// Blocks take runs of the sorted points in turn.
template <class V>
BATTEN_KERNEL(tuned::kThreads, tuned::kBlocks<V>)
sorted_gather_kernel(const Gather job, const SortedPlan plan) {
  if (!plan.reordering.is_remedied(job.positions.table)) return;
  const auto point_at = [&](int at) { return plan.sorted.read(at, plan.reordering.output_stride); };
  using Warp = ReorderedWarp<V, decltype(point_at)>;
  Warp warp(job, point_at, plan.edges);

  const int team = lane_index() / Warp::kTeam;
  const int stride = plan.blocks * tuned::kRun;
  BATTEN_NO_UNROLL
  for (int begin = static_cast<int>(block_index()) * tuned::kRun; begin < plan.count;
       begin += stride) {
    const int end = std::min(begin + tuned::kRun, plan.count);
    int first = begin + thread_index() / kWarpSize * Warp::kTeams;
    const auto next = [&] {
      const int place = first + team;
      first += kWarps * Warp::kTeams;
      if (first + team < end) plan.sorted.prefetch_record(first + team);
      return team < Warp::kTeams && place < end ? place : WarpStack::kNothing;
    };
    warp.take([&] { return first < end; }, next, begin + stride >= plan.count);
  }
}

template <class V>
void gather_chunks(const Executor& executor, const Gather& job, const PointSort& sort) {
  const int blocks = device_limits(executor.device()).multiprocessors * tuned::kBlocks<V>;
  SharedLayout layout;
  const auto edges = layout.add<int>(kWarps * kReorderedEdgeCapacity);
  for (int begin = 0; begin < sort.reordering.points; begin = sort.chunk_end(begin)) {
    place_points(executor, sort, begin);
    launch(executor, sorted_gather_kernel<V>, {blocks, tuned::kThreads, layout.bytes()}, job,
           SortedPlan{sort.reordering, sort.sorted, sort.chunk_end(begin) - begin, blocks, edges});
  }
}

Index sample_count(const Gather& job) {
  Index count = 1;
  for (int r = 0; r < kSortedRank; ++r) count *= job.space.axes[r].length;
  return count;
}

}  // namespace

bool try_sorted_gather(const Executor& executor, const Gather& job, const Reordering& reordering) {
  const Bins bins(job);
  if (bins.count > Bins::kMost) return false;
  const Source table = job.positions.table;
  const Index samples = sample_count(job);
  const Index points = reordering.points;
  const int record_bytes = SortedPoints::record_bytes(table.type);

  // Of the scratch, one share is for the counters and one for their sum. The records get the rest.
  constexpr int kShares = 16;
  const Index share = std::max(samples, points) * size_of(job.input().type) / kShares;
  const Index most = std::min({samples / tuned::kSamplesPerPoint, Index{tuned::kLargestChunk},
                               (kShares - 2) * share / record_bytes});
  const Index chunks = ceil_div(points, std::max<Index>(most, 1));
  if (chunks * bins.count * Index{sizeof(std::uint32_t)} > share) return false;

  const Index chunk = ceil_div(points, chunks);
  const Buffer<std::byte> records(executor, chunk * record_bytes);
  const Buffer<std::uint32_t> counters(executor, chunks * bins.count);
  const PointSort sort{reordering,     table,           job.positions.coordinate_stride, bins,
                       Divisor(chunk), counters.data(), {records.data(), table.type}};
  count_points(executor, sort);
  visit_variant<false>(job, [&]<class V>(V) {
    if constexpr (remedy_for(V::kOrder, V::kRank) == Remedy::sorting)
      gather_chunks<V>(executor, job, sort);
  });
  return true;
}

}  // namespace batten::detail::ndimage::gpu
