// The steps for rectilinear grids.
#include <batten/interpolate/detail/curve_steps.hpp>
#include <batten/interpolate/detail/grid_steps.hpp>

#include "kernels/core/for_each.cuh"

namespace batten::detail::gpu {

using namespace detail::interpolate;

/// Registers for many loads at once hide more latency than more threads would.
template <int Degree, int Rank>
inline constexpr int kStepBlocks<SumOverGrid<Degree, Rank>> = Degree == 1 ? 8 : 4;

template void for_each(const Executor&, Index, const SurveyAxis&);
template void for_each(const Executor&, Index, const PlaceKnots&);
template void for_each(const Executor&, Index, const FillRaster&);
template void for_each(const Executor&, Index, const EvaluateCurve<NearestBasis>&);
template void for_each(const Executor&, Index, const EvaluateCurve<PchipBasis>&);
template void for_each(const Executor&, Index, const FindStrayQueries&);
template void for_each(const Executor&, Index, const PickFromGrid&);
template void for_each(const Executor&, Index, const PchipOverGrid&);
template void for_each(const Executor&, Index, const SumOverGrid<1, 0>&);
template void for_each(const Executor&, Index, const SumOverGrid<1, 2>&);
template void for_each(const Executor&, Index, const SumOverGrid<1, 3>&);
template void for_each(const Executor&, Index, const SumOverGrid<3, 0>&);
template void for_each(const Executor&, Index, const SumOverGrid<3, 2>&);
template void for_each(const Executor&, Index, const SumOverGrid<3, 3>&);
template void for_each(const Executor&, Index, const SumOverGrid<5, 0>&);
template void for_each(const Executor&, Index, const SumOverGrid<5, 2>&);
template void for_each(const Executor&, Index, const SumOverGrid<5, 3>&);

}  // namespace batten::detail::gpu
