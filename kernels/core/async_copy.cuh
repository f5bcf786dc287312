// Copies from global to shared memory that pass through neither registers nor the first-level
// cache. Before sm_80, and under the host launcher, they are plain copies.
#pragma once

#include <cstddef>
#include <cstdint>

#include "kernels/core/primitives.cuh"

namespace batten::detail::gpu {

inline constexpr int kAsyncCopyBytes = 16;

/// Both addresses are aligned to kAsyncCopyBytes.
BATTEN_DEVICE void start_copy(void* shared, const std::byte* global) {
#if __CUDA_ARCH__ >= 800
  const auto address = static_cast<unsigned>(__cvta_generic_to_shared(shared));
  asm volatile("cp.async.cg.shared.global [%0], [%1], 16;"
               :
               : "r"(address), "l"(global)
               : "memory");
#else
  struct alignas(kAsyncCopyBytes) Piece {
    std::uint64_t low;
    std::uint64_t high;
  };
  *static_cast<Piece*>(shared) = *reinterpret_cast<const Piece*>(global);
#endif
}

/// Waits for this thread's copies. Other threads see them after a barrier.
BATTEN_DEVICE void finish_copies() {
#if __CUDA_ARCH__ >= 800
  asm volatile("cp.async.wait_all;" : : : "memory");
#endif
}

}  // namespace batten::detail::gpu
