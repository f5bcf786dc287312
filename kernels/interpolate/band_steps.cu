// The steps of the banded solver.
#include <batten/interpolate/detail/band_steps.hpp>

#include "kernels/core/for_each.cuh"
#include "kernels/interpolate/warp_sweep.cuh"

namespace batten::detail::gpu {

using namespace detail::interpolate;

/// The pivots of a wide band take most of a thread's registers.
template <int Band>
inline constexpr int kStepBlocks<GuessPivots<Band>> = 4;
template <int Band>
inline constexpr int kStepBlocks<FactorChunks<Band>> = 4;

template void for_each(const Executor&, Index, const GuessPivots<1>&);
template void for_each(const Executor&, Index, const GuessPivots<2>&);
template void for_each(const Executor&, Index, const GuessPivots<3>&);
template void for_each(const Executor&, Index, const GuessPivots<4>&);
template void for_each(const Executor&, Index, const GuessPivots<5>&);
template void for_each(const Executor&, Index, const FactorChunks<1>&);
template void for_each(const Executor&, Index, const FactorChunks<2>&);
template void for_each(const Executor&, Index, const FactorChunks<3>&);
template void for_each(const Executor&, Index, const FactorChunks<4>&);
template void for_each(const Executor&, Index, const FactorChunks<5>&);
template void for_each(const Executor&, Index, const CheckMargins<1>&);
template void for_each(const Executor&, Index, const CheckMargins<2>&);
template void for_each(const Executor&, Index, const CheckMargins<3>&);
template void for_each(const Executor&, Index, const CheckMargins<4>&);
template void for_each(const Executor&, Index, const CheckMargins<5>&);
template void for_each(const Executor&, Index, const SolveWholeLines<1>&);
template void for_each(const Executor&, Index, const SolveWholeLines<2>&);
template void for_each(const Executor&, Index, const SolveWholeLines<3>&);
template void for_each(const Executor&, Index, const SolveWholeLines<4>&);
template void for_each(const Executor&, Index, const SolveWholeLines<5>&);
template void for_each(const Executor&, Index, const SweepChunks<1>&);
template void for_each(const Executor&, Index, const SweepChunks<2>&);
template void for_each(const Executor&, Index, const SweepChunks<3>&);
template void for_each(const Executor&, Index, const SweepChunks<4>&);
template void for_each(const Executor&, Index, const SweepChunks<5>&);

}  // namespace batten::detail::gpu

namespace batten::detail::interpolate::gpu {

template void sweep_by_warps(const Executor&, Index, const SolveWholeLines<1>&);
template void sweep_by_warps(const Executor&, Index, const SolveWholeLines<2>&);
template void sweep_by_warps(const Executor&, Index, const SolveWholeLines<3>&);
template void sweep_by_warps(const Executor&, Index, const SolveWholeLines<4>&);
template void sweep_by_warps(const Executor&, Index, const SolveWholeLines<5>&);
template void sweep_by_warps(const Executor&, Index, const SweepChunks<1>&);
template void sweep_by_warps(const Executor&, Index, const SweepChunks<2>&);
template void sweep_by_warps(const Executor&, Index, const SweepChunks<3>&);
template void sweep_by_warps(const Executor&, Index, const SweepChunks<4>&);
template void sweep_by_warps(const Executor&, Index, const SweepChunks<5>&);

}  // namespace batten::detail::interpolate::gpu
