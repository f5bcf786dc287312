// Finds the simplex that holds a point, by trying each one that is near it.
#pragma once

#include <algorithm>
#include <optional>
#include <vector>

#include <batten/reference/detail/box_tree.hpp>
#include <batten/reference/mesh.hpp>

namespace batten::reference::detail {

/// A point, as barycentric weights in a simplex.
struct Location {
  Index simplex = 0;
  PerAxis<double> weights;
};

/// weight * value, but 0 for a weight of 0 even if the value is not finite.
[[nodiscard]] inline double weighted(double weight, double value) {
  return weight == 0 ? 0 : weight * value;
}

/// Ratios of exact volumes: good to a few ulps in a simplex of any size or shape.
[[nodiscard]] inline PerAxis<double> barycentric(const Corners& corners, const Point& point) {
  const Exact whole = volume(corners);
  PerAxis<double> weights;
  for (int k = 0; k < corners.size(); ++k) {
    weights.push_back(ratio(volume_with(corners, k, point), whole));
  }
  return weights;
}

/// It refers to the points and the mesh, which must outlive it.
class SimplexScan {
 public:
  SimplexScan(const Points& points, const Mesh& mesh)
      : points_(&points), mesh_(&mesh), tree_(boxes_of(points, mesh)) {}

  /// The first simplex that holds the finite query exactly. Failing that, the one whose least
  /// weight is greatest, if that is at least -tolerance.
  [[nodiscard]] std::optional<Location> find(const Point& query, double tolerance) const {
    const auto is_wanted = [&](const Box& box) { return is_near(box, query, tolerance); };
    const auto corners = [&](Index simplex) { return corners_of(*points_, *mesh_, simplex); };
    std::vector<Index> near = tree_.candidates(query, is_wanted);
    std::erase_if(near, [&](Index simplex) { return !is_wanted(bounding_box(corners(simplex))); });
    for (const Index simplex : near) {
      if (holds(corners(simplex), query))
        return Location{simplex, barycentric(corners(simplex), query)};
    }
    if (tolerance == 0) return std::nullopt;

    std::optional<Location> best;
    double best_weight = -tolerance;
    for (const Index simplex : near) {
      const PerAxis<double> weights = barycentric(corners(simplex), query);
      const double least = std::ranges::min(weights);
      if (best ? least > best_weight : least >= best_weight) {
        best = Location{simplex, weights};
        best_weight = least;
      }
    }
    return best;
  }

 private:
  [[nodiscard]] static std::vector<Box> boxes_of(const Points& points, const Mesh& mesh) {
    std::vector<Box> boxes(count_simplices(mesh));
    for (Index i = 0; i < std::ssize(boxes); ++i)
      boxes[i] = bounding_box(corners_of(points, mesh, i));
    return boxes;
  }

  [[nodiscard]] static bool holds(const Corners& corners, const Point& query) {
    for (int k = 0; k < corners.size(); ++k) {
      if (orientation_with(corners, k, query) < 0) return false;
    }
    return true;
  }

  /// At most three weights are negative, and each leads at most tolerance * extent out of the box.
  [[nodiscard]] static bool is_near(const Box& box, const Point& query, double tolerance) {
    for (int axis = 0; axis < query.size(); ++axis) {
      if (gap(box, query, axis) > 4 * tolerance * (box.high[axis] - box.low[axis])) return false;
    }
    return true;
  }

  const Points* points_;
  const Mesh* mesh_;
  BoxTree tree_;
};

}  // namespace batten::reference::detail
