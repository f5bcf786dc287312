#include "src/interpolate/growth.hpp"

#include <algorithm>
#include <stdexcept>

#include <batten/core/detail/message.hpp>

#include "src/core/algorithms.hpp"

namespace batten::detail::interpolate {
namespace {

/// Uniform points need 6.8, and a few places are lost when cavities shrink.
constexpr Index kTetrahedraPerPoint = 7;

template <int D>
FirstSimplex find_first_simplex(const Executor& executor, const Point<D>* points,
                                const Buffer<int>& order) {
  const auto shared = Buffer<FirstSimplex>::holding(executor, {kMaxPoints, kMaxPoints});
  for_each(executor, order.size(), FindThirdPoint<D>{points, order.data(), shared.data()});
  if constexpr (D == 3)
    for_each(executor, order.size(), FindFourthPoint{points, order.data(), shared.data()});
  const FirstSimplex first = fetch(executor, shared.data());
  const char* const simplex = D == 2 ? "triangle" : "tetrahedron";
  require(first.third != kMaxPoints, "points are collinear, so they span no ", simplex);
  require(D == 2 || first.fourth != kMaxPoints, "points are coplanar, so they span no ", simplex);
  return first;
}

}  // namespace

template <int D>
Growth<D>::Growth(const Executor& executor, const PointTree& tree, int phase_bits)
    : points_(reinterpret_cast<const Point<D>*>(tree.points)), order_(executor, tree.count) {
  require(tree.count > D, "too few distinct points: ", tree.count, ", where a mesh in ", D,
          "-D needs ", D + 1);
  Buffer<std::uint64_t> keys(executor, tree.count);
  for_each(executor, tree.count, RankInsertions{phase_bits, keys.data(), order_.data()});
  sort_by_key(executor, keys, order_, RankInsertions::kLevelBits + phase_bits);
  const FirstSimplex first = find_first_simplex(executor, points_, order_);

  homes_ = filled(executor, tree.count, kNone);
  resize(executor, std::min<Index>((D == 2 ? 2 : kTetrahedraPerPoint) * tree.count, kMaxCells));
  for_each(executor, 1, StartMesh<D>{mesh(), order_.data(), first});
}

template <int D>
void Growth<D>::reserve(const Executor& executor, Index cells) {
  if (cells <= cells_.size()) return;
  if (cells > kMaxCells)
    throw OutOfMemory(
        message("the mesh needs more than ", kMaxCells, " cells, which is the limit"));
  resize(executor, std::min<Index>(cells + cells / 2, kMaxCells));
}

template <int D>
void Growth<D>::resize(const Executor& executor, Index cells) {
  const Index old = cells_.size();
  cells_.resize(executor, cells);
  for_each(executor, cells - old, Fill<Cell<D>>{cells_.data() + old, no_cell<D>()});
  if constexpr (D == 3) {
    tickets_.resize(executor, cells);
    for_each(executor, cells - old, Fill<std::uint32_t>{tickets_.data() + old, 0});
  }
}

template class Growth<2>;
template class Growth<3>;

CavityStorage::CavityStorage(const Executor& executor, Index count, int capacity)
    : cells_(executor, count * capacity),
      faces_(executor,
             ceil_div<Index>(cells_.size(), kLeastCapacity) * Cavity::most_faces(kLeastCapacity)),
      replacements_(executor, faces_.size()) {}

void report_stray_walk() {
  throw std::logic_error("batten: a walk through the mesh did not end, so the mesh is damaged");
}

}  // namespace batten::detail::interpolate
