// Where neighbouring points lie far apart in an input that outgrows the cache, nearly every tap
// would miss. It then pays to take the points in another order.
//
// Only the device can tell whether points are far apart. So both the brick kernel and a remedy's
// kernels are launched, and one or the other return at once.
#pragma once

#include <cmath>
#include <cstdint>

#include <batten/ndimage/detail/gather.hpp>

#include "kernels/core/primitives.cuh"
#include "kernels/ndimage/gpu.hpp"

namespace batten::detail::ndimage::gpu {

enum class Remedy : std::uint8_t {
  none,
  partitions,  ///< Go over the points once for each partition of the input, and take those that lie
               ///< in it.
  sorting,     ///< Copy the points into the order of the input's small bins.
};

/// Sorting costs about as much as four rows of taps that miss the cache.
constexpr Remedy remedy_for(int order, int rank) {
  if (order == 0 || rank < 2 || rank > kMaxFixedRank) return Remedy::none;
  return order == 1 || rank == 2 ? Remedy::partitions : Remedy::sorting;
}

struct Reordering {
  Remedy remedy = Remedy::none;

  /// Partitions divide the input's slowest axis, and each fits the cache.
  int partitions = 1;
  float partitions_per_sample = 0;
  Index coordinate = 0;  ///< The offset in the table of the coordinates along that axis.

  /// The points as one line.
  int points = 0;
  Index table_stride = 0;
  Index output_stride = 0;

  /// If not null, where a sort writes 1 if it gives up, because too many points share a bin.
  int* is_crowded = nullptr;

  /// Whether the remedy's kernels take the points.
  [[nodiscard]] BATTEN_DEVICE bool is_remedied(const Source& table) const {
    return is_found_in(table) && (is_crowded == nullptr || *is_crowded == 0);
  }

  /// Judges by a warp's worth of points from the middle. Every warp finds the same answer, so none
  /// has to wait for another.
  [[nodiscard]] BATTEN_DEVICE bool is_found_in(const Source& table) const {
    constexpr float kFar = 0.125F;  // Of a partition.
    if (remedy == Remedy::none) return false;
    const int point = points / (2 * kWarpSize) * kWarpSize + lane_index();
    const float x = table.read<float, 1>([&](int) { return coordinate + point * table_stride; })[0];
    const bool is_far = std::fabs(x - shuffle_xor(x, 1)) * partitions_per_sample > kFar;
    return 2 * bit_count(ballot(is_far)) > kWarpSize;
  }
};

/// Which of `count` parts holds x, where each is 1 / `per_sample` long. Any x has one.
BATTEN_DEVICE int part_holding(float x, float per_sample, int count) {
  return static_cast<int>(fminf(fmaxf(x * per_sample, 0), static_cast<float>(count - 1)));
}

[[nodiscard]] Reordering plan_reordering(const Gather& job, int cache_bytes);

void launch_partitioned_gather(const Executor& executor, const Gather& job,
                               const Reordering& reordering);

/// The brick kernel must follow, since only then is `is_crowded` known. Returns false, and launches
/// nothing, if a sort would take too many bins, or more scratch than a copy of the input or output.
[[nodiscard]] bool try_sorted_gather(const Executor& executor, const Gather& job,
                                     const Reordering& reordering);

}  // namespace batten::detail::ndimage::gpu
