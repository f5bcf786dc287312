// OpenCV's area filter on an image that grows along neither axis.
#pragma once

#include <cmath>
#include <cstdint>
#include <type_traits>
#include <vector>

#include <batten/reference/detail/opencv_weights.hpp>
#include <batten/reference/image.hpp>

namespace batten::reference::detail::opencv {

/// Halves go to even.
template <class T>
[[nodiscard]] T to_sample(float value) {
  if constexpr (std::is_integral_v<T>) {
    return clamp_sample<T>(std::nearbyint(value));
  } else {
    return value;
  }
}

/// Whether OpenCV computes sample (x, c) of an output row in a vector of `lanes` samples. What is
/// left at the end of the row goes to scalar code, which adds in another order.
[[nodiscard]] inline bool is_in_vector(Index x, Index c, Index width, Index channels, Index lanes) {
  return x * channels + c < width * channels / lanes * lanes;
}

/// The samples are added four at a time, and then singly.
template <class T>
[[nodiscard]] T block_mean(const std::vector<T>& block) {
  using Sum = std::conditional_t<std::is_same_v<T, std::uint8_t>, int, float>;
  const Index count = std::ssize(block);
  const auto term = [&](Index k) { return static_cast<Sum>(block[k]); };
  Sum sum = 0;
  Index k = 0;
  for (; k + 4 <= count; k += 4) sum += term(k) + term(k + 1) + term(k + 2) + term(k + 3);
  for (; k < count; ++k) sum += term(k);
  return to_sample<T>(static_cast<float>(sum) * (1 / static_cast<float>(count)));
}

/// The mean of a 2 x 2 block, which has code of its own for some numbers of channels.
template <class T>
[[nodiscard]] T quad_mean(const std::vector<T>& block, Index channels, bool in_vector) {
  const auto sum = (block[0] + block[1]) + (block[2] + block[3]);
  if constexpr (std::is_integral_v<T>) {
    return channels == 2 || channels > 4 ? block_mean(block) : static_cast<T>((sum + 2) >> 2);
  } else {
    return in_vector && (channels == 1 || channels == 4) ? sum * 0.25F : block_mean(block);
  }
}

template <class T>
[[nodiscard]] Image<T> whole_area(const Image<T>& image, const Axis& rows, const Axis& columns) {
  const Index block_height = rows.n / rows.m;
  const Index block_width = columns.n / columns.m;
  std::vector<T> block(block_height * block_width);
  return paint<T>(rows.m, columns.m, image.channels, [&](Index y, Index x, Index c) {
    for (Index k = 0; k < std::ssize(block); ++k)
      block[k] = image.at(y * block_height + k / block_width, x * block_width + k % block_width, c);
    if (block_height != 2 || block_width != 2) return block_mean(block);
    return quad_mean(block, image.channels, is_in_vector(x, c, columns.m, image.channels, 4));
  });
}

/// A sum that starts from +0 is never -0. One that starts from -0 is just the sum of its terms.
template <class SampleAt>
[[nodiscard]] float add_taps(float zero, const Taps& taps, SampleAt sample_at) {
  float sum = zero;
  Index j = taps.first;
  for (const float weight : taps.weights) sum += static_cast<float>(sample_at(j++)) * weight;
  return sum;
}

template <class TapsAt>
[[nodiscard]] std::vector<Taps> all_taps(const Axis& axis, TapsAt taps_at) {
  std::vector<Taps> taps(axis.m);
  for (Index i = 0; i < axis.m; ++i) taps[i] = taps_at(axis, i);
  return taps;
}

/// OpenCV starts the vertical sums from +0 in the first row of each thread's share, which shows
/// only if every term underflows to -0. This is its result on one thread.
template <class T>
[[nodiscard]] Image<T> fractional_area(const Image<T>& image, const Axis& rows,
                                       const Axis& columns) {
  const std::vector<Taps> across = all_taps(columns, area_taps);
  const std::vector<Taps> down = all_taps(rows, area_taps);
  const auto narrow =
      paint<float>(rows.n, columns.m, image.channels, [&](Index y, Index x, Index c) {
        return add_taps(0.0F, across[x], [&](Index j) { return image.at(y, j, c); });
      });
  return paint<T>(rows.m, columns.m, image.channels, [&](Index y, Index x, Index c) {
    const float zero = y == 0 ? 0.0F : -0.0F;
    return to_sample<T>(add_taps(zero, down[y], [&](Index j) { return narrow.at(j, x, c); }));
  });
}

}  // namespace batten::reference::detail::opencv
