#pragma once

#include <cstdint>

#include <batten/interpolate/detail/mesh.hpp>

#include "src/interpolate/point_set.hpp"

namespace batten::detail {

/// The memory of a Mesh, less that of its tree.
template <int D>
class MeshStorage {
 public:
  /// Throws InvalidArgument if the points span no simplex. Waits.
  MeshStorage(const Executor& executor, const PointTree& tree);

  [[nodiscard]] const Mesh<D>& view() const { return view_; }
  [[nodiscard]] int hull_face_count() const { return hull_face_count_; }

 private:
  /// Moves the finite cells among the first `used` into their order.
  void take_cells(const Executor& executor, const Buffer<Cell<D>>& grown, int used);

  Buffer<Cell<D>> cells_;
  Buffer<int> homes_;
  Buffer<std::uint8_t> flat_;
  BoxTreeStorage cell_boxes_;
  BoxTreeStorage hull_boxes_;
  int hull_face_count_ = 0;
  Mesh<D> view_{};
};

}  // namespace batten::detail
