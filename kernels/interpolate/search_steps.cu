// The steps that locate queries.
#include <batten/interpolate/detail/line.hpp>
#include <batten/interpolate/detail/locate.hpp>
#include <batten/interpolate/detail/nearest.hpp>

#include "kernels/core/for_each.cuh"

namespace batten::detail::gpu {

using namespace detail::interpolate;

// Tetrahedra need twice the usual registers.
template <>
inline constexpr int kStepBlocks<FindSimplices<3>> = 4;
template <>
inline constexpr int kStepBlocks<FindClosest<3>> = 4;
template <>
inline constexpr int kStepBlocks<LocateInMesh<3>> = 4;

template void for_each(const Executor&, Index, const LocateOnLine&);
template void for_each(const Executor&, Index, const FindNearest<0>&);
template void for_each(const Executor&, Index, const FindNearest<2>&);
template void for_each(const Executor&, Index, const FindNearest<3>&);
template void for_each(const Executor&, Index, const FindSimplices<2>&);
template void for_each(const Executor&, Index, const FindSimplices<3>&);
template void for_each(const Executor&, Index, const FindClosest<2>&);
template void for_each(const Executor&, Index, const FindClosest<3>&);
template void for_each(const Executor&, Index, const LocateInMesh<2>&);
template void for_each(const Executor&, Index, const LocateInMesh<3>&);

}  // namespace batten::detail::gpu
