// The two 16-bit floating-point types. They only store: convert them to float for arithmetic.
#pragma once

#include <bit>
#include <cstdint>

#include <batten/core/detail/bits.hpp>
#include <batten/core/detail/portable.hpp>

namespace batten {
namespace detail {

/// The bits of the nearest 16-bit float that has Fraction bits of fraction. Ties go to even.
template <int Fraction>
BATTEN_INLINE std::uint16_t rounded_to_16_bits(double value) {
  constexpr int kBias = (1 << (14 - Fraction)) - 1;
  constexpr unsigned kDropped = kFractionBits - Fraction;
  constexpr std::uint64_t kSign = std::uint64_t{1} << 63U;
  constexpr std::uint64_t kOne = std::uint64_t{1} << Fraction;
  constexpr std::uint64_t kInfinite = (2 * kBias + 1) * kOne;
  const std::uint64_t wide = bits_of(value);
  const std::uint64_t unsigned_bits = wide & ~kSign;
  const double magnitude = double_from(unsigned_bits);
  std::uint64_t bits = kInfinite + kOne / 2;  // NaN
  if (magnitude < power_of_two(1 - kBias)) {
    // Doubles near this power of two are spaced like the subnormals, so the sum does the rounding.
    bits = bits_of(magnitude + power_of_two(1 - kBias + int{kDropped})) % (2 * kOne);
  } else if (magnitude < power_of_two(kBias + 1)) {
    const std::uint64_t odd = (unsigned_bits >> kDropped) & 1U;
    const std::uint64_t below_half = (std::uint64_t{1} << (kDropped - 1)) - 1;
    bits = ((unsigned_bits + below_half + odd) >> kDropped) - (kExponentBias - kBias) * kOne;
  } else if (magnitude >= power_of_two(kBias + 1)) {
    bits = kInfinite;
  }
  return static_cast<std::uint16_t>(((wide & kSign) >> 48U) | bits);
}

}  // namespace detail

/// An IEEE 754 binary16 number, laid out like NumPy's float16 and CUDA's __half.
class Half {
 public:
  Half() = default;

  /// Rounds once, to nearest with ties to even.
  BATTEN_INLINE explicit Half(double value) : bits_(narrow(value)) {}

  /// The same number, exactly.
  BATTEN_INLINE explicit operator float() const { return widen(bits_); }
  /// The same number, exactly.
  BATTEN_INLINE explicit operator double() const { return widen(bits_); }

 private:
  BATTEN_INLINE static std::uint16_t narrow(double value) {
#ifdef __CUDA_ARCH__
    std::uint16_t bits;
    asm("cvt.rn.f16.f64 %0, %1;" : "=h"(bits) : "d"(value));
    return bits;
#else
    return detail::rounded_to_16_bits<10>(value);
#endif
  }

  BATTEN_INLINE static float widen(std::uint16_t bits) {
#ifdef __CUDA_ARCH__
    float value;
    asm("cvt.f32.f16 %0, %1;" : "=f"(value) : "h"(bits));
    return value;
#else
    const std::uint32_t unsigned_bits = bits & 0x7fffU;
    const std::uint32_t bias = unsigned_bits >= 0x7c00 ? 255 - 31 : 127 - 15;
    const float magnitude = unsigned_bits < 0x400
                                ? static_cast<float>(unsigned_bits) * 0x1p-24F
                                : std::bit_cast<float>((unsigned_bits << 13U) + (bias << 23U));
    return (bits & 0x8000U) != 0 ? -magnitude : magnitude;
#endif
  }

  std::uint16_t bits_;
};

/// The upper half of a float, laid out like PyTorch's bfloat16 and CUDA's __nv_bfloat16.
class BFloat16 {
 public:
  BFloat16() = default;

  /// Rounds once, to nearest with ties to even.
  BATTEN_INLINE explicit BFloat16(double value) : bits_(narrow(value)) {}

  /// The same number, exactly.
  BATTEN_INLINE explicit operator float() const { return widen(bits_); }
  /// The same number, exactly.
  BATTEN_INLINE explicit operator double() const { return widen(bits_); }

 private:
  BATTEN_INLINE static std::uint16_t narrow(double value) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900
    std::uint16_t bits;
    asm("cvt.rn.bf16.f64 %0, %1;" : "=h"(bits) : "d"(value));
    return bits;
#else
    return detail::rounded_to_16_bits<7>(value);
#endif
  }

  BATTEN_INLINE static float widen(std::uint16_t bits) {
    return detail::float_from(std::uint32_t{bits} << 16U);
  }

  std::uint16_t bits_;
};

}  // namespace batten
