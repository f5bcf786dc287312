// The steps of clipping, of means, of holes and of resize_argmax.
#include <algorithm>

#include <batten/ndimage/detail/argmax_step.hpp>
#include <batten/ndimage/detail/divide_step.hpp>
#include <batten/ndimage/detail/hole_steps.hpp>

#include "kernels/core/for_each.cuh"
#include "kernels/ndimage/warp_ranges.cuh"

namespace batten::detail::gpu {

using namespace detail::ndimage;

template <class Real, int Rank>
inline constexpr int kStepBlocks<ResizeArgmax<Real, Rank>> = (sizeof(Real) << Rank) <= 32 ? 6 : 3;

namespace {

BATTEN_KERNEL(kStepThreads, kStepBlocks<FindRanges>)
find_ranges_kernel(const FindRanges step, const Index count) {
  const auto run =
      step.runs(std::min(Index{block_index()} * kStepThreads + thread_index(), count - 1));
  ndimage::gpu::widen_together(step.ranges, run.first[FindRanges::kItem], step.range_of(run));
}

}  // namespace

template <>
void for_each(const Executor& executor, Index count, const FindRanges& step) {
  launch(executor, find_ranges_kernel, {ceil_div(count, Index{kStepThreads}), kStepThreads}, step,
         count);
}

template void for_each(const Executor&, Index, const ScaleAndClip&);
template void for_each(const Executor&, Index, const DivideElements&);
template void for_each(const Executor&, Index, const FillHoles&);
template void for_each(const Executor&, Index, const MarkHoles&);
template void for_each(const Executor&, Index, const ResizeArgmax<float, 1>&);
template void for_each(const Executor&, Index, const ResizeArgmax<float, 2>&);
template void for_each(const Executor&, Index, const ResizeArgmax<float, 3>&);
template void for_each(const Executor&, Index, const ResizeArgmax<float, 4>&);
template void for_each(const Executor&, Index, const ResizeArgmax<double, 1>&);
template void for_each(const Executor&, Index, const ResizeArgmax<double, 2>&);
template void for_each(const Executor&, Index, const ResizeArgmax<double, 3>&);
template void for_each(const Executor&, Index, const ResizeArgmax<double, 4>&);

}  // namespace batten::detail::gpu
