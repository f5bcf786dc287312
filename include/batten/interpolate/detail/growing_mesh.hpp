// A mesh that points are being inserted into, by Bowyer and Watson's rule: the cells whose sphere
// holds the new point, its cavity, give way to cells that join it to the cavity's faces.
#pragma once

#include <cstdint>

#include <batten/core/detail/atomic.hpp>
#include <batten/core/shape.hpp>
#include <batten/interpolate/detail/cell.hpp>

namespace batten::detail::interpolate {

/// Points are numbered in the order of their tree.
template <int D>
struct GrowingMesh {
  const Point<D>* points;
  Cell<D>* cells;
  int capacity;
  int* homes;  ///< For each point a cell that has it, or kNone until it is inserted.

  /// Whether the cell belongs to q's cavity.
  [[nodiscard]] BATTEN_INLINE bool conflicts(int cell, const Point<D>& q) const {
    if (const int far = slot_holding(cells[cell], kAtInfinity); far != kNone) [[unlikely]] {
      const Corners<D> corners = corners_of(cells[cell], points);
      if (const int side = side_of(corners, far, q); side != 0) return side > 0;
      // In the plane of a face of the hull, the cell behind it decides. On an edge that is simple.
      if constexpr (D == 2) {
        const Face<2> edge = face_opposite(corners, far);
        return (edge[0] < q) == (q < edge[1]);
      }
      cell = cell_of(cells[cell].links[far]);
    }
    return in_sphere(corners_of(cells[cell], points), q);
  }

  /// A cell of the point's cavity, or kNone if the walk went astray or was refused a lock.
  template <class Locks = NoLocks>
  [[nodiscard]] BATTEN_INLINE int find_cavity(int point, Locks&& locks = {}) const {
    if (!locks.take(point)) return kNone;
    // Clearing the lowest bit leads to the first point of the tree's next larger block.
    int near = point & (point - 1);
    while (true) {
      if (!locks.take(near)) return kNone;
      if (homes[near] != kNone) break;
      near &= near - 1;
    }
    int start = homes[near];
    const int far = slot_holding(cells[start], kAtInfinity);
    if (far != kNone) start = cell_of(cells[start].links[far]);
    const WalkEnd end = walk(cells, capacity, points, start, points[point], locks);
    return end.exit == kUnfinished ? kNone : end.cell;
  }

  /// On a GPU, points that are inserted at once may share a vertex. Either cell will do.
  BATTEN_INLINE void set_home(int vertex, int cell) const {
    if (vertex != kAtInfinity) atomic_store(&homes[vertex], cell);
  }

  /// Points the face `outer` back at `inner`.
  BATTEN_INLINE void link_back(int outer, int inner) const {
    cells[cell_of(outer)].links[slot_of(outer)] = inner;
  }
};

/// Keys for the order of insertion: point 0, then the odd multiples of each power of two from the
/// greatest down, so that the mesh is refined evenly. Each power is split into 2^phase_bits
/// interleaved phases, so that points that are near in the order are far apart in space.
struct RankInsertions {
  static constexpr int kLevelBits = 5;

  int phase_bits;
  std::uint64_t* keys;
  int* order;

  BATTEN_INLINE void operator()(Index i) const {
    const auto point = static_cast<std::uint32_t>(i);
    const int level = point == 0 ? 30 : trailing_zeros(point);
    std::uint32_t key = 30 - level;
    std::uint32_t place = point >> (level + 1);
    for (int bit = 0; bit < phase_bits; ++bit, place >>= 1U) key = 2 * key + (place & 1U);
    keys[i] = key;
    order[i] = static_cast<int>(i);
  }
};

/// The places in the order of the first point that is off the line through the first two, and of
/// the first that is off the plane through those three. A place is kMaxPoints until one is found.
struct FirstSimplex {
  int third;
  int fourth;
};

template <int D>
struct FindThirdPoint {
  const Point<D>* points;
  const int* order;
  FirstSimplex* first;

  BATTEN_INLINE void operator()(Index i) const {
    if (i < 2 || i > atomic_load(&first->third)) return;
    for (int axis = 0; axis < (D == 2 ? 1 : D); ++axis) {
      const int next = (axis + 1) % D;
      const auto shadow = [&](Index place) {
        const Point<D>& point = points[order[place]];
        return Point<2>{{point[axis], point[next]}};
      };
      if (orientation(Face<2>{shadow(0), shadow(1)}, shadow(i)) != 0)
        atomic_min(&first->third, static_cast<int>(i));
    }
  }
};

struct FindFourthPoint {
  const Point<3>* points;
  const int* order;
  FirstSimplex* first;

  BATTEN_INLINE void operator()(Index i) const {
    if (i <= first->third || i > atomic_load(&first->fourth)) return;
    const Face<3> face{points[order[0]], points[order[1]], points[order[first->third]]};
    if (orientation(face, points[order[i]]) != 0) atomic_min(&first->fourth, static_cast<int>(i));
  }
};

/// One call moves the first simplex's points to the front of the order, and makes its cell and one
/// at infinity for each face.
template <int D>
struct StartMesh {
  GrowingMesh<D> mesh;
  int* order;
  FirstSimplex first;

  BATTEN_INLINE void operator()(Index /*i*/) const {
    exchange(order[2], order[first.third]);
    if constexpr (D == 3) exchange(order[3], order[first.fourth]);
    Cell<D> simplex{};
    for (int slot = 0; slot <= D; ++slot) simplex.vertices[slot] = order[slot];
    const Corners<D> corners = corners_of(simplex, mesh.points);
    if (side_of(corners, 0, corners[0]) < 0) exchange(simplex.vertices[0], simplex.vertices[1]);

    for (int k = 0; k < D + 2; ++k) {
      Cell<D> cell = cell_without(simplex, k);
      for (int slot = 0; slot <= D; ++slot) {
        const int own = slot_holding(simplex, cell.vertices[slot]);
        const int beyond = own == kNone ? D + 1 : own;
        const int apex = k <= D ? simplex.vertices[k] : kAtInfinity;
        cell.links[slot] =
            link_to(place(beyond), slot_holding(cell_without(simplex, beyond), apex));
      }
      mesh.cells[place(k)] = cell;
    }
    for (const int vertex : simplex.vertices) mesh.homes[vertex] = place(D + 1);
  }

 private:
  BATTEN_INLINE static void exchange(int& a, int& b) {
    const int old = a;
    a = b;
    b = old;
  }

  /// The cell that lacks the simplex's k-th vertex, or for k = D + 1 the vertex at infinity.
  BATTEN_INLINE static Cell<D> cell_without(Cell<D> simplex, int k) {
    if (k > D) return simplex;
    simplex.vertices[k] = kAtInfinity;
    exchange(simplex.vertices[(k + 1) % (D + 1)], simplex.vertices[(k + 2) % (D + 1)]);
    return simplex;
  }

  /// In 2-D, cells 2p and 2p + 1 are point p's to make.
  [[nodiscard]] BATTEN_INLINE int place(int k) const {
    return D == 2 ? 2 * order[k / 2] + k % 2 : k;
  }
};

}  // namespace batten::detail::interpolate
