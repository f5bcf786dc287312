// Where a query is in a mesh. The answer depends on the query alone, not on those before it.
#pragma once

#include <algorithm>
#include <cmath>

#include <batten/core/detail/atomic.hpp>
#include <batten/interpolate/detail/located.hpp>
#include <batten/interpolate/detail/long_walk.hpp>
#include <batten/interpolate/detail/mesh_search.hpp>

namespace batten::detail::interpolate {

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

  /// A short walk, which settles most queries. With an exit of kNone, the cell holds q exactly, or
  /// is kNone for a q beyond the tolerance. `hint`, if not null, holds kNone or any cell.
  [[nodiscard]] BATTEN_INLINE WalkEnd start_walk(const Point<D>& q, const int* hint) const {
    const int cell = hint == nullptr || *hint == kNone ? kNone : surrounding_cell_near(*hint, q);
    if (cell != kNone || !is_near_box(q)) return {cell, kNone};
    const int start = mesh.homes[nearest_in_leaf(q)];
    return judged(walk(mesh.cells, kShortWalk, mesh.points(), start, q), q);
  }

  /// Takes start_walk's result to the end. An exit then means that q may be within the tolerance.
  [[nodiscard]] BATTEN_INLINE WalkEnd finish_walk(const Point<D>& q, WalkEnd end) const {
    if (end.exit != kUnfinished) return end;
    end = long_walk(mesh, end.cell, q);
    if (end.exit != kUnfinished) return judged(end, q);
    atomic_add(strays, 1);
    return {kNone, kNone};
  }

  /// The best cell within the tolerance of a q whose walk has an exit.
  [[nodiscard]] BATTEN_INLINE Place<D> best_outside(const Point<D>& q, WalkEnd end) const {
    HullSearcher<D> face(mesh, q);
    face.try_face(link_to(end.cell, end.exit));
    return best_cell(mesh, q, tolerance, end.cell, face.point());
  }

  BATTEN_INLINE Place<D> closest(const Point<D>& q, Point<D>& point) const {
    HullSearcher<D> searcher(mesh, q);
    search(mesh.hull.boxes, searcher);
    point = searcher.point();
    return searcher.result();
  }

 private:
  /// A cell a short walk from `cell` that has q clearly inside it, or kNone. No other cell holds
  /// such a q, so where the walk starts cannot matter.
  [[nodiscard]] BATTEN_INLINE int surrounding_cell_near(int cell, const Point<D>& q) const {
    constexpr double kFarWeight = D == 2 ? 24 : 6;
    for (int move = 0; move < kShortWalk && cell != kNone; ++move) {
      const Corners<D> rows = seen_from(q, mesh.corners(cell));
      const Barycentric<D> weights = cofactors(rows);
      const double error = ErrorBound<D>(rows).of_determinant();
      const auto [least, exit] = least_of(weights);
      if (least > error) return cell;
      if (!(least < -error) || (move == 0 && least < -kFarWeight * sum_of(weights))) break;
      cell = cell_of(mesh.cells[cell].links[exit]);
    }
    return kNone;
  }

  /// Drops the cell of a walk that left the mesh for a q beyond the tolerance.
  [[nodiscard]] BATTEN_INLINE WalkEnd judged(WalkEnd end, const Point<D>& q) const {
    const bool is_beyond =
        end.exit >= 0 && !is_near_plane(face_opposite(mesh.corners(end.cell), end.exit), q);
    return is_beyond ? WalkEnd{kNone, kNone} : end;
  }

  [[nodiscard]] BATTEN_INLINE bool is_near_box(const Point<D>& q) const {
    return could_hold(mesh.tree.boxes.low(1), mesh.tree.boxes.high(1), q, tolerance);
  }

  [[nodiscard]] BATTEN_INLINE int nearest_in_leaf(const Point<D>& q) const {
    int node = 1;
    while (node < mesh.tree.boxes.first_leaf) node = mesh.tree.child_towards(node, q);
    const int begin = (node - mesh.tree.boxes.first_leaf) * PointTree::kLeafSize;
    int nearest = begin;
    double least = kInfinity;
    for (int i = begin; i < std::min(begin + PointTree::kLeafSize, mesh.tree.count); ++i) {
      const Point<D> gap = mesh.points()[i] - q;
      nearest = dot(gap, gap) < least ? i : nearest;
      least = std::min(least, dot(gap, gap));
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

// In the steps below, a call takes a query, and the hint is the cell of the query before. Each step
// leaves its few hard queries to one cold function, so that they cost the rest no registers. That
// function takes a copy of the locator, since a reference would make every thread of a kernel copy
// the locator to local memory. The query is read again, and so is not kept across the call.

BATTEN_INLINE void keep_hint(int* hint, int cell) {
  if (hint != nullptr) *hint = cell;
}

template <int D>
BATTEN_COLD int find_hard_simplex(const Locator<D> copy, Index i, WalkEnd end) {
  Point<D> q;
  copy.read(i, q);
  end = copy.finish_walk(q, end);
  if (end.exit == kNone) return end.cell;
  // With no tolerance the exact walk has decided, and a weight that underflows must not count.
  return copy.tolerance > 0 ? copy.best_outside(q, end).cell : kNone;
}

/// A cell that holds query i exactly, else the best within the tolerance, else kNone.
template <int D>
BATTEN_INLINE int find_simplex_of(const Locator<D>& locator, Index i, int* hint) {
  Point<D> q;
  const WalkEnd end = locator.read(i, q) ? locator.start_walk(q, hint) : WalkEnd{kNone, kNone};
  const int cell = end.exit == kNone ? end.cell : find_hard_simplex(locator, i, end);
  keep_hint(hint, cell);
  return cell;
}

template <int D>
struct FindSimplices {
  Locator<D> locator;
  int* simplices;

  BATTEN_INLINE void operator()(Index i, int* hint = nullptr) const {
    simplices[i] = find_simplex_of(locator, i, hint);
  }
};

/// For a frame without `rescale`, and a locator with no tolerance.
template <int D>
struct FindClosest {
  Locator<D> locator;
  int* simplices;
  double* points;
  double* distances;

  BATTEN_INLINE void operator()(Index i, int* hint = nullptr) const {
    const int holder = find_simplex_of(locator, i, hint);
    Point<D> q;
    Point<D> point;
    const bool finite = locator.read(i, q);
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
    const Place<D> place = wanted ? locate(i, q, hint) : Place<D>{};
    keep_hint(hint, place.cell);
    if (located.pieces != nullptr) located.pieces[i] = place.cell;
    BATTEN_UNROLL
    for (int slot = 0; slot <= D; ++slot) {
      const Index entry = i * (D + 1) + slot;
      located.indices[entry] = place.cell == kNone ? kNone : locator.mesh.index(place.cell, slot);
      located.weights[entry] = place.weights[slot];
    }
  }

 private:
  [[nodiscard]] BATTEN_INLINE Place<D> locate(Index i, const Point<D>& q, const int* hint) const {
    const WalkEnd end = locator.start_walk(q, hint);
    if (end.exit == kNone) {
      if (end.cell == kNone && !extrapolate) return {};
      Point<D> on_hull;
      const Place<D> place =
          end.cell == kNone ? locator.closest(q, on_hull)
                            : Place<D>{end.cell, barycentric(locator.mesh.corners(end.cell), q)};
      if (locator.mesh.flat[place.cell] == 0) return place;
    }
    return locate_hard(locator, extrapolate, i, end);
  }

  BATTEN_COLD static Place<D> locate_hard(const Locator<D> copy, bool extrapolates, Index i,
                                          WalkEnd end) {
    Point<D> q;
    copy.read(i, q);
    end = copy.finish_walk(q, end);
    Place<D> place;
    if (end.exit == kNone && end.cell != kNone) {
      place = {end.cell, barycentric(copy.mesh.corners(end.cell), q)};
    } else {
      if (end.exit != kNone) place = copy.best_outside(q, end);
      if (place.cell != kNone || !extrapolates) return place;
      place = copy.closest(Point<D>(q), q);
    }
    if (copy.mesh.flat[place.cell] == 0 || is_at_vertex(place)) return place;
    const Place<D> beside = best_cell(copy.mesh, q, Locator<D>::kOverFlatCells, place.cell, q);
    return beside.cell != kNone ? beside : place;
  }

  BATTEN_INLINE static bool is_at_vertex(const Place<D>& place) {
    int count = 0;
    BATTEN_UNROLL
    for (const double weight : place.weights) count += weight != 0 ? 1 : 0;
    return count == 1;
  }
};

}  // namespace batten::detail::interpolate
