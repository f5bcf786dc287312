// The sizes of the rounds in which a GPU inserts points.
#include <algorithm>

#include "kernels/interpolate/launchers.hpp"
#include "kernels/interpolate/tuning.hpp"

namespace batten::detail::interpolate::gpu {

int phase_bits(int dimensions) { return tuning::rounds(dimensions).phase_bits; }

// Crowded candidates mostly lose, but cost nothing while the device has threads to spare.
int round_candidates(const Executor& executor, int dimensions, int inserted) {
  const tuning::Rounds tuned = tuning::rounds(dimensions);
  const int spare =
      tuned.candidates_per_multiprocessor * device_limits(executor.device()).multiprocessors;
  return std::max(
      {1, inserted / tuned.sparse_spacing, std::min(inserted / tuned.crowded_spacing, spare)});
}

}  // namespace batten::detail::interpolate::gpu
