#include <algorithm>
#include <type_traits>
#include <vector>

#include "kernels/image/filter.cuh"
#include "kernels/image/interpolate.cuh"
#include "kernels/image/launchers.hpp"
#include "kernels/image/long_spans.cuh"

namespace batten::detail::image::gpu {
namespace {

/// Starts from a warp's width, and gives up height and then width for more blocks.
FilterTiling filter_tiling(const ResizeJob& job, int wanted) {
  constexpr int kTallest = tuning::filter::kOutputRows * tuning::filter::kThreads / kWarpSize;
  const int samples = job.output.width * job.channels;
  FilterTiling tiling{0, FilterTiling::kChunkSamples * 4, 0, 5, kTallest};
  while (true) {
    tiling.across = ceil_div(samples, 1 << tiling.width_bits);
    tiling.blocks = Index{tiling.across} * ceil_div(job.output.height, tiling.height);
    if (tiling.blocks >= wanted || tiling.width_bits == 2) return tiling;
    if (tiling.height > 1) {
      tiling.height /= 2;
    } else {
      --tiling.width_bits;
    }
  }
}

/// `rows` counts those of all blocks together.
int run_length(Index rows, int wanted) {
  namespace knobs = tuning::interpolate;
  const Index shortest =
      std::clamp<Index>(rows * knobs::kBlocksGivenUp / wanted, 1, knobs::kShortRun);
  return static_cast<int>(std::clamp<Index>(rows / wanted, shortest, knobs::kLongestRun));
}

RunTiling run_tiling(const ResizeJob& job, int wanted) {
  namespace knobs = tuning::interpolate;
  constexpr int kWarps = knobs::kThreads / kWarpSize;
  const int quads = job.output.is_packed ? ceil_div(job.output.width * job.channels, 4)
                                         : ceil_div(job.output.width, 4) * job.channels;
  const int across = ceil_div(quads, kWarpSize);
  const int run = run_length(Index{across} * job.output.height / kWarps, wanted);
  const bool skips_rows = job.rows.scale > job.rows.taps;
  return {.blocks = ceil_div<Index>(Index{across} * ceil_div(job.output.height, run), kWarps),
          .shared_bytes = 0,
          .quads = quads,
          .across = across,
          .run = run,
          .rows_ahead = skips_rows || job.rows.scale < 1
                            ? 0
                            : static_cast<int>(knobs::kRowsAhead * job.rows.scale)};
}

template <class Kind>
void filter_tiles(const Executor& executor, std::span<const ResizeJob> jobs) {
  launch_jobs<FilterKernel<Kind>>(executor, jobs, tuning::filter::kBlocksPerMultiprocessor,
                                  filter_tiling);
}

template <class Kind>
void walk_runs(const Executor& executor, std::span<const ResizeJob> jobs) {
  launch_jobs<RunKernel<Kind>>(executor, jobs, tuning::interpolate::kBlocksPerMultiprocessor,
                               run_tiling);
}

/// Whether the job filters only one axis, with many taps. In a pass down, a warp's loads share no
/// sector, so there must be few columns.
bool has_long_spans(const ResizeJob& job) {
  namespace knobs = tuning::long_spans;
  if (job.rows.is_identity) return job.columns.taps >= knobs::kFewestTaps;
  return job.columns.is_identity && job.rows.taps >= knobs::kFewestTaps &&
         job.output.width <= knobs::kWidestPassDown;
}

PixelTiling pixel_tiling(const ResizeJob& job, int /*wanted*/) {
  return {ceil_div<Index>(Index{job.output.height} * job.output.width, LongSpanKernel::kWarps)};
}

void filter_8_bits(const Executor& executor, std::span<const ResizeJob> jobs) {
  std::vector<ResizeJob> long_spans;
  std::vector<ResizeJob> strips;
  std::vector<ResizeJob> tiles;
  for (const ResizeJob& job : jobs) {
    if (fits_byte_kernel(executor, job)) {
      strips.push_back(job);
    } else {
      (has_long_spans(job) ? long_spans : tiles).push_back(job);
    }
  }
  launch_jobs<LongSpanKernel>(executor, long_spans, 1, pixel_tiling);
  if (!strips.empty()) filter_bytes(executor, strips);
  filter_tiles<PillowFilter<std::uint8_t>>(executor, tiles);
}

bool has_small_cells(const ResizeJob& job) {
  return Index{job.rows.taps} * job.columns.taps <= tuning::interpolate::kLargestCell;
}

template <class Kind>
void run_jobs(const Executor& executor, std::span<const ResizeJob> jobs) {
  using Sample = typename Kind::Sample;
  if constexpr (std::is_same_v<Kind, PillowFilter<std::uint8_t>>) {
    filter_8_bits(executor, jobs);
  } else if constexpr (std::is_same_v<Kind, PillowFilter<Sample>> ||
                       std::is_same_v<Kind, PillowReduce>) {
    filter_tiles<Kind>(executor, jobs);
  } else if constexpr (Kind::kTaps == 0 && !kIsOrderedMean<Kind>) {
    // NOLINTNEXTLINE(modernize-use-ranges): nvcc 12.1 rejects the ranges form here.
    if (std::all_of(jobs.begin(), jobs.end(), has_small_cells))
      return walk_runs<Kind>(executor, jobs);
    filter_tiles<Kind>(executor, jobs);
  } else {
    walk_runs<Kind>(executor, jobs);
  }
}

}  // namespace

void resize(const Executor& executor, Scheme scheme, ElementType type,
            std::span<const ResizeJob> jobs) {
  visit_kind(scheme, type, [&](auto kind) { run_jobs<decltype(kind)>(executor, jobs); });
}

bool prefers_separate_passes(const Executor& executor, Index pixels, double row_scale,
                             double column_scale) {
  namespace knobs = tuning::long_spans;
  const Index multiprocessors = device_limits(executor.device()).multiprocessors;
  return std::min(row_scale, column_scale) >= knobs::kLeastScale &&
         pixels <= multiprocessors * knobs::kMostPixelsPerMultiprocessor;
}

}  // namespace batten::detail::image::gpu
