// Searches of a mesh's trees, for the queries that a walk cannot settle.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include <batten/interpolate/detail/long_walk.hpp>
#include <batten/interpolate/detail/mesh.hpp>
#include <batten/interpolate/detail/metrics.hpp>
#include <batten/interpolate/options.hpp>

namespace batten::detail::interpolate {

/// A position as a cell, or kNone, and the weights of its vertices.
template <int D>
struct Place {
  int cell = kNone;
  Barycentric<D> weights{};
};

/// With no weight below -tolerance, a point is within this many widths of its cell's box.
template <int D>
BATTEN_INLINE double widths_within(double tolerance) {
  return std::max(0.0, tolerance) * (D + 1);
}

/// Whether a cell inside the box from `low` to `high` could give q no weight below -tolerance.
template <int D, class Ends>
BATTEN_INLINE bool could_hold(const Ends& low, const Ends& high, const Point<D>& q,
                              double tolerance) {
  bool inside = low[0] <= high[0];
  BATTEN_UNROLL
  for (int axis = 0; axis < D; ++axis) {
    const double margin = widths_within<D>(tolerance) * (high[axis] - low[axis]);
    inside = inside && !(low[axis] - q[axis] > margin) && !(q[axis] - high[axis] > margin);
  }
  return inside;
}

/// Whether a face misses the box of half-widths `reach` about the origin. If so, they are apart
/// along an axis, along the face's normal, or in 3-D across both an axis and an edge.
template <int D>
BATTEN_INLINE bool misses_box(const Face<D>& face, const Point<D>& reach) {
  const auto are_apart_along = [&](const Point<D>& direction) {
    double radius = 0;
    BATTEN_UNROLL
    for (int axis = 0; axis < D; ++axis) radius += std::fabs(direction[axis]) * reach[axis];
    bool above = true;
    bool below = true;
    BATTEN_UNROLL
    for (const Point<D>& corner : face) {
      above = above && dot(direction, corner) > radius;
      below = below && dot(direction, corner) < -radius;
    }
    return above || below;
  };
  if (are_apart_along(normal_of(face))) return true;
  BATTEN_UNROLL
  for (int axis = 0; axis < D; ++axis) {
    Point<D> unit{};
    unit[axis] = 1;
    if (are_apart_along(unit)) return true;
    if constexpr (D == 3) {
      BATTEN_UNROLL
      for (int k = 0; k < 3; ++k) {
        if (are_apart_along(cross(unit, face[next_slot(k)] - face[k]))) return true;
      }
    }
  }
  return false;
}

/// Among cells that are not flat, finds the one in which q's least weight is greatest, if that is
/// at least -tolerance. Of equals it takes the last.
template <int D>
class CellSearcher {
 public:
  BATTEN_INLINE CellSearcher(const Mesh<D>& mesh, const Point<D>& q, double tolerance)
      : mesh_(mesh), q_(q), least_weight_(-tolerance) {}

  [[nodiscard]] BATTEN_INLINE bool may_gain(int node) const {
    return could_hold(mesh_.cell_boxes.low(node), mesh_.cell_boxes.high(node), q_, -least_weight_);
  }

  [[nodiscard]] BATTEN_INLINE static int first_child(int node) { return 2 * node; }

  BATTEN_INLINE void visit(int leaf) {
    for (int cell = leaf * Mesh<D>::kLeafSize; cell < mesh_.leaf_end(leaf); ++cell) try_cell(cell);
  }

  /// Searches outwards from `start`, which holds `point`, through the faces that come near q. The
  /// mesh is convex, so those lead to every cell that could gain. Returns false if those are too
  /// many to list.
  BATTEN_INLINE bool search_around(int start, const Point<D>& point) {
    std::array<int, kMostAround> listed;
    listed[0] = start;
    int count = 1;
    for (int done = 0; done < count; ++done) {
      const int cell = listed[done];
      try_cell(cell);
      const Corners<D> rows = seen_from(q_, mesh_.corners(cell));
      BATTEN_NO_UNROLL
      for (int slot = 0; slot <= D; ++slot) {
        const int next = cell_of(mesh_.cells[cell].links[slot]);
        bool is_new = next != kNone;
        for (int k = count - 1; k >= 0 && is_new; --k) is_new = listed[k] != next;
        if (!is_new || misses_box(face_opposite(rows, slot), reach_past(point))) continue;
        if (count == kMostAround) return false;
        listed[count++] = next;
      }
    }
    return true;
  }

  /// Comes at q through the cells that are not flat, which is quick however many flat ones crowd
  /// around q. Returns whether the best cell now holds q to within rounding.
  BATTEN_INLINE bool approach(int cell) {
    Galloper<D> galloper(mesh_, q_);
    for (int turn = 0; turn < kMostGallops && !is_settled(); ++turn) {
      cell = galloper.from(cell, turn);
      for (int move = 0; move < kShortWalk; ++move) {
        const int next = walk(mesh_.cells, 0, mesh_.points(), cell, q_).cell;
        if (next == cell || mesh_.flat[next] != 0) break;
        cell = next;
      }
      try_cell(cell);
      BATTEN_NO_UNROLL
      for (const int link : mesh_.cells[cell].links) {
        if (link != kNone) try_cell(cell_of(link));
      }
    }
    return is_settled();
  }

  /// Whether the tolerance reaches farther than an evenly spread cell is wide. The tree is then
  /// quicker than a search from cell to cell.
  [[nodiscard]] BATTEN_INLINE bool reaches_far() const {
    const double side = 2 * widths_within<D>(-least_weight_);
    return side * side * (D == 3 ? side : 1) * mesh_.cell_count > 1;
  }

  [[nodiscard]] BATTEN_INLINE const Place<D>& result() const { return best_; }

 private:
  static constexpr int kMostAround = 128;

  [[nodiscard]] BATTEN_INLINE bool is_settled() const {
    return best_.cell != kNone && least_weight_ >= -kSimplexTolerance;
  }

  BATTEN_INLINE void try_cell(int cell) {
    const Corners<D> corners = mesh_.corners(cell);
    const Bounds<D> bounds = Bounds<D>().add(corners);
    if (mesh_.flat[cell] != 0 || !could_hold(bounds.low, bounds.high, q_, -least_weight_)) return;
    const Barycentric<D> weights = barycentric(corners, q_);
    const double least = least_of(weights).weight;
    if (least < least_weight_ || (least == least_weight_ && cell < best_.cell)) return;
    // Far from a thin cell, the weights' sum can cancel to nothing or change its sign.
    if (!std::isfinite(sum_of(weights))) return;
    least_weight_ = least;
    best_ = {cell, weights};
  }

  /// The half-widths of a box about q that holds `point` and meets every cell that could gain. They
  /// also cover the rounding in `point` and in misses_box.
  [[nodiscard]] BATTEN_INLINE Point<D> reach_past(const Point<D>& point) const {
    constexpr double kRounding = 8 * std::numeric_limits<double>::epsilon();
    Point<D> reach;
    BATTEN_UNROLL
    for (int axis = 0; axis < D; ++axis) {
      const double width = mesh_.tree.boxes.high(1)[axis] - mesh_.tree.boxes.low(1)[axis];
      const double needed =
          std::max(widths_within<D>(-least_weight_) * width, std::fabs(point[axis] - q_[axis]));
      reach[axis] = needed + kRounding * (needed + width + std::fabs(q_[axis]));
    }
    return reach;
  }

  const Mesh<D>& mesh_;
  Point<D> q_;
  double least_weight_;
  Place<D> best_;
};

/// Finds the closest point of the hull to q.
template <int D>
class HullSearcher {
 public:
  BATTEN_INLINE HullSearcher(const Mesh<D>& mesh, const Point<D>& q)
      : mesh_(mesh), q_(q), metric_(mesh.hull.boxes, q) {}

  [[nodiscard]] BATTEN_INLINE bool may_gain(int node) const {
    return !is_empty(node) && (best_.cell == kNone || cost_of(node) < cost_);
  }

  [[nodiscard]] BATTEN_INLINE int first_child(int node) const {
    return 2 * node + (cost_of(2 * node + 1) < cost_of(2 * node) ? 1 : 0);
  }

  BATTEN_INLINE void visit(int leaf) {
    BATTEN_NO_UNROLL
    for (int face = leaf * Hull::kLeafSize; face < mesh_.hull.leaf_end(leaf); ++face) {
      const int link = mesh_.hull.faces[face];
      if (D == 2 || best_.cell == kNone || cost_of_face_box(link) < cost_) try_face(link);
    }
  }

  BATTEN_INLINE void try_face(int link) {
    const int cell = cell_of(link);
    const int a = (slot_of(link) + 1) % (D + 1);
    const int b = (slot_of(link) + 2) % (D + 1);
    if constexpr (D == 2) {
      try_edge(cell, a, b);
    } else {
      const int c = (slot_of(link) + 3) % (D + 1);
      try_interior(cell, a, b, c);
      try_edge(cell, a, b);
      try_edge(cell, b, c);
      try_edge(cell, c, a);
    }
  }

  [[nodiscard]] BATTEN_INLINE const Place<D>& result() const { return best_; }
  [[nodiscard]] BATTEN_INLINE const Point<D>& point() const { return point_; }

 private:
  [[nodiscard]] BATTEN_INLINE bool is_empty(int node) const {
    return mesh_.hull.boxes.low(node)[0] == kInfinity;
  }

  [[nodiscard]] BATTEN_INLINE double cost_of(const Point<D>& point) const {
    return metric_.cost([&](int axis) { return std::fabs(point[axis] - metric_.anchor()[axis]); });
  }

  /// At most the cost of any point of a face, and far quicker to find than the least.
  [[nodiscard]] BATTEN_INLINE double cost_of_face_box(int link) const {
    Face<D> face;
    BATTEN_UNROLL
    for (int k = 0; k < D; ++k) face[k] = vertex(cell_of(link), (slot_of(link) + 1 + k) % (D + 1));
    const Bounds<D> box = Bounds<D>().add(face);
    return metric_.cost([&](int axis) {
      const double x = metric_.anchor()[axis];
      return std::max(0.0, std::max(box.low[axis] - x, x - box.high[axis]));
    });
  }

  /// At most the cost of any point of a node's faces.
  [[nodiscard]] BATTEN_INLINE double cost_of(int node) const {
    const double of_box = metric_.cost(
        [&](int axis) { return mesh_.hull.boxes.gap(node, axis, metric_.anchor()[axis]); });
    return D == 3 && of_box < cost_ && is_fan(node) ? std::max(of_box, cost_of_fan(node)) : of_box;
  }

  /// Whether a node's tips and bases are small beside its box. If not, cost_of_fan gains little.
  [[nodiscard]] BATTEN_INLINE bool is_fan(int node) const {
    const auto size = [&](const BoxTree& tree) {
      double sum = 0;
      BATTEN_UNROLL
      for (int axis = 0; axis < D; ++axis) sum += tree.high(node)[axis] - tree.low(node)[axis];
      return sum;
    };
    const double half = size(mesh_.hull.boxes) / 2;
    return size(mesh_.hull.bases) < half && size(mesh_.hull.tips) < half;
  }

  /// A bound that is tight for thin faces. For any s, no x costs less than s by more than
  /// 2 (q - s).(x - s), which is greatest at a tip or a base. This s lies along the fan's middle.
  [[nodiscard]] BATTEN_INLINE double cost_of_fan(int node) const {
    const Point<D> tip = centre_of(mesh_.hull.tips, node);
    const Point<D> middle = centre_of(mesh_.hull.bases, node) - tip;
    const Point<D> s = moved(tip, share_to_foot(tip, middle), middle);
    const double advance =
        std::max(advance_of(mesh_.hull.tips, node, s), advance_of(mesh_.hull.bases, node, s));
    return cost_of(s) - 2 * advance;
  }

  BATTEN_INLINE static Point<D> centre_of(const BoxTree& tree, int node) {
    Point<D> centre;
    BATTEN_UNROLL
    for (int axis = 0; axis < D; ++axis)
      centre[axis] = (tree.low(node)[axis] + tree.high(node)[axis]) / 2;
    return centre;
  }

  /// The greatest (q - s).(x - s) for an x in a node's box.
  [[nodiscard]] BATTEN_INLINE double advance_of(const BoxTree& tree, int node,
                                                const Point<D>& s) const {
    double sum = 0;
    BATTEN_UNROLL
    for (int axis = 0; axis < D; ++axis) {
      const double towards = Euclidean<D>::limited(q_[axis] - s[axis]);
      sum += towards * ((towards > 0 ? tree.high(node) : tree.low(node))[axis] - s[axis]);
    }
    return sum;
  }

  /// How far along a segment its closest point to q is, from 0 to 1.
  [[nodiscard]] BATTEN_INLINE double share_to_foot(const Point<D>& from,
                                                   const Point<D>& segment) const {
    const double foot = dot(q_ - from, segment) / dot(segment, segment);
    return foot > 0 ? std::min(foot, 1.0) : 0;
  }

  [[nodiscard]] BATTEN_INLINE Point<D> vertex(int cell, int slot) const {
    return mesh_.points()[mesh_.cells[cell].vertices[slot]];
  }

  BATTEN_INLINE void try_edge(int cell, int a, int b) {
    const Point<D> edge = vertex(cell, b) - vertex(cell, a);
    const double t = share_to_foot(vertex(cell, a), edge);
    const Point<D> point = t == 1 ? vertex(cell, b) : moved(vertex(cell, a), t, edge);
    if (!improves(cell, point)) return;
    set_weight(a, 1 - t);
    set_weight(b, t);
  }

  BATTEN_INLINE void try_interior(int cell, int a, int b, int c) {
    const Point<3> to_b = vertex(cell, b) - vertex(cell, a);
    const Point<3> to_c = vertex(cell, c) - vertex(cell, a);
    const Point<3> to_q = q_ - vertex(cell, a);
    const Point<3> normal = cross(to_b, to_c);
    const double s = dot(to_q, cross(to_c, normal)) / dot(normal, normal);
    const double t = dot(to_q, cross(normal, to_b)) / dot(normal, normal);
    const bool inside = s >= 0 && t >= 0 && s + t <= 1;
    if (!inside || !improves(cell, moved(moved(vertex(cell, a), s, to_b), t, to_c))) return;
    set_weight(a, 1 - (s + t));
    set_weight(b, s);
    set_weight(c, t);
  }

  /// If the point is the closest so far, takes it, with weights of 0.
  BATTEN_INLINE bool improves(int cell, const Point<D>& point) {
    const double cost = cost_of(point);
    if (best_.cell != kNone && !(cost < cost_)) return false;
    cost_ = cost;
    point_ = point;
    best_ = {cell, {}};
    return true;
  }

  BATTEN_INLINE void set_weight(int slot, double weight) {
    BATTEN_UNROLL
    for (int s = 0; s <= D; ++s) best_.weights[s] = s == slot ? weight : best_.weights[s];
  }

  const Mesh<D>& mesh_;
  Point<D> q_;
  Euclidean<D> metric_;
  double cost_ = kInfinity;
  Point<D> point_{};
  Place<D> best_;
};

/// CellSearcher's result. The cell `start` holds `point`, and the nearer that is to q, the quicker
/// the search. The tree is the last resort, since in a fan of thin cells all its boxes overlap.
template <int D>
BATTEN_COLD Place<D> best_cell(const Mesh<D>& mesh, const Point<D> q, double tolerance, int start,
                               const Point<D> point) {
  CellSearcher<D> searcher(mesh, q, tolerance);
  if (searcher.reaches_far() || !(searcher.search_around(start, point) || searcher.approach(start)))
    search(mesh.cell_boxes, searcher);
  return searcher.result();
}

}  // namespace batten::detail::interpolate
