#include <cstdlib>

#include <batten/core/detail/atomic.hpp>
#include <batten/ndimage/detail/taps.hpp>

#include "kernels/core/cub.hpp"
#include "kernels/ndimage/point_sort.cuh"
#include "kernels/ndimage/tuning.hpp"

namespace batten::detail::ndimage::gpu {
namespace {

namespace tuned = tuning::point_sort;

constexpr int kPerBlock = tuned::kThreads * tuned::kPointsAtOnce;

/// Counts a thread's few points, from `first` on and before `end`, in their bins. It calls
/// f(point, position, the count that it found) for each.
template <class F>
BATTEN_DEVICE void count_some(const PointSort& sort, int first, int end, F f) {
  constexpr int kCount = tuned::kPointsAtOnce;
  const auto point = [&](int i) { return first + i * tuned::kThreads; };
  const auto x = sort.table.read<double, kCount * kSortedRank>([&](int j) {
    return std::min(point(j / kSortedRank), end - 1) * sort.reordering.table_stride +
           j % kSortedRank * sort.coordinate_stride;
  });
  std::array<std::uint32_t, kCount> found{};
  BATTEN_UNROLL
  for (int i = 0; i < kCount; ++i) {
    auto chunk = static_cast<std::uint32_t>(point(i));
    sort.chunk.divide(chunk);
    const Index counter = chunk * sort.bins.count + sort.bins.holding(piece_of<kSortedRank>(x, i));
    if (point(i) < end) found[i] = atomic_add(sort.counters + counter, 1);
  }
  BATTEN_UNROLL
  for (int i = 0; i < kCount; ++i) {
    if (point(i) < end) f(point(i), piece_of<kSortedRank>(x, i), static_cast<int>(found[i]));
  }
}

BATTEN_DEVICE int first_point() {
  return static_cast<int>(block_index()) * kPerBlock + thread_index();
}

/// Additions to one counter take turns, so it gives up once a bin has more than `most` points.
/// Whether that happens does not depend on the order of the threads.
BATTEN_KERNEL(tuned::kThreads, tuned::kBlocks)
count_kernel(const PointSort sort, const int stride, const int most) {
  const Reordering& reordering = sort.reordering;
  if (!reordering.is_found_in(sort.table)) return;
  BATTEN_NO_UNROLL
  for (int first = first_point(); first < reordering.points; first += stride) {
    const bool is_crowded = atomic_load(reordering.is_crowded) != 0;
    count_some(sort, first, reordering.points, [&](int, const SortedPosition&, int found) {
      if (found == most) atomic_store(reordering.is_crowded, 1);
    });
    if (is_crowded) return;
  }
}

BATTEN_KERNEL(tuned::kThreads, tuned::kBlocks)
place_kernel(const PointSort sort, const int stride, const int begin, const int end) {
  if (!sort.reordering.is_remedied(sort.table)) return;
  BATTEN_NO_UNROLL
  for (int first = begin + first_point(); first < end; first += stride) {
    count_some(sort, first, end, [&](int point, const SortedPosition& x, int place) {
      sort.sorted.write(place - begin, x, point);
    });
  }
}

int blocks_for(const Executor& executor) {
  return device_limits(executor.device()).multiprocessors * tuned::kBlocks;
}

}  // namespace

Bins::Bins(const Gather& job) {
  std::array<int, kSortedRank> fastest{0, 1, 2};
  std::ranges::sort(fastest, {}, [&](int r) { return std::abs(job.space.axes[r].stride); });
  for (const int r : fastest) {
    const Index side =
        r == fastest[0] ? tuned::kBinBytes / size_of(job.input().type) : tuned::kBinSide;
    const Index along = ceil_div(job.space.axes[r].length, side);
    axes.at(r) = {1 / static_cast<float>(side), static_cast<int>(along), static_cast<int>(count)};
    count *= along;
  }
}

void count_points(const Executor& executor, const PointSort& sort) {
  const Index chunk = sort.chunk.value();
  const Index counters = ceil_div<Index>(sort.reordering.points, chunk) * sort.bins.count;
  const auto most = static_cast<int>(
      std::max(chunk / tuned::kFewestBins, chunk / sort.bins.count * tuned::kMostMeans));
  const int blocks = blocks_for(executor);
  zero_bytes(executor, sort.reordering.is_crowded, sizeof(int));
  zero_bytes(executor, sort.counters, counters * sizeof(std::uint32_t));
  launch(executor, count_kernel, {blocks, tuned::kThreads}, sort, blocks * kPerBlock, most);
  exclusive_sum(executor, sort.counters, counters);
}

void place_points(const Executor& executor, const PointSort& sort, int begin) {
  const int blocks = blocks_for(executor);
  launch(executor, place_kernel, {blocks, tuned::kThreads}, sort, blocks * kPerBlock, begin,
         sort.chunk_end(begin));
}

}  // namespace batten::detail::ndimage::gpu
