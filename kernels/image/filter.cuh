// Any filtering kind, with spans of any length and no scratch. A block takes a tile of the output.
// It runs the first pass on a chunk of input rows at a time, and each thread adds the chunk to its
// sums in order.
#pragma once

#include <algorithm>
#include <array>

#include <batten/image/detail/samples.hpp>

#include "kernels/core/shared.cuh"
#include "kernels/image/batch.cuh"
#include "kernels/image/tuning.hpp"

namespace batten::detail::image::gpu {

struct FilterTiling {
  static constexpr int kChunkSamples = tuning::filter::kThreads * tuning::filter::kInputRows;

  Index blocks;
  int shared_bytes;
  int across;
  int width_bits;  ///< A tile is 2^width_bits samples wide, and at least a pixel of four.
  int height;
};

template <class Kind>
class TileFilter {
 public:
  static constexpr int kThreads = tuning::filter::kThreads;
  static constexpr int kRows = tuning::filter::kOutputRows;

  BATTEN_DEVICE explicit TileFilter(const Share<FilterTiling>& share)
      : job_(share.job), image_(share.image), width_bits_(share.tiling.width_bits) {
    const auto across = static_cast<unsigned>(share.tiling.across);
    const int sample = (static_cast<int>(share.tile % across) << width_bits_) + column();
    x_ = sample / job_.channels;
    channel_ = sample % job_.channels;
    top_ = static_cast<int>(share.tile / across) * share.tiling.height;
    bottom_ = std::min(top_ + share.tiling.height, job_.output.height);
  }

  BATTEN_DEVICE void run() const {
    std::array<TapSpan, kRows> spans;
    std::array<typename Kind::Sum, kRows> sums;
    BATTEN_UNROLL
    for (int j = 0; j < kRows; ++j) {
      spans[j] = owns(j) ? job_.rows.spans[y(j)] : TapSpan{0, 0};
      sums[j] = empty_sum<Kind>(job_.rows, spans[j], job_.input.height);
    }
    const int end = job_.rows.spans[bottom_ - 1].end();
    const int chunk = FilterTiling::kChunkSamples >> width_bits_;
    for (int first = job_.rows.spans[top_].first; first < end; first += chunk) {
      filter_across(first, std::min(chunk, end - first));
      sync_block();
      BATTEN_UNROLL
      for (int j = 0; j < kRows; ++j) add_down(y(j), spans[j], first, first + chunk, sums[j]);
      sync_block();
    }
    BATTEN_UNROLL
    for (int j = 0; j < kRows; ++j) finish(j, spans[j], sums[j]);
  }

 private:
  [[nodiscard]] BATTEN_DEVICE int column() const {
    return thread_index() & ((1 << width_bits_) - 1);
  }
  [[nodiscard]] BATTEN_DEVICE int first_row() const { return thread_index() >> width_bits_; }
  [[nodiscard]] BATTEN_DEVICE int row_spacing() const { return kThreads >> width_bits_; }
  [[nodiscard]] BATTEN_DEVICE int y(int j) const { return top_ + first_row() + j * row_spacing(); }
  [[nodiscard]] BATTEN_DEVICE bool owns(int j) const {
    return x_ < job_.output.width && y(j) < bottom_;
  }

  [[nodiscard]] BATTEN_DEVICE typename Kind::Between& between(int row) const {
    constexpr SharedArray<typename Kind::Between> kChunk{0, FilterTiling::kChunkSamples};
    return kChunk[(row << width_bits_) + column()];
  }

  BATTEN_DEVICE void filter_across(int first, int count) const {
    if (x_ >= job_.output.width) return;
    constexpr int kAtOnce = tuning::filter::kRowsAtOnce;
    BATTEN_NO_UNROLL
    for (int row = first_row(); row < count; row += kAtOnce * row_spacing()) {
      std::array<const std::byte*, kAtOnce> rows;
      BATTEN_UNROLL
      for (int j = 0; j < kAtOnce; ++j)
        rows[j] = job_.input.row(image_, first + std::min(row + j * row_spacing(), count - 1));
      const auto results = samples_across<Kind>(job_, rows, x_, channel_);
      BATTEN_UNROLL
      for (int j = 0; j < kAtOnce; ++j) between(row + j * row_spacing()) = results[j];
    }
  }

  BATTEN_DEVICE void add_down(int y, TapSpan span, int first, int end,
                              typename Kind::Sum& sum) const {
    BATTEN_UNROLL_BY(2)
    for (int row = std::max(first, span.first); row < std::min(end, span.end()); ++row) {
      sum = Kind::add(sum, between(row - first),
                      weight_of<typename Kind::Weight>(job_.rows, y, row - span.first));
    }
  }

  BATTEN_DEVICE void finish(int j, TapSpan span, typename Kind::Sum sum) const {
    const std::uint32_t width = owns(j) ? job_.columns.spans[x_].count : 0;
    auto value = Kind::result(sum, width * span.count);
    if constexpr (kKnowsAlpha<Kind>) {
      if (job_.unpremultiply) {
        const int alpha = shuffle(int{value}, lane_index() | (job_.channels - 1));
        if (channel_ + 1 < job_.channels) value = unpremultiplied(value, alpha);
      }
    }
    if (owns(j)) store_sample(job_, job_.output.row(image_, y(j)), x_, channel_, value);
  }

  const ResizeJob& job_;
  Index image_;
  int width_bits_;
  int x_;
  int channel_;
  int top_;
  int bottom_;
};

template <class Kind>
struct FilterKernel {
  using Tiling = FilterTiling;

  static constexpr int kThreads = tuning::filter::kThreads;
  static constexpr int kBlocks = tuning::filter::kBlocks;

  BATTEN_DEVICE static void run(const Share<Tiling>& share) { TileFilter<Kind>(share).run(); }
};

}  // namespace batten::detail::image::gpu
