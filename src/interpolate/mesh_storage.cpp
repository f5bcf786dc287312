#include "src/interpolate/mesh_storage.hpp"

#include <utility>

#include <batten/interpolate/detail/finish_mesh.hpp>

#include "kernels/interpolate/tuning.hpp"
#include "src/core/algorithms.hpp"
#include "src/interpolate/growth.hpp"

namespace batten::detail {
namespace {

/// The cells, and how many of their places are in use.
template <int D>
std::pair<Buffer<Cell<D>>, int> grow(const Executor& executor, const PointTree& tree) {
  Growth<D> growth(executor, tree, executor.is_cuda() ? gpu::tuning::rounds(D).phase_bits : 0);
  const int used = [&] {
    if constexpr (kHasCuda) {
      if (executor.is_cuda()) return insert_in_rounds(executor, growth);
    }
    return insert_serially(executor, growth);
  }();
  return {std::move(growth).into_cells(), used};
}

/// The places of the cells in their final order. Counts the finite ones.
template <int D>
Buffer<int> sort_cells(const Executor& executor, const Cell<D>* cells, int used, int point_count,
                       MeshCounts* counts) {
  const int bits = bits_below(point_count);
  Buffer<int> order(executor, used);
  Buffer<std::uint64_t> keys(executor, used);
  if constexpr (D == 3) {
    for_each(executor, used, KeyCells<D>{cells, 2, bits, true, order.data(), keys.data()});
    sort_by_key(executor, keys, order, bits);
  }
  for_each(executor, used, KeyCells<D>{cells, 0, bits, D == 2, order.data(), keys.data()});
  sort_by_key(executor, keys, order, 2 * bits);
  for_each(executor, used, CountCells{keys.data(), counts});
  return order;
}

}  // namespace

template <int D>
MeshStorage<D>::MeshStorage(const Executor& executor, const PointTree& tree) {
  view_.tree = tree;
  {
    const auto [grown, used] = grow<D>(executor, tree);
    take_cells(executor, grown, used);
  }
  cell_boxes_ = {executor, D, view_.cell_count, Mesh<D>::kLeafSize};
  hull_boxes_ = {executor, D, view_.cell_count, Mesh<D>::kLeafSize};
  view_.cell_boxes = cell_boxes_.view();
  view_.hull_boxes = hull_boxes_.view();
  for_each(executor, view_.cell_boxes.first_leaf, BoundCells<D>{view_}, 512);
  cell_boxes_.merge(executor);
  hull_boxes_.merge(executor);
}

template <int D>
void MeshStorage<D>::take_cells(const Executor& executor, const Buffer<Cell<D>>& grown, int used) {
  const auto counts = Buffer<MeshCounts>::holding(executor, {});
  const Buffer<int> order =
      sort_cells(executor, grown.data(), used, view_.tree.count, counts.data());
  view_.cell_count = fetch(executor, counts.data()).cells;
  cells_ = {executor, view_.cell_count};
  flat_ = {executor, view_.cell_count};
  homes_ = filled(executor, view_.tree.count, kMaxCells);
  view_.cells = cells_.data();
  view_.flat = flat_.data();
  view_.homes = homes_.data();
  for_each(executor, used, MoveCells<D>{grown.data(), order.data(), view_});
  for_each(executor, view_.cell_count, RelinkCells<D>{grown.data(), view_, counts.data()});
  hull_face_count_ = fetch(executor, counts.data()).hull_faces;
}

template class MeshStorage<2>;
template class MeshStorage<3>;

}  // namespace batten::detail
