// Searches of a mesh's trees, for the queries that a walk cannot settle.
#pragma once

#include <algorithm>
#include <cmath>

#include <batten/interpolate/detail/mesh.hpp>
#include <batten/interpolate/detail/metrics.hpp>

namespace batten::detail {

/// A position as a cell, or kNone, and the weights of its vertices.
template <int D>
struct Place {
  int cell = kNone;
  Barycentric<D> weights{};
};

/// Among cells that are not flat, finds the one in which q's least weight is greatest, if that is
/// at least -tolerance.
template <int D>
class CellSearcher {
 public:
  BATTEN_INLINE CellSearcher(const Mesh<D>& mesh, const Point<D>& q, double tolerance)
      : mesh_(mesh), q_(q), least_weight_(-tolerance) {}

  [[nodiscard]] BATTEN_INLINE bool may_gain(int node) const {
    return reaches(mesh_.cell_boxes.low(node), mesh_.cell_boxes.high(node));
  }

  [[nodiscard]] BATTEN_INLINE static int first_child(int node) { return 2 * node; }

  BATTEN_INLINE void visit(int leaf) {
    for (int cell = leaf * Mesh<D>::kLeafSize; cell < mesh_.leaf_end(leaf); ++cell) {
      const Corners<D> corners = mesh_.corners(cell);
      const Bounds<D> bounds = Bounds<D>().add(corners);
      if (mesh_.flat[cell] != 0 || !reaches(bounds.low, bounds.high)) continue;
      const Barycentric<D> weights = barycentric(corners, q_);
      const double least = least_of(weights).weight;
      // Far from a thin cell, the weights' sum can cancel to nothing or change its sign.
      if (least < least_weight_ || !std::isfinite(sum_of(weights))) continue;
      least_weight_ = least;
      best_ = {cell, weights};
    }
  }

  [[nodiscard]] BATTEN_INLINE const Place<D>& result() const { return best_; }

 private:
  /// With no weight below -t, a point is within D t widths of its cell's box.
  template <class Ends>
  [[nodiscard]] BATTEN_INLINE bool reaches(const Ends& low, const Ends& high) const {
    const double widths = std::max(0.0, -least_weight_) * (D + 1);
    bool inside = low[0] <= high[0];
    BATTEN_UNROLL
    for (int axis = 0; axis < D; ++axis) {
      const double margin = widths * (high[axis] - low[axis]);
      inside = inside && !(low[axis] - q_[axis] > margin) && !(q_[axis] - high[axis] > margin);
    }
    return inside;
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
      : mesh_(mesh), q_(q), metric_(mesh.hull_boxes, q) {}

  [[nodiscard]] BATTEN_INLINE bool may_gain(int node) const {
    const bool is_empty = mesh_.hull_boxes.low(node)[0] == kInfinity;
    return !is_empty && (best_.cell == kNone || cost_of(node) < cost_);
  }

  [[nodiscard]] BATTEN_INLINE int first_child(int node) const {
    return 2 * node + (cost_of(2 * node + 1) < cost_of(2 * node) ? 1 : 0);
  }

  BATTEN_INLINE void visit(int leaf) {
    for (int cell = leaf * Mesh<D>::kLeafSize; cell < mesh_.leaf_end(leaf); ++cell) {
      BATTEN_NO_UNROLL
      for (int slot = 0; slot <= D; ++slot) {
        if (mesh_.cells[cell].links[slot] == kNone) try_face(cell, slot);
      }
    }
  }

  [[nodiscard]] BATTEN_INLINE const Place<D>& result() const { return best_; }
  [[nodiscard]] BATTEN_INLINE const Point<D>& point() const { return point_; }

 private:
  [[nodiscard]] BATTEN_INLINE double cost_of(int node) const {
    return metric_.cost(
        [&](int axis) { return mesh_.hull_boxes.gap(node, axis, metric_.anchor()[axis]); });
  }

  [[nodiscard]] BATTEN_INLINE Point<D> vertex(int cell, int slot) const {
    return mesh_.points()[mesh_.cells[cell].vertices[slot]];
  }

  BATTEN_INLINE void try_face(int cell, int slot) {
    const int a = (slot + 1) % (D + 1);
    const int b = (slot + 2) % (D + 1);
    if constexpr (D == 2) {
      try_edge(cell, a, b);
    } else {
      const int c = (slot + 3) % (D + 1);
      try_interior(cell, a, b, c);
      try_edge(cell, a, b);
      try_edge(cell, b, c);
      try_edge(cell, c, a);
    }
  }

  BATTEN_INLINE void try_edge(int cell, int a, int b) {
    const Point<D> edge = vertex(cell, b) - vertex(cell, a);
    const double foot = dot(q_ - vertex(cell, a), edge) / dot(edge, edge);
    const double t = foot > 0 ? std::min(foot, 1.0) : 0;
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
    const double cost =
        metric_.cost([&](int axis) { return std::fabs(point[axis] - metric_.anchor()[axis]); });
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

}  // namespace batten::detail
