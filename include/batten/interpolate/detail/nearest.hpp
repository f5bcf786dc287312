// The nearest point to a query.
#pragma once

#include <algorithm>
#include <cmath>
#include <limits>

#include <batten/interpolate/detail/cell.hpp>
#include <batten/interpolate/detail/metrics.hpp>
#include <batten/interpolate/detail/point_tree.hpp>

namespace batten::detail {

/// Finds the least cost, and among equals the least index.
template <class Metric>
class NearestSearcher {
 public:
  BATTEN_INLINE NearestSearcher(const PointTree& tree, const Metric& metric, double max_distance)
      : tree_(tree),
        metric_(metric),
        max_distance_(max_distance),
        cost_(metric.greatest_cost(max_distance)) {}

  [[nodiscard]] BATTEN_INLINE bool may_gain(int node) const {
    if (cost_ == kInfinity && nearest_ == kNone) return true;
    const auto& q = metric_.anchor();
    if (node > 1 && tree_.child_towards(node / 2, q) != node) {
      const Split& split = tree_.splits[node / 2];
      if (metric_.least_cost(std::fabs(along(q, split.axis) - split.value)) > cost_) return false;
    }
    const double cost =
        metric_.cost([&](int axis) { return tree_.boxes.gap(node, axis, q[axis]); });
    return cost < cost_ || (cost == cost_ && tree_.least_index[node] < index());
  }

  [[nodiscard]] BATTEN_INLINE int first_child(int node) const {
    return tree_.child_towards(node, metric_.anchor());
  }

  BATTEN_INLINE void visit(int leaf) {
    const int begin = leaf * PointTree::kLeafSize;
    const int end = std::min(begin + PointTree::kLeafSize, tree_.count);
    for (int i = begin; i < end; ++i) {
      const double* const point = tree_.points + Index{i} * tree_.frame.dimensions;
      const double cost =
          metric_.cost([&](int axis) { return std::fabs(point[axis] - metric_.anchor()[axis]); });
      if (cost == cost_ && tree_.indices[i] < index()) [[unlikely]] {
        nearest_ = i;
      }
      nearest_ = cost < cost_ ? i : nearest_;
      cost_ = std::min(cost_, cost);
    }
  }

  /// The nearest point's place in the tree, or kNone if none is within max_distance.
  [[nodiscard]] BATTEN_INLINE int result() const {
    return metric_.distance(cost_) <= max_distance_ ? nearest_ : kNone;
  }

 private:
  [[nodiscard]] BATTEN_INLINE int index() const {
    return nearest_ == kNone ? std::numeric_limits<int>::max() : tree_.indices[nearest_];
  }

  const PointTree& tree_;
  Metric metric_;
  double max_distance_;
  double cost_;
  int nearest_ = kNone;
};

/// D is 2 or 3 for p = 2 in that many dimensions, and else 0. A call takes a query.
template <int D>
struct FindNearest {
  PointTree tree;
  const double* queries;
  double p;
  double max_distance;  ///< In the frame.
  int* nearest;         ///< The caller's index of a point, or kNone.

  BATTEN_INLINE void operator()(Index i) const {
    if constexpr (D == 0) {
      Minkowski::Query q{};
      const bool finite =
          tree.frame.read(queries + i * tree.frame.dimensions, tree.frame.dimensions, q);
      nearest[i] = finite ? find(Minkowski(tree.boxes, q, p)) : kNone;
    } else {
      Point<D> q;
      const bool finite = tree.frame.read(queries + i * D, D, q);
      nearest[i] = finite ? find(Euclidean<D>(tree.boxes, q)) : kNone;
    }
  }

 private:
  template <class Metric>
  [[nodiscard]] BATTEN_INLINE int find(const Metric& metric) const {
    NearestSearcher searcher(tree, metric, max_distance);
    search(tree.boxes, searcher);
    return searcher.result() == kNone ? kNone : tree.indices[searcher.result()];
  }
};

}  // namespace batten::detail
