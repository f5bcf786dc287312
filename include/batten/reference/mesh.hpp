// A mesh of triangles or tetrahedra, as two tables.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <iterator>
#include <string>
#include <vector>

#include <batten/reference/detail/points.hpp>
#include <batten/reference/detail/predicates.hpp>

namespace batten::reference {

/// Both tables have a row of dimensions + 1 for each simplex.
struct Mesh {
  /// 2 or 3.
  int dimensions = 0;
  /// The points' indices, in an order that makes det(p1 - p0, ...) positive.
  std::vector<std::int32_t> simplices;
  /// The simplex opposite each vertex, or -1 at the hull.
  std::vector<std::int32_t> neighbors;
};

namespace detail {

/// Vertex k of a simplex, which also names the face opposite it.
struct Side {
  Index simplex = 0;
  int k = 0;
};

[[nodiscard]] inline Index count_simplices(const Mesh& mesh) {
  return std::ssize(mesh.simplices) / (mesh.dimensions + 1);
}

/// The side's position in the tables.
[[nodiscard]] inline Index slot(const Mesh& mesh, const Side& side) {
  return side.simplex * (mesh.dimensions + 1) + side.k;
}

[[nodiscard]] inline std::int32_t vertex_at(const Mesh& mesh, const Side& side) {
  return mesh.simplices[slot(mesh, side)];
}

[[nodiscard]] inline std::int32_t neighbor_at(const Mesh& mesh, const Side& side) {
  return mesh.neighbors[slot(mesh, side)];
}

[[nodiscard]] inline std::vector<Side> all_sides(const Mesh& mesh) {
  std::vector<Side> sides;
  for (Index simplex = 0; simplex < count_simplices(mesh); ++simplex) {
    for (int k = 0; k <= mesh.dimensions; ++k) sides.push_back({simplex, k});
  }
  return sides;
}

[[nodiscard]] inline std::vector<Side> hull_sides(const Mesh& mesh) {
  std::vector<Side> sides = all_sides(mesh);
  std::erase_if(sides, [&](const Side& side) { return neighbor_at(mesh, side) >= 0; });
  return sides;
}

/// The same face as seen from the neighbour. Its k is -1 if the neighbour does not point back.
[[nodiscard]] inline Side far_side(const Mesh& mesh, const Side& side) {
  Side far{neighbor_at(mesh, side), mesh.dimensions};
  while (far.k >= 0 && neighbor_at(mesh, far) != side.simplex) --far.k;
  return far;
}

/// A set of vertices, sorted, and padded with -1.
using VertexSet = std::array<std::int32_t, 4>;

/// The vertices of the face, less vertex `omitted` of the simplex if that is given.
[[nodiscard]] inline VertexSet face_of(const Mesh& mesh, const Side& side, int omitted = -1) {
  VertexSet face = {-1, -1, -1, -1};
  for (int k = 0; k <= mesh.dimensions; ++k) {
    if (k != side.k && k != omitted) face[k] = vertex_at(mesh, {side.simplex, k});
  }
  std::ranges::sort(face);
  return face;
}

[[nodiscard]] inline Corners corners_of(const Points& points, const Mesh& mesh, Index simplex) {
  Corners corners;
  for (int k = 0; k <= mesh.dimensions; ++k) {
    corners.push_back(points[vertex_at(mesh, {simplex, k})]);
  }
  return corners;
}

/// Why the tables are not safe to follow, or nothing.
[[nodiscard]] inline std::string table_fault(const Points& points, const Mesh& mesh) {
  if (mesh.dimensions != points[0].size() || mesh.dimensions < 2 || mesh.dimensions > 3) {
    return "the mesh and the points are not both in 2-D or both in 3-D";
  }
  if (mesh.simplices.empty() || std::ssize(mesh.simplices) % (mesh.dimensions + 1) != 0 ||
      mesh.neighbors.size() != mesh.simplices.size()) {
    return "the tables do not have one whole row each for one or more simplices";
  }
  for (const Side& side : all_sides(mesh)) {
    if (vertex_at(mesh, side) < 0 || vertex_at(mesh, side) >= std::ssize(points)) {
      return "simplex " + std::to_string(side.simplex) + " has a vertex out of range";
    }
    if (neighbor_at(mesh, side) < -1 || neighbor_at(mesh, side) >= count_simplices(mesh)) {
      return "simplex " + std::to_string(side.simplex) + " has a neighbour out of range";
    }
  }
  return {};
}

inline void require_tables(const Points& points, const Mesh& mesh) {
  const std::string fault = table_fault(points, mesh);
  require(fault.empty(), fault);
}

}  // namespace detail
}  // namespace batten::reference
