// Searches of a 2-D tree for a point's neighbours in the Delaunay mesh. Their answers are exact.
#pragma once

#include <algorithm>
#include <array>

#include <batten/core/detail/atomic.hpp>
#include <batten/interpolate/detail/cell.hpp>
#include <batten/interpolate/detail/disc.hpp>
#include <batten/interpolate/detail/point_tree.hpp>

namespace batten::detail::interpolate {

/// What the searches of all points share.
struct StarTally {
  int cells;
  int postponed;
  int tied;         ///< Postponed points whose neighbours are nearly on one circle.
  int instalments;  ///< That Budgets have drawn.
  int has_failed;   ///< Whether a search was cut short, so that the cells are no mesh.
};

/// The work that one point's searches may do. Some layouts, such as a circle, would make each
/// search visit every point.
class Budget {
 public:
  /// In steps, of which testing a box is one. A point of a uniform cloud takes about 130.
  static constexpr int kInstalment = 1024;
  static constexpr int kStepsPerPredicate = 4;

  /// How many instalments may follow the first.
  struct Limits {
    int for_each_point;
    int for_all_points;
  };

  BATTEN_INLINE Budget(const Limits& limits, StarTally* tally)
      : limits_(limits), tally_(tally), is_spent_(atomic_load(&tally->has_failed) != 0) {}

  [[nodiscard]] BATTEN_INLINE bool is_spent() const { return is_spent_; }

  /// Returns false if the search must stop.
  BATTEN_INLINE bool spend(int steps) {
    steps_left_ -= steps;
    if (steps_left_ < 0 && !is_spent_) [[unlikely]] {
      steps_left_ = kInstalment;
      if (++instalments_ > limits_.for_each_point || atomic_load(&tally_->has_failed) != 0 ||
          atomic_add(&tally_->instalments, 1) >= limits_.for_all_points) {
        give_up();
      }
    }
    return !is_spent_;
  }

  BATTEN_INLINE void give_up() {
    is_spent_ = true;
    atomic_store(&tally_->has_failed, 1);
  }

 private:
  Limits limits_;
  StarTally* tally_;
  int steps_left_ = kInstalment;
  int instalments_ = 0;
  bool is_spent_;
};

/// The tree as one of its points, the hub, sees it.
class HubView {
 public:
  BATTEN_INLINE HubView(const PointTree& tree, int hub)
      : tree_(tree), hub_(hub), origin_(point(hub)) {}

  [[nodiscard]] BATTEN_INLINE int hub() const { return hub_; }
  [[nodiscard]] BATTEN_INLINE const Point<2>& origin() const { return origin_; }
  [[nodiscard]] BATTEN_INLINE Point<2> point(int i) const {
    return reinterpret_cast<const Point<2>*>(tree_.points)[i];
  }
  [[nodiscard]] BATTEN_INLINE Point<2> offset(int i) const { return point(i) - origin_; }

  /// The offsets of the low and the high corner of a node's box.
  [[nodiscard]] BATTEN_INLINE std::array<Point<2>, 2> box(int node) const {
    const auto* const corners =
        reinterpret_cast<const Point<2>*>(tree_.boxes.boxes) + Index{2} * node;
    return {corners[0] - origin_, corners[1] - origin_};
  }

  [[nodiscard]] BATTEN_INLINE int nearer_child(int node) const {
    return tree_.child_towards(node, origin_);
  }

  /// Calls take(i) for each point of a leaf, but the hub and `skipped`, that may_gain(its offset).
  /// All are sifted before any is taken, so that a warp's threads take their few together.
  template <class MayGain, class Take>
  BATTEN_INLINE void sift(int leaf, int skipped, MayGain may_gain, Take take) const {
    const int begin = leaf * PointTree::kLeafSize;
    unsigned left = 0;
    BATTEN_UNROLL
    for (int k = 0; k < PointTree::kLeafSize; ++k) {
      const int i = begin + k;
      const bool is_other = i < tree_.count && i != hub_ && i != skipped;
      left |= may_gain(offset(std::min(i, tree_.count - 1))) && is_other ? 1U << k : 0;
    }
    for (; left != 0; left &= left - 1) {
      const int i = begin + trailing_zeros(left);
      if (may_gain(offset(i))) take(i);
    }
  }

  /// Searches the hub's leaf, and then the sibling of each of its ancestors that is within
  /// searcher.squared_reach().
  template <class Searcher>
  BATTEN_INLINE void search_outwards(Searcher& searcher) const {
    int searched = tree_.boxes.first_leaf + hub_ / PointTree::kLeafSize;
    int next = searched;
    while (true) {
      search(tree_.boxes, searcher, next);
      while (searched > 1 && squared_gap_to_sibling(searched) > searcher.squared_reach())
        searched /= 2;
      if (searched == 1) return;
      next = searched ^ 1;
      searched /= 2;
    }
  }

 private:
  [[nodiscard]] BATTEN_INLINE double squared_gap_to_sibling(int node) const {
    const Split split = tree_.splits[node / 2];
    const double gap = split.value - along(origin_, split.axis);
    return gap * gap;
  }

  const PointTree& tree_;
  int hub_;
  Point<2> origin_;
};

/// Finds a point that is nearest to the hub. The two share an edge of the mesh.
class NeighborSearcher {
 public:
  BATTEN_INLINE NeighborSearcher(const HubView& view, Budget& budget)
      : view_(view), budget_(budget) {}

  [[nodiscard]] BATTEN_INLINE int result() const { return nearest_; }
  [[nodiscard]] BATTEN_INLINE double squared_reach() const { return squared_distance_ * kSlack; }
  [[nodiscard]] BATTEN_INLINE int first_child(int node) const { return view_.nearer_child(node); }

  [[nodiscard]] BATTEN_INLINE bool may_gain(int node) const {
    const auto [low, high] = view_.box(node);
    const Point<2> gap{std::max({0.0, low[0], -high[0]}), std::max({0.0, low[1], -high[1]})};
    return budget_.spend(1) && dot(gap, gap) < squared_reach();
  }

  BATTEN_INLINE void visit(int leaf) {
    const auto is_near = [&](const Point<2>& q) { return dot(q, q) < squared_reach(); };
    view_.sift(leaf, kNone, is_near, [&](int i) {
      const double squared_distance = dot(view_.offset(i), view_.offset(i));
      if (squared_distance * kSlack >= squared_distance_ && !wins_near_tie(i)) return;
      nearest_ = i;
      squared_distance_ = squared_distance;
    });
  }

 private:
  /// More than rounding can change the ratio of two squared distances.
  static constexpr double kSlack = 1 + 0x1p-48;

  [[nodiscard]] BATTEN_INLINE bool wins_near_tie(int i) const {
    return budget_.spend(Budget::kStepsPerPredicate) &&
           is_exactly_nearer(view_.point(i), view_.point(nearest_), view_.origin());
  }

  const HubView& view_;
  Budget& budget_;
  int nearest_ = kNone;
  double squared_distance_ = kInfinity;
};

/// Given an edge of the mesh from the hub to `end`, finds the apex of the triangle on one side: the
/// point there whose circle through the edge holds no other. At the hull it finds kNone.
class ApexSearcher {
 public:
  BATTEN_INLINE ApexSearcher(const HubView& view, Budget& budget, int end, bool is_left)
      : view_(view),
        budget_(budget),
        end_(end),
        is_left_(is_left),
        disc_(Disc::left_of(is_left ? view.offset(end) : view.origin() - view.point(end))) {}

  [[nodiscard]] BATTEN_INLINE int result() const { return apex_; }
  [[nodiscard]] BATTEN_INLINE double squared_reach() const { return disc_.squared_reach(); }
  [[nodiscard]] BATTEN_INLINE int first_child(int node) const { return view_.nearer_child(node); }

  [[nodiscard]] BATTEN_INLINE bool may_gain(int node) const {
    const auto [low, high] = view_.box(node);
    return budget_.spend(1) && low[0] <= high[0] && disc_.may_meet(low, high);
  }

  BATTEN_INLINE void visit(int leaf) {
    const auto may_hold = [&](const Point<2>& q) { return disc_.may_hold(q); };
    view_.sift(leaf, end_, may_hold, [&](int i) {
      if (!budget_.spend(Budget::kStepsPerPredicate) || !is_better(i)) return;
      apex_ = i;
      const Face<2> rim = seen_from(view_.origin(), rim_with(i));
      disc_ = Disc::through(rim[0], rim[1]);
    });
  }

 private:
  /// The end and a point on the wanted side, counter-clockwise about the hub.
  [[nodiscard]] BATTEN_INLINE Face<2> rim_with(int i) const {
    return {view_.point(is_left_ ? end_ : i), view_.point(is_left_ ? i : end_)};
  }

  /// A point in the best circle so far needs no test of its side. Beyond the edge, that circle lies
  /// within the true triangle's, which holds no point.
  [[nodiscard]] BATTEN_INLINE bool is_better(int i) const {
    if (apex_ == kNone) return orientation(rim_with(i), view_.origin()) > 0;
    const Face<2> rim = rim_with(apex_);
    return in_sphere(Corners<2>{view_.origin(), rim[0], rim[1]}, view_.point(i));
  }

  const HubView& view_;
  Budget& budget_;
  int end_;
  bool is_left_;
  int apex_ = kNone;
  Disc disc_;
};

}  // namespace batten::detail::interpolate
