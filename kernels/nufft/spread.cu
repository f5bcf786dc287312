// Spreading is most of a type 1's time, and the rate at which instructions issue bounds it. The
// FFT, which is the rest, is bound by memory.
#include <algorithm>
#include <bit>
#include <optional>

#include "kernels/core/for_each.cuh"
#include "kernels/nufft/launchers.hpp"
#include "kernels/nufft/spread.cuh"

namespace batten::detail::nufft::gpu {
namespace {

/// The most cells of a grid whose FFT costs little but its launches.
Index small_grid_cells(const Executor& executor) {
  return Index{device_limits(executor.device()).multiprocessors} * tuning::kSmallGridCells;
}

/// Spreads as many whole groups of vectors as there are from `first` on, and returns the next.
template <class Real, int Rank, int Width, int Vectors>
int spread_groups(const Executor& executor, const SpreadJob<Real>& job, int first) {
  const int groups = (job.strengths.vectors - first) / Vectors;
  if (groups == 0) return first;
  const Index tasks = Index{job.target.extra_parts.count} + job.target.segments.count();
  launch(executor, spread_kernel<Real, Rank, Width, Vectors>,
         {tasks * groups, kWarpSize, SpreadShape<Real, Rank, Width, Vectors>::shared().bytes}, job,
         first, Divisor(groups));
  return first + groups * Vectors;
}

/// How many vectors a warp takes together.
template <class Real, int Rank, int Width>
constexpr int kSharingVectors = std::bit_floor(static_cast<unsigned>(
    std::clamp(tuning::spread::kSumRegisters / SpreadShape<Real, Rank, Width, 1>::kSumRegisters, 1,
               tuning::spread::kMostVectors)));

}  // namespace

// Small grids all cost the same, so the finest wins, which spreads the points over the most warps.
double fft_cost(const Executor& executor, double cells) {
  return tuning::kTapsPerCell * std::max(cells, static_cast<double>(small_grid_cells(executor)));
}

bool prefers_pruned_fft(const Executor& executor, const GridLayout& layout) {
  return layout.rank == 3 && layout.cell_count() > small_grid_cells(executor);
}

int vectors_at_once(const Executor& executor, const GridLayout& layout, int cell_bytes,
                    std::optional<Index> batch) {
  if (!batch)
    return layout.cell_count() <= small_grid_cells(executor) ? tuning::kSmallGridVectors : 1;
  const Index bytes = std::min<Index>(
      tuning::kGroupBytes, device_limits(executor.device()).memory_bytes / tuning::kGroupsInMemory);
  const Index fitting =
      std::clamp<Index>(bytes / cell_bytes / layout.cell_count(), 1, tuning::kMostGroupVectors);
  return static_cast<int>(std::min<Index>(*batch, std::bit_floor(static_cast<unsigned>(fitting))));
}

Segments choose_segments(const Executor& executor, const GridLayout& layout, Index points,
                         int cell_bytes) {
  namespace tuned = tuning::spread;
  const Index bins = Index{layout.bins(0)} * layout.bins(1) * layout.bins(2);
  const int wanted =
      device_limits(executor.device()).multiprocessors * tuned::kSegmentsPerMultiprocessor;
  const int deepest = std::min(tuned::kSegmentPlanes >> layout.bin_bits[0], layout.bins(0));
  const auto layers = static_cast<int>(std::clamp<Index>(bins / wanted, 1, deepest));
  const Index mean = points * (layers + layout.bins_behind(0)) / bins;
  const Index least = Index{tuned::least_part_per_byte(layout.rank)} * cell_bytes;
  const Index per_source = std::clamp<Index>(std::max(2 * mean, points / tuned::kFewestParts),
                                             least, tuned::kGreatestPart);
  const int sources = (1 + layout.bins_behind(1)) * (1 + layout.bins_behind(2));
  return {layout, layers, static_cast<int>(std::min(mean, per_source)) * sources,
          static_cast<int>(per_source) * sources};
}

template <class Real>
void run(const Executor& executor, const SpreadJob<Real>& job) {
  const SpreadTarget<Real>& target = job.target;
  visit_footprint<Real>(job.gridding.layout, [&]<int Rank, int Width>() {
    constexpr int kVectors = kSharingVectors<Real, Rank, Width>;
    const int rest = spread_groups<Real, Rank, Width, kVectors>(executor, job, 0);
    spread_groups<Real, Rank, Width, 1>(executor, job, rest);
  });
  if (target.extra_parts.count == 0) return;
  for_each(executor, job.strengths.vectors * target.partial_cells(),
           AddParts<Real>{target, Divisor(target.segments.cell_count()),
                          Divisor(target.extra_parts.count)});
}

template void run(const Executor&, const SpreadJob<float>&);
template void run(const Executor&, const SpreadJob<double>&);

}  // namespace batten::detail::nufft::gpu
