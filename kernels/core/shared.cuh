// Arrays in a block's shared memory, laid out by the launcher.
#pragma once

#include <algorithm>
#include <cstddef>

#include <batten/core/detail/portable.hpp>

#include "kernels/core/primitives.cuh"

namespace batten::detail::gpu {

template <class T>
struct SharedArray {
  int offset;
  int count;

  BATTEN_DEVICE T& operator[](int i) const {
    expect(i >= 0 && i < count);
    return reinterpret_cast<T*>(shared_memory() + offset)[i];
  }
};

class SharedLayout {
 public:
  template <class T>
  constexpr SharedArray<T> add(int count) {
    const int offset = round_up(bytes_, 16);
    bytes_ = offset + count * static_cast<int>(sizeof(T));
    return {offset, count};
  }

  [[nodiscard]] constexpr int bytes() const { return bytes_; }

 private:
  int bytes_ = 0;
};

/// Combines the values of the whole block, which is made of whole warps, in a fixed order.
/// `per_warp` must not be written again before another barrier.
template <class T, class Combine>
BATTEN_DEVICE T block_reduce(T value, const SharedArray<T>& per_warp, Combine combine) {
  BATTEN_UNROLL
  for (int mask = kWarpSize / 2; mask > 0; mask /= 2)
    value = combine(value, shuffle_xor(value, mask));
  if (lane_index() == 0) per_warp[thread_index() / kWarpSize] = value;
  sync_block();
  value = per_warp[0];
  BATTEN_NO_UNROLL
  for (int warp = 1; warp < per_warp.count; ++warp) value = combine(value, per_warp[warp]);
  return value;
}

template <class T>
BATTEN_DEVICE T block_min(T value, const SharedArray<T>& per_warp) {
  return block_reduce(value, per_warp, [](T a, T b) { return std::min(a, b); });
}

}  // namespace batten::detail::gpu
