// A complete binary tree of bounding boxes over items in a spatial order.
#pragma once

#include <algorithm>
#include <cstdint>

#include <batten/core/detail/bits.hpp>
#include <batten/core/shape.hpp>

namespace batten::detail::interpolate {

/// Node 1 is the root, and node k has the children 2k and 2k + 1. Each leaf holds the same number
/// of consecutive items, until they run out. An empty box runs from +infinity to -infinity.
struct BoxTree {
  double* boxes;  ///< For each node, the low ends of its axes and then the high ends.
  int dimensions;
  int first_leaf;  ///< Also the number of leaves, a power of two.

  [[nodiscard]] BATTEN_INLINE double* low(int node) const {
    return boxes + Index{2} * dimensions * node;
  }
  [[nodiscard]] BATTEN_INLINE double* high(int node) const { return low(node) + dimensions; }

  /// How far x is outside a node's box, along one axis.
  [[nodiscard]] BATTEN_INLINE double gap(int node, int axis, double x) const {
    const double beyond = std::max(low(node)[axis] - x, x - high(node)[axis]);
    return std::max(0.0, beyond);
  }
};

/// Makes the boxes of one level, whose first node is `first`, from those of the next.
struct MergeBoxes {
  BoxTree tree;
  int first;
  int* least;  ///< If not null, a number for each node, which becomes the lesser of its children's.

  BATTEN_INLINE void operator()(Index i) const {
    const int node = first + static_cast<int>(i);
    const int left = 2 * node;
    for (int axis = 0; axis < tree.dimensions; ++axis) {
      tree.low(node)[axis] = std::min(tree.low(left)[axis], tree.low(left + 1)[axis]);
      tree.high(node)[axis] = std::max(tree.high(left)[axis], tree.high(left + 1)[axis]);
    }
    if (least != nullptr) least[node] = std::min(least[left], least[left + 1]);
  }
};

/// A depth-first search below `node`, whose stack is the bits of one word. The searcher has:
///   may_gain(node)     false if nothing below the node can beat what it has found;
///   first_child(node)  the child to try first;
///   visit(leaf)        which looks at the items of a leaf, counted from 0.
template <class Searcher>
BATTEN_INLINE void search(const BoxTree& tree, Searcher& searcher, int node = 1) {
  std::uint32_t waiting = 0;  // Bit k is set if the sibling of the node's k-th ancestor is untried.
  while (true) {
    bool promising = searcher.may_gain(node);
    while (promising && node < tree.first_leaf) {
      node = searcher.first_child(node);
      waiting = 2 * waiting + 1;
      promising = searcher.may_gain(node);
    }
    if (promising) searcher.visit(node - tree.first_leaf);
    if (waiting == 0) return;
    const int levels = trailing_zeros(waiting);
    node = (node >> levels) ^ 1;
    waiting = (waiting >> levels) ^ 1U;
  }
}

}  // namespace batten::detail::interpolate
