// The steps that write a mesh out, with the caller's indices.
#pragma once

#include <cstdint>

#include <batten/interpolate/detail/mesh.hpp>

namespace batten::detail {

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

}  // namespace batten::detail
