// One launch for many jobs, each with a tiling of its own.
//
// A Body has the bounds kThreads and kBlocks, and run(share) for a block. Its Tiling has `blocks`,
// the number for one image, and `shared_bytes`.
#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include <batten/core/detail/buffer.hpp>
#include <batten/image/detail/job.hpp>

#include "kernels/core/primitives.cuh"
#include "kernels/image/gpu.hpp"

namespace batten::detail::image::gpu {

/// A block's work: one tile of one image.
template <class Tiling>
struct Share {
  const ResizeJob& job;
  const Tiling& tiling;
  Index image;
  unsigned tile;
};

template <class Tiling>
struct TiledJob {
  ResizeJob job;
  Tiling tiling;
  Index first_block;

  [[nodiscard]] BATTEN_DEVICE Share<Tiling> share() const {
    const auto block = static_cast<unsigned>(block_index() - first_block);
    const auto each = static_cast<unsigned>(tiling.blocks);
    return {job, tiling, block / each, block % each};
  }
};

/// A lone job travels in the launch, where it needs no copy and no registers.
template <class Body>
BATTEN_KERNEL(Body::kThreads, Body::kBlocks)
job_kernel(const TiledJob<typename Body::Tiling> job) {
  Body::run(job.share());
}

template <class Body>
BATTEN_KERNEL(Body::kThreads, std::max(1, Body::kBlocks * 3 / 4))
list_kernel(const TiledJob<typename Body::Tiling>* __restrict jobs, int count) {
  int low = 0;
  for (int high = count; high - low > 1;) {
    const int middle = (low + high) / 2;
    (jobs[middle].first_block <= block_index() ? low : high) = middle;
  }
  Body::run(jobs[low].share());
}

/// The rough cost of an image, in pixels read and written.
inline double pixels_of(const ResizeJob& job) {
  return (1 + job.rows.scale * job.columns.scale) * job.output.height * job.output.width;
}

/// tile(job, blocks) gives a job's Tiling, with about that many blocks to an image if it can.
template <class Body, class Tile>
void launch_jobs(const Executor& executor, std::span<const ResizeJob> jobs,
                 int blocks_per_multiprocessor, Tile tile) {
  using Tiled = TiledJob<typename Body::Tiling>;
  if (jobs.empty()) return;
  double pixels = 0;
  for (const ResizeJob& job : jobs) pixels += pixels_of(job) * static_cast<double>(job.count);
  const int wanted = device_limits(executor.device()).multiprocessors * blocks_per_multiprocessor;
  std::vector<Tiled> tiled;
  tiled.reserve(jobs.size());
  Launch shape{0, Body::kThreads, 0};
  for (const ResizeJob& job : jobs) {
    const auto tiling = tile(job, 1 + static_cast<int>(wanted * pixels_of(job) / pixels));
    tiled.push_back({job, tiling, shape.blocks});
    shape.blocks += tiling.blocks * job.count;
    shape.shared_bytes = std::max(shape.shared_bytes, tiling.shared_bytes);
  }
  if (tiled.size() == 1) return launch(executor, job_kernel<Body>, shape, tiled.front());
  const auto list = Buffer<Tiled>::uploaded(executor, tiled);
  launch(executor, list_kernel<Body>, shape, list.data(), static_cast<int>(tiled.size()));
}

}  // namespace batten::detail::image::gpu
