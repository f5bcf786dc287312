#pragma once

#include <cstdint>

#include <batten/interpolate/detail/mesh.hpp>

#include "src/interpolate/point_set.hpp"

namespace batten::detail::interpolate {

/// The memory of a Mesh, less that of its tree.
template <int D>
class MeshStorage {
 public:
  /// `epsilon` is that of the type that the points came in. Throws InvalidArgument if they span no
  /// simplex. Waits.
  MeshStorage(const Executor& executor, const PointTree& tree, double epsilon);

  [[nodiscard]] const Mesh<D>& view() const { return view_; }

  /// By Euler's formula.
  [[nodiscard]] Index edge_count() const {
    return Index{view_.tree.count} + view_.cell_count - 1 + (D == 3 ? view_.hull.count / 2 : 0);
  }

  /// Less than D if the points are collinear or coplanar to within rounding.
  [[nodiscard]] int spanned_dimensions() const { return spanned_dimensions_; }

 private:
  /// Moves the finite cells among the first `used` into their order.
  void take_cells(const Executor& executor, const Buffer<Cell<D>>& grown, int used, double epsilon);

  void list_hull(const Executor& executor);
  void bound_hull(const Executor& executor);

  Buffer<Cell<D>> cells_;
  Buffer<int> homes_;
  Buffer<std::uint8_t> flat_;
  BoxTreeStorage cell_boxes_;
  Buffer<int> hull_faces_;
  BoxTreeStorage hull_boxes_;
  BoxTreeStorage hull_tips_;
  BoxTreeStorage hull_bases_;
  int spanned_dimensions_ = D;
  Mesh<D> view_{};
};

}  // namespace batten::detail::interpolate
