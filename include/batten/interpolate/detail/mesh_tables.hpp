// The steps that write a mesh out, with the caller's indices.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <limits>

#include <batten/core/detail/atomic.hpp>
#include <batten/core/detail/bits.hpp>
#include <batten/interpolate/detail/mesh.hpp>

namespace batten::detail::interpolate {

/// A call takes an entry of the table of simplices, or of neighbours.
template <int D>
struct ListCells {
  Mesh<D> mesh;
  bool neighbors;
  int* table;

  BATTEN_INLINE void operator()(Index i) const {
    const auto cell = static_cast<int>(i / (D + 1));
    const auto slot = static_cast<int>(i % (D + 1));
    table[i] = neighbors ? cell_of(mesh.cells[cell].links[slot]) : mesh.index(cell, slot);
  }
};

/// Counts each cell's faces on the hull. Given `table`, it writes them from the rows in `places`.
template <int D>
struct ListHull {
  Mesh<D> mesh;
  std::uint32_t* places;
  int* table;

  BATTEN_INLINE void operator()(Index i) const {
    const auto cell = static_cast<int>(i);
    std::uint32_t count = 0;
    for (int slot = 0; slot <= D; ++slot) {
      if (mesh.cells[cell].links[slot] != kNone) continue;
      for (int k = 0; k < D && table != nullptr; ++k)
        table[Index{places[i] + count} * D + k] = mesh.index(cell, (slot + 1 + k) % (D + 1));
      ++count;
    }
    if (table == nullptr) places[i] = count;
  }
};

/// Writes each point's home at the caller's index.
struct IndexHomes {
  const int* indices;
  const int* homes;
  int* by_index;

  BATTEN_INLINE void operator()(Index i) const { by_index[indices[i]] = homes[i]; }
};

struct ListDuplicates {
  const std::uint64_t* duplicates;
  const int* firsts;
  const int* homes_by_index;
  int* table;

  BATTEN_INLINE void operator()(Index i) const {
    table[3 * i] = static_cast<int>(duplicates[i]);
    table[3 * i + 1] = homes_by_index[firsts[i]];
    table[3 * i + 2] = firsts[i];
  }
};

/// Gives each repeated point the home of the first.
struct ShareHomes {
  const std::uint64_t* duplicates;
  const int* firsts;
  int* homes_by_index;

  BATTEN_INLINE void operator()(Index i) const {
    homes_by_index[duplicates[i]] = homes_by_index[firsts[i]];
  }
};

/// Counts each point's edges into `places`, at the caller's index. Given `ends`, it also writes
/// each edge's far end at the place that it counts from, in no fixed order, with a key that sorts
/// by both ends. A call takes a cell.
template <int D>
struct ListVertexNeighbors {
  Mesh<D> mesh;
  std::uint32_t* places;
  int bits;  ///< Of an index.
  std::uint64_t* keys;
  int* ends;

  BATTEN_INLINE void operator()(Index i) const {
    const auto cell = static_cast<int>(i);
    for (int a = 0; a < D; ++a) {
      for (int b = a + 1; b <= D; ++b) {
        if (!is_first_at_edge(cell, a, b)) continue;
        add(mesh.index(cell, a), mesh.index(cell, b));
        add(mesh.index(cell, b), mesh.index(cell, a));
      }
    }
  }

 private:
  BATTEN_INLINE void add(int from, int to) const {
    const std::uint32_t place = atomic_add(&places[from], 1);
    if (ends == nullptr) return;
    keys[place] = (static_cast<std::uint64_t>(from) << bits) | static_cast<std::uint64_t>(to);
    ends[place] = to;
  }

  /// Whether no earlier cell has the edge between the slots a < b.
  [[nodiscard]] BATTEN_INLINE bool is_first_at_edge(int cell, int a, int b) const {
    const Cell<D>& own = mesh.cells[cell];
    if constexpr (D == 2) {
      const int link = own.links[3 - a - b];
      return link == kNone || cell_of(link) > cell;
    } else {
      // Turning both ways at once keeps the work for a ring of n cells within n log n.
      const int c = trailing_zeros(~((1U << a) | (1U << b)));  // The first other slot.
      std::array<int, 2> links{own.links[c], own.links[6 - a - b - c]};
      while (links[0] != kNone || links[1] != kNone) {
        BATTEN_UNROLL
        for (int& link : links) {
          if (link == kNone) continue;
          if (cell_of(link) <= cell) return cell_of(link) == cell;
          link = onward(link, own.vertices[a], own.vertices[b]);
        }
      }
      return true;
    }
  }

  /// The link out of a tetrahedron, entered by `link`, through its other face at an edge.
  [[nodiscard]] BATTEN_INLINE int onward(int link, int from, int to) const {
    const Cell<D>& cell = mesh.cells[cell_of(link)];
    return cell.links[6 - slot_of(link) - slot_holding(cell, from) - slot_holding(cell, to)];
  }
};

/// Writes the inverse of the matrix whose columns are the edges from a cell's last corner, and then
/// that corner. For a frame without `rescale`. A call takes a cell.
template <int D>
struct ListTransforms {
  /// SciPy's limit on the condition number, beyond which a cell's entries are all NaN.
  static constexpr double kWorstCondition = 1 / (1000 * std::numeric_limits<double>::epsilon());

  Mesh<D> mesh;
  double* table;

  BATTEN_INLINE void operator()(Index i) const {
    const Corners<D> corners = mesh.corners(static_cast<int>(i));
    const Face<D> face = face_opposite(corners, D);
    const Face<D> edges = seen_from(corners[D], face);
    const Face<D> adjugate = adjugate_of(edges);
    const double volume = accurate_determinant(face, corners[D]);
    const bool is_regular =
        column_norm(edges) * row_norm(adjugate) / std::fabs(volume) <= kWorstCondition;
    const double scale = mesh.tree.frame.scale;
    double* const entries = table + i * (D + 1) * D;
    BATTEN_UNROLL
    for (int axis = 0; axis < D; ++axis) {
      BATTEN_UNROLL
      for (int row = 0; row < D; ++row)
        entries[row * D + axis] = is_regular ? adjugate[row][axis] / volume * scale : kNan;
      entries[D * D + axis] = is_regular ? corners[D][axis] / scale : kNan;
    }
  }

 private:
  /// Row k is at right angles to every edge but the k-th.
  BATTEN_INLINE static Face<D> adjugate_of(const Face<D>& edges) {
    if constexpr (D == 2) {
      return {Point<2>{edges[1][1], -edges[1][0]}, Point<2>{-edges[0][1], edges[0][0]}};
    } else {
      return {cross(edges[1], edges[2]), cross(edges[2], edges[0]), cross(edges[0], edges[1])};
    }
  }

  /// determinant(seen_from(origin, face)), to within 1e-12 of itself.
  BATTEN_INLINE static double accurate_determinant(const Face<D>& face, const Point<D>& origin) {
    const Face<D> rows = seen_from(origin, face);
    const double rounded = determinant(rows);
    if (std::fabs(rounded) > 0x1p40 * ErrorBound<D>(rows).of_determinant()) return rounded;
    const Scaled exact = exact_determinant(face, origin);
    return std::ldexp(exact.significand, exact.exponent);
  }

  /// The greatest of the sums over k of |entry(j, k)|.
  template <class Entry>
  BATTEN_INLINE static double greatest_sum(Entry entry) {
    double greatest = 0;
    BATTEN_UNROLL
    for (int j = 0; j < D; ++j) {
      double sum = 0;
      BATTEN_UNROLL
      for (int k = 0; k < D; ++k) sum += std::fabs(entry(j, k));
      greatest = std::max(greatest, sum);
    }
    return greatest;
  }

  BATTEN_INLINE static double row_norm(const Face<D>& rows) {
    return greatest_sum([&](int j, int k) { return rows[j][k]; });
  }

  BATTEN_INLINE static double column_norm(const Face<D>& rows) {
    return greatest_sum([&](int j, int k) { return rows[k][j]; });
  }
};

/// Writes a corner of the points' box in the caller's units. For a frame without `rescale`. A call
/// takes an axis.
struct ListBound {
  const double* corner;
  double scale;
  double* table;

  BATTEN_INLINE void operator()(Index axis) const { table[axis] = corner[axis] / scale; }
};

}  // namespace batten::detail::interpolate
