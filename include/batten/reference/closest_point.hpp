// The closest point of a mesh, by projecting onto every vertex, edge and triangle of its hull.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <optional>
#include <utility>
#include <vector>

#include <batten/reference/detail/locate.hpp>

namespace batten::reference {
namespace detail {

/// The foot of the perpendicular from a query to the span of one, two or three corners.
struct Foot {
  /// The weights and the offset are numerators over this, which is positive.
  Exact denominator;
  std::array<Exact, 3> weights;
  /// From the query to the foot.
  ExactVector offset;
};

/// Solves the normal equations by Cramer's rule.
[[nodiscard]] inline Foot foot_on(const Corners& corners, const Point& query) {
  const auto edge = [&](int k) {
    return k < corners.size() ? difference(corners[k], corners[0]) : ExactVector{};
  };
  const ExactVector u = edge(1);
  const ExactVector v = edge(2);
  const ExactVector r = difference(query, corners[0]);
  // An edge that is missing gets the equation "weight = 0".
  const Exact uu = corners.size() > 1 ? dot(u, u) : Exact(1);
  const Exact vv = corners.size() > 2 ? dot(v, v) : Exact(1);
  const Exact uv = dot(u, v);

  Foot foot;
  foot.denominator = uu * vv - uv * uv;
  foot.weights[1] = dot(r, u) * vv - dot(r, v) * uv;
  foot.weights[2] = dot(r, v) * uu - dot(r, u) * uv;
  foot.weights[0] = foot.denominator - foot.weights[1] - foot.weights[2];
  for (int k = 0; k < corners.size(); ++k) {
    add_multiple(foot.offset, foot.weights[k], difference(corners[k], query));
  }
  return foot;
}

[[nodiscard]] inline bool is_within_corners(const Foot& foot) {
  return std::ranges::all_of(foot.weights, [](const Exact& weight) { return weight.sign() >= 0; });
}

/// Exact, because feet that are sqrt(eps) apart can have distances that round alike.
[[nodiscard]] inline bool is_closer(const Foot& a, const Foot& b) {
  const Exact excess = dot(a.offset, a.offset) * (b.denominator * b.denominator) -
                       dot(b.offset, b.offset) * (a.denominator * a.denominator);
  return excess.sign() < 0;
}

[[nodiscard]] inline double distance_to(const Foot& foot) {
  double distance = 0;
  for (const Exact& x : foot.offset) distance = std::hypot(distance, ratio(x, foot.denominator));
  return distance;
}

struct HullPoint {
  Location location;
  Point point;
  double distance = 0;
};

class HullScan {
 public:
  HullScan(const Points& points, const Mesh& mesh) {
    for (const Side& face : hull_sides(mesh)) {
      const Corners corners = corners_of(points, mesh, face.simplex);
      for (unsigned subset = 1; subset < 1U << corners.size(); ++subset) {
        if ((subset >> face.k & 1U) == 0) add_part(face.simplex, corners, subset);
      }
    }
    require(!parts_.empty(), "the mesh has no hull");
  }

  /// The query must be finite.
  [[nodiscard]] HullPoint closest(const Point& query) const {
    const Part* best = &parts_.front();  // A vertex, so its foot is within it.
    Foot best_foot = foot_on(best->corners, query);
    double distance = distance_to(best_foot);
    for (const Part& part : parts_) {
      if (is_beyond(part.box, query, distance)) continue;
      Foot foot = foot_on(part.corners, query);
      if (!is_within_corners(foot) || !is_closer(foot, best_foot)) continue;
      best = &part;
      best_foot = std::move(foot);
      distance = distance_to(best_foot);
    }
    return describe(*best, best_foot, query);
  }

 private:
  /// A vertex, edge or triangle of the hull.
  struct Part {
    Index simplex = 0;
    /// Which vertices of the simplex the corners are.
    PerAxis<int> places;
    Corners corners;
    Box box;
  };

  void add_part(Index simplex, const Corners& corners, unsigned subset) {
    Part& part = parts_.emplace_back();
    part.simplex = simplex;
    for (int k = 0; k < corners.size(); ++k) {
      if ((subset >> k & 1U) == 0) continue;
      part.places.push_back(k);
      part.corners.push_back(corners[k]);
    }
    part.box = bounding_box(part.corners);
  }

  /// Whether all of the box is farther than `distance`, by more than rounding could explain.
  [[nodiscard]] static bool is_beyond(const Box& box, const Point& query, double distance) {
    double least = 0;
    for (int axis = 0; axis < query.size(); ++axis) {
      least = std::hypot(least, gap(box, query, axis));
    }
    return least > distance * (1 + 1e-12) + std::numeric_limits<double>::min();
  }

  [[nodiscard]] static HullPoint describe(const Part& part, const Foot& foot, const Point& query) {
    HullPoint found{
        {part.simplex, PerAxis<double>::filled(query.size() + 1, 0)}, query, distance_to(foot)};
    for (int k = 0; k < part.places.size(); ++k) {
      found.location.weights[part.places[k]] = ratio(foot.weights[k], foot.denominator);
    }
    for (int axis = 0; axis < query.size(); ++axis) {
      const Exact x = Exact(query[axis]) * foot.denominator + foot.offset[axis];
      found.point[axis] = ratio(x, foot.denominator);
    }
    return found;
  }

  std::vector<Part> parts_;
};

}  // namespace detail

/// What closest_point() gives.
struct ClosestPoints {
  /// In the shape of the queries.
  Grid points;
  /// Euclidean, in that shape less its last axis.
  Grid distances;
};

/// For each query, the closest point of a mesh that check_delaunay accepts. A query inside it is
/// its own, at distance 0. One that is not finite gets NaNs.
[[nodiscard]] inline ClosestPoints closest_point(const Grid& points, const Mesh& mesh,
                                                 const Grid& queries) {
  constexpr double kNotANumber = std::numeric_limits<double>::quiet_NaN();
  const detail::Points sites = detail::read_points(points);
  detail::require_tables(sites, mesh);
  const detail::SimplexScan simplices(sites, mesh);
  const detail::HullScan hull(sites, mesh);

  ClosestPoints result{{queries.shape, {}},
                       {detail::shape_of_queries(points.shape, queries.shape), {}}};
  for (const detail::Point& query : detail::split_into_points(queries, mesh.dimensions)) {
    detail::HullPoint found{{}, query, 0};
    if (!detail::is_finite(query)) {
      found = {{}, detail::Point::filled(mesh.dimensions, kNotANumber), kNotANumber};
    } else if (!simplices.find(query, 0)) {
      found = hull.closest(query);
    }
    for (const double x : found.point) result.points.values.push_back(x);
    result.distances.values.push_back(found.distance);
  }
  return result;
}

}  // namespace batten::reference
