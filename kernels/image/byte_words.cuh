// Arithmetic on words of four bytes.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "kernels/image/quads.cuh"

namespace batten::detail::image::gpu {

/// Four lines of an image, with four consecutive inputs of each in a word.
using ByteSquare = Quad<std::uint32_t>;

/// One output of each line of N squares, in Pillow's fixed point.
template <int N>
class ByteSums {
 public:
  /// square(q, n) gives square n at the quad of inputs q.
  template <class Square>
  BATTEN_DEVICE ByteSums(const WeightQuad& first, const WeightQuad* rest, Square square) {
    int quad = first.first_quad();
    add<true>(first, [&](int n) { return square(quad, n); });
    BATTEN_NO_UNROLL
    for (const int last = first.last_quad(); quad++ < last;)
      add<false>(read_only(rest++), [&](int n) { return square(quad, n); });
  }

  [[nodiscard]] BATTEN_DEVICE Quad<std::uint8_t> bytes(int n) const {
    return make_quad<std::uint8_t>([&](int line) { return whole(4 * n + line); });
  }

 private:
  template <bool Starts, class Square>
  BATTEN_DEVICE void add(const WeightQuad& weights, Square square) {
    BATTEN_UNROLL
    for (int n = 0; n < N; ++n) {
      const ByteSquare words = square(n);
      BATTEN_UNROLL
      for (int line = 0; line < 4; ++line) {
        const std::uint32_t word = words[line];
        const int i = 4 * n + line;
        low_[i] = dot_bytes(word, weights.low, Starts ? 1 << (kPillowBits - 1) : low_[i]);
        middle_[i] = dot_bytes(word, weights.middle, Starts ? 0 : middle_[i]);
        high_[i] = dot_bytes(word, weights.high, Starts ? 0 : high_[i]);
      }
    }
  }

  [[nodiscard]] BATTEN_DEVICE int whole(int i) const {
    const auto bits = [](int sum) { return static_cast<std::uint32_t>(sum); };
    return static_cast<int>(bits(low_[i]) + (bits(middle_[i]) << 8U) + (bits(high_[i]) << 16U)) >>
           kPillowBits;
  }

  std::array<int, std::size_t{4} * N> low_;
  std::array<int, std::size_t{4} * N> middle_;
  std::array<int, std::size_t{4} * N> high_;
};

/// Four pixels, either as they lie in a row or with a word for each channel.
template <int C>
using PixelWords = std::array<std::uint32_t, C>;

/// The selector that merges word `word` of four pixels into one channel's bytes so far.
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

template <int C>
BATTEN_DEVICE PixelWords<C> split_channels(const PixelWords<C>& words) {
  PixelWords<C> channels;
  BATTEN_UNROLL
  for (int c = 0; c < C; ++c) {
    channels[c] = words[0];
    BATTEN_UNROLL
    for (int i = 1; i < C; ++i)
      channels[c] = pick_bytes(channels[c], words[i], channel_selector<C>(c, i));
  }
  return channels;
}

/// Replaces each byte of each channel but the last with f(byte, the last channel's).
template <int C, class F>
BATTEN_DEVICE void apply_alpha(PixelWords<C>& channels, F f) {
  BATTEN_UNROLL
  for (int c = 0; c + 1 < C; ++c) {
    std::uint32_t word = 0;
    BATTEN_UNROLL
    for (unsigned bit = 0; bit < 32; bit += 8)
      word |= std::uint32_t{f((channels[c] >> bit) & 0xffU, (channels[C - 1] >> bit) & 0xffU)}
              << bit;
    channels[c] = word;
  }
}

}  // namespace batten::detail::image::gpu
