// OpenCV's cv::resize, bit for bit, as built for x86-64 with 128-bit vectors and without IPP.
#pragma once

#include <cmath>
#include <cstdint>
#include <type_traits>
#include <vector>

#include <batten/core/error.hpp>
#include <batten/image/options.hpp>
#include <batten/reference/detail/opencv_area.hpp>
#include <batten/reference/detail/opencv_weights.hpp>
#include <batten/reference/image.hpp>

namespace batten::reference::detail::opencv {

/// The taps of every output row and column.
struct Stencil {
  ResizeFilter filter;  ///< linear, cubic or lanczos4.
  std::vector<Taps> down;
  std::vector<Taps> across;
};

/// For linear, cubic, lanczos4, and area on an image that grows, which is a kind of linear.
[[nodiscard]] inline Stencil stencil_for(ResizeFilter filter, const Axis& rows,
                                         const Axis& columns) {
  if (filter == ResizeFilter::cubic || filter == ResizeFilter::lanczos4) {
    const auto taps = filter == ResizeFilter::cubic ? cubic_taps : lanczos4_taps;
    const auto taps_at = [&](const Axis& axis, Index i) { return taps(centre_offset(axis, i)); };
    return {filter, all_taps(rows, taps_at), all_taps(columns, taps_at)};
  }
  const auto offset = filter == ResizeFilter::area ? area_offset : centre_offset;
  const auto down = [&](const Axis& axis, Index i) { return linear_taps(offset(axis, i)); };
  const auto across = [&](const Axis& axis, Index i) {
    return linear_row_taps(axis, offset(axis, i));
  };
  return {ResizeFilter::linear, all_taps(rows, down), all_taps(columns, across)};
}

/// What add_taps(-0.0F, ...) gives if the last tap is taken first.
template <class SampleAt>
[[nodiscard]] float add_taps_backwards(const Taps& taps, SampleAt sample_at) {
  float sum = -0.0F;
  for (Index k = std::ssize(taps.weights) - 1; k >= 0; --k)
    sum += sample_at(taps.first + k) * taps.weights[k];
  return sum;
}

/// For uint16 and float, in float32.
template <class T>
[[nodiscard]] Image<T> interpolate(const Image<T>& image, const Axis& rows, const Axis& columns,
                                   const Stencil& stencil) {
  const auto along_row = [&](Index y, Index x, Index c) {
    const Taps& taps = stencil.across[x];
    const bool overhangs = taps.first < 0 || taps.first + std::ssize(taps.weights) > columns.n;
    return add_taps(overhangs ? 0.0F : -0.0F, taps,
                    [&](Index j) { return image.at(y, columns.clamp(j), c); });
  };
  const auto between = paint<float>(rows.n, columns.m, image.channels, along_row);

  const Index lanes = 16 / sizeof(T);
  const bool always_forwards = std::is_integral_v<T> && stencil.filter == ResizeFilter::lanczos4;
  return paint<T>(rows.m, columns.m, image.channels, [&](Index y, Index x, Index c) {
    const auto sample_at = [&](Index j) { return between.at(rows.clamp(j), x, c); };
    const bool forwards = always_forwards || !is_in_vector(x, c, columns.m, image.channels, lanes);
    return to_sample<T>(forwards ? add_taps(-0.0F, stencil.down[y], sample_at)
                                 : add_taps_backwards(stencil.down[y], sample_at));
  });
}

/// A weight in units of 2^-11.
[[nodiscard]] inline int fixed_weight(float weight) {
  return static_cast<int>(std::nearbyint(weight * 2048));
}

/// The sum of term(j, fixed weight of j) over the taps.
template <class Term>
[[nodiscard]] int add_fixed_taps(const Taps& taps, Term term) {
  int sum = 0;
  Index j = taps.first;
  for (const float weight : taps.weights) sum += term(j++, fixed_weight(weight));
  return sum;
}

/// One output byte, from the rows' sums sum_at(j), which are in units of 2^-11.
template <class SumAt>
[[nodiscard]] std::uint8_t blend_rows(ResizeFilter filter, bool in_vector, const Taps& taps,
                                      SumAt sum_at) {
  if (filter == ResizeFilter::linear) {
    // Each term is cut down to what a product of 16-bit numbers keeps.
    const auto quarters = [&](Index j, int weight) { return (sum_at(j) >> 4) * weight >> 16; };
    return clamp_sample<std::uint8_t>((add_fixed_taps(taps, quarters) + 2) >> 2);
  }
  if (filter == ResizeFilter::cubic && in_vector) {
    Taps scaled = taps;
    for (float& weight : scaled.weights)
      weight = static_cast<float>(fixed_weight(weight)) * 0x1p-22F;
    return to_sample<std::uint8_t>(
        add_taps_backwards(scaled, [&](Index j) { return static_cast<float>(sum_at(j)); }));
  }
  const int sum = add_fixed_taps(taps, [&](Index j, int weight) { return sum_at(j) * weight; });
  return clamp_sample<std::uint8_t>((sum + (1 << 21)) >> 22);
}

/// For uint8, in fixed point.
[[nodiscard]] inline Image<std::uint8_t> interpolate(const Image<std::uint8_t>& image,
                                                     const Axis& rows, const Axis& columns,
                                                     const Stencil& stencil) {
  const auto along_row = [&](Index y, Index x, Index c) {
    return add_fixed_taps(stencil.across[x], [&](Index j, int weight) {
      return image.at(y, columns.clamp(j), c) * weight;
    });
  };
  const auto between = paint<int>(rows.n, columns.m, image.channels, along_row);
  return paint<std::uint8_t>(rows.m, columns.m, image.channels, [&](Index y, Index x, Index c) {
    return blend_rows(stencil.filter, is_in_vector(x, c, columns.m, image.channels, 8),
                      stencil.down[y], [&](Index j) { return between.at(rows.clamp(j), x, c); });
  });
}

/// Weights have as many bits as T, and only the result is rounded.
template <class T>
[[nodiscard]] Image<T> linear_exact(const Image<T>& image, const Axis& rows, const Axis& columns) {
  constexpr Index kOne = Index{1} << (8 * sizeof(T));
  const auto blend = [](const Axis& axis, Index i, auto sample_at) -> Index {
    const double position = axis.centre(i);
    const Index j = floor_index(position);
    const auto weight =
        static_cast<Index>(std::nearbyint((position - std::floor(position)) * kOne));
    return sample_at(axis.clamp(j)) * (kOne - weight) + sample_at(axis.clamp(j + 1)) * weight;
  };
  return paint<T>(rows.m, columns.m, image.channels, [&](Index y, Index x, Index c) {
    const Index sum = blend(rows, y, [&](Index i) {
      return blend(columns, x, [&](Index j) { return image.at(i, j, c); });
    });
    return static_cast<T>((sum + kOne * kOne / 2) / (kOne * kOne));
  });
}

/// For uint8, uint16 and float. Both passes always run, even along an axis that keeps its length.
template <class T>
[[nodiscard]] Image<T> resize(const Image<T>& image, const ImageSize& size, ResizeFilter filter) {
  if (size == ImageSize{image.height, image.width}) return image;
  const Axis rows{image.height, size.height};
  const Axis columns{image.width, size.width};
  const bool halves = rows.n == 2 * rows.m && columns.n == 2 * columns.m;
  switch (filter) {
    case ResizeFilter::nearest:
      return pick_pixels(image, nearest_pixels(rows), nearest_pixels(columns));
    case ResizeFilter::nearest_exact:
      return pick_pixels(image, nearest_exact_pixels(rows), nearest_exact_pixels(columns));
    case ResizeFilter::linear_exact:
      // At exactly half the size OpenCV takes its area code, except for two channels.
      if constexpr (std::is_integral_v<T>) {
        if (!halves || image.channels == 2) return linear_exact(image, rows, columns);
      }
      [[fallthrough]];
    case ResizeFilter::linear:
      if (halves) return whole_area(image, rows, columns);
      break;
    case ResizeFilter::area:
      if (rows.m > rows.n || columns.m > columns.n) break;
      if (rows.has_whole_step() && columns.has_whole_step())
        return whole_area(image, rows, columns);
      return fractional_area(image, rows, columns);
    case ResizeFilter::cubic:
    case ResizeFilter::lanczos4: break;
    default: throw InvalidArgument("the filter is not one of OpenCV's");
  }
  return interpolate(image, rows, columns, stencil_for(filter, rows, columns));
}

}  // namespace batten::reference::detail::opencv
