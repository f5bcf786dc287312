// Pillow's 8-bit filter along one axis, where each output has hundreds of taps. A warp takes a
// pixel of the output and shares out its taps, since the sums are integers and may be taken in any
// order.
#pragma once

#include <array>
#include <cstdint>

#include <batten/image/detail/samples.hpp>

#include "kernels/image/batch.cuh"
#include "kernels/image/tuning.hpp"

namespace batten::detail::image::gpu {

struct PixelTiling {
  Index blocks;
  int shared_bytes = 0;
};

class LongSpanKernel {
 public:
  using Tiling = PixelTiling;

  static constexpr int kThreads = tuning::long_spans::kThreads;
  static constexpr int kBlocks = tuning::long_spans::kBlocks;
  static constexpr int kWarps = kThreads / kWarpSize;

  BATTEN_DEVICE static void run(const Share<Tiling>& share) {
    const ResizeJob& job = share.job;
    const Index pixel = Index{share.tile} * kWarps + thread_index() / kWarpSize;
    const auto y = static_cast<int>(pixel / job.output.width);
    const auto x = static_cast<int>(pixel % job.output.width);
    if (y >= job.output.height) return;
    const Sums sums = partial_sums(job, share.image, y, x);
    std::uint8_t own = 0;
    std::uint8_t alpha = 0;
    BATTEN_UNROLL
    for (int c = 0; c < kMaxChannels; ++c) {
      const std::uint8_t value = Kind::between(warp_sum(sums[c]));
      own = c == lane_index() ? value : own;
      alpha = c + 1 == job.channels ? value : alpha;
    }
    if (job.unpremultiply && lane_index() + 1 < job.channels) own = unpremultiplied(own, alpha);
    if (lane_index() < job.channels)
      store_sample(job, job.output.row(share.image, y), x, lane_index(), own);
  }

 private:
  using Kind = PillowFilter<std::uint8_t>;
  using Sums = std::array<Kind::Sum, kMaxChannels>;

  /// This lane's part. The other axis is an identity, whose span is one input or none.
  BATTEN_DEVICE static Sums partial_sums(const ResizeJob& job, Index image, int y, int x) {
    const TapSpan rows = job.rows.spans[y];
    const TapSpan columns = job.columns.spans[x];
    const bool goes_down = job.columns.is_identity;
    const auto* const weights =
        goes_down ? job.rows.weights_of<Kind::Weight>(y) : job.columns.weights_of<Kind::Weight>(x);
    Sums sums{};
    BATTEN_UNROLL_BY(4)
    for (int k = lane_index(); k < rows.count * columns.count; k += kWarpSize) {
      const std::byte* const row = job.input.row(image, rows.first + (goes_down ? k : 0));
      const int column = columns.first + (goes_down ? 0 : k);
      BATTEN_UNROLL
      for (int c = 0; c < kMaxChannels; ++c) {
        if (c < job.channels)
          sums[c] = Kind::add(sums[c], load_sample<Kind>(job, row, column, c), weights[k]);
      }
    }
    return sums;
  }

  BATTEN_DEVICE static Kind::Sum warp_sum(Kind::Sum sum) {
    BATTEN_UNROLL
    for (int mask = kWarpSize / 2; mask > 0; mask /= 2) sum += shuffle_xor(sum, mask);
    return sum;
  }
};

}  // namespace batten::detail::image::gpu
