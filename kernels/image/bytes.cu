#include <algorithm>
#include <bit>
#include <cmath>

#include "kernels/image/bytes.cuh"
#include "kernels/image/launchers.hpp"

namespace batten::detail::image::gpu {
namespace {

namespace knobs = tuning::bytes;

/// What a run of outputs can read beyond its share of the axis, with both ends moved out to quads.
int overlap_of(const AxisTable& table) { return table.taps + 8; }

/// The most quads of inputs that so many outputs read.
int quads_for(const AxisTable& table, int outputs) {
  return (static_cast<int>(std::ceil((outputs - 1) * table.scale)) + overlap_of(table)) / 4;
}

/// The most outputs that read no more than that, which may be none.
int outputs_for(const AxisTable& table, int quads) {
  const int spare = 4 * quads + 3 - overlap_of(table);
  if (spare < 0) return 0;
  return 1 + static_cast<int>(std::min<double>(spare / std::max(table.scale, 1e-9), kMaxImageSide));
}

/// The shared memory of strips that are `width` wide.
StripTiling layout_for(const ResizeJob& job, int width, int chunks = 1) {
  StripTiling tiling{};
  tiling.width = width;
  tiling.across = ceil_div(job.output.width, width);
  tiling.ring_pitch = (width * job.channels / 4) | 1;
  tiling.ring_depth =
      static_cast<int>(std::bit_ceil(chunks * kChunkQuads + job.rows.quads_each - 1U));
  tiling.ring_room = tiling.ring_depth - (job.rows.quads_each - 1);
  SharedLayout layout;
  tiling.staged = layout.add<ByteSquare>(quads_for(job.columns, std::min(width, job.output.width)) *
                                         stage_pitch(job.channels));
  tiling.ring = layout.add<ByteSquare>(tiling.ring_depth * tiling.ring_pitch);
  tiling.shared_bytes = layout.bytes();
  return tiling;
}

/// Warps stage whole multiples of kWarpSize quads best.
int strip_width(const ResizeJob& job, int shared_bytes) {
  const int widest = std::min(knobs::kMostColumns, round_up(job.output.width, 4));
  int width = 4;
  for (int quads = kWarpSize; width < widest; quads += kWarpSize) {
    const int wider = std::clamp(outputs_for(job.columns, quads) / 4 * 4, 4, widest);
    const bool is_efficient = 4 * quads >= knobs::kWidthPerOverlap * overlap_of(job.columns);
    const int most_bytes = is_efficient ? std::min(shared_bytes, knobs::kUsualSharedBytes)
                                        : std::min(shared_bytes, 2 * knobs::kUsualSharedBytes);
    if (layout_for(job, wider).shared_bytes > most_bytes) break;
    width = wider;
    if (is_efficient &&
        (width >= knobs::kEnoughColumns || quads * job.channels >= knobs::kEnoughWords))
      break;
  }
  // The pass across takes kWarpSize columns at a time, and a few more would double its time.
  if (width > kWarpSize && width < 3 * kWarpSize / 2) width = kWarpSize;
  return round_up(ceil_div(job.output.width, ceil_div(job.output.width, width)), 4);
}

/// Deepens the ring, if there is room, until the pass down has work for every thread.
StripTiling strip_layout(const ResizeJob& job, int shared_bytes) {
  const int width = strip_width(job, shared_bytes);
  StripTiling tiling = layout_for(job, width);
  while (true) {
    const int chunks = tiling.ring_room / kChunkQuads;
    if (chunks * kChunkQuads * width >= knobs::kThreads * job.rows.scale) break;
    const StripTiling deeper = layout_for(job, width, chunks + 1);
    if (deeper.shared_bytes > std::min(shared_bytes, knobs::kUsualSharedBytes)) break;
    tiling = deeper;
  }
  return tiling;
}

/// A band reads a whole number of chunks, and more than it shares with the next.
int band_height(const ResizeJob& job, int bands) {
  const int fewest = quads_for(job.rows, ceil_div(job.output.height, bands));
  const int quads = round_up(std::max(fewest, overlap_of(job.rows) / 2), kChunkQuads);
  return std::clamp(outputs_for(job.rows, quads), 1, job.output.height);
}

}  // namespace

bool fits_byte_kernel(const Executor& executor, const ResizeJob& job) {
  return job.rows.quads != nullptr && job.columns.quads != nullptr &&
         layout_for(job, 4).shared_bytes <= device_limits(executor.device()).shared_bytes;
}

void filter_bytes(const Executor& executor, std::span<const ResizeJob> jobs) {
  const int shared_bytes = device_limits(executor.device()).shared_bytes;
  const auto tile = [&](const ResizeJob& job, int wanted) {
    StripTiling tiling = strip_layout(job, shared_bytes);
    tiling.height = band_height(job, ceil_div(wanted, tiling.across));
    tiling.blocks = Index{tiling.across} * ceil_div(job.output.height, tiling.height);
    return tiling;
  };
  const auto run = [&]<int C>() {
    launch_jobs<ByteKernel<C>>(executor, jobs, knobs::kBlocksPerMultiprocessor, tile);
  };
  switch (jobs.front().channels) {
    case 1: return run.operator()<1>();
    case 2: return run.operator()<2>();
    case 3: return run.operator()<3>();
    default: return run.operator()<4>();
  }
}

}  // namespace batten::detail::image::gpu
