// The steps from a grown mesh, whose cells lie wherever they happened to be made, to a Mesh.
#pragma once

#include <array>
#include <cstdint>

#include <batten/core/detail/atomic.hpp>
#include <batten/interpolate/detail/mesh.hpp>
#include <batten/interpolate/detail/span.hpp>

namespace batten::detail::interpolate {

template <int D>
BATTEN_INLINE bool is_finite(const Cell<D>& cell) {
  bool finite = true;
  BATTEN_UNROLL
  for (const int vertex : cell.vertices) finite = finite && vertex >= 0;
  return finite;
}

/// The slots in the even permutation that brings the least vertices first.
template <int D>
BATTEN_INLINE std::array<int, D + 1> canonical_slots(const Cell<D>& cell) {
  int least = cell.vertices[0];
  BATTEN_UNROLL
  for (const int vertex : cell.vertices) least = std::min(least, vertex);
  const int s = slot_holding(cell, least);
  if constexpr (D == 2) {
    return {s, next_slot(s), previous_slot(s)};
  } else {
    const auto vertex = [&](int turn) { return cell.vertices[s ^ (turn + 1)]; };
    int t = vertex(1) < vertex(0) ? 1 : 0;
    t = vertex(2) < vertex(t) ? 2 : t;
    return {s, s ^ (t + 1), s ^ (next_slot(t) + 1), s ^ (previous_slot(t) + 1)};
  }
}

/// Keys for sorting `order` by two canonical vertices of `bits` bits, from `first` on. The first D
/// tell any two cells apart. What is not a finite cell goes last.
template <int D>
struct KeyCells {
  const Cell<D>* cells;
  int first;
  int bits;
  bool starts;  ///< If so, it first sets the order of the array.
  int* order;
  std::uint64_t* keys;

  BATTEN_INLINE void operator()(Index i) const {
    if (starts) order[i] = static_cast<int>(i);
    const Cell<D>& cell = cells[order[i]];
    keys[i] = ~std::uint64_t{0};
    if (!is_finite(cell)) return;
    const std::array<int, D + 1> slots = canonical_slots(cell);
    const auto vertex = [&](int k) { return static_cast<std::uint64_t>(cell.vertices[slots[k]]); };
    keys[i] = first == 0 ? (vertex(0) << bits) | vertex(1) : vertex(2);
  }
};

struct MeshCounts {
  int cells;
  int hull_faces;
  Span span;
};

/// Finds where the sorted keys of finite cells end.
struct CountCells {
  const std::uint64_t* keys;
  MeshCounts* counts;

  BATTEN_INLINE void operator()(Index i) const {
    if (i > 0 && ~keys[i] == 0 && ~keys[i - 1] != 0) counts->cells = static_cast<int>(i);
  }
};

/// Moves each cell to its place, and leaves in the old cell's slots the new links to its faces.
template <int D>
struct MoveCells {
  Cell<D>* old_cells;
  const int* order;
  Mesh<D> mesh;

  BATTEN_INLINE void operator()(Index i) const {
    Cell<D>& old = old_cells[order[i]];
    if (i >= mesh.cell_count) {
      old = no_cell<D>();
      return;
    }
    const std::array<int, D + 1> slots = canonical_slots(old);
    Cell<D> cell{};
    BATTEN_UNROLL
    for (int slot = 0; slot <= D; ++slot) {
      cell.vertices[slot] = old.vertices[slots[slot]];
      cell.links[slot] = old.links[slots[slot]];
    }
    mesh.cells[i] = cell;
    BATTEN_UNROLL
    for (int slot = 0; slot <= D; ++slot)
      old.vertices[slots[slot]] = link_to(static_cast<int>(i), slot);
  }
};

/// Follows each link to its new place, and finds the homes, the flat cells and any stout one.
template <int D>
struct RelinkCells {
  const Cell<D>* old_cells;
  Mesh<D> mesh;
  double epsilon;  ///< Of the type that the points came in.
  MeshCounts* counts;

  BATTEN_INLINE void operator()(Index i) const {
    Cell<D> cell = mesh.cells[i];
    BATTEN_UNROLL
    for (int slot = 0; slot <= D; ++slot) {
      int& link = cell.links[slot];
      link = old_cells[cell_of(link)].vertices[slot_of(link)];
      if (link == kNone) atomic_add(&counts->hull_faces, 1);
      atomic_min(&mesh.homes[cell.vertices[slot]], static_cast<int>(i));
    }
    mesh.cells[i] = cell;
    const CellVolume<D> volume(corners_of(cell, mesh.points()), mesh.tree.frame);
    mesh.flat[i] = volume.is_flat() ? 1 : 0;
    // Reading first spares the threads from all writing to one place.
    int* const found = &counts->span.has_stout_cell;
    if (volume.is_stout(epsilon) && atomic_load(found) == 0) atomic_store(found, 1);
  }
};

/// A call takes a leaf.
template <int D>
struct BoundCells {
  Mesh<D> mesh;

  BATTEN_INLINE void operator()(Index i) const {
    const auto leaf = static_cast<int>(i);
    Bounds<D> bounds;
    for (int cell = leaf * Mesh<D>::kLeafSize; cell < mesh.leaf_end(leaf); ++cell) {
      if (mesh.flat[cell] == 0) bounds.add(mesh.corners(cell));
    }
    bounds.write(mesh.cell_boxes, mesh.cell_boxes.first_leaf + leaf);
  }
};

/// The vertices of a face of the hull, in 3-D from its tip. All faces turn the same way, so the
/// first two vertices tell any two faces apart.
template <int D>
BATTEN_INLINE std::array<int, D> hull_vertices(const Mesh<D>& mesh, int link) {
  const auto& vertices = mesh.cells[cell_of(link)].vertices;
  const int s = slot_of(link);
  if constexpr (D == 2) {
    return {vertices[next_slot(s)], vertices[previous_slot(s)]};
  } else {
    const auto vertex = [&](int turn) { return vertices[s ^ (turn + 1)]; };
    const auto base = [&](int tip) {
      const Point<3> edge =
          mesh.points()[vertex(next_slot(tip))] - mesh.points()[vertex(previous_slot(tip))];
      return dot(edge, edge);
    };
    const int tip = least_of(std::array{base(0), base(1), base(2)}).slot;
    return {vertex(tip), vertex(next_slot(tip)), vertex(previous_slot(tip))};
  }
}

/// Lists the hull's faces in no fixed order, with keys of two vertices of `bits` bits that sort
/// them. A call takes a cell.
template <int D>
struct KeyHull {
  Mesh<D> mesh;
  int bits;
  int* listed;  ///< How many so far.
  int* faces;
  std::uint64_t* keys;

  BATTEN_INLINE void operator()(Index i) const {
    for (int slot = 0; slot <= D; ++slot) {
      if (mesh.cells[i].links[slot] != kNone) continue;
      const int place = atomic_add(listed, 1);
      faces[place] = link_to(static_cast<int>(i), slot);
      const std::array<int, D> vertices = hull_vertices(mesh, faces[place]);
      const auto vertex = [&](int k) { return static_cast<std::uint64_t>(vertices[k]); };
      keys[place] = (vertex(0) << bits) | vertex(1);
    }
  }
};

/// A call takes a leaf of the hull's trees.
template <int D>
struct BoundHull {
  Mesh<D> mesh;

  BATTEN_INLINE void operator()(Index i) const {
    const Hull& hull = mesh.hull;
    const auto leaf = static_cast<int>(i);
    Bounds<D> whole;
    Bounds<D> tips;
    Bounds<D> bases;
    for (int face = leaf * Hull::kLeafSize; face < hull.leaf_end(leaf); ++face) {
      const std::array<int, D> vertices = hull_vertices(mesh, hull.faces[face]);
      BATTEN_UNROLL
      for (int k = 0; k < D; ++k) {
        const std::array point{mesh.points()[vertices[k]]};
        whole.add(point);
        (k == 0 ? tips : bases).add(point);
      }
    }
    const int node = hull.boxes.first_leaf + leaf;
    whole.write(hull.boxes, node);
    if constexpr (D == 3) {
      tips.write(hull.tips, node);
      bases.write(hull.bases, node);
    }
  }
};

}  // namespace batten::detail::interpolate
