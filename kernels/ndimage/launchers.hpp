#pragma once

#include <batten/core/executor.hpp>
#include <batten/ndimage/detail/axis_pass.hpp>
#include <batten/ndimage/detail/gather.hpp>
#include <batten/ndimage/detail/sweep.hpp>

namespace batten::detail::gpu {

void run(const Executor& executor, const AxisPass& pass);
void run(const Executor& executor, const PlanePass& pass);
void run(const Executor& executor, const Sweep& sweep);
void run(const Executor& executor, const Gather& job);

/// Whether one PlanePass beats two AxisPasses on planes of this size, with so many elements in all.
[[nodiscard]] bool prefers_plane_pass(Index rows, Index columns, Index elements);

}  // namespace batten::detail::gpu
