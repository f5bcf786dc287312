// The steps that build a mesh and write it out.
#include <batten/core/detail/fill_step.hpp>
#include <batten/interpolate/detail/finish_mesh.hpp>
#include <batten/interpolate/detail/insert_2d.hpp>
#include <batten/interpolate/detail/mesh_tables.hpp>

#include "kernels/core/for_each.cuh"

namespace batten::detail::gpu {

using namespace detail::interpolate;

template void for_each(const Executor&, Index, const Fill<Cell<2>>&);
template void for_each(const Executor&, Index, const Fill<Cell<3>>&);
template void for_each(const Executor&, Index, const RankInsertions&);
template void for_each(const Executor&, Index, const FindThirdPoint<2>&);
template void for_each(const Executor&, Index, const FindThirdPoint<3>&);
template void for_each(const Executor&, Index, const FindFourthPoint&);
template void for_each(const Executor&, Index, const StartMesh<2>&);
template void for_each(const Executor&, Index, const StartMesh<3>&);
template void for_each(const Executor&, Index, const ClearTickets&);
template void for_each(const Executor&, Index, const ClaimTriangles&);
template void for_each(const Executor&, Index, const CheckClaims&);
template void for_each(const Executor&, Index, const FillTriangles&);
template void for_each(const Executor&, Index, const KeyCells<2>&);
template void for_each(const Executor&, Index, const KeyCells<3>&);
template void for_each(const Executor&, Index, const CountCells&);
template void for_each(const Executor&, Index, const MoveCells<2>&);
template void for_each(const Executor&, Index, const MoveCells<3>&);
template void for_each(const Executor&, Index, const RelinkCells<2>&);
template void for_each(const Executor&, Index, const RelinkCells<3>&);
template void for_each(const Executor&, Index, const FindFarthest<2>&);
template void for_each(const Executor&, Index, const FindFarthest<3>&);
template void for_each(const Executor&, Index, const BoundCells<2>&);
template void for_each(const Executor&, Index, const BoundCells<3>&);
template void for_each(const Executor&, Index, const KeyHull<2>&);
template void for_each(const Executor&, Index, const KeyHull<3>&);
template void for_each(const Executor&, Index, const BoundHull<2>&);
template void for_each(const Executor&, Index, const BoundHull<3>&);
template void for_each(const Executor&, Index, const ListCells<2>&);
template void for_each(const Executor&, Index, const ListCells<3>&);
template void for_each(const Executor&, Index, const ListHull<2>&);
template void for_each(const Executor&, Index, const ListHull<3>&);
template void for_each(const Executor&, Index, const IndexHomes&);
template void for_each(const Executor&, Index, const ListDuplicates&);
template void for_each(const Executor&, Index, const ShareHomes&);
template void for_each(const Executor&, Index, const ListVertexNeighbors<2>&);
template void for_each(const Executor&, Index, const ListVertexNeighbors<3>&);
template void for_each(const Executor&, Index, const ListTransforms<2>&);
template void for_each(const Executor&, Index, const ListTransforms<3>&);
template void for_each(const Executor&, Index, const ListBound&);

}  // namespace batten::detail::gpu
