// Pillow's 8-bit filters by four-byte dot products, which are exact with each weight cut in three.
//
// A block walks down a strip of the output, a chunk of input rows at a time:
//   stage    a thread takes four pixels of four rows into shared memory, a square to each channel;
//   across   a thread makes one output column of four rows, and puts a word a channel into a ring;
//   down     a thread makes four pixels' worth of an output row.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

#include "kernels/core/shared.cuh"
#include "kernels/image/batch.cuh"
#include "kernels/image/byte_words.cuh"
#include "kernels/image/tuning.hpp"

namespace batten::detail::image::gpu {

/// A chunk has four rows for each warp.
inline constexpr int kChunkQuads = tuning::bytes::kThreads / kWarpSize;

/// The squares from one quad of staged pixels to the next. Odd pitches spread lanes over the banks.
BATTEN_INLINE constexpr int stage_pitch(int channels) { return channels * kChunkQuads + 1; }

struct StripTiling {
  Index blocks;
  int shared_bytes;
  int across;
  int width;  ///< A multiple of 4.
  int height;
  SharedArray<ByteSquare> staged;
  SharedArray<ByteSquare> ring;
  int ring_pitch;  ///< The squares from one quad of rows to the next.
  int ring_depth;  ///< In quads of rows, and a power of two.
  int ring_room;   ///< The quads that it can take before the pass down must run.
};

/// The input of a strip, as one thread stages it.
template <int C>
class StripReader {
 public:
  BATTEN_DEVICE StripReader(const ResizeJob& job, const StripTiling& tiling, Index image, int left,
                            int right)
      : job_(job),
        staged_(tiling.staged),
        first_quad_(job.columns.quads_of(left)->first_quad()),
        quads_(read_only(job.columns.quads_of(right - 1)).last_quad() + 1 - first_quad_),
        corner_(job.input.row(image, 0)) {}

  /// Stages the chunk from a quad of rows on. What lies beyond the image, or from row `end` on, may
  /// be anything: its weight is 0.
  BATTEN_DEVICE void stage(int chunk, int end) const {
    const int first = 4 * (chunk + warp());
    if (first >= end) return;
    const Index stride = job_.input.row_stride;
    const std::byte* const start = corner_ + first * stride + kQuadBytes * first_quad_;
    const bool is_aligned = (reinterpret_cast<std::uintptr_t>(start) | stride) % 4 == 0;
    if (!job_.input.is_packed || !has_room(start) || !has_room(start + 3 * stride)) {
      stage_bytes(first, end);
    } else if (is_aligned) {
      stage_words<true>(start);
    } else {
      stage_words<false>(start);
    }
  }

  /// Starts fetching the rows that stage() will want.
  BATTEN_DEVICE void prefetch_chunk(int chunk, int end) const {
    constexpr int kLine = 128;
    const int row = 4 * (chunk + warp()) + lane_index() % 4;
    const int last = std::min(4 * (first_quad_ + quads_), job_.input.width) * C - 1;
    if (row >= end || !job_.input.is_packed) return;
    for (int at = 4 * C * first_quad_ + lane_index() / 4 * kLine; at < last + kLine;
         at += 8 * kLine)
      prefetch_far(corner_ + row * job_.input.row_stride + std::min(at, last));
  }

  [[nodiscard]] BATTEN_DEVICE ByteSquare square(int quad, int channel, int rows) const {
    return staged_[(quad - first_quad_) * stage_pitch(C) + channel * kChunkQuads + rows];
  }

 private:
  static constexpr Index kQuadBytes = Index{4} * C;

  [[nodiscard]] BATTEN_DEVICE static int warp() { return thread_index() / kWarpSize; }

  /// Whether the words that cover the strip in a row are all inside the input.
  [[nodiscard]] BATTEN_DEVICE bool has_room(const std::byte* start) const {
    const auto address = reinterpret_cast<std::intptr_t>(start);
    return (address & ~3) >= job_.input_begin &&
           ((address + 3) & ~3) + kQuadBytes * quads_ <= job_.input_end;
  }

  template <bool Aligned>
  BATTEN_DEVICE static PixelWords<C> load_words(const std::byte* address) {
    const unsigned shift = Aligned ? 0 : reinterpret_cast<std::uintptr_t>(address) % 4;
    const auto* const from = reinterpret_cast<const std::uint32_t*>(address - shift);
    std::array<std::uint32_t, C + 1> loaded;
    BATTEN_UNROLL
    for (int i = 0; i <= C; ++i) loaded[i] = i < C || shift != 0 ? read_only(from + i) : 0;
    PixelWords<C> words;
    BATTEN_UNROLL
    for (int i = 0; i < C; ++i)
      words[i] =
          Aligned ? loaded[i] : pick_bytes(loaded[i], loaded[i + 1], 0x3210 + 0x1111 * shift);
    return words;
  }

  template <bool Aligned>
  BATTEN_DEVICE void stage_words(const std::byte* start) const {
    BATTEN_NO_UNROLL
    for (int quad = lane_index(); quad < quads_; quad += kWarpSize) {
      std::array<PixelWords<C>, 4> rows;
      BATTEN_UNROLL
      for (int j = 0; j < 4; ++j)
        rows[j] = split_channels<C>(
            load_words<Aligned>(start + j * job_.input.row_stride + kQuadBytes * quad));
      put(quad, rows);
    }
  }

  BATTEN_DEVICE void stage_bytes(int first, int end) const {
    BATTEN_NO_UNROLL
    for (int quad = lane_index(); quad < quads_; quad += kWarpSize) {
      std::array<PixelWords<C>, 4> rows{};
      BATTEN_UNROLL_BY(2)
      for (int pixel = 3; pixel >= 0; --pixel) {
        const int x = std::min(4 * (first_quad_ + quad) + pixel, job_.input.width - 1);
        BATTEN_UNROLL
        for (int i = 0; i < 4 * C; ++i) {
          const std::byte* const row =
              corner_ + std::min(first + i / C, end - 1) * job_.input.row_stride;
          const auto* const byte =
              reinterpret_cast<const std::uint8_t*>(row + job_.input.offset(x, i % C));
          rows[i / C][i % C] = (rows[i / C][i % C] << 8U) | read_only(byte);
        }
      }
      put(quad, rows);
    }
  }

  BATTEN_DEVICE void put(int quad, std::array<PixelWords<C>, 4>& rows) const {
    if (C % 2 == 0 && job_.premultiply) {
      BATTEN_UNROLL
      for (PixelWords<C>& row : rows)
        apply_alpha<C>(row,
                       [](unsigned value, unsigned alpha) { return premultiplied(value, alpha); });
    }
    BATTEN_UNROLL
    for (int c = 0; c < C; ++c) {
      staged_[quad * stage_pitch(C) + c * kChunkQuads + warp()] = {
          {rows[0][c], rows[1][c], rows[2][c], rows[3][c]}};
    }
  }

  const ResizeJob& job_;
  SharedArray<ByteSquare> staged_;
  int first_quad_;
  int quads_;
  const std::byte* corner_;
};

template <int C>
class StripFilter {
 public:
  BATTEN_DEVICE explicit StripFilter(const Share<StripTiling>& share)
      : job_(share.job), tiling_(share.tiling), image_(share.image) {
    const auto across = static_cast<unsigned>(tiling_.across);
    left_ = static_cast<int>(share.tile % across) * tiling_.width;
    right_ = std::min(left_ + tiling_.width, job_.output.width);
    top_ = static_cast<int>(share.tile / across) * tiling_.height;
    bottom_ = std::min(top_ + tiling_.height, job_.output.height);
  }

  BATTEN_DEVICE void run() const {
    const StripReader<C> reader(job_, tiling_, image_, left_, right_);
    const int spacing = kThreads / quads();
    const int quad = thread_index() % quads();
    int y = thread_index() < spacing * quads() ? top_ + thread_index() / quads() : bottom_;
    const int last = read_only(job_.rows.quads_of(bottom_ - 1)).last_quad();
    const int end = std::min(4 * last + 4, job_.input.height);
    int filled = 0;
    for (int chunk = job_.rows.quads_of(top_)->first_quad(); chunk <= last; chunk += kChunkQuads) {
      reader.stage(chunk, end);
      reader.prefetch_chunk(chunk + kChunkQuads, end);
      sync_block();
      filter_across(reader, chunk);
      sync_block();
      filled += kChunkQuads;
      if (filled + kChunkQuads <= tiling_.ring_room && chunk + kChunkQuads <= last) continue;
      y = filter_down(y, spacing, quad, chunk + kChunkQuads);
      filled = 0;
    }
  }

 private:
  static constexpr int kThreads = tuning::bytes::kThreads;

  [[nodiscard]] BATTEN_DEVICE int quads() const { return tiling_.width / 4; }

  /// Whether a row of the ring holds one channel after another, so that a thread makes whole
  /// pixels. Else it is as the output, and a warp's stores are contiguous.
  [[nodiscard]] BATTEN_DEVICE bool is_planar() const {
    return !job_.output.is_packed || (C % 2 == 0 && job_.unpremultiply);
  }

  [[nodiscard]] BATTEN_DEVICE int ring_row(int quad) const {
    return (quad & (tiling_.ring_depth - 1)) * tiling_.ring_pitch;
  }

  BATTEN_DEVICE void filter_across(const StripReader<C>& reader, int chunk) const {
    const int rows = thread_index() % kChunkQuads;
    const SharedArray<Quad<std::uint8_t>> ring{tiling_.ring.offset, 4 * tiling_.ring.count};
    const int column_stride = is_planar() ? 1 : C;
    const int channel_stride = is_planar() ? tiling_.width : 1;
    BATTEN_NO_UNROLL
    for (int x = left_ + thread_index() / kChunkQuads; x < right_; x += kWarpSize) {
      const WeightQuad* const weights = job_.columns.quads_of(x);
      const ByteSums<C> sums(read_only(weights), weights + 1,
                             [&](int quad, int c) { return reader.square(quad, c, rows); });
      const int place = 4 * ring_row(chunk + rows) + (x - left_) * column_stride;
      BATTEN_UNROLL
      for (int c = 0; c < C; ++c) ring[place + c * channel_stride] = sums.bytes(c);
    }
  }

  /// Makes rows y, y + spacing and so on, until one needs the quad of rows `ready`. Returns that
  /// one.
  [[nodiscard]] BATTEN_DEVICE int filter_down(int y, int spacing, int column, int ready) const {
    if (is_planar()) {
      return make_rows(y, spacing, column, ready, [&](std::byte* row, const ByteSums<C>& sums) {
        store_pixels(row, left_ + 4 * column, sums);
      });
    }
    const int first = left_ * C + 4 * column;
    const bool is_whole =
        right_ - left_ == tiling_.width &&
        is_aligned_column<std::uint8_t>(job_.output.row(image_, 0), job_.output.row_stride);
    return make_rows(y, spacing, column, ready, [&](std::byte* row, const ByteSums<C>& sums) {
      std::array<Quad<std::uint8_t>, C> words;
      BATTEN_UNROLL
      for (int n = 0; n < C; ++n) words[n] = sums.bytes(n);
      if (is_whole) {
        BATTEN_UNROLL
        for (int n = 0; n < C; ++n) store_global(row + first + Index{n} * tiling_.width, words[n]);
        return;
      }
      BATTEN_UNROLL
      for (int n = 0; n < C; ++n) {
        const int sample = first + n * tiling_.width;
        store_quad(row + sample, words[n], right_ * C - sample);
      }
    });
  }

  template <class Store>
  [[nodiscard]] BATTEN_DEVICE int make_rows(int y, int spacing, int column, int ready,
                                            Store store) const {
    std::byte* row = job_.output.row(image_, std::min(y, bottom_ - 1));
    BATTEN_NO_UNROLL
    for (; y < bottom_; y += spacing, row += spacing * job_.output.row_stride) {
      const WeightQuad* const weights = job_.rows.quads_of(y);
      const WeightQuad first = read_only(weights);
      if (first.last_quad() >= ready) break;
      store(row, ByteSums<C>(first, weights + 1, [&](int quad, int n) {
              return tiling_.ring[ring_row(quad) + column + n * quads()];
            }));
    }
    return y;
  }

  BATTEN_DEVICE void store_pixels(std::byte* row, int x, const ByteSums<C>& sums) const {
    PixelWords<C> channels;
    BATTEN_UNROLL
    for (int c = 0; c < C; ++c) channels[c] = sums.bytes(c).word;
    if (C % 2 == 0 && job_.unpremultiply)
      apply_alpha<C>(channels,
                     [](unsigned value, unsigned alpha) { return unpremultiplied(value, alpha); });
    BATTEN_NO_UNROLL
    for (int c = 0; c < C; ++c) {
      store_channel(job_, row, x, c, Quad<std::uint8_t>{channels[0]});
      BATTEN_UNROLL
      for (int i = 1; i < C; ++i) channels[i - 1] = channels[i];
    }
  }

  const ResizeJob& job_;
  const StripTiling& tiling_;
  Index image_;
  int left_;
  int right_;
  int top_;
  int bottom_;
};

template <int C>
struct ByteKernel {
  using Tiling = StripTiling;

  static constexpr int kThreads = tuning::bytes::kThreads;
  static constexpr int kBlocks = tuning::bytes::blocks_for(C);

  BATTEN_DEVICE static void run(const Share<Tiling>& share) { StripFilter<C>(share).run(); }
};

}  // namespace batten::detail::image::gpu
