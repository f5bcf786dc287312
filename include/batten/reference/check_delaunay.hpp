// Proves that a mesh is the Delaunay mesh, without building one.
//
// Positive simplices that meet face to face, on opposite sides, cover each point as many times as
// their hull winds around it. If one point is covered once and is behind every face of the hull,
// the hull is star-shaped about it, and then convex if it is convex at every ridge. So the mesh
// triangulates the convex hull of its vertices, and such a mesh is Delaunay if it is at every face.
#pragma once

#include <cstdint>
#include <iterator>
#include <map>
#include <string>
#include <vector>

#include <batten/reference/mesh.hpp>

namespace batten::reference {
namespace detail {

// Each check returns a fault or nothing, and relies on those before it.

[[nodiscard]] inline std::string name_simplex(Index simplex) {
  return "simplex " + std::to_string(simplex);
}

[[nodiscard]] inline std::string orientation_fault(const Points& points, const Mesh& mesh) {
  for (Index simplex = 0; simplex < count_simplices(mesh); ++simplex) {
    const int sign = orientation(corners_of(points, mesh, simplex));
    if (sign <= 0) return name_simplex(simplex) + (sign == 0 ? " is flat" : " is inverted");
  }
  return {};
}

[[nodiscard]] inline std::string neighbor_fault(const Points& points, const Mesh& mesh) {
  for (const Side& side : all_sides(mesh)) {
    if (neighbor_at(mesh, side) < 0) continue;
    const Side far = far_side(mesh, side);
    const auto fault = [&](const char* what) {
      return name_simplex(side.simplex) + " and its neighbour " + name_simplex(far.simplex) + what;
    };
    if (far.k < 0) return fault(" do not name each other");
    if (face_of(mesh, side) != face_of(mesh, far)) return fault(" do not share the face");
    if (far.simplex < side.simplex) continue;
    const Corners corners = corners_of(points, mesh, side.simplex);
    if (orientation_with(corners, side.k, points[vertex_at(mesh, far)]) >= 0) {
      return fault(" are on the same side of their face");
    }
  }
  return {};
}

[[nodiscard]] inline std::string vertex_fault(const Points& points, const Mesh& mesh) {
  std::vector<bool> used(points.size());
  std::vector<bool> first(points.size());
  for (const std::int32_t vertex : mesh.simplices) used[vertex] = true;
  for (const std::int32_t point : distinct_points(points)) first[point] = true;
  for (Index i = 0; i < std::ssize(points); ++i) {
    if (used[i] == first[i]) continue;
    return "point " + std::to_string(i) +
           (used[i] ? " is used, but repeats an earlier point" : " is not used");
  }
  return {};
}

/// A ridge is where faces of the hull meet: a vertex in 2-D and an edge in 3-D.
[[nodiscard]] inline std::string ridge_fault(const Points& points, const Mesh& mesh) {
  struct Wing {
    Side face;
    /// The vertex of the face that is not on the ridge.
    std::int32_t tip;
  };
  std::map<VertexSet, std::vector<Wing>> ridges;
  for (const Side& face : hull_sides(mesh)) {
    for (int k = 0; k <= mesh.dimensions; ++k) {
      if (k == face.k) continue;
      ridges[face_of(mesh, face, k)].push_back({face, vertex_at(mesh, {face.simplex, k})});
    }
  }
  for (const auto& [ridge, wings] : ridges) {
    if (wings.size() == 2) continue;
    return "the hull is not a closed surface: " + std::to_string(wings.size()) +
           " faces meet at point " + std::to_string(ridge.back());
  }
  for (const auto& [ridge, wings] : ridges) {
    const Side& face = wings[0].face;
    const Corners corners = corners_of(points, mesh, face.simplex);
    if (volume_with(corners, face.k, points[wings[1].tip]).sign() < 0) {
      return "the hull is not convex at point " + std::to_string(ridge.back());
    }
  }
  return {};
}

[[nodiscard]] inline bool are_apart(const Box& a, const Box& b) {
  for (int axis = 0; axis < a.low.size(); ++axis) {
    if (a.high[axis] < b.low[axis] || b.high[axis] < a.low[axis]) return true;
  }
  return false;
}

/// The point that must be covered once is the centroid of simplex 0.
[[nodiscard]] inline std::string cover_fault(const Points& points, const Mesh& mesh) {
  const Corners first = corners_of(points, mesh, 0);
  const auto centroid_weight = [&](const Side& side) {
    const Corners corners = corners_of(points, mesh, side.simplex);
    Exact sum;
    for (const Point& corner : first) sum = sum + volume_with(corners, side.k, corner);
    return sum.sign();
  };
  for (const Side& face : hull_sides(mesh)) {
    if (centroid_weight(face) > 0) continue;
    return "the hull is not one convex surface: simplex 0 is not behind the outer face of " +
           name_simplex(face.simplex);
  }
  const Box around = bounding_box(first);
  for (Index simplex = 1; simplex < count_simplices(mesh); ++simplex) {
    if (are_apart(around, bounding_box(corners_of(points, mesh, simplex)))) continue;
    int k = 0;
    while (k <= mesh.dimensions && centroid_weight({simplex, k}) >= 0) ++k;
    if (k > mesh.dimensions) {
      return "the hull is covered more than once: simplex 0 overlaps " + name_simplex(simplex);
    }
  }
  return {};
}

[[nodiscard]] inline std::string sphere_fault(const Points& points, const Mesh& mesh) {
  for (Index simplex = 0; simplex < count_simplices(mesh); ++simplex) {
    const Circumsphere sphere(corners_of(points, mesh, simplex));
    for (int k = 0; k <= mesh.dimensions; ++k) {
      // The two sides of a face give the same answer.
      if (neighbor_at(mesh, {simplex, k}) < simplex) continue;
      const std::int32_t apex = vertex_at(mesh, far_side(mesh, {simplex, k}));
      if (sphere.holds(points[apex])) {
        return "the circumsphere of " + name_simplex(simplex) + " holds point " +
               std::to_string(apex);
      }
    }
  }
  return {};
}

}  // namespace detail

/// Empty if the mesh has the simplices of delaunay(points), in any order, and their neighbours.
/// Otherwise the first fault, in words. It is exact, and takes nearly linear time. Throws
/// InvalidArgument if the points have a wrong shape or are not finite.
[[nodiscard]] inline std::string check_delaunay(const Grid& points, const Mesh& mesh) {
  const detail::Points sites = detail::read_points(points);
  for (const auto check :
       {detail::table_fault, detail::orientation_fault, detail::neighbor_fault,
        detail::vertex_fault, detail::ridge_fault, detail::cover_fault, detail::sphere_fault}) {
    if (std::string fault = check(sites, mesh); !fault.empty()) return fault;
  }
  return {};
}

}  // namespace batten::reference
