// Building a Delaunay mesh, with its cells at infinity and in no particular order.
#pragma once

#include <cstdint>
#include <utility>

#include <batten/core/detail/buffer.hpp>
#include <batten/interpolate/detail/growing_mesh.hpp>
#include <batten/interpolate/detail/insert_3d.hpp>
#include <batten/interpolate/detail/point_tree.hpp>

namespace batten::detail::interpolate {

/// A mesh's cells in no particular order. Beyond each face of the hull is a cell that is not
/// finite.
template <int D>
struct UnsortedCells {
  Buffer<Cell<D>> cells;
  int used;  ///< How many places are in use.
};

/// The memory of a GrowingMesh, from its first simplex on.
template <int D>
class Growth {
 public:
  /// The points from this place of order() on are still to be inserted.
  static constexpr int kInsertedAtFirst = D + 1;
  static constexpr int kCellsAtFirst = D + 2;

  /// Throws InvalidArgument if the points span no simplex. Waits.
  Growth(const Executor& executor, const PointTree& tree, int phase_bits);

  [[nodiscard]] GrowingMesh<D> mesh() const {
    return {points_, cells_.data(), static_cast<int>(cells_.size()), homes_.data()};
  }

  [[nodiscard]] int point_count() const { return static_cast<int>(order_.size()); }
  [[nodiscard]] int* order() const { return order_.data(); }

  /// One for each cell, in 3-D.
  [[nodiscard]] std::uint32_t* tickets() const { return tickets_.data(); }

  /// Makes room for that many cells, and more. Throws OutOfMemory if it cannot.
  void reserve(const Executor& executor, Index cells);

  [[nodiscard]] Buffer<Cell<D>> into_cells() && { return std::move(cells_); }

 private:
  void resize(const Executor& executor, Index cells);

  const Point<D>* points_;
  Buffer<int> order_;
  Buffer<int> homes_;
  Buffer<Cell<D>> cells_;
  Buffer<std::uint32_t> tickets_;
};

/// Scratch that can be cut into cavities of any one capacity, from kLeastCapacity up.
class CavityStorage {
 public:
  static constexpr int kLeastCapacity = 64;

  /// Has room for `count` cavities of `capacity` cells, or for as many cells cut another way.
  CavityStorage(const Executor& executor, Index count, int capacity);

  [[nodiscard]] Index room_for(int capacity) const { return cells_.size() / capacity; }

  [[nodiscard]] Cavities cut(int capacity) const {
    return {cells_.data(), faces_.data(), replacements_.data(), capacity};
  }

 private:
  Buffer<int> cells_;
  Buffer<CavityFace> faces_;
  Buffer<Cell<3>> replacements_;
};

/// Throws std::logic_error. No input should lead here.
[[noreturn]] void report_stray_walk();

// These insert the remaining points. They return how many places of the array are in use.

/// For a CPU executor.
template <int D>
int insert_on_threads(const Executor& executor, Growth<D>& growth);

/// For a CUDA executor. They wait.
int insert_in_rounds(const Executor& executor, Growth<2>& growth);
int insert_in_rounds(const Executor& executor, Growth<3>& growth);

}  // namespace batten::detail::interpolate
