#include <algorithm>
#include <vector>

#include "kernels/image/filter.cuh"
#include "kernels/image/interpolate.cuh"
#include "kernels/image/launchers.hpp"

namespace batten::detail::gpu {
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

RunTiling run_tiling(const ResizeJob& job, int wanted) {
  namespace knobs = tuning::interpolate;
  const int quads = job.output.is_packed ? ceil_div(job.output.width * job.channels, 4)
                                         : ceil_div(job.output.width, 4) * job.channels;
  const Index spare = Index{quads} * job.output.height / knobs::kThreads / wanted;
  const auto run = static_cast<int>(std::clamp<Index>(spare, 1, knobs::kLongestRun));
  const Index threads = Index{quads} * ceil_div(job.output.height, run);
  return {ceil_div<Index>(threads, knobs::kThreads), 0, Divisor(quads), run};
}

template <class Kind>
void run_jobs(const Executor& executor, std::span<const ResizeJob> jobs) {
  if constexpr (requires { &Kind::result; }) {
    launch_jobs<FilterKernel<Kind>>(executor, jobs, tuning::filter::kBlocksPerMultiprocessor,
                                    filter_tiling);
  } else {
    launch_jobs<RunKernel<Kind>>(executor, jobs, tuning::interpolate::kBlocksPerMultiprocessor,
                                 run_tiling);
  }
}

void run_pillow_bytes(const Executor& executor, std::span<const ResizeJob> jobs) {
  std::vector<ResizeJob> fitting;
  std::vector<ResizeJob> others;
  for (const ResizeJob& job : jobs)
    (fits_byte_kernel(executor, job) ? fitting : others).push_back(job);
  if (!fitting.empty()) filter_bytes(executor, fitting);
  run_jobs<PillowFilter<std::uint8_t>>(executor, others);
}

}  // namespace

void resize(const Executor& executor, Scheme scheme, ElementType type,
            std::span<const ResizeJob> jobs) {
  if (scheme == Scheme::pillow && type == ElementType::uint8)
    return run_pillow_bytes(executor, jobs);
  visit_kind(scheme, type, [&](auto kind) { run_jobs<decltype(kind)>(executor, jobs); });
}

}  // namespace batten::detail::gpu
