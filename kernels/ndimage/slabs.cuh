// Where neighbouring points lie far apart in an input that outgrows the cache, nearly every tap
// would miss. It then pays to go over the points once for each slab of the input, and take only
// those that lie in it.
//
// Only the device can tell whether points are scattered. So both the brick kernel and the slab
// kernel are launched, and one of them returns at once.
#pragma once

#include <cmath>

#include <batten/ndimage/detail/gather.hpp>

#include "kernels/core/primitives.cuh"

namespace batten::detail::gpu {

struct Slabs {
  int count = 1;
  float per_sample = 0;  ///< Slabs, along the input's slowest axis.
  Index coordinate = 0;  ///< The offset in the table of the coordinates along that axis.

  /// The points as one line.
  int points = 0;
  Index table_stride = 0;
  Index output_stride = 0;

  /// Any coordinate has a slab.
  [[nodiscard]] BATTEN_DEVICE int slab_of(float x) const {
    return static_cast<int>(fminf(fmaxf(x * per_sample, 0), static_cast<float>(count - 1)));
  }

  /// Judges by a warp's worth of points from the middle. Every warp finds the same answer, so none
  /// has to wait for another.
  [[nodiscard]] BATTEN_DEVICE bool are_needed(const Source& table) const {
    constexpr float kFar = 0.125F;  // Of a slab.
    if (count == 1) return false;
    const int point = points / (2 * kWarpSize) * kWarpSize + lane_index();
    const float x = table.read<float, 1>([&](int) { return coordinate + point * table_stride; })[0];
    const bool is_far = std::fabs(x - shuffle_xor(x, 1)) * per_sample > kFar;
    return 2 * bit_count(ballot(is_far)) > kWarpSize;
  }
};

/// One slab, where more cannot pay.
[[nodiscard]] Slabs plan_slabs(const Gather& job, int cache_bytes);

/// For a plan with several slabs.
void launch_slab_gather(const Executor& executor, const Gather& job, const Slabs& slabs);

}  // namespace batten::detail::gpu
