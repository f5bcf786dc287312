// What lets one function compile for both the CPU and the GPU.
#pragma once

#include <cstdint>

#include <batten/version.hpp>

#ifdef __CUDACC__
#define BATTEN_INLINE __host__ __device__ __forceinline__
#define BATTEN_COLD __host__ __device__ inline __attribute__((noinline))
#else
#define BATTEN_INLINE inline
#define BATTEN_COLD inline __attribute__((noinline))
#endif

// A GPU keeps an array in registers only if every index into it is a constant.
#ifdef __CUDA_ARCH__
#define BATTEN_UNROLL _Pragma("unroll")
#define BATTEN_NO_UNROLL _Pragma("unroll 1")
#define BATTEN_PRAGMA(text) _Pragma(#text)
#define BATTEN_UNROLL_BY(count) BATTEN_PRAGMA(unroll(count))
#else
#define BATTEN_UNROLL
#define BATTEN_UNROLL_BY(count)
#define BATTEN_NO_UNROLL
#endif

namespace batten::detail {

/// The rounded product, which is never fused into a following sum. Host code relies on the
/// library's -ffp-contract=off.
BATTEN_INLINE double unfused_product(double a, double b) {
#ifdef __CUDA_ARCH__
  return __dmul_rn(a, b);
#else
  return a * b;
#endif
}

/// sum + a b. A GPU has one instruction for it, which its compiler misses if b is a loop's
/// constant.
BATTEN_INLINE std::int64_t add_wide_product(std::int64_t sum, std::int32_t a, std::int32_t b) {
#ifdef __CUDA_ARCH__
  asm("mad.wide.s32 %0, %1, %2, %0;" : "+l"(sum) : "r"(a), "r"(b));
  return sum;
#else
  return sum + std::int64_t{a} * b;
#endif
}

/// The nearest float. g++ 12 drops a pair of plain casts to float and back when it vectorises them.
inline double rounded_to_float(double value) {
  const volatile auto narrow = static_cast<float>(value);
  return narrow;
}

/// The upper 64 bits of the 128-bit product.
BATTEN_INLINE std::uint64_t high_product(std::uint64_t a, std::uint64_t b) {
#ifdef __CUDA_ARCH__
  return __umul64hi(a, b);
#else
  return static_cast<std::uint64_t>((static_cast<__uint128_t>(a) * b) >> 64U);
#endif
}

/// For a >= 0 and b > 0.
template <class Int>
BATTEN_INLINE constexpr Int ceil_div(Int a, Int b) {
  return a / b + (a % b != 0 ? 1 : 0);
}

template <class Int>
BATTEN_INLINE constexpr Int round_up(Int a, Int multiple) {
  return ceil_div(a, multiple) * multiple;
}

}  // namespace batten::detail
