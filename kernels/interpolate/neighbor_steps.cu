// The steps that find a query's nearest neighbours, its natural ones, or its own simplex.
#include <batten/interpolate/detail/natural.hpp>
#include <batten/interpolate/detail/neighbor_steps.hpp>
#include <batten/interpolate/detail/simplex_search.hpp>

#include "kernels/core/for_each.cuh"

namespace batten::detail::gpu {

using namespace detail::interpolate;

// These hold a list, a triangle's terms or a sphere in registers.
template <int D>
inline constexpr int kStepBlocks<FindNeighbors<D, ShortList>> = 6;
template <>
inline constexpr int kStepBlocks<CountNatural> = 4;
template <>
inline constexpr int kStepBlocks<ListNatural> = 4;
template <>
inline constexpr int kStepBlocks<ApplyNatural> = 4;
template <>
inline constexpr int kStepBlocks<LocateWithoutMesh> = 4;

template void for_each(const Executor&, Index, const CheckQueries&);
template void for_each(const Executor&, Index, const KeyByLeaf&);
template void for_each(const Executor&, Index, const FindNeighbors<0, ShortList>&);
template void for_each(const Executor&, Index, const FindNeighbors<2, ShortList>&);
template void for_each(const Executor&, Index, const FindNeighbors<3, ShortList>&);
template void for_each(const Executor&, Index, const FindNeighbors<0, Heap<LocalRow>>&);
template void for_each(const Executor&, Index, const FindNeighbors<0, Heap<NeighborRow>>&);
template void for_each(const Executor&, Index, const FindNeighbors<2, Heap<LocalRow>>&);
template void for_each(const Executor&, Index, const FindNeighbors<2, Heap<NeighborRow>>&);
template void for_each(const Executor&, Index, const FindNeighbors<3, Heap<LocalRow>>&);
template void for_each(const Executor&, Index, const FindNeighbors<3, Heap<NeighborRow>>&);
template void for_each(const Executor&, Index, const SearchBalls<0>&);
template void for_each(const Executor&, Index, const SearchBalls<2>&);
template void for_each(const Executor&, Index, const SearchBalls<3>&);
template void for_each(const Executor&, Index, const UnpackKeys&);
template void for_each(const Executor&, Index, const CountNatural&);
template void for_each(const Executor&, Index, const ListNatural&);
template void for_each(const Executor&, Index, const ApplyNatural&);
template void for_each(const Executor&, Index, const LocateWithoutMesh&);

}  // namespace batten::detail::gpu
