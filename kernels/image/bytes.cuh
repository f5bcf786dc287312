// Pillow's 8-bit filters by four-byte dot products, which are exact with each weight cut in three.
//
// A block walks down a strip of the output, a chunk of input rows at a time:
//   stage    the rows go into shared memory, with four pixels' worth of one channel in each word;
//   across   a warp takes an output column and a lane a row, so that all lanes share their weights;
//   down     a thread takes four samples of an output row, from a ring with four rows in each word.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>

#include "kernels/core/shared.cuh"
#include "kernels/image/batch.cuh"
#include "kernels/image/tuning.hpp"

namespace batten::detail::gpu {

inline constexpr int kChunkRows = kWarpSize;

struct StripTiling {
  Index blocks;
  int shared_bytes;
  int across;
  int width;  ///< A multiple of 4.
  int height;
  int stage_pitch;  ///< In quads of pixels. Both pitches are odd, which spreads rows over the
                    ///< banks.
  int ring_pitch;   ///< In quads of samples.
  int ring_depth;   ///< In quads of rows, and a power of two.
  int ring_offset;
};

/// Four pixels, with a word for each channel.
template <int C>
struct alignas(C == 3 ? 4 : 4 * C) PixelQuad {
  std::array<std::uint32_t, C> channels;
};

/// The dot products of N words of four inputs each.
template <int N>
class ByteSums {
 public:
  BATTEN_DEVICE ByteSums() {
    BATTEN_UNROLL
    for (int& low : low_) low = 1 << (kPillowBits - 1);
  }

  BATTEN_DEVICE void add(const std::array<std::uint32_t, N>& words, const WeightQuad weights) {
    BATTEN_UNROLL
    for (int i = 0; i < N; ++i) {
      low_[i] = dot_bytes(words[i], weights.low, low_[i]);
      middle_[i] = dot_bytes(words[i], weights.middle, middle_[i]);
      high_[i] = dot_bytes(words[i], weights.high, high_[i]);
    }
  }

  /// Rounded, but not saturated.
  [[nodiscard]] BATTEN_DEVICE int result(int i) const {
    const auto bits = [](int sum) { return static_cast<std::uint32_t>(sum); };
    return static_cast<int>(bits(low_[i]) + (bits(middle_[i]) << 8U) + (bits(high_[i]) << 16U)) >>
           kPillowBits;
  }

 private:
  std::array<int, N> low_;
  std::array<int, N> middle_{};
  std::array<int, N> high_{};
};

/// The selector that merges word `word` of four interleaved pixels into one channel's bytes so far.
template <int C>
BATTEN_INLINE constexpr std::uint32_t channel_selector(int channel, int word) {
  std::uint32_t selector = 0;
  for (int pixel = 3; pixel >= 0; --pixel) {
    const int place = pixel * C + channel;
    const int earlier = word == 1 ? place % 4 : pixel;
    selector = 16 * selector + (place / 4 == word ? 4 + place % 4 : earlier);
  }
  return selector;
}

/// The four pixels that start `shift` bytes into `words`.
template <int C>
BATTEN_DEVICE PixelQuad<C> split_channels(std::array<std::uint32_t, C + 1> words, unsigned shift) {
  BATTEN_UNROLL
  for (int i = 0; i < C; ++i)
    words[i] = pick_bytes(words[i], words[i + 1], 0x3210 + 0x1111 * shift);
  PixelQuad<C> quad;
  BATTEN_UNROLL
  for (int c = 0; c < C; ++c) {
    quad.channels[c] = words[0];
    BATTEN_UNROLL
    for (int i = 1; i < C; ++i)
      quad.channels[c] = pick_bytes(quad.channels[c], words[i], channel_selector<C>(c, i));
  }
  return quad;
}

template <int C>
BATTEN_DEVICE void premultiply(PixelQuad<C>& quad) {
  BATTEN_UNROLL
  for (int c = 0; c + 1 < C; ++c) {
    std::uint32_t word = 0;
    BATTEN_UNROLL
    for (unsigned bit = 0; bit < 32; bit += 8) {
      const auto byte_of = [&](int channel) { return (quad.channels[channel] >> bit) & 0xffU; };
      word |= std::uint32_t{premultiplied(byte_of(c), byte_of(C - 1))} << bit;
    }
    quad.channels[c] = word;
  }
}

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
    first_quad_ = job_.columns.spans[left_].first / 4;
    quads_ = (job_.columns.spans[right_ - 1].end() + 3) / 4 - first_quad_;
    expect(quads_ <= tiling_.stage_pitch);
  }

  BATTEN_DEVICE void run() const {
    const int quads = ((right_ - left_) * C + 3) / 4;
    const int step = kThreads / quads;
    const int quad = thread_index() % quads;
    int y = thread_index() < step * quads ? top_ + thread_index() / quads : bottom_;
    const int end = job_.rows.spans[bottom_ - 1].end();
    int row = job_.rows.spans[top_].first / 4 * 4;
    do {
      stage(row, end);
      sync_block();
      filter_across(row);
      sync_block();
      row += kChunkRows;
      y = filter_down(y, step, quad, row);
    } while (row < end);
  }

 private:
  static constexpr int kThreads = tuning::bytes::kThreads;
  static constexpr int kWarps = kThreads / kWarpSize;
  static constexpr int kRowsPerWarp = kChunkRows / kWarps;

  using Rows = std::array<const std::byte*, kRowsPerWarp>;

  [[nodiscard]] BATTEN_DEVICE static int warp() { return thread_index() / kWarpSize; }

  [[nodiscard]] BATTEN_DEVICE SharedArray<PixelQuad<C>> staged() const {
    return {0, kChunkRows * tiling_.stage_pitch};
  }

  template <class T>
  [[nodiscard]] BATTEN_DEVICE SharedArray<T> ring() const {
    return {tiling_.ring_offset, tiling_.ring_depth * tiling_.ring_pitch * 16 / int{sizeof(T)}};
  }

  /// What lies beyond the image, or from row `end` on, may be anything: its weight is 0.
  BATTEN_DEVICE void stage(int chunk, int end) const {
    const int first = chunk + warp() * kRowsPerWarp;
    if (first >= end) return;
    Rows rows;
    BATTEN_UNROLL
    for (int j = 0; j < kRowsPerWarp; ++j)
      rows[j] = job_.input.row(image_, std::min(first + j, end - 1));
    if (job_.input.is_packed && has_room(rows.front()) && has_room(rows.back())) {
      stage_words(rows);
    } else {
      stage_bytes(first, end);
    }
  }

  /// Whether the words that cover the strip in a row are all inside the input.
  [[nodiscard]] BATTEN_DEVICE bool has_room(const std::byte* row) const {
    const auto start = reinterpret_cast<std::intptr_t>(row) + 4 * C * first_quad_;
    return (start & ~3) >= job_.input_begin && start + 4 * C * quads_ + 3 <= job_.input_end;
  }

  BATTEN_DEVICE void stage_words(const Rows& rows) const {
    const auto target = staged();
    const int pitch = tiling_.stage_pitch;
    const bool weighs = C % 2 == 0 && job_.premultiply;
    const auto shift_of = [&](int j) {
      return static_cast<unsigned>(reinterpret_cast<std::uintptr_t>(rows[j]) % 4);
    };
    for (int quad = lane_index(); quad < quads_; quad += kWarpSize) {
      std::array<std::array<std::uint32_t, C + 1>, kRowsPerWarp> words;
      BATTEN_UNROLL
      for (int j = 0; j < kRowsPerWarp; ++j) {
        const auto* const from = reinterpret_cast<const std::uint32_t*>(
            rows[j] + 4 * C * (first_quad_ + quad) - shift_of(j));
        BATTEN_UNROLL
        for (int i = 0; i <= C; ++i)
          words[j][i] = i < C || shift_of(j) != 0 ? read_only(from + i) : 0;
      }
      BATTEN_UNROLL
      for (int j = 0; j < kRowsPerWarp; ++j) {
        PixelQuad<C> pixels = split_channels<C>(words[j], shift_of(j));
        if (weighs) premultiply(pixels);
        target[(warp() * kRowsPerWarp + j) * pitch + quad] = pixels;
      }
    }
  }

  BATTEN_DEVICE void stage_bytes(int first, int end) const {
    const Raster<int> input = job_.input;
    BATTEN_NO_UNROLL
    for (int j = 0; j < std::min(+kRowsPerWarp, end - first); ++j) {
      const auto* const row = reinterpret_cast<const std::uint8_t*>(input.row(image_, first + j));
      for (int quad = lane_index(); quad < quads_; quad += kWarpSize) {
        PixelQuad<C> pixels{};
        BATTEN_UNROLL
        for (int i = 0; i < 4 * C; ++i) {
          const int x = std::min(4 * (first_quad_ + quad) + i / C, input.width - 1);
          pixels.channels[i % C] |= std::uint32_t{read_only(row + input.offset(x, i % C))}
                                    << (i / C * 8);
        }
        if (C % 2 == 0 && job_.premultiply) premultiply(pixels);
        staged()[(warp() * kRowsPerWarp + j) * tiling_.stage_pitch + quad] = pixels;
      }
    }
  }

  BATTEN_DEVICE void filter_across(int chunk) const {
    const AxisTable table = job_.columns;
    const auto source = staged();
    const auto target = ring<std::uint8_t>();
    const int row = chunk + lane_index();
    const int from = lane_index() * tiling_.stage_pitch - first_quad_;
    const int to = (row / 4 & (tiling_.ring_depth - 1)) * tiling_.ring_pitch * 16 + row % 4;
    for (int x = left_ + warp(); x < right_; x += kWarps) {
      const TapSpan span = read_only(table.spans + x);
      const WeightQuad* weights = table.quads + Index{x} * table.quads_each();
      ByteSums<C> sums;
      BATTEN_NO_UNROLL
      for (int quad = span.first >> 2; 4 * quad < span.end(); ++quad)
        sums.add(PixelQuad<C>(source[from + quad]).channels, read_only(weights++));
      BATTEN_UNROLL
      for (int c = 0; c < C; ++c)
        target[to + 4 * ((x - left_) * C + c)] = saturate_byte(sums.result(c));
    }
  }

  /// Makes rows y, y + step and so on, until one needs input row `ready`. Returns that one.
  [[nodiscard]] BATTEN_DEVICE int filter_down(int y, int step, int column, int ready) const {
    const AxisTable table = job_.rows;
    const auto source = ring<PixelQuad<4>>();
    const int mask = tiling_.ring_depth - 1;
    const int pitch = tiling_.ring_pitch;
    const bool unweighs = C % 2 == 0 && job_.unpremultiply;
    const QuadWriter<std::uint8_t> writer(job_, image_, left_ * C + 4 * column);
    for (; y < bottom_; y += step) {
      const TapSpan span = read_only(table.spans + y);
      if (span.end() > ready) break;
      const WeightQuad* weights = table.quads + Index{y} * table.quads_each();
      ByteSums<4> sums;
      BATTEN_NO_UNROLL
      for (int quad = span.first >> 2; 4 * quad < span.end(); ++quad)
        sums.add(PixelQuad<4>(source[(quad & mask) * pitch + column]).channels,
                 read_only(weights++));
      auto samples = std::bit_cast<Quad<std::uint8_t>>(
          pack_bytes(sums.result(0), sums.result(1), sums.result(2), sums.result(3)));
      if (unweighs) unpremultiply(samples.samples);
      writer.write(y, samples);
    }
    return y;
  }

  BATTEN_DEVICE static void unpremultiply(std::array<std::uint8_t, 4>& samples) {
    BATTEN_UNROLL
    for (int i = 0; i < 4; ++i) {
      if (i != (i | (C - 1))) samples[i] = unpremultiplied(samples[i], samples[i | (C - 1)]);
    }
  }

  const ResizeJob& job_;
  const StripTiling& tiling_;
  Index image_;
  int left_;
  int right_;
  int top_;
  int bottom_;
  int first_quad_;  // The quads of input pixels that the strip needs.
  int quads_;
};

template <int C>
BATTEN_KERNEL(tuning::bytes::kThreads, tuning::bytes::kBlocks)
bytes_kernel(const BATTEN_IN_PLACE JobBatch<StripTiling> batch) {
  StripFilter<C>(batch.share()).run();
}

}  // namespace batten::detail::gpu
