// The steps around an array of FixedSums.
#include <algorithm>

#include <batten/core/detail/fixed_sums.hpp>

#include "kernels/core/for_each.cuh"
#include "kernels/core/warp_reduce.cuh"

namespace batten::detail::gpu {
namespace {

/// At first every thread finds its slice's exponent too small, and atomics on one address take
/// turns. So a warp that lies within one slice admits its values together.
BATTEN_KERNEL(kStepThreads, kStepBlocks<AdmitValues>)
admit_kernel(const AdmitValues step, const Index count) {
  const auto run =
      step.runs(std::min(Index{block_index()} * kStepThreads + thread_index(), count - 1));
  const Index slice = run.first[AdmitValues::kSlice];
  const int exponent = step.largest_exponent(run);
  if (ballot(slice != shuffle(slice, 0)) != 0) return step.sums.admit(slice, exponent);
  const int largest = -warp_min(-exponent);
  if (lane_index() == 0) step.sums.admit(slice, largest);
}

}  // namespace

template <>
void for_each(const Executor& executor, Index count, const AdmitValues& step) {
  launch(executor, admit_kernel, {ceil_div(count, Index{kStepThreads}), kStepThreads}, step, count);
}

template void for_each(const Executor&, Index, const WriteSums&);

}  // namespace batten::detail::gpu
