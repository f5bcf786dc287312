// Lets a search pass over whole groups of items that are too far away to matter.
#pragma once

#include <algorithm>
#include <iterator>
#include <numeric>
#include <utility>
#include <vector>

#include <batten/reference/detail/points.hpp>

namespace batten::reference::detail {

/// How far the point is outside the box, along the axis where that is greatest.
[[nodiscard]] inline double largest_gap(const Box& box, const Point& point) {
  double largest = 0;
  for (int axis = 0; axis < point.size(); ++axis)
    largest = std::max(largest, gap(box, point, axis));
  return largest;
}

/// Items with a box each, halved again and again along their longest side.
class BoxTree {
 public:
  /// There must be at least one box.
  explicit BoxTree(const std::vector<Box>& boxes) : items_(boxes.size()) {
    std::iota(items_.begin(), items_.end(), 0);
    add_node(boxes, 0, std::ssize(items_));
  }

  /// The box around every item.
  [[nodiscard]] const Box& box() const { return nodes_.front().box; }

  /// Calls visit(item) for the items of each group whose box is_wanted, nearer groups first. So if
  /// is_wanted accepts any box around one that it accepts, no item that it accepts is missed.
  template <class IsWanted, class Visit>
  void search(const Point& query, const IsWanted& is_wanted, const Visit& visit,
              Index from = 0) const {
    const Node& node = nodes_[from];
    if (!is_wanted(node.box)) return;
    if (node.is_leaf()) {
      for (Index i = node.begin; i < node.end; ++i) visit(items_[i]);
      return;
    }
    auto [near, far] = node.halves;
    if (largest_gap(nodes_[far].box, query) < largest_gap(nodes_[near].box, query))
      std::swap(near, far);
    search(query, is_wanted, visit, near);
    search(query, is_wanted, visit, far);
  }

  /// The items that search() visits, in ascending order.
  template <class IsWanted>
  [[nodiscard]] std::vector<Index> candidates(const Point& query, const IsWanted& is_wanted) const {
    std::vector<Index> found;
    search(query, is_wanted, [&](Index item) { found.push_back(item); });
    std::ranges::sort(found);
    return found;
  }

 private:
  /// The group items_[begin] to items_[end - 1].
  struct Node {
    Box box;
    Index begin;
    Index end;
    std::pair<Index, Index> halves{};

    [[nodiscard]] bool is_leaf() const { return end - begin <= 8; }
  };

  Index add_node(const std::vector<Box>& boxes, Index begin, Index end) {
    Box box = boxes[items_[begin]];
    for (Index i = begin; i < end; ++i) enclose(box, boxes[items_[i]]);
    const Index node = std::ssize(nodes_);
    nodes_.push_back({box, begin, end});
    if (nodes_[node].is_leaf()) return node;

    int axis = 0;
    for (int other = 1; other < box.low.size(); ++other) {
      if (box.high[other] - box.low[other] > box.high[axis] - box.low[axis]) axis = other;
    }
    const auto centre = [&](Index i) { return boxes[i].low[axis] / 2 + boxes[i].high[axis] / 2; };
    const Index middle = (begin + end) / 2;
    std::nth_element(items_.begin() + begin, items_.begin() + middle, items_.begin() + end,
                     [&](Index a, Index b) { return centre(a) < centre(b); });
    const std::pair halves{add_node(boxes, begin, middle), add_node(boxes, middle, end)};
    nodes_[node].halves = halves;
    return node;
  }

  std::vector<Index> items_;
  std::vector<Node> nodes_;
};

}  // namespace batten::reference::detail
