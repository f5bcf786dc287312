// The triangles or tetrahedra of a mesh, and the walk through them.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include <batten/interpolate/detail/predicates.hpp>

namespace batten::detail::interpolate {

/// No vertex, cell or link.
inline constexpr int kNone = -1;

/// While a mesh is built, one more vertex makes a cell of each face of the hull.
inline constexpr int kAtInfinity = -2;

inline constexpr int kMaxPoints = 1 << 28;
inline constexpr int kMaxCells = 1 << 29;

/// A link names a face: the one of a cell that is opposite the vertex in one slot.
BATTEN_INLINE int link_to(int cell, int slot) { return 4 * cell + slot; }
BATTEN_INLINE int cell_of(int link) { return link >> 2; }
BATTEN_INLINE int slot_of(int link) { return link & 3; }

/// links[s] is the face opposite vertices[s], as the cell beyond it knows it. Either kind of cell
/// fills one 32-byte sector of a GPU's memory.
template <int D>
struct Cell;

template <>
struct alignas(16) Cell<2> {
  std::array<int, 3> vertices;
  std::uint32_t ticket;  ///< See round.hpp.
  std::array<int, 3> links;
};

template <>
struct alignas(16) Cell<3> {
  std::array<int, 4> vertices;
  std::array<int, 4> links;
};

/// What fills the places of an array that hold no cell.
template <int D>
BATTEN_INLINE Cell<D> no_cell() {
  Cell<D> cell{};
  BATTEN_UNROLL
  for (int& vertex : cell.vertices) vertex = kNone;
  return cell;
}

/// The slot that holds `vertex`, or kNone.
template <int D>
BATTEN_INLINE int slot_holding(const Cell<D>& cell, int vertex) {
  int found = kNone;
  BATTEN_UNROLL
  for (int slot = 0; slot <= D; ++slot) found = cell.vertices[slot] == vertex ? slot : found;
  return found;
}

/// The vertex at infinity is given point 0's position.
template <int D>
BATTEN_INLINE Corners<D> corners_of(const Cell<D>& cell, const Point<D>* points) {
  Corners<D> corners;
  BATTEN_UNROLL
  for (int slot = 0; slot <= D; ++slot) corners[slot] = points[std::max(0, cell.vertices[slot])];
  return corners;
}

/// The slots of a triangle, counter-clockwise and clockwise.
BATTEN_INLINE int next_slot(int slot) { return slot == 2 ? 0 : slot + 1; }
BATTEN_INLINE int previous_slot(int slot) { return slot == 0 ? 2 : slot - 1; }

struct LeastWeight {
  double weight;
  int slot;
};

template <std::size_t N>
BATTEN_INLINE LeastWeight least_of(const std::array<double, N>& weights) {
  LeastWeight least{weights[0], 0};
  BATTEN_UNROLL
  for (int slot = 1; slot < static_cast<int>(N); ++slot) {
    least.slot = weights[slot] <= least.weight ? slot : least.slot;
    least.weight = std::min(least.weight, weights[slot]);
  }
  return least;
}

/// The slot opposite a face that has q strictly beyond it, other than `skipped`, or kNone.
template <int D>
BATTEN_INLINE int exit_towards(const Corners<D>& corners, const Point<D>& q, int skipped) {
  const Corners<D> rows = seen_from(q, corners);
  const double error = ErrorBound<D>(rows).of_determinant();
  const Barycentric<D> weights = cofactors(rows);
  if (const LeastWeight least = least_of(weights); least.weight < -error) return least.slot;
  BATTEN_UNROLL
  for (int slot = 0; slot <= D; ++slot) {
    if (slot != skipped && !(weights[slot] > error) && side_of(corners, slot, q) < 0) return slot;
  }
  return kNone;
}

/// The locks of a walk through a mesh that nothing else is changing.
struct NoLocks {
  template <class VertexOrCell>
  [[nodiscard]] BATTEN_INLINE bool take(const VertexOrCell& /*wanted*/) const {
    return true;
  }
};

/// The exit of a walk that ran out of moves, or was refused a lock.
inline constexpr int kUnfinished = -2;

struct WalkEnd {
  int cell;
  int exit;  ///< The slot opposite a face of the hull that has q beyond it, kNone or kUnfinished.
};

/// Walks from `start` to a cell that holds q, to a cell at infinity, or out of the mesh. In a
/// Delaunay mesh each move raises the cell's lifted plane at q, so no cell comes twice, and
/// only a damaged mesh takes more moves than it has cells. Each cell on the way is locked.
template <int D, class Locks = NoLocks>
BATTEN_INLINE WalkEnd walk(const Cell<D>* cells, int most_moves, const Point<D>* points, int start,
                           const Point<D>& q, Locks&& locks = {}) {
  int entry = kNone;
  int cell = start;
  for (int moves = 0; moves <= most_moves; ++moves) {
    if (!locks.take(cells[cell])) break;
    if (slot_holding(cells[cell], kAtInfinity) != kNone) return {cell, kNone};
    const int exit = exit_towards(corners_of(cells[cell], points), q, entry);
    if (exit == kNone || cells[cell].links[exit] == kNone) return {cell, exit};
    entry = slot_of(cells[cell].links[exit]);
    cell = cell_of(cells[cell].links[exit]);
  }
  return {cell, kUnfinished};
}

}  // namespace batten::detail::interpolate
