// Work that a warp sets aside in shared memory, until there is enough of it for every lane.
#pragma once

#include <algorithm>

#include "kernels/core/shared.cuh"

namespace batten::detail::gpu {

/// The whole warp makes each call.
class WarpStack {
 public:
  static constexpr int kNothing = -1;

  /// The block's warps share `storage` evenly, `capacity` items each.
  BATTEN_DEVICE WarpStack(const SharedArray<int>& storage, int capacity)
      : items_{storage.offset + thread_index() / kWarpSize * capacity * int{sizeof(int)},
               capacity} {}

  [[nodiscard]] BATTEN_DEVICE int size() const { return size_; }

  BATTEN_DEVICE void push_if(bool wanted, int item) {
    const unsigned lanes = ballot(wanted);
    if (wanted) items_[size_ + bit_count(lanes & ((1U << lane_index()) - 1))] = item;
    size_ += bit_count(lanes);
  }

  /// Hands one item to each team of that many neighbouring lanes, and kNothing to lanes left over.
  template <int Team = 1>
  BATTEN_DEVICE int pop() {
    const int place = std::max(0, size_ - kWarpSize / Team);
    const int own = place + lane_index() / Team;
    sync_warp();
    const int item = own < size_ ? items_[own] : kNothing;
    sync_warp();
    size_ = place;
    return item;
  }

 private:
  SharedArray<int> items_;
  int size_ = 0;
};

}  // namespace batten::detail::gpu
