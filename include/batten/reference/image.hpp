// The kind of array that the reference resizes.
#pragma once

#include <algorithm>
#include <cstddef>
#include <limits>
#include <vector>

#include <batten/core/shape.hpp>
#include <batten/core/view.hpp>

namespace batten::reference {

/// Dense rows of pixels, each with its channels side by side.
template <class T>
struct Image {
  Index height;           ///< The number of rows.
  Index width;            ///< The number of columns.
  Index channels;         ///< The number of samples in a pixel.
  std::vector<T> values;  ///< The samples, in row-major order.

  /// Channel c of the pixel in row y and column x.
  [[nodiscard]] const T& at(Index y, Index x, Index c) const { return values[place(y, x, c)]; }
  [[nodiscard]] T& at(Index y, Index x, Index c) { return values[place(y, x, c)]; }

  /// Throws InvalidArgument if the values do not fill (height, width, channels).
  [[nodiscard]] View<const T> view() const {
    return batten::view(values, Shape{height, width, channels});
  }

 private:
  [[nodiscard]] std::size_t place(Index y, Index x, Index c) const {
    return static_cast<std::size_t>((y * width + x) * channels + c);
  }
};

namespace detail {

/// The image that holds value_at(y, x, c) at each sample.
template <class T, class ValueAt>
[[nodiscard]] Image<T> paint(Index height, Index width, Index channels, ValueAt value_at) {
  Image<T> image{height, width, channels,
                 std::vector<T>(static_cast<std::size_t>(height * width * channels))};
  for (Index y = 0; y < height; ++y) {
    for (Index x = 0; x < width; ++x) {
      for (Index c = 0; c < channels; ++c) image.at(y, x, c) = value_at(y, x, c);
    }
  }
  return image;
}

/// A sample, or 0 outside the image.
template <class T>
[[nodiscard]] T sample_or_zero(const Image<T>& image, Index y, Index x, Index c) {
  const bool inside = y >= 0 && y < image.height && x >= 0 && x < image.width;
  return inside ? image.at(y, x, c) : T{0};
}

/// The image made of these rows and columns. Those that do not exist give 0.
template <class T>
[[nodiscard]] Image<T> pick_pixels(const Image<T>& image, const std::vector<Index>& rows,
                                   const std::vector<Index>& columns) {
  return paint<T>(
      std::ssize(rows), std::ssize(columns), image.channels,
      [&](Index y, Index x, Index c) { return sample_or_zero(image, rows[y], columns[x], c); });
}

/// The part whose first pixel is (top, left). It is 0 where it overhangs the image.
template <class T>
[[nodiscard]] Image<T> crop_image(const Image<T>& image, Index top, Index left, Index height,
                                  Index width) {
  return paint<T>(height, width, image.channels, [&](Index y, Index x, Index c) {
    return sample_or_zero(image, top + y, left + x, c);
  });
}

/// The value of the integer type T that is nearest to a whole number.
template <class T, class Number>
[[nodiscard]] T clamp_sample(Number whole) {
  return static_cast<T>(std::clamp<double>(
      static_cast<double>(whole), std::numeric_limits<T>::min(), std::numeric_limits<T>::max()));
}

}  // namespace detail
}  // namespace batten::reference
