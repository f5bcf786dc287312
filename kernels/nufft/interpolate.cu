// Interpolation is bound by scattering its results into the caller's order, at well under the
// memory's peak. In complex128, one 3-D tile also fills a multiprocessor's shared memory.
#include <algorithm>
#include <array>

#include "kernels/core/for_each.cuh"
#include "kernels/nufft/interpolate.cuh"
#include "kernels/nufft/launchers.hpp"

namespace batten::detail::nufft::gpu {
namespace {

namespace tuned = tuning::interpolation;

/// Beside the tile: the counts, the order, and what CUDA keeps for itself.
constexpr int kOtherBytes = 64 + 2 * tuned::kChunk;
constexpr int kReservedBytes = 1024;

int tile_cells(const GridLayout& layout) {
  return layout.tile_reach(0) * layout.tile_reach(1) * layout.tile_reach(2);
}

template <class Real, int Rank, int Width>
void interpolate_tiles(const Executor& executor, const InterpolationJob<Real>& job) {
  const int cells = tile_cells(job.gridding.layout);
  const int bytes = cells * int{sizeof(Complex<Real>)};
  const int limit = device_limits(executor.device()).shared_bytes;
  const int room = limit / tuned::kBlocks - kReservedBytes - kOtherBytes;
  const int most = Rank == 3 ? 1 : std::clamp(room / bytes, 1, tuned::kMostVectors);
  const int groups = ceil_div(job.vectors, most);
  const int vectors = ceil_div(job.vectors, groups);
  const bool fits = bytes + kOtherBytes <= limit;
  SharedLayout memory;
  const InterpolationShared<Real> shared{
      memory.add<int>(InterpolationShared<Real>::kBanks), memory.add<std::uint16_t>(tuned::kChunk),
      memory.add<Complex<Real>>(fits ? vectors * cells : 0), cells, vectors};
  launch(executor, interpolation_kernel<Real, Rank, Width>,
         {Index{job.chunks.count} * groups, tuned::kThreads, memory.bytes()}, job, shared);
}

}  // namespace

PerSlot<int> choose_tile(const Executor& executor, GridLayout layout, int cell_bytes) {
  if (layout.rank == 1) return {};
  if (layout.rank == 2) return {2, 0, 1};
  constexpr std::array<PerSlot<int>, 5> kLargestFirst = {
      {{2, 1, 1}, {1, 1, 1}, {1, 0, 1}, {1, 0, 0}, {0, 0, 0}}};
  const int limit = device_limits(executor.device()).shared_bytes;
  for (const PerSlot<int>& bits : kLargestFirst) {
    layout.tile_bits = bits;
    const int bytes = tile_cells(layout) * cell_bytes + kOtherBytes;
    const bool is_small = layout.bins_per_tile() <= tuned::kLeastBins;
    if (is_small ? bytes <= limit : (bytes + kReservedBytes) * tuned::kBlocks <= limit) return bits;
  }
  return kLargestFirst[1];
}

template <class Real>
void run(const Executor& executor, const InterpolationJob<Real>& job) {
  visit_footprint<Real>(job.gridding.layout, [&]<int Rank, int Width>() {
    if constexpr (Rank == 1) {
      for_each(executor, job.points, InterpolateOnLine<Real, Width>{job});
    } else {
      interpolate_tiles<Real, Rank, Width>(executor, job);
    }
  });
}

template void run(const Executor&, const InterpolationJob<float>&);
template void run(const Executor&, const InterpolationJob<double>&);

}  // namespace batten::detail::nufft::gpu
