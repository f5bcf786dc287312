#pragma once

#include <bit>
#include <cstdint>

#include <batten/core/detail/portable.hpp>

namespace batten {

/// An IEEE 754 binary16 number, laid out like NumPy's float16 and CUDA's __half. It only stores:
/// convert it to float for arithmetic.
class Half {
 public:
  Half() = default;

  /// Rounds once, to nearest with ties to even.
  BATTEN_INLINE explicit Half(double value) : bits_(narrow(value)) {}

  BATTEN_INLINE explicit operator float() const { return widen(bits_); }
  BATTEN_INLINE explicit operator double() const { return widen(bits_); }

 private:
  BATTEN_INLINE static std::uint16_t narrow(double value) {
#ifdef __CUDA_ARCH__
    std::uint16_t bits;
    asm("cvt.rn.f16.f64 %0, %1;" : "=h"(bits) : "d"(value));
    return bits;
#else
    constexpr std::uint64_t kSign = std::uint64_t{1} << 63U;
    constexpr unsigned kDropped = 52 - 10;
    const auto wide = std::bit_cast<std::uint64_t>(value);
    const std::uint64_t unsigned_bits = wide & ~kSign;
    const auto magnitude = std::bit_cast<double>(unsigned_bits);
    std::uint64_t bits = 0x7e00;  // NaN
    if (magnitude < 0x1p-14) {
      // Doubles near 2^28 are spaced like subnormal halves, so this sum does the rounding.
      bits = std::bit_cast<std::uint64_t>(magnitude + 0x1p28) & 0x7ffU;
    } else if (magnitude < 0x1p16) {
      const std::uint64_t odd = (unsigned_bits >> kDropped) & 1U;
      const std::uint64_t below_half = (std::uint64_t{1} << (kDropped - 1)) - 1;
      bits = ((unsigned_bits + below_half + odd) >> kDropped) - (std::uint64_t{1023 - 15} << 10U);
    } else if (magnitude >= 0x1p16) {
      bits = 0x7c00;  // Infinity
    }
    return static_cast<std::uint16_t>(((wide & kSign) >> 48U) | bits);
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

}  // namespace batten
