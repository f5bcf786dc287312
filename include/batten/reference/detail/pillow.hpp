// Pillow's Image.resize, bit for bit.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <optional>
#include <type_traits>
#include <vector>

#include <batten/image/options.hpp>
#include <batten/reference/detail/pillow_weights.hpp>
#include <batten/reference/image.hpp>

namespace batten::reference::detail::pillow {

using Bytes = Image<std::uint8_t>;

/// One output sample, from the input samples sample_at(j) along the axis.
template <class T, class SampleAt>
[[nodiscard]] T weigh(const Taps& taps, SampleAt sample_at) {
  Index j = taps.first;
  if constexpr (std::is_same_v<T, std::uint8_t>) {
    Index sum = 0;
    for (const double weight : taps.weights)
      sum += sample_at(j++) * static_cast<Index>(round_away(weight * 0x1p22));
    return clamp_sample<T>((sum + (1 << 21)) >> 22);
  } else {
    double sum = 0;
    for (const double weight : taps.weights) sum += static_cast<double>(sample_at(j++)) * weight;
    if constexpr (std::is_integral_v<T>) {
      return clamp_sample<T>(round_away(sum));
    } else {
      return static_cast<T>(sum);
    }
  }
}

[[nodiscard]] inline std::vector<Taps> all_taps(const Axis& axis, const Kernel& kernel) {
  std::vector<Taps> taps(axis.m);
  for (Index i = 0; i < axis.m; ++i) taps[i] = taps_at(axis, kernel, i);
  return taps;
}

template <class T>
[[nodiscard]] Image<T> horizontal_pass(const Image<T>& image, const Axis& axis, Kernel kernel) {
  if (axis.is_identity()) return image;
  const std::vector<Taps> taps = all_taps(axis, kernel);
  return paint<T>(image.height, axis.m, image.channels, [&](Index y, Index x, Index c) {
    return weigh<T>(taps[x], [&](Index j) { return image.at(y, j, c); });
  });
}

template <class T>
[[nodiscard]] Image<T> vertical_pass(const Image<T>& image, const Axis& axis, Kernel kernel) {
  if (axis.is_identity()) return image;
  const std::vector<Taps> taps = all_taps(axis, kernel);
  return paint<T>(axis.m, image.width, image.channels, [&](Index y, Index x, Index c) {
    return weigh<T>(taps[y], [&](Index j) { return image.at(j, x, c); });
  });
}

/// Positions come from repeated addition, whose errors pile up, except for uint16.
template <class T>
[[nodiscard]] std::vector<Index> nearest_pixels(const Axis& axis) {
  std::vector<Index> pixels(axis.m);
  double position = axis.centre(0);
  for (Index i = 0; i < axis.m; ++i) {
    pixels[i] = static_cast<Index>(std::is_same_v<T, std::uint16_t> ? axis.centre(i) : position);
    position += axis.step();
  }
  return pixels;
}

/// Both passes. The image between them is rounded to T, so their order shows in the result.
template <class T>
[[nodiscard]] Image<T> resample(const Image<T>& image, const ImageSize& size, const ImageBox& part,
                                ResizeFilter filter, ResizeLike like) {
  const Axis rows(image.height, size.height, part.top, part.bottom);
  const Axis columns(image.width, size.width, part.left, part.right);
  if (rows.is_crop() && columns.is_crop()) {
    return crop_image(image, static_cast<Index>(rows.low), static_cast<Index>(columns.low), rows.m,
                      columns.m);
  }
  if (filter == ResizeFilter::nearest)
    return pick_pixels(image, nearest_pixels<T>(rows), nearest_pixels<T>(columns));

  const Kernel kernel = kernel_of(filter);
  const Index rows_lost = rows.n - rows.m;
  if (like == ResizeLike::pillow13 && rows_lost > 0 && rows_lost > 2 * (columns.n - columns.m))
    return horizontal_pass(vertical_pass(image, rows, kernel), columns, kernel);
  return vertical_pass(horizontal_pass(image, columns, kernel), rows, kernel);
}

/// Pillow 12 shortens a very tall image in a call of its own. Either call may then be a mere crop.
template <class T>
[[nodiscard]] Image<T> resize_part(const Image<T>& image, const ImageSize& size,
                                   const ImageBox& part, ResizeFilter filter, ResizeLike like) {
  if (like == ResizeLike::pillow && image.height > 100 * image.width &&
      size.height < image.height) {
    const ImageBox rows{0, part.top, static_cast<double>(image.width), part.bottom};
    const ImageBox columns{part.left, 0, part.right, static_cast<double>(size.height)};
    const Image<T> shortened = resample(image, {size.height, image.width}, rows, filter, like);
    return resample(shortened, size, columns, filter, like);
  }
  return resample(image, size, part, filter, like);
}

/// Pixels [begin, end) of an axis, in blocks of `factor`. The last block may be short.
struct Blocks {
  Index begin;
  Index end;
  Index factor;

  [[nodiscard]] Index count() const { return (end - begin + factor - 1) / factor; }
  [[nodiscard]] Index start(Index block) const { return std::min(begin + block * factor, end); }

  /// A position in pixels as one in blocks.
  [[nodiscard]] double locate(double position) const {
    return (position - static_cast<double>(begin)) / static_cast<double>(factor);
  }
};

/// The blocks cover [low, high] and what the filter reaches beyond it.
[[nodiscard]] inline Blocks blocks_for(Index n, Index m, double low, double high, double radius,
                                       double gap) {
  const double step = (high - low) / static_cast<double>(m);
  const double margin = (radius - 0.5) * step;
  return {std::max<Index>(static_cast<Index>(low - margin), 0),
          std::min(static_cast<Index>(std::ceil(high + margin)), n),
          std::max<Index>(static_cast<Index>(step / gap), 1)};
}

/// The division is a product with a truncated reciprocal, so a mean can come out 1 too low.
[[nodiscard]] inline Bytes block_means(const Bytes& image, const Blocks& rows,
                                       const Blocks& columns) {
  const auto mean = [&](Index y, Index x, Index c) {
    Index sum = 0;
    for (Index i = rows.start(y); i < rows.start(y + 1); ++i) {
      for (Index j = columns.start(x); j < columns.start(x + 1); ++j) sum += image.at(i, j, c);
    }
    const Index count =
        (rows.start(y + 1) - rows.start(y)) * (columns.start(x + 1) - columns.start(x));
    const Index wrapped = count % (Index{1} << 24);  // Pillow keeps 256 times this in 32 bits.
    const auto reciprocal =
        wrapped == 0 ? 0 : static_cast<Index>(0x1p24F / static_cast<float>(wrapped));
    return static_cast<std::uint8_t>((sum + count / 2) * reciprocal >> 24);
  };
  return paint<std::uint8_t>(rows.count(), columns.count(), image.channels, mean);
}

[[nodiscard]] inline Bytes reduce_and_resize(const Bytes& image, const ImageSize& size,
                                             const ImageBox& part, ResizeFilter filter,
                                             ResizeLike like, const std::optional<double>& gap) {
  if (!gap) return resize_part(image, size, part, filter, like);
  const double radius = kernel_of(filter).radius;
  const Blocks rows = blocks_for(image.height, size.height, part.top, part.bottom, radius, *gap);
  const Blocks columns = blocks_for(image.width, size.width, part.left, part.right, radius, *gap);
  if (rows.factor == 1 && columns.factor == 1) return resize_part(image, size, part, filter, like);
  const ImageBox reduced_part{columns.locate(part.left), rows.locate(part.top),
                              columns.locate(part.right), rows.locate(part.bottom)};
  return resize_part(block_means(image, rows, columns), size, reduced_part, filter, like);
}

[[nodiscard]] inline int premultiply(int colour, int alpha) { return (colour * alpha + 127) / 255; }

[[nodiscard]] inline int unpremultiply(int colour, int alpha) {
  return alpha == 0 ? colour : std::min(255 * colour / alpha, 255);
}

/// Changes every channel but the last, which is the alpha.
[[nodiscard]] inline Bytes change_colours(const Bytes& image, int (*change)(int, int)) {
  const Index last = image.channels - 1;
  const auto changed = [&](Index y, Index x, Index c) {
    const int alpha = image.at(y, x, last);
    return static_cast<std::uint8_t>(c == last ? alpha : change(image.at(y, x, c), alpha));
  };
  return paint<std::uint8_t>(image.height, image.width, image.channels, changed);
}

template <class T>
[[nodiscard]] Image<T> resize(const Image<T>& image, const ImageSize& size,
                              const ResizeOptions& options) {
  const ResizeFilter filter = options.filter.value_or(ResizeFilter::bilinear);
  const ImageBox whole{0, 0, static_cast<double>(image.width), static_cast<double>(image.height)};
  const ImageBox part = options.box.value_or(whole);
  const bool is_whole =
      part.left == 0 && part.top == 0 && part.right == whole.right && part.bottom == whole.bottom;
  // Only this copy escapes the round trip through premultiplied colours. A crop does not.
  if (is_whole && size == ImageSize{image.height, image.width}) return image;

  if constexpr (std::is_same_v<T, std::uint8_t>) {
    if (filter != ResizeFilter::nearest) {
      const ResizeLike like = options.like;
      if (!options.alpha)
        return reduce_and_resize(image, size, part, filter, like, options.reducing_gap);
      const Bytes weighted = change_colours(image, premultiply);
      // Pillow 12 ignores reducing_gap here.
      const Bytes resized =
          like == ResizeLike::pillow13
              ? reduce_and_resize(weighted, size, part, filter, like, options.reducing_gap)
              : resize_part(weighted, size, part, filter, like);
      return change_colours(resized, unpremultiply);
    }
  }
  return resize_part(image, size, part, filter, options.like);
}

}  // namespace batten::reference::detail::pillow
