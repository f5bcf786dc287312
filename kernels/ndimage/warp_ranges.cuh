// Widening the ranges of items from many threads at once.
#pragma once

#include <batten/ndimage/detail/value_ranges.hpp>

#include "kernels/core/primitives.cuh"
#include "kernels/ndimage/gpu.hpp"

namespace batten::detail::ndimage::gpu {

/// At first every thread finds its item's range too narrow, and atomics on one address take turns.
/// So a warp that lies within one item widens it once. The whole warp calls it.
template <class Real>
BATTEN_DEVICE void widen_together(const ItemRanges& ranges, Index item, ValueRange<Real> range) {
  if (ballot(item != shuffle(item, 0)) != 0) return ranges.widen(item, range);
  BATTEN_UNROLL
  for (int mask = kWarpSize / 2; mask > 0; mask /= 2)
    range.include({shuffle_xor(range.low, mask), shuffle_xor(range.high, mask)});
  if (lane_index() == 0) ranges.widen(item, range);
}

}  // namespace batten::detail::ndimage::gpu
