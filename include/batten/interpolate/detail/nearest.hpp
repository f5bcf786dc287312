// The nearest point to a query.
#pragma once

#include <algorithm>
#include <cmath>
#include <limits>

#include <batten/interpolate/detail/cell.hpp>
#include <batten/interpolate/detail/metrics.hpp>
#include <batten/interpolate/detail/point_tree.hpp>

namespace batten::detail::interpolate {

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
    const double cost = cost_of(node);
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

  /// Searches outwards from a leaf, which is quick if the query is beside it. If it is not, this
  /// does nothing and returns false.
  BATTEN_INLINE bool search_around(int leaf) {
    const BoxTree& boxes = tree_.boxes;
    int node = boxes.first_leaf + leaf;
    const auto width = [&](int axis) { return boxes.high(node)[axis] - boxes.low(node)[axis]; };
    if (!(cost_of(node) <= metric_.cost(width))) return false;
    visit(leaf);
    for (; node > 1 && !encloses_all_rivals(node); node /= 2) search(boxes, *this, node ^ 1);
    return true;
  }

  /// The nearest point's place in the tree, or kNone if none is within max_distance.
  [[nodiscard]] BATTEN_INLINE int result() const {
    return metric_.distance(cost_) <= max_distance_ ? nearest_ : kNone;
  }

 private:
  [[nodiscard]] BATTEN_INLINE double cost_of(int node) const {
    return metric_.cost(
        [&](int axis) { return tree_.boxes.gap(node, axis, metric_.anchor()[axis]); });
  }

  /// Whether every point that is not below the node costs more than the best so far.
  [[nodiscard]] BATTEN_INLINE bool encloses_all_rivals(int node) const {
    const auto& q = metric_.anchor();
    double room = kInfinity;
    for (int axis = 0; axis < tree_.boxes.dimensions; ++axis) {
      room = std::min(room, std::min(q[axis] - tree_.boxes.low(node)[axis],
                                     tree_.boxes.high(node)[axis] - q[axis]));
    }
    return metric_.least_cost(std::max(0.0, room)) > std::max(0.0, cost_);
  }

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

  /// The hint is the last query's point. Minkowski takes none, since its powers may round so that
  /// the order of the search decides a near tie.
  BATTEN_INLINE void operator()(Index i, int* hint = nullptr) const {
    if constexpr (D == 0) {
      Minkowski::Query q{};
      const bool finite =
          tree.frame.read(queries + i * tree.frame.dimensions, tree.frame.dimensions, q);
      nearest[i] = finite ? find(Minkowski(tree.boxes, q, p), nullptr) : kNone;
    } else {
      Point<D> q;
      const bool finite = tree.frame.read(queries + i * D, D, q);
      nearest[i] = finite ? find(Euclidean<D>(tree.boxes, q), hint) : kNone;
    }
  }

 private:
  template <class Metric>
  [[nodiscard]] BATTEN_INLINE int find(const Metric& metric, int* hint) const {
    NearestSearcher searcher(tree, metric, max_distance);
    if (hint == nullptr || *hint == kNone || !searcher.search_around(*hint / PointTree::kLeafSize))
      search(tree.boxes, searcher);
    const int place = searcher.result();
    if (hint != nullptr) *hint = place;
    return place == kNone ? kNone : tree.indices[place];
  }
};

}  // namespace batten::detail::interpolate
