// Where a query is in a mesh. The answer depends on the query alone, not on those before it.
#pragma once

#include <algorithm>
#include <cmath>

#include <batten/core/detail/atomic.hpp>
#include <batten/interpolate/detail/located.hpp>
#include <batten/interpolate/detail/mesh_search.hpp>
#include <batten/interpolate/detail/nearest.hpp>

namespace batten::detail {

template <int D>
struct Locator {
  /// How far a cell's plane may be continued to cover the flat cells beside it, as a weight.
  static constexpr double kOverFlatCells = 1e-6;

  Mesh<D> mesh;
  const double* queries;
  double tolerance;
  int* strays;  ///< Counts walks that went astray.

  /// Returns false if the query is not finite.
  BATTEN_INLINE bool read(Index i, Point<D>& q) const {
    return mesh.tree.frame.read(queries + i * D, D, q);
  }

  /// A cell that holds q exactly, or kNone. In that case, `near` tells whether q could be within
  /// the tolerance of one. `hint`, if not null, keeps the cell of the query before.
  BATTEN_INLINE int holder(const Point<D>& q, bool& near, int* hint) const {
    int cell = hint == nullptr || *hint == kNone ? kNone : surrounding_cell_near(*hint, q);
    if (cell == kNone) cell = holder_from_tree(q, near);
    if (hint != nullptr) *hint = cell;
    return cell;
  }

  [[nodiscard]] BATTEN_INLINE Place<D> best_cell(const Point<D>& q, double within) const {
    CellSearcher<D> searcher(mesh, q, within);
    search(mesh.cell_boxes, searcher);
    return searcher.result();
  }

  BATTEN_INLINE Place<D> closest(const Point<D>& q, Point<D>& point) const {
    HullSearcher<D> searcher(mesh, q);
    search(mesh.hull_boxes, searcher);
    point = searcher.point();
    return searcher.result();
  }

 private:
  static constexpr int kShortWalk = 32;

  /// A cell a short walk from `cell` that has q clearly inside it, or kNone. No other cell holds
  /// such a q, so where the walk starts cannot matter.
  [[nodiscard]] BATTEN_INLINE int surrounding_cell_near(int cell, const Point<D>& q) const {
    constexpr double kFarWeight = D == 2 ? 24 : 6;
    for (int step = 0; step < kShortWalk && cell != kNone; ++step) {
      const Corners<D> rows = seen_from(q, mesh.corners(cell));
      const Barycentric<D> weights = cofactors(rows);
      const double error = ErrorBound<D>(rows).of_determinant();
      const auto [least, exit] = least_of(weights);
      if (least > error) return cell;
      if (!(least < -error) || (step == 0 && least < -kFarWeight * sum_of(weights))) break;
      cell = cell_of(mesh.cells[cell].links[exit]);
    }
    return kNone;
  }

  BATTEN_INLINE int holder_from_tree(const Point<D>& q, bool& near) const {
    const PointTree& tree = mesh.tree;
    near = true;
    BATTEN_UNROLL
    for (int axis = 0; axis < D; ++axis) {
      if (tree.boxes.gap(1, axis, q[axis]) > 0) return kNone;
    }
    // Between survey tracks, q's own leaf may lie thousands of thin cells away.
    WalkEnd end{kNone, kNone};
    BATTEN_NO_UNROLL
    for (int attempt = 0; attempt < 2 && end.cell == kNone; ++attempt) {
      const int seed = attempt == 0 ? nearest_in_leaf(q) : nearest_of_all(q);
      end = walk(mesh.cells, attempt == 0 ? kShortWalk : mesh.cell_count, mesh.points(),
                 mesh.homes[seed], q);
    }
    if (end.cell == kNone) atomic_add(strays, 1);
    if (end.exit == kNone) return end.cell;
    near = is_near_plane(face_opposite(mesh.corners(end.cell), end.exit), q);
    return kNone;
  }

  [[nodiscard]] BATTEN_INLINE int nearest_of_all(const Point<D>& q) const {
    NearestSearcher searcher(mesh.tree, Euclidean<D>(mesh.tree.boxes, q), kInfinity);
    search(mesh.tree.boxes, searcher);
    return std::max(0, searcher.result());
  }

  [[nodiscard]] BATTEN_INLINE int nearest_in_leaf(const Point<D>& q) const {
    int node = 1;
    while (node < mesh.tree.boxes.first_leaf) node = mesh.tree.child_towards(node, q);
    const int begin = (node - mesh.tree.boxes.first_leaf) * PointTree::kLeafSize;
    int nearest = begin;
    double least = kInfinity;
    for (int i = begin; i < std::min(begin + PointTree::kLeafSize, mesh.tree.count); ++i) {
      const Point<D> step = mesh.points()[i] - q;
      nearest = dot(step, step) < least ? i : nearest;
      least = std::min(least, dot(step, step));
    }
    return nearest;
  }

  /// The whole mesh is behind a face of its hull, so the tolerance reaches only so far beyond it.
  [[nodiscard]] BATTEN_INLINE bool is_near_plane(const Face<D>& face, const Point<D>& q) const {
    const Point<D> normal = normal_of(face);
    double depth = 0;
    BATTEN_UNROLL
    for (int axis = 0; axis < D; ++axis)
      depth +=
          std::fabs(normal[axis]) * (mesh.tree.boxes.high(1)[axis] - mesh.tree.boxes.low(1)[axis]);
    const Face<D> rows = seen_from(q, face);
    const double reach = (D + 1) * tolerance * depth + ErrorBound<D>(rows).of_determinant();
    return !(std::fabs(determinant(rows)) > reach);
  }
};

// In the steps below, a call takes a query.

template <int D>
struct FindSimplices {
  Locator<D> locator;
  int* simplices;

  BATTEN_INLINE void operator()(Index i, int* hint = nullptr) const {
    Point<D> q;
    bool near = false;
    int cell = locator.read(i, q) ? locator.holder(q, near, hint) : kNone;
    // With no tolerance the exact walk has decided, and a weight that underflows must not count.
    if (cell == kNone && near && locator.tolerance > 0)
      cell = locator.best_cell(q, locator.tolerance).cell;
    simplices[i] = cell;
  }
};

/// For a frame without `rescale`.
template <int D>
struct FindClosest {
  Locator<D> locator;
  int* simplices;
  double* points;
  double* distances;

  BATTEN_INLINE void operator()(Index i, int* hint = nullptr) const {
    Point<D> q;
    Point<D> point;
    bool near = false;
    const bool finite = locator.read(i, q);
    const int holder = finite ? locator.holder(q, near, hint) : kNone;
    const bool outside = finite && holder == kNone;
    simplices[i] = outside ? locator.closest(q, point).cell : holder;
    double distance = 0;
    BATTEN_UNROLL
    for (int axis = 0; axis < D; ++axis) {
      const double query = finite ? locator.queries[i * D + axis] : kNan;
      points[i * D + axis] = outside ? point[axis] / locator.mesh.tree.frame.scale : query;
      distance = std::hypot(distance, points[i * D + axis] - query);
    }
    distances[i] = distance;
  }
};

template <int D>
struct LocateInMesh {
  Locator<D> locator;
  bool extrapolate;
  const int* nearest;  ///< If not null, kNone marks the queries that are too far from the data.
  Located located;

  BATTEN_INLINE void operator()(Index i, int* hint = nullptr) const {
    Point<D> q;
    const bool wanted = locator.read(i, q) && (nearest == nullptr || nearest[i] != kNone);
    const Place<D> place = wanted ? locate(q, hint) : Place<D>{};
    if (located.pieces != nullptr) located.pieces[i] = place.cell;
    BATTEN_UNROLL
    for (int slot = 0; slot <= D; ++slot) {
      const Index entry = i * (D + 1) + slot;
      located.indices[entry] = place.cell == kNone ? kNone : locator.mesh.index(place.cell, slot);
      located.weights[entry] = place.weights[slot];
    }
  }

 private:
  [[nodiscard]] BATTEN_INLINE Place<D> locate(Point<D> q, int* hint) const {
    bool near = false;
    Place<D> place{locator.holder(q, near, hint)};
    if (place.cell != kNone) {
      place.weights = barycentric(locator.mesh.corners(place.cell), q);
    } else {
      if (near) place = locator.best_cell(q, locator.tolerance);
      if (place.cell != kNone || !extrapolate) return place;
      place = locator.closest(Point<D>(q), q);
    }
    if (locator.mesh.flat[place.cell] == 0 || is_at_vertex(place)) return place;
    const Place<D> beside = locator.best_cell(q, Locator<D>::kOverFlatCells);
    return beside.cell != kNone ? beside : place;
  }

  BATTEN_INLINE static bool is_at_vertex(const Place<D>& place) {
    int count = 0;
    BATTEN_UNROLL
    for (const double weight : place.weights) count += weight != 0 ? 1 : 0;
    return count == 1;
  }
};

}  // namespace batten::detail
