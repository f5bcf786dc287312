#include <algorithm>

#include "kernels/core/for_each.cuh"
#include "kernels/nufft/launchers.hpp"
#include "kernels/nufft/spread.cuh"

namespace batten::detail::nufft::gpu {
namespace {

/// The most cells of a grid whose FFT costs little but its launches.
Index small_grid_cells(const Executor& executor) {
  return Index{device_limits(executor.device()).multiprocessors} * tuning::kSmallGridCells;
}

}  // namespace

// Small grids all cost the same, so the finest wins, which spreads the points over the most warps.
double fft_cost(const Executor& executor, double cells) {
  return tuning::kTapsPerCell * std::max(cells, static_cast<double>(small_grid_cells(executor)));
}

bool prefers_pruned_fft(const Executor& executor, const GridLayout& layout) {
  return layout.rank == 3 && layout.cell_count() > small_grid_cells(executor);
}

int vectors_at_once(const Executor& executor, const GridLayout& layout) {
  return layout.cell_count() <= small_grid_cells(executor) ? tuning::kSmallGridVectors : 1;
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
    const Launch shape{Index{target.extra_parts.count} + target.segments.count(), kWarpSize,
                       SpreadShape<Real, Rank, Width>::shared().bytes};
    launch(executor, spread_kernel<Real, Rank, Width>, shape, job);
  });
  const Index cells = target.segments.cell_count();
  if (target.extra_parts.count > 0)
    for_each(executor, target.extra_parts.count * cells, AddParts<Real>{target, Divisor(cells)});
}

template void run(const Executor&, const SpreadJob<float>&);
template void run(const Executor&, const SpreadJob<double>&);

}  // namespace batten::detail::nufft::gpu
