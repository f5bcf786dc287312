// The way to a query that is many cells away, as among long thin cells.
//
// A cell that holds q has the least power at q of any: the squared distance from q to the centre of
// its circumsphere, less the squared radius. Each move of a walk lowers the power, and so may a
// jump. Cells that are near in the array are near in space, so the jumps are made along the array.
#pragma once

#include <algorithm>

#include <batten/interpolate/detail/mesh.hpp>

namespace batten::detail::interpolate {

/// Nearly every walk among evenly spread points takes fewer moves.
inline constexpr int kShortWalk = 32;

/// Fans and survey tracks of 100,000 points take one to three gallops on average.
inline constexpr int kMostGallops = 32;

/// The power of q to a cell's circumsphere, rounded. Measuring from a corner keeps the digits of a
/// small cell far from q.
template <int D>
BATTEN_INLINE double power_at(const Point<D>& q, const Corners<D>& corners) {
  Corners<D> rows = seen_from(corners[0], corners);
  rows[0] = q - corners[0];
  return lifted_determinant(rows) / determinant(face_opposite(rows, 0));
}

/// Jumps along the array, by shorter and shorter strides, to wherever the power at q is less than
/// any so far. Flat cells are passed over, since their powers are mostly rounding error.
template <int D>
class Galloper {
 public:
  BATTEN_INLINE Galloper(const Mesh<D>& mesh, const Point<D>& q) : mesh_(mesh), q_(q) {}

  /// Several fans may take turns in the array, so a stride can keep landing in the wrong one.
  /// Another `shift`, which lengthens every stride, lands elsewhere.
  BATTEN_INLINE int from(int cell, int shift) {
    improves(cell);
    for (int stride = mesh_.cell_count / 2; stride > 0; stride /= 2) {
      const int before = cell;
      BATTEN_NO_UNROLL
      for (int way = -1; way <= 1; way += 2) {
        const int other = past_flat_cells(before + way * (stride + shift));
        if (improves(other)) cell = other;
      }
    }
    return cell;
  }

 private:
  /// Moves on over a few flat cells, which beside a slanting track outnumber the others.
  [[nodiscard]] BATTEN_INLINE int past_flat_cells(int cell) const {
    constexpr int kMostPassed = 16;
    const int last = std::min(cell + kMostPassed, mesh_.cell_count);
    while (cell >= 0 && cell < last && mesh_.flat[cell] != 0) ++cell;
    return cell;
  }

  /// If there is such a cell and its power is the least so far, keeps that power.
  BATTEN_INLINE bool improves(int cell) {
    if (cell < 0 || cell >= mesh_.cell_count || mesh_.flat[cell] != 0) return false;
    const double power = power_at(q_, mesh_.corners(cell));
    if (!(power < least_)) return false;
    least_ = power;
    return true;
  }

  const Mesh<D>& mesh_;
  Point<D> q_;
  double least_ = kInfinity;
};

/// Gallops and takes a short walk by turns. Only exact walks end the search, and the last has no
/// limit, so rounding in the powers can cost time but nothing else.
template <int D>
BATTEN_INLINE WalkEnd long_walk(const Mesh<D>& mesh, int start, const Point<D>& q) {
  Galloper<D> galloper(mesh, q);
  WalkEnd end{start, kUnfinished};
  BATTEN_NO_UNROLL
  for (int turn = 0; turn <= kMostGallops && end.exit == kUnfinished; ++turn) {
    end = walk(mesh.cells, turn < kMostGallops ? kShortWalk : mesh.cell_count, mesh.points(),
               galloper.from(end.cell, turn), q);
  }
  return end;
}

}  // namespace batten::detail::interpolate
