#pragma once

#include <batten/core/executor.hpp>
#include <batten/ndimage/detail/label_vote.hpp>

#include "kernels/ndimage/gpu.hpp"

namespace batten::detail::ndimage::gpu {

void run(const Executor& executor, const Gather& gather, const LabelVote& job);

}  // namespace batten::detail::ndimage::gpu
