#pragma once

#include <batten/core/executor.hpp>
#include <batten/ndimage/detail/position_derivative.hpp>
#include <batten/ndimage/detail/scatter.hpp>

#include "kernels/ndimage/gpu.hpp"

namespace batten::detail::ndimage::gpu {

void run(const Executor& executor, const Scatter& job);
void run(const Executor& executor, const Gather& gather, const PositionDerivative& job);

}  // namespace batten::detail::ndimage::gpu
