// A finished mesh.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>

#include <batten/interpolate/detail/cell.hpp>
#include <batten/interpolate/detail/point_tree.hpp>

namespace batten::detail::interpolate {

/// The faces of a mesh's hull. In 3-D a face's tip is the vertex opposite its shortest edge, which
/// is its base. The faces are sorted by their tips and then by their bases, so that a run of a fan
/// of long thin faces has one tip and a short stretch of bases, though its box is large.
struct Hull {
  static constexpr int kLeafSize = 4;

  int* faces;  ///< Links.
  int count;
  BoxTree boxes;
  BoxTree tips;   ///< In 3-D only.
  BoxTree bases;  ///< In 3-D only.

  /// The end of a leaf's faces.
  [[nodiscard]] BATTEN_INLINE int leaf_end(int leaf) const {
    return std::min(count, (leaf + 1) * kLeafSize);
  }
};

/// Vertices are numbered as in the tree. Each cell starts with its least vertices, and the cells
/// are sorted by them, so cells that are near in the array are near in space. A link is kNone at
/// the hull.
template <int D>
struct Mesh {
  static constexpr int kLeafSize = 16;

  PointTree tree;
  Cell<D>* cells;
  int cell_count;
  int* homes;          ///< For each point, the first cell that has it.
  std::uint8_t* flat;  ///< For each cell, CellVolume::is_flat().
  BoxTree cell_boxes;  ///< Of the cells that are not flat.
  Hull hull;

  [[nodiscard]] BATTEN_INLINE const Point<D>* points() const {
    return reinterpret_cast<const Point<D>*>(tree.points);
  }

  [[nodiscard]] BATTEN_INLINE Corners<D> corners(int cell) const {
    return corners_of(cells[cell], points());
  }

  /// The caller's index of a cell's vertex.
  [[nodiscard]] BATTEN_INLINE int index(int cell, int slot) const {
    return tree.indices[cells[cell].vertices[slot]];
  }

  /// The end of a leaf's cells.
  [[nodiscard]] BATTEN_INLINE int leaf_end(int leaf) const {
    return std::min(cell_count, (leaf + 1) * kLeafSize);
  }
};

/// Up to its sign, the gradient of determinant(seen_from(q, face)) with respect to q.
template <int D>
BATTEN_INLINE Point<D> normal_of(const Face<D>& face) {
  const Point<D> edge = face[1] - face[0];
  if constexpr (D == 2) {
    return {edge[1], -edge[0]};
  } else {
    return cross(edge, face[2] - face[0]);
  }
}

template <int D>
struct Bounds {
  Point<D> low;
  Point<D> high;

  BATTEN_INLINE Bounds() {
    BATTEN_UNROLL
    for (int axis = 0; axis < D; ++axis) {
      low[axis] = kInfinity;
      high[axis] = -kInfinity;
    }
  }

  template <std::size_t N>
  BATTEN_INLINE Bounds& add(const std::array<Point<D>, N>& points) {
    BATTEN_UNROLL
    for (const Point<D>& point : points) {
      BATTEN_UNROLL
      for (int axis = 0; axis < D; ++axis) {
        low[axis] = std::min(low[axis], point[axis]);
        high[axis] = std::max(high[axis], point[axis]);
      }
    }
    return *this;
  }

  BATTEN_INLINE void write(const BoxTree& tree, int node) const {
    BATTEN_UNROLL
    for (int axis = 0; axis < D; ++axis) {
      tree.low(node)[axis] = low[axis];
      tree.high(node)[axis] = high[axis];
    }
  }
};

/// A cell's volume, beside what could account for it. It is measured from the end of the shortest
/// edge, where it is accurate even if one vertex is a distant outlier.
template <int D>
class CellVolume {
 public:
  BATTEN_INLINE CellVolume(const Corners<D>& corners, const Frame& frame) {
    BATTEN_UNROLL
    for (int slot = 0; slot <= D; ++slot) {
      const Face<D> face = face_opposite(corners, slot);
      const Face<D> rows = seen_from(corners[slot], face);
      if (const double error = ErrorBound<D>(rows).of_determinant(); error < error_) {
        error_ = error;
        volume_ = std::fabs(determinant(rows));
      }
      const Point<D> normal = normal_of(face);
      BATTEN_UNROLL
      for (int axis = 0; axis < D; ++axis)
        doubt_ += std::fabs(normal[axis]) * (std::fabs(corners[slot][axis]) + frame.offset(axis));
    }
  }

  /// Whether rounding errors in the cell's own coordinates could account for its whole volume. Such
  /// hairline cells line a hull that was meant to be straight, and join points that are far apart.
  ///
  /// So is a volume below about 1e-12 of the cell's box, since centring the points hides how
  /// coarsely they were rounded.
  [[nodiscard]] BATTEN_INLINE bool is_flat() const {
    return error_ < kInfinity &&
           volume_ <= kUlps * std::numeric_limits<double>::epsilon() * doubt_ + 0x1p10 * error_;
  }

  /// Whether the volume is above about 1e-3 of the cell's box, and above what rounding to a type
  /// with that epsilon could account for.
  [[nodiscard]] BATTEN_INLINE bool is_stout(double epsilon) const {
    return volume_ > kUlps * epsilon * doubt_ + 0x1p40 * error_;
  }

 private:
  static constexpr double kUlps = 4;

  double volume_ = 0;
  double error_ = kInfinity;  // Of volume_, and about 1e-15 of the box.
  double doubt_ = 0;          // How fast volume_ can change with relative errors in the corners.
};

}  // namespace batten::detail::interpolate
