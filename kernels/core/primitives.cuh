// Everything that kernels use of CUDA itself: launches, indices, shared memory, barriers and
// shuffles. The tests swap this one header to run the same kernels on the host under sanitizers.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <type_traits>

#include "kernels/core/runtime.hpp"

#define BATTEN_DEVICE __device__ __forceinline__

/// Declares a kernel for blocks of at most `threads`, with few enough registers that `blocks` of
/// them share a multiprocessor.
#define BATTEN_KERNEL(threads, blocks) \
  __global__ void __launch_bounds__(threads, resident_blocks(threads, blocks))

namespace batten::detail::gpu {

inline constexpr int kWarpSize = 32;

/// `wanted`, or as many blocks as a multiprocessor holds on the card that is being compiled for.
constexpr int resident_blocks([[maybe_unused]] int threads, int wanted) {
#if __CUDA_ARCH__ == 750
  return std::min({wanted, 16, 1024 / threads});
#elif (__CUDA_ARCH__ > 800 && __CUDA_ARCH__ < 900) || __CUDA_ARCH__ > 1030
  return std::min({wanted, __CUDA_ARCH__ < 890 ? 16 : 24, 1536 / threads});
#else
  return wanted;
#endif
}

BATTEN_DEVICE int thread_index() { return static_cast<int>(threadIdx.x); }
BATTEN_DEVICE int lane_index() { return static_cast<int>(threadIdx.x % kWarpSize); }
BATTEN_DEVICE int block_size() { return static_cast<int>(blockDim.x); }
BATTEN_DEVICE unsigned block_index() { return blockIdx.x; }

/// The block's Launch::shared_bytes, aligned to 16.
BATTEN_DEVICE std::byte* shared_memory() {
  extern __shared__ __align__(16) std::byte memory[];  // NOLINT(modernize-avoid-c-arrays)
  return memory;
}

/// States an invariant. Only the tests' host launcher checks it.
BATTEN_DEVICE void expect(bool /*condition*/) {}

/// Starts fetching global memory that a later load will want.
BATTEN_DEVICE void prefetch(const std::byte* address) {
  asm volatile("prefetch.global.L1 [%0];" : : "l"(address));
}

/// The same, but only as far as the second-level cache.
BATTEN_DEVICE void prefetch_far(const std::byte* address) {
  asm volatile("prefetch.global.L2 [%0];" : : "l"(address));
}

/// Stores to global memory in one piece. T is aligned to its size, which is 4, 8 or 16.
template <class T>
BATTEN_DEVICE void store_global(std::byte* address, const T& value) {
  using Bits = std::conditional_t<sizeof(T) == 4, unsigned,
                                  std::conditional_t<sizeof(T) == 8, uint2, uint4>>;
  *reinterpret_cast<Bits*>(address) = std::bit_cast<Bits>(value);
}

/// Loads global memory that the kernel does not change. T is aligned to its size, which is at
/// most 16.
template <class T>
BATTEN_DEVICE T read_only(const T* address) {
  static_assert(alignof(T) == sizeof(T));
  if constexpr (std::is_arithmetic_v<T>) {
    return __ldg(address);
  } else {
    using Bits = std::conditional_t<sizeof(T) == sizeof(uint4), uint4, uint2>;
    return std::bit_cast<T>(__ldg(reinterpret_cast<const Bits*>(address)));
  }
}

BATTEN_DEVICE void sync_warp() { __syncwarp(); }
BATTEN_DEVICE void sync_block() { __syncthreads(); }

/// A barrier that also tells whether any thread of the block passed true.
BATTEN_DEVICE bool sync_block_any(bool flag) { return __syncthreads_or(flag ? 1 : 0) != 0; }

/// The value passed by `lane`, modulo the warp's size. The whole warp calls it.
template <class T>
BATTEN_DEVICE T shuffle(T value, int lane) {
  return __shfl_sync(0xffffffffU, value, lane);
}

/// The value passed by the lane whose number is this one's xor `mask`. The whole warp calls it.
template <class T>
BATTEN_DEVICE T shuffle_xor(T value, int mask) {
  return __shfl_xor_sync(0xffffffffU, value, mask);
}

/// A bit for each lane that passed true. The whole warp calls it.
BATTEN_DEVICE unsigned ballot(bool flag) { return __ballot_sync(0xffffffffU, flag ? 1 : 0); }

BATTEN_DEVICE int bit_count(unsigned bits) { return __popc(bits); }

/// The number of the lowest bit that is set, of which there must be one.
BATTEN_DEVICE int lowest_bit(unsigned bits) { return __ffs(static_cast<int>(bits)) - 1; }

/// Byte i of the result is the one that hexadecimal digit i of `selector` names: 0 to 3 of `low`,
/// or 4 to 7 of `high`.
BATTEN_DEVICE unsigned pick_bytes(unsigned low, unsigned high, unsigned selector) {
  return __byte_perm(low, high, selector);
}

/// `sum` plus the dot product of four unsigned bytes and four signed ones.
BATTEN_DEVICE int dot_bytes(unsigned values, unsigned weights, int sum) {
#if __CUDA_ARCH__ >= 610
  asm("dp4a.u32.s32 %0, %1, %2, %3;" : "=r"(sum) : "r"(values), "r"(weights), "r"(sum));
#else
  for (unsigned bit = 0; bit < 32; bit += 8)
    sum += static_cast<unsigned char>(values >> bit) * static_cast<signed char>(weights >> bit);
#endif
  return sum;
}

/// Four numbers, each saturated to 0 to 255, from the lowest byte up.
BATTEN_DEVICE unsigned pack_bytes(int a, int b, int c, int d) {
  unsigned word = 0;
#if __CUDA_ARCH__ >= 720
  asm("cvt.pack.sat.u8.s32.b32 %0, %1, %2, %0;" : "+r"(word) : "r"(d), "r"(c));
  asm("cvt.pack.sat.u8.s32.b32 %0, %1, %2, %0;" : "+r"(word) : "r"(b), "r"(a));
#else
  for (const int value : {d, c, b, a}) word = (word << 8U) | min(255, max(0, value));
#endif
  return word;
}

template <class... Parameters>
void launch(const Executor& executor, void (*kernel)(Parameters...), const Launch& shape,
            const std::type_identity_t<Parameters>&... arguments) {
  std::array<void*, sizeof...(Parameters)> addresses{
      static_cast<void*>(const_cast<Parameters*>(&arguments))...};
  launch_kernel(executor, reinterpret_cast<const void*>(kernel), shape, addresses.data());
}

}  // namespace batten::detail::gpu
