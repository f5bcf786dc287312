// The bits of integers and of doubles, on the CPU and the GPU.
#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <limits>

#include <batten/core/detail/portable.hpp>

namespace batten::detail {

inline constexpr double kInfinity = std::numeric_limits<double>::infinity();
inline constexpr double kNan = std::numeric_limits<double>::quiet_NaN();

inline constexpr int kFractionBits = 52;
inline constexpr int kExponentBias = 1023;

/// For bits that are not 0.
BATTEN_INLINE int trailing_zeros(std::uint32_t bits) {
#ifdef __CUDA_ARCH__
  return __ffs(static_cast<int>(bits)) - 1;
#else
  return std::countr_zero(bits);
#endif
}

BATTEN_INLINE std::uint64_t bits_of(double value) {
  std::uint64_t bits = 0;
  std::memcpy(&bits, &value, sizeof(bits));
  return bits;
}

BATTEN_INLINE double double_from(std::uint64_t bits) {
  double value = 0;
  std::memcpy(&value, &bits, sizeof(bits));
  return value;
}

BATTEN_INLINE float float_from(std::uint32_t bits) {
  float value = 0;
  std::memcpy(&value, &bits, sizeof(bits));
  return value;
}

/// a + b, rounded toward minus infinity. Off a GPU, that needs a positive sum that differs from b
/// by an amount that a double holds. Any other sum is within one unit of its last place.
BATTEN_INLINE double sum_rounded_down(double a, double b) {
#ifdef __CUDA_ARCH__
  return __dadd_rd(a, b);
#else
  const double sum = a + b;
  return double_from(bits_of(sum) - (sum - b > a ? 1 : 0));
#endif
}

/// floor(log2 |value|) of a normal number. Zero and subnormals give -1023.
BATTEN_INLINE int exponent_of(double value) {
  return static_cast<int>((bits_of(value) >> kFractionBits) & 0x7ffU) - kExponentBias;
}

/// For an exponent from -1022 to 1023.
BATTEN_INLINE double power_of_two(int exponent) {
  return double_from(static_cast<std::uint64_t>(exponent + kExponentBias) << kFractionBits);
}

/// An integer that sorts as the number does. Both zeros give the same one.
BATTEN_INLINE std::uint64_t sort_key(double value) {
  constexpr std::uint64_t kSign = std::uint64_t{1} << 63U;
  const std::uint64_t bits = bits_of(value + 0.0);
  return (bits & kSign) != 0 ? ~bits : bits | kSign;
}

BATTEN_INLINE double from_sort_key(std::uint64_t key) {
  constexpr std::uint64_t kSign = std::uint64_t{1} << 63U;
  return double_from((key & kSign) != 0 ? key ^ kSign : ~key);
}

}  // namespace batten::detail
