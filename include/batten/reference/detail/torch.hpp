// PyTorch's anti-aliased interpolate on a CPU, which torchvision's Resize calls for tensors.
#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include <batten/reference/detail/pillow.hpp>

namespace batten::reference::detail::torch {

/// Pillow's taps. For uint8 the weights are rounded to the most bits at which the largest of the
/// axis fits an int16.
template <class T>
[[nodiscard]] std::vector<pillow::Taps> all_taps(Index n, Index m, ResizeFilter filter) {
  std::vector<pillow::Taps> taps =
      pillow::all_taps({n, m, 0, static_cast<double>(n)}, pillow::kernel_of(filter));
  if (!std::is_integral_v<T>) return taps;
  double largest = 0;
  for (const pillow::Taps& own : taps) largest = std::max(largest, std::ranges::max(own.weights));
  double unit = 0x1p22;
  while (std::floor(0.5 + largest * unit) >= 0x1p15) unit /= 2;
  for (pillow::Taps& own : taps) {
    for (double& weight : own.weights) weight = pillow::round_away(weight * unit) / unit;
  }
  return taps;
}

/// The ratio and the product are in float.
[[nodiscard]] inline std::vector<Index> nearest_pixels(Index n, Index m) {
  const float ratio = static_cast<float>(n) / static_cast<float>(m);
  std::vector<Index> pixels(m);
  for (Index i = 0; i < m; ++i)
    pixels[i] = std::min(n - 1, static_cast<Index>(static_cast<float>(i) * ratio));
  return pixels;
}

template <class T>
[[nodiscard]] Image<T> resize(Image<T> image, const ImageSize& size, ResizeFilter filter) {
  if (filter == ResizeFilter::nearest) {
    return pick_pixels(image, nearest_pixels(image.height, size.height),
                       nearest_pixels(image.width, size.width));
  }
  if (image.width != size.width) {
    const auto taps = all_taps<T>(image.width, size.width, filter);
    image = paint<T>(image.height, size.width, image.channels, [&](Index y, Index x, Index c) {
      return pillow::weigh<T>(taps[x], [&](Index j) { return image.at(y, j, c); });
    });
  }
  if (image.height == size.height) return image;
  const auto taps = all_taps<T>(image.height, size.height, filter);
  return paint<T>(size.height, size.width, image.channels, [&](Index y, Index x, Index c) {
    return pillow::weigh<T>(taps[y], [&](Index j) { return image.at(j, x, c); });
  });
}

}  // namespace batten::reference::detail::torch
