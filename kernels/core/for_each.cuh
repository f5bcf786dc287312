// The kernel that runs a step. A subject's .cu files instantiate for_each for each of its steps.
#pragma once

#include <batten/core/detail/portable.hpp>

#include "kernels/core/launchers.hpp"
#include "kernels/core/primitives.cuh"

namespace batten::detail::gpu {

/// Small blocks spread a short loop over many multiprocessors.
inline constexpr int kStepThreads = 128;

/// How many blocks of a step must share a multiprocessor, which caps its registers.
template <class Step>
inline constexpr int kStepBlocks = 8;

template <class Step>
BATTEN_KERNEL(kStepThreads, kStepBlocks<Step>)
step_kernel(const Step step, const Index count) {
  const Index i = Index{block_index()} * kStepThreads + thread_index();
  if (i < count) step(i);
}

template <class Step>
void for_each(const Executor& executor, Index count, const Step& step) {
  launch(executor, step_kernel<Step>, {ceil_div(count, Index{kStepThreads}), kStepThreads}, step,
         count);
}

}  // namespace batten::detail::gpu
