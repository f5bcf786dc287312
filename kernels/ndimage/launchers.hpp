#pragma once

#include <batten/core/executor.hpp>
#include <batten/ndimage/detail/axis_pass.hpp>
#include <batten/ndimage/detail/gather.hpp>
#include <batten/ndimage/detail/sweep.hpp>

#include "kernels/ndimage/gpu.hpp"

namespace batten::detail::ndimage::gpu {

void run(const Executor& executor, const AxisPass& pass);
void run(const Executor& executor, const PlanePass& pass);
void run(const Executor& executor, const Sweep& sweep);
void run(const Executor& executor, const Gather& job);

/// For a gather that has a gradient.
void launch_gradient_gather(const Executor& executor, const Gather& job);

/// Runs a gather that the kernel for order 0 and a table can take, and else returns false.
[[nodiscard]] bool try_nearest_gather(const Executor& executor, const Gather& job);

/// Whether a gather of so few elements beats a faster kernel and the launches that fill around it.
[[nodiscard]] bool prefers_one_launch(const Executor& executor, int order, int rank,
                                      Index elements);

/// Whether the separable path saves more than a fetch of its maps from the device costs.
[[nodiscard]] bool prefers_fetching_maps(int order, int rank, Index elements);

/// Whether one PlanePass beats two AxisPasses on planes of this size, with so many elements in all.
[[nodiscard]] bool prefers_plane_pass(Index rows, Index columns, Index elements);

}  // namespace batten::detail::ndimage::gpu
