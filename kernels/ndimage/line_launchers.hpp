#pragma once

#include <batten/core/executor.hpp>
#include <batten/ndimage/detail/line_filter.hpp>

#include "kernels/ndimage/gpu.hpp"

namespace batten::detail::ndimage::gpu {

void run(const Executor& executor, const LineFilter& job);

/// prefers_planes has said yes to it.
void run(const Executor& executor, const PlaneFilter& job);

/// Whether a PlaneFilter suits that many outputs along its first axis, and channels, when an output
/// across spans at most `span` inputs.
[[nodiscard]] bool prefers_planes(Index outputs, Index channels, Index span);

}  // namespace batten::detail::ndimage::gpu
