// Everything that kernels use of CUDA itself: launches, indices, shared memory, barriers and
// shuffles. The tests swap this one header to run the same kernels on the host under sanitizers.
#pragma once

#include <array>
#include <cstddef>
#include <type_traits>

#include "kernels/core/runtime.hpp"

#define BATTEN_DEVICE __device__ __forceinline__

/// Declares a kernel for blocks of at most `threads`, with few enough registers that `blocks` of
/// them share a multiprocessor.
#define BATTEN_KERNEL(threads, blocks) __global__ void __launch_bounds__(threads, blocks)

namespace batten::detail::gpu {

inline constexpr int kWarpSize = 32;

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

template <class... Parameters>
void launch(const Executor& executor, void (*kernel)(Parameters...), const Launch& shape,
            const std::type_identity_t<Parameters>&... arguments) {
  std::array<void*, sizeof...(Parameters)> addresses{const_cast<Parameters*>(&arguments)...};
  launch_kernel(executor, reinterpret_cast<const void*>(kernel), shape, addresses.data());
}

}  // namespace batten::detail::gpu
