// Points at an edge are slow and fall to few lanes. So a thread notes such turns as bits, and the
// whole warp shares them afterwards. That also keeps what they need out of the registers of its
// main loop.
#pragma once

#include "kernels/core/warp_stack.cuh"
#include "kernels/ndimage/gpu.hpp"

namespace batten::detail::ndimage::gpu {

/// Of the storage below, for each warp.
inline constexpr int kEdgeCapacity = 2 * kWarpSize;

/// Calls take(thread, bit) for every bit of every lane's `bits`, and spreads those calls evenly
/// over the warp.
template <class Take>
BATTEN_DEVICE void share_out_bits(unsigned bits, const SharedArray<int>& storage, Take take) {
  constexpr int kBits = 32;
  WarpStack stack(storage, kEdgeCapacity);
  BATTEN_NO_UNROLL
  while (true) {
    if (stack.size() < kWarpSize && ballot(bits != 0) != 0) {
      stack.push_if(bits != 0, bits != 0 ? thread_index() * kBits + lowest_bit(bits) : 0);
      bits &= bits - 1;
    } else if (stack.size() > 0) {
      const int item = stack.pop();
      if (item != WarpStack::kNothing) take(item / kBits, item % kBits);
    } else {
      return;
    }
  }
}

}  // namespace batten::detail::ndimage::gpu
