// One launch for many jobs, each with a tiling of its own, and the stores that their kernels share.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include <batten/image/detail/samples.hpp>

#include "kernels/core/primitives.cuh"
#include "src/core/buffer.hpp"

namespace batten::detail::gpu {

/// A Tiling has `blocks`, the number for one image, and `shared_bytes`.
template <class Tiling>
struct TiledJob {
  ResizeJob job;
  Tiling tiling;
  Index first_block;
};

/// A block's share: one tile of one image.
template <class Tiling>
struct Share {
  const ResizeJob& job;
  const Tiling& tiling;
  Index image;
  unsigned tile;
};

/// A lone job travels in the launch itself, which saves a copy.
template <class Tiling>
struct JobBatch {
  TiledJob<Tiling> first;
  const TiledJob<Tiling>* all;
  int count;

  [[nodiscard]] BATTEN_DEVICE Share<Tiling> share() const {
    int low = 0;
    for (int high = count; high - low > 1;) {
      const int middle = (low + high) / 2;
      (all[middle].first_block <= block_index() ? low : high) = middle;
    }
    const TiledJob<Tiling>& own = low == 0 ? first : all[low];
    const auto block = static_cast<unsigned>(block_index() - own.first_block);
    const auto each = static_cast<unsigned>(own.tiling.blocks);
    return {own.job, own.tiling, block / each, block % each};
  }
};

/// The rough cost of an image, in samples read and written.
inline double samples_of(const ResizeJob& job) {
  return (1 + job.rows.step * job.columns.step) * job.output.height * job.output.width;
}

/// tile(job, blocks) gives a job's Tiling, with about that many blocks to an image if it can.
template <class Tiling, class Tile>
void launch_jobs(const Executor& executor, void (*kernel)(JobBatch<Tiling>), int threads,
                 int blocks_per_multiprocessor, std::span<const ResizeJob> jobs, Tile tile) {
  double samples = 0;
  for (const ResizeJob& job : jobs) samples += samples_of(job) * static_cast<double>(job.count);
  const int wanted = device_limits(executor.device()).multiprocessors * blocks_per_multiprocessor;
  std::vector<TiledJob<Tiling>> tiled;
  tiled.reserve(jobs.size());
  Launch shape{0, threads, 0};
  for (const ResizeJob& job : jobs) {
    const Tiling tiling = tile(job, 1 + static_cast<int>(wanted * samples_of(job) / samples));
    tiled.push_back({job, tiling, shape.blocks});
    shape.blocks += tiling.blocks * job.count;
    shape.shared_bytes = std::max(shape.shared_bytes, tiling.shared_bytes);
  }
  const Buffer<TiledJob<Tiling>> all(executor, jobs.size() > 1 ? std::ssize(jobs) : 0);
  if (all.size() > 0) copy_bytes(executor, tiled.data(), all.data(), all.size() * sizeof(tiled[0]));
  launch(executor, kernel, shape, {tiled.front(), all.data(), static_cast<int>(jobs.size())});
}

template <class T>
struct alignas(4 * sizeof(T)) Quad {
  std::array<T, 4> samples;
};

/// Calls visit(i, x, channel) for the four samples of an output row from `first` on.
template <class Visit>
BATTEN_DEVICE void for_each_in_quad(int channels, int first, Visit visit) {
  int x = first / channels;
  int channel = first - x * channels;
  BATTEN_UNROLL
  for (int i = 0; i < 4; ++i) {
    visit(i, x, channel);
    channel = channel + 1 == channels ? 0 : channel + 1;
    x += channel == 0 ? 1 : 0;
  }
}

/// Writes the four samples from `first` on, or as many as there are, in rows of one image.
template <class T>
class QuadWriter {
 public:
  BATTEN_DEVICE QuadWriter(const ResizeJob& job, Index image, int first)
      : job_(job),
        top_(job.output.row(image, 0)),
        row_stride_(job.output.row_stride),
        first_(first),
        is_whole_(job.output.is_packed && first + 4 <= job.output.width * job.channels) {}

  BATTEN_DEVICE void write(int y, const Quad<T>& quad) const {
    std::byte* const row = top_ + y * row_stride_;
    if (!is_whole_) {
      return for_each_in_quad(job_.channels, first_, [&](int i, int x, int channel) {
        if (x < job_.output.width) store_sample(job_, row, x, channel, quad.samples[i]);
      });
    }
    T* const address = reinterpret_cast<T*>(row) + first_;
    if (reinterpret_cast<std::uintptr_t>(address) % sizeof(quad) == 0) {
      *reinterpret_cast<Quad<T>*>(address) = quad;
      return;
    }
    BATTEN_UNROLL
    for (int i = 0; i < 4; ++i) address[i] = quad.samples[i];
  }

 private:
  const ResizeJob& job_;
  std::byte* top_;
  Index row_stride_;
  int first_;
  bool is_whole_;
};

}  // namespace batten::detail::gpu
