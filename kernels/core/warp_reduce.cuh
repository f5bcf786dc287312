// Reductions over a warp. From sm_80 on each is one instruction, and else five shuffles.
#pragma once

#include <algorithm>

#include "kernels/core/primitives.cuh"

namespace batten::detail::gpu {

/// The least of the values that the lanes pass. The whole warp calls it.
BATTEN_DEVICE int warp_min(int value) {
#if __CUDA_ARCH__ >= 800
  return __reduce_min_sync(0xffffffffU, value);
#else
  for (int mask = kWarpSize / 2; mask > 0; mask /= 2)
    value = std::min(value, shuffle_xor(value, mask));
  return value;
#endif
}

}  // namespace batten::detail::gpu
