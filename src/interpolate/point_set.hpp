#pragma once

#include <cstdint>

#include <batten/core/detail/buffer.hpp>
#include <batten/interpolate/detail/point_tree.hpp>

namespace batten::detail::interpolate {

/// The memory of a BoxTree.
class BoxTreeStorage {
 public:
  BoxTreeStorage() = default;
  BoxTreeStorage(const Executor& executor, int dimensions, Index items, int leaf_size);

  [[nodiscard]] const BoxTree& view() const { return view_; }

  /// Makes the boxes above the leaves. `least` is as in MergeBoxes.
  void merge(const Executor& executor, int* least = nullptr) const;

 private:
  Buffer<double> boxes_;
  BoxTree view_{};
};

/// The points of an array, in a tree.
class PointSet {
 public:
  enum class Repeats : std::uint8_t { dropped, kept };

  /// `points` has passed check_points. Throws InvalidArgument if one is not finite. Waits.
  PointSet(const Executor& executor, const AnyView& points, bool rescale,
           Repeats repeats = Repeats::dropped);

  [[nodiscard]] const PointTree& tree() const { return tree_; }

  /// The indices of the dropped points, ascending, and those of the earliest that each repeats.
  [[nodiscard]] const Buffer<std::uint64_t>& duplicates() const { return duplicates_; }
  [[nodiscard]] const Buffer<int>& firsts() const { return firsts_; }

 private:
  Buffer<double> points_;
  Buffer<int> indices_;
  Buffer<Split> splits_;
  Buffer<int> least_index_;
  BoxTreeStorage boxes_;
  Buffer<std::uint64_t> duplicates_;
  Buffer<int> firsts_;
  PointTree tree_{};
};

}  // namespace batten::detail::interpolate
