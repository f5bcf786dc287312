#pragma once

#include <batten/core/executor.hpp>
#include <batten/ndimage/detail/axis_pass.hpp>
#include <batten/ndimage/detail/gather.hpp>
#include <batten/ndimage/detail/sweep.hpp>

#include "kernels/ndimage/fixed_point.hpp"
#include "kernels/ndimage/gpu.hpp"

namespace batten::detail::ndimage::gpu {

void run(const Executor& executor, const AxisPass& pass);
void run(const Executor& executor, const PlanePass& pass);
void run(const Executor& executor, const Sweep& sweep);
void run(const Executor& executor, const Gather& job);
void run(const Executor& executor, const FixedPass& job);
void run(const Executor& executor, const TieRedo& job);

/// Runs a pass that resamples in float64 at order 2 or 3, if a flag on the device is then set.
void run_if(const Executor& executor, const int* flag, const AxisPass& pass);

/// Each runs a pass that only prefilters lines which are short enough to be held whole, and else
/// returns false.
[[nodiscard]] bool try_short_lines(const Executor& executor, const AxisPass& pass);
[[nodiscard]] bool try_short_lines(const Executor& executor, const PlanePass& pass);

/// Whether try_short_lines takes the pass.
[[nodiscard]] bool has_short_lines(const Executor& executor, const PlanePass& pass);

/// For a gather that has a gradient.
void launch_gradient_gather(const Executor& executor, const Gather& job);

/// Runs a gather that the kernel for order 0 and a table can take, and else returns false.
[[nodiscard]] bool try_nearest_gather(const Executor& executor, const Gather& job);

/// Whether a gather of so few elements beats a faster kernel and the launches that fill around it.
[[nodiscard]] bool prefers_one_launch(const Executor& executor, int order, int rank,
                                      Index elements);

/// Whether the separable path saves more than a fetch of its maps from the device costs.
[[nodiscard]] bool prefers_fetching_maps(int order, int rank, Index elements);

/// Whether a GPU can run the pass, and faster than two AxisPasses.
[[nodiscard]] bool prefers(const Executor& executor, const PlanePass& pass);

/// Whether passes in fixed point repay their further launches.
[[nodiscard]] bool prefers_fixed_point(const Executor& executor, Index outputs);

/// How many ties can be redone in the time that float64 passes along `rank` axes would take.
[[nodiscard]] Index most_ties(Index outputs, int rank);

}  // namespace batten::detail::ndimage::gpu
