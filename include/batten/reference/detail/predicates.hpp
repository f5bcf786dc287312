// Exact volumes and circumspheres in 2-D and 3-D.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>

#include <batten/reference/detail/exact.hpp>
#include <batten/reference/detail/points.hpp>

namespace batten::reference::detail {

/// A vector of the plane has z = 0.
using ExactVector = std::array<Exact, 3>;

/// The corners of a simplex, or of a part of one.
using Corners = PerAxis<Point>;

[[nodiscard]] inline ExactVector difference(const Point& a, const Point& b) {
  ExactVector vector;
  for (int axis = 0; axis < a.size(); ++axis) vector[axis] = Exact(a[axis]) - Exact(b[axis]);
  return vector;
}

[[nodiscard]] inline Exact dot(const ExactVector& a, const ExactVector& b) {
  return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

[[nodiscard]] inline ExactVector cross(const ExactVector& a, const ExactVector& b) {
  return {a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]};
}

/// sum += factor * term
inline void add_multiple(ExactVector& sum, const Exact& factor, const ExactVector& term) {
  for (int axis = 0; axis < 3; ++axis) sum[axis] = sum[axis] + factor * term[axis];
}

/// The edges from corner 0. A triangle takes the unit normal of the plane as its third.
[[nodiscard]] inline std::array<ExactVector, 3> edges_of(const Corners& corners) {
  return {difference(corners[1], corners[0]), difference(corners[2], corners[0]),
          corners.size() == 4 ? difference(corners[3], corners[0])
                              : ExactVector{Exact(), Exact(), Exact(1)}};
}

/// det(p1 - p0, ...): twice the signed area, or six times the signed volume.
[[nodiscard]] inline Exact volume(const Corners& corners) {
  const auto edges = edges_of(corners);
  return dot(cross(edges[0], edges[1]), edges[2]);
}

/// The volume with `point` in the place of corner k. In a positive simplex it is negative where the
/// point is beyond the face opposite k.
[[nodiscard]] inline Exact volume_with(Corners corners, int k, const Point& point) {
  corners[k] = point;
  return volume(corners);
}

/// The sign of volume(corners). Rounded arithmetic decides unless the volume is nearly 0. No
/// product of three doubles overflows or underflows a long double.
[[nodiscard]] inline int orientation(const Corners& corners) {
  const auto edge = [&](int k, int axis) -> long double {
    if (k + 1 == corners.size() || axis == corners[0].size()) return k == axis ? 1 : 0;
    return static_cast<long double>(corners[k + 1][axis]) - corners[0][axis];
  };
  long double sum = 0;
  long double size = 0;
  for (int i = 0; i < 3; ++i) {
    const long double plus = edge(0, i) * edge(1, (i + 1) % 3) * edge(2, (i + 2) % 3);
    const long double minus = edge(0, i) * edge(1, (i + 2) % 3) * edge(2, (i + 1) % 3);
    sum += plus - minus;
    size += std::abs(plus) + std::abs(minus);
  }
  if (std::abs(sum) > 1e-14L * size) return sum > 0 ? 1 : -1;
  return volume(corners).sign();
}

/// The sign of volume_with.
[[nodiscard]] inline int orientation_with(Corners corners, int k, const Point& point) {
  corners[k] = point;
  return orientation(corners);
}

/// The circle or sphere through the corners of a positive simplex.
class Circumsphere {
 public:
  explicit Circumsphere(const Corners& corners) : corners_(corners) {
    // The centre c, from corner 0, has 2 c.e = e.e for each edge e. This is Cramer's rule.
    const auto edges = edges_of(corners);
    for (int k = 0; k + 1 < corners.size(); ++k) {
      const ExactVector normal = cross(edges[(k + 1) % 3], edges[(k + 2) % 3]);
      add_multiple(diameter_, dot(edges[k], edges[k]), normal);
      if (k == 0) volume_ = dot(edges[k], normal);
    }
  }

  /// Whether a point, which is not a corner, is inside under the perturbation.
  [[nodiscard]] bool holds(const Point& point) const {
    const ExactVector offset = difference(point, corners_[0]);
    const int depth = (dot(diameter_, offset) - volume_ * dot(offset, offset)).sign();
    return depth == 0 ? holds_on_tie(point) : depth > 0;
  }

 private:
  /// Each point's height |x|^2 is raised by an infinitesimal that dwarfs those of all the points
  /// before it. Raising a corner lifts the plane through the corners above the points where that
  /// corner's barycentric weight is positive, and raising the point itself takes it outside.
  [[nodiscard]] bool holds_on_tie(const Point& point) const {
    const Point* decider = &point;
    bool inside = false;
    for (int k = 0; k < corners_.size(); ++k) {
      if (!precedes(*decider, corners_[k])) continue;
      const int weight = volume_with(corners_, k, point).sign();
      if (weight == 0) continue;
      decider = &corners_[k];
      inside = weight > 0;
    }
    return inside;
  }

  Corners corners_;
  Exact volume_;
  /// The diameter from corner 0, times volume_.
  ExactVector diameter_;
};

}  // namespace batten::reference::detail
