// A k-d tree of points, and the steps that build it.
//
// The points are listed once for each axis, sorted along it. Each level of the tree then splits
// every node along its widest axis, and partitions the lists so that they stay sorted within each
// child. Only ranks matter, so neither outliers nor clusters can unbalance it.
#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>

#include <batten/interpolate/detail/box_tree.hpp>
#include <batten/interpolate/detail/frame.hpp>
#include <batten/interpolate/detail/point.hpp>

namespace batten::detail::interpolate {

/// No point of the left child is above `value`, and none of the right child is below it.
struct alignas(16) Split {
  double value;
  int axis;
};

struct PointTree {
  static constexpr int kLeafBits = 3;
  static constexpr int kLeafSize = 1 << kLeafBits;

  Frame frame;
  const double* points;  ///< In the frame, and in the order of the leaves. In 1-D they ascend.
  const int* indices;    ///< The caller's index of each.
  int count;
  BoxTree boxes;
  const Split* splits;
  const int* least_index;  ///< For each node, the least of `indices` below it.

  /// The child on q's side.
  template <class Query>
  [[nodiscard]] BATTEN_INLINE int child_towards(int node, const Query& q) const {
    return 2 * node + (along(q, splits[node].axis) >= splits[node].value ? 1 : 0);
  }
};

/// One list of `count` points for each axis, one after another.
struct AxisLists {
  const double* points;  ///< In the frame, and in the caller's order.
  int dimensions;
  int count;
  int* items;

  [[nodiscard]] BATTEN_INLINE int at(int axis, Index place) const {
    return items[Index{axis} * count + place];
  }

  [[nodiscard]] BATTEN_INLINE double coordinate(int point, int axis) const {
    return points[Index{point} * dimensions + axis];
  }
};

/// Keys for sorting `order` along an axis. With `starts`, it first sets the caller's order.
struct KeyByAxis {
  AxisLists lists;
  int axis;
  bool starts;
  int* order;
  std::uint64_t* keys;

  BATTEN_INLINE void operator()(Index i) const {
    if (starts) order[i] = static_cast<int>(i);
    keys[i] = sort_key(lists.coordinate(order[i], axis));
  }
};

/// Marks the first of each set of equal points, which are together in list 0.
struct MarkDistinct {
  AxisLists lists;
  std::uint8_t* marks;

  BATTEN_INLINE void operator()(Index i) const {
    bool differs = i == 0;
    for (int axis = 0; axis < lists.dimensions && !differs; ++axis)
      differs =
          lists.coordinate(lists.at(0, i), axis) != lists.coordinate(lists.at(0, i - 1), axis);
    marks[lists.at(0, i)] = differs ? 1 : 0;
  }
};

/// Copies each listed point's mark. One more call writes a 0 after them, whose sum is the total.
struct ListMarks {
  AxisLists lists;
  const std::uint8_t* marks;
  std::uint32_t* listed;

  BATTEN_INLINE void operator()(Index i) const {
    listed[i] = i < Index{lists.dimensions} * lists.count ? marks[lists.items[i]] : 0;
  }
};

// In the steps below, `before` is the exclusive sum of the listed marks.

struct KeepMarked {
  const int* items;
  const std::uint32_t* before;
  int* kept;

  BATTEN_INLINE void operator()(Index i) const {
    if (before[i + 1] != before[i]) kept[before[i]] = items[i];
  }
};

/// For each unmarked point of list 0, its own index and that of the marked point before it.
struct PairDuplicates {
  const int* items;
  const std::uint32_t* before;
  const int* kept;
  std::uint64_t* duplicates;
  int* firsts;

  BATTEN_INLINE void operator()(Index i) const {
    if (before[i + 1] != before[i]) return;
    duplicates[i - before[i]] = static_cast<std::uint64_t>(items[i]);
    firsts[i - before[i]] = kept[before[i] - 1];
  }
};

/// The nodes of one level. Each holds 2^bits places of every list, until they run out.
struct TreeLevel {
  AxisLists lists;
  int bits;
  Split* splits;  ///< Those of this level.

  [[nodiscard]] BATTEN_INLINE int half() const { return 1 << (bits - 1); }
};

/// A call takes a node.
struct ChooseSplits {
  TreeLevel level;

  BATTEN_INLINE void operator()(Index node) const {
    const AxisLists& lists = level.lists;
    const Index begin = node << level.bits;
    const Index middle = begin + level.half();
    const Index last = std::min<Index>(middle + level.half(), lists.count) - 1;
    Split split{kInfinity, 0};
    double widest = -1;
    for (int axis = 0; axis < lists.dimensions && middle <= last; ++axis) {
      const auto at = [&](Index place) { return lists.coordinate(lists.at(axis, place), axis); };
      if (at(last) - at(begin) <= widest) continue;
      widest = at(last) - at(begin);
      split = {at(middle), axis};
    }
    level.splits[node] = split;
  }
};

/// Marks the points that go to a right child. A call takes a place.
struct MarkRight {
  TreeLevel level;
  std::uint8_t* marks;

  BATTEN_INLINE void operator()(Index i) const {
    marks[level.lists.at(level.splits[i >> level.bits].axis, i)] = (i & level.half()) != 0 ? 1 : 0;
  }
};

/// A call takes a place of every list.
struct PartitionLists {
  TreeLevel level;
  const std::uint32_t* before;
  int* partitioned;

  BATTEN_INLINE void operator()(Index i) const {
    const Index begin = i >> level.bits << level.bits;
    for (int axis = 0; axis < level.lists.dimensions; ++axis) {
      const Index list = Index{axis} * level.lists.count;
      const Index rights = before[list + i] - before[list + begin];
      const Index goes_right = before[list + i + 1] - before[list + i];
      // A product, since a CPU cannot predict the branch.
      const Index place = i - rights + goes_right * (begin + level.half() + 2 * rights - i);
      partitioned[list + place] = level.lists.items[list + i];
    }
  }
};

/// Puts the points in the order of list 0. A call takes a point.
struct GatherPoints {
  AxisLists lists;
  double* points;

  BATTEN_INLINE void operator()(Index i) const {
    for (int axis = 0; axis < lists.dimensions; ++axis)
      points[i * lists.dimensions + axis] = lists.coordinate(lists.at(0, i), axis);
  }
};

/// A call takes a leaf.
struct BoundPoints {
  PointTree tree;
  int* least_index;

  BATTEN_INLINE void operator()(Index leaf) const {
    const int node = tree.boxes.first_leaf + static_cast<int>(leaf);
    const Index begin = leaf * PointTree::kLeafSize;
    const Index end = std::min<Index>(begin + PointTree::kLeafSize, tree.count);
    const int dimensions = tree.frame.dimensions;
    for (int axis = 0; axis < dimensions; ++axis) {
      double low = kInfinity;
      double high = -kInfinity;
      for (Index i = begin; i < end; ++i) {
        low = std::min(low, tree.points[i * dimensions + axis]);
        high = std::max(high, tree.points[i * dimensions + axis]);
      }
      tree.boxes.low(node)[axis] = low;
      tree.boxes.high(node)[axis] = high;
    }
    int least = std::numeric_limits<int>::max();
    for (Index i = begin; i < end; ++i) least = std::min(least, tree.indices[i]);
    least_index[node] = least;
  }
};

}  // namespace batten::detail::interpolate
