#pragma once

#include <batten/core/executor.hpp>

#include "kernels/nufft/jobs.hpp"

namespace batten::detail::gpu {

/// The most cells of a grid whose FFT costs little but its launches.
[[nodiscard]] Index small_grid_cells(const Executor& executor);

/// The layout's tile_bits, for cells of that size.
[[nodiscard]] PerSlot<int> choose_tile(const Executor& executor, GridLayout layout, int cell_bytes);

[[nodiscard]] Segments choose_segments(const Executor& executor, const GridLayout& layout,
                                       Index points, int cell_bytes);

template <class Real>
void run(const Executor& executor, const SpreadJob<Real>& job);

/// There is at least one point.
template <class Real>
void run(const Executor& executor, const InterpolationJob<Real>& job);

}  // namespace batten::detail::gpu
