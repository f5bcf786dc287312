// Image resizing that gives the bits of Pillow, OpenCV or torchvision. It does so only if the
// compiler fuses no multiplication with an addition (-ffp-contract=off).
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <type_traits>
#include <vector>

#include <batten/core/error.hpp>
#include <batten/image/options.hpp>
#include <batten/reference/detail/opencv.hpp>
#include <batten/reference/detail/pillow.hpp>
#include <batten/reference/detail/torch.hpp>
#include <batten/reference/image.hpp>

namespace batten::reference {
namespace detail {

/// Where a centred crop begins. It is negative if the crop is the longer.
[[nodiscard]] inline Index crop_offset(Index length, Index crop, CropRounding rounding) {
  const double half = static_cast<double>(length - crop) / 2;
  if (rounding == CropRounding::down) return static_cast<Index>(std::floor(half));
  // torchvision puts an odd pixel of padding behind.
  return static_cast<Index>(half < 0 ? std::trunc(half) : std::nearbyint(half));
}

[[nodiscard]] inline float normalise_sample(float sample, Index channel,
                                            const PreprocessOptions& options) {
  const auto of_channel = [&](const PerAxis<double>& values) {
    return static_cast<float>(values[values.size() == 1 ? 0 : static_cast<int>(channel)]);
  };
  const float scaled = options.v2 ? sample * static_cast<float>(options.scale)
                                  : sample / static_cast<float>(1 / options.scale);
  return (scaled - of_channel(options.mean)) / of_channel(options.std);
}

}  // namespace detail

/// T is uint8, uint16, int32 or float, with any number of channels. For Pillow, each channel of a
/// wide type is an image of mode I;16, I or F, and int32 saturates where Pillow overflows. OpenCV
/// has no int32, for which this throws InvalidArgument. The other arguments must be valid.
template <class T>
[[nodiscard]] Image<T> resize(const Image<T>& image, const ImageSize& size,
                              const ResizeOptions& options = {}) {
  if (options.like == ResizeLike::torch)
    return detail::torch::resize(image, size, options.filter.value_or(ResizeFilter::bilinear));
  if (options.like != ResizeLike::opencv) return detail::pillow::resize(image, size, options);
  if constexpr (std::is_same_v<T, std::int32_t>) {
    throw InvalidArgument("OpenCV does not resize int32");
  } else {
    return detail::opencv::resize(image, size, options.filter.value_or(ResizeFilter::linear));
  }
}

/// The size that torchvision's Resize gives. Under max_size the shorter edge can come out as 0.
[[nodiscard]] inline ImageSize resized_size(const ImageSize& image, const ShorterEdge& edge) {
  Index shorter = edge.length;
  Index longer =
      shorter * std::max(image.height, image.width) / std::min(image.height, image.width);
  if (edge.max_size && longer > *edge.max_size) {
    shorter = *edge.max_size * shorter / longer;
    longer = *edge.max_size;
  }
  return image.width <= image.height ? ImageSize{longer, shorter} : ImageSize{shorter, longer};
}

/// Resizes the whole image, crops or pads it, exchanges channels, scales and normalises. The result
/// is dense, with shape (channels, height, width).
template <class T>
[[nodiscard]] std::vector<float> preprocess(const Image<T>& image, const ImageSize& size,
                                            const PreprocessOptions& options = {}) {
  const Image<T> resized = reference::resize(
      image, size, {.like = options.like, .filter = options.filter, .alpha = options.alpha});
  const auto [height, width] = options.crop.value_or(size);
  const Image<T> kept = detail::crop_image(
      resized, detail::crop_offset(size.height, height, options.crop_rounding),
      detail::crop_offset(size.width, width, options.crop_rounding), height, width);

  std::vector<float> planes;
  planes.reserve(kept.values.size());
  for (Index c = 0; c < kept.channels; ++c) {
    const Index source = options.swap_rb && c <= 2 ? 2 - c : c;
    for (Index y = 0; y < height; ++y) {
      for (Index x = 0; x < width; ++x) {
        const auto sample = static_cast<float>(kept.at(y, x, source));
        planes.push_back(detail::normalise_sample(sample, c, options));
      }
    }
  }
  return planes;
}

}  // namespace batten::reference
