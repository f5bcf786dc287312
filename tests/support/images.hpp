// What the tests of images share.
#pragma once

#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>
#include <type_traits>
#include <vector>

#include <batten/reference/resize.hpp>

#include "tests/support/backend.hpp"
#include "tests/support/random.hpp"

namespace batten::testing {

using reference::Image;

/// Noise over the type's range, or with `hard` only its two ends. Floats then also have zeros of
/// both signs, and a few that are not finite.
template <class T>
Image<T> random_image(Random& random, const ImageSize& size, Index channels, bool hard = false) {
  using Limits = std::numeric_limits<T>;
  const double low = Limits::is_integer ? static_cast<double>(Limits::min()) : -1000;
  const double high = Limits::is_integer ? static_cast<double>(Limits::max()) : 1000;
  Image<T> image{size.height, size.width, channels,
                 std::vector<T>(size.height * size.width * channels)};
  for (T& value : image.values) {
    value = static_cast<T>(hard ? random.pick({low, high}) : random.real(low, high));
    if (!Limits::is_integer && hard && random.chance(0.5)) value *= 0;
    if (!Limits::is_integer && hard && random.chance(0.001))
      value = random.pick({Limits::infinity(), Limits::quiet_NaN()});
  }
  return image;
}

/// Any NaN is the same as another.
template <class T>
::testing::AssertionResult same_bits(const std::vector<T>& got, const std::vector<T>& want) {
  if (got.size() != want.size())
    return ::testing::AssertionFailure() << got.size() << " values, not " << want.size();
  for (std::size_t i = 0; i < got.size(); ++i) {
    const double a = got[i];
    const double b = want[i];
    if (std::bit_cast<std::uint64_t>(a) != std::bit_cast<std::uint64_t>(b) &&
        !(std::isnan(a) && std::isnan(b))) {
      return ::testing::AssertionFailure() << "value " << i << " is " << a << ", not " << b;
    }
  }
  return ::testing::AssertionSuccess();
}

}  // namespace batten::testing
