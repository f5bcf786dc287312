#include "src/interpolate/mesh_storage.hpp"

#include <optional>
#include <utility>

#include <batten/interpolate/detail/finish_mesh.hpp>

#include "kernels/interpolate/launchers.hpp"
#include "src/core/algorithms.hpp"
#include "src/interpolate/growth.hpp"
#include "src/interpolate/stars.hpp"

namespace batten::detail::interpolate {
namespace {

int phase_bits([[maybe_unused]] const Executor& executor, [[maybe_unused]] int dimensions) {
  if constexpr (kHasCuda) {
    if (executor.is_cuda()) return gpu::phase_bits(dimensions);
  }
  return 0;
}

template <int D>
UnsortedCells<D> find_cells(const Executor& executor, const PointTree& tree) {
  if constexpr (kHasCuda && D == 2) {
    if (executor.is_cuda()) {
      if (std::optional<UnsortedCells<2>> found = join_stars(executor, tree))
        return *std::move(found);
    }
  }
  Growth<D> growth(executor, tree, phase_bits(executor, D));
  const int used = [&] {
    if constexpr (kHasCuda) {
      if (executor.is_cuda()) return insert_in_rounds(executor, growth);
    }
    return insert_on_threads(executor, growth);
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
MeshStorage<D>::MeshStorage(const Executor& executor, const PointTree& tree, double epsilon) {
  view_.tree = tree;
  {
    const auto [grown, used] = find_cells<D>(executor, tree);
    take_cells(executor, grown, used, epsilon);
  }
  cell_boxes_ = {executor, D, view_.cell_count, Mesh<D>::kLeafSize};
  view_.cell_boxes = cell_boxes_.view();
  for_each(executor, view_.cell_boxes.first_leaf, BoundCells<D>{view_}, 512);
  cell_boxes_.merge(executor);
  list_hull(executor);
  bound_hull(executor);
}

template <int D>
void MeshStorage<D>::take_cells(const Executor& executor, const Buffer<Cell<D>>& grown, int used,
                                double epsilon) {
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
  for_each(executor, view_.cell_count, RelinkCells<D>{grown.data(), view_, epsilon, counts.data()});
  const MeshCounts found = fetch(executor, counts.data());
  view_.hull.count = found.hull_faces;
  if (found.span.has_stout_cell != 0) return;
  Span* const span = &counts.data()->span;
  for (int known = 0; known < D; ++known)
    for_each(executor, view_.tree.count, FindFarthest<D>{view_.tree, epsilon, known, span});
  spanned_dimensions_ = detail::interpolate::spanned_dimensions(fetch(executor, span), D);
}

template <int D>
void MeshStorage<D>::list_hull(const Executor& executor) {
  const int bits = bits_below(view_.tree.count);
  const Buffer<int> listed = filled(executor, 1, 0);
  Buffer<std::uint64_t> keys(executor, view_.hull.count);
  hull_faces_ = {executor, view_.hull.count};
  for_each(executor, view_.cell_count,
           KeyHull<D>{view_, bits, listed.data(), hull_faces_.data(), keys.data()});
  sort_by_key(executor, keys, hull_faces_, 2 * bits);
  view_.hull.faces = hull_faces_.data();
}

template <int D>
void MeshStorage<D>::bound_hull(const Executor& executor) {
  Hull& hull = view_.hull;
  const auto allocate = [&](BoxTreeStorage& storage) {
    storage = {executor, D, hull.count, Hull::kLeafSize};
    return storage.view();
  };
  hull.boxes = allocate(hull_boxes_);
  if constexpr (D == 3) {
    hull.tips = allocate(hull_tips_);
    hull.bases = allocate(hull_bases_);
  }
  for_each(executor, hull.boxes.first_leaf, BoundHull<D>{view_}, 512);
  for (const BoxTreeStorage* tree : {&hull_boxes_, &hull_tips_, &hull_bases_})
    tree->merge(executor);
}

template class MeshStorage<2>;
template class MeshStorage<3>;

}  // namespace batten::detail::interpolate
