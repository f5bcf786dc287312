// The Delaunay mesh by its definition: every simplex whose circumsphere holds no other point.
#pragma once

#include <algorithm>
#include <cstdint>
#include <iterator>
#include <map>
#include <utility>
#include <vector>

#include <batten/reference/mesh.hpp>

namespace batten::reference {
namespace detail {

using Vertices = PerAxis<std::int32_t>;

/// Calls visit for each way to complete `chosen` to `size` vertices from candidates[first...].
template <class Visit>
void for_each_subset(const std::vector<std::int32_t>& candidates, int size, const Visit& visit,
                     const Vertices& chosen = {}, Index first = 0) {
  if (chosen.size() == size) return visit(chosen);
  for (Index i = first; i < std::ssize(candidates); ++i) {
    Vertices longer = chosen;
    longer.push_back(candidates[i]);
    for_each_subset(candidates, size, visit, longer, i + 1);
  }
}

/// Fills the table of neighbours.
inline void link_neighbors(Mesh& mesh) {
  mesh.neighbors.assign(mesh.simplices.size(), -1);
  std::map<VertexSet, Side> seen;
  for (const Side& side : all_sides(mesh)) {
    const auto [entry, is_new] = seen.emplace(face_of(mesh, side), side);
    if (is_new) continue;
    mesh.neighbors[slot(mesh, side)] = static_cast<std::int32_t>(entry->second.simplex);
    mesh.neighbors[slot(mesh, entry->second)] = static_cast<std::int32_t>(side.simplex);
  }
}

[[nodiscard]] inline Mesh brute_force_mesh(const Points& points) {
  Mesh mesh{points[0].size(), {}, {}};
  require(mesh.dimensions == 2 || mesh.dimensions == 3, "a mesh needs points in 2-D or 3-D");
  const std::vector<std::int32_t> distinct = distinct_points(points);
  std::vector<std::int32_t> rivals = distinct;
  for_each_subset(distinct, mesh.dimensions + 1, [&](Vertices vertices) {
    Corners corners;
    for (const std::int32_t vertex : vertices) corners.push_back(points[vertex]);
    const int sign = volume(corners).sign();
    if (sign == 0) return;
    if (sign < 0) {
      std::swap(vertices[0], vertices[1]);
      std::swap(corners[0], corners[1]);
    }
    const Circumsphere sphere(corners);
    const auto inside = std::ranges::find_if(rivals, [&](std::int32_t rival) {
      return std::ranges::count(vertices, rival) == 0 && sphere.holds(points[rival]);
    });
    if (inside == rivals.end()) {
      for (const std::int32_t vertex : vertices) mesh.simplices.push_back(vertex);
    } else {
      std::rotate(rivals.begin(), inside, inside + 1);  // It is likely to be in the next one too.
    }
  });
  require(!mesh.simplices.empty(), "the points span no simplex");
  link_neighbors(mesh);
  return mesh;
}

}  // namespace detail

/// The exact Delaunay mesh of a few dozen points in 2-D or 3-D. Of equal points the first is used.
/// Points on one sphere are ordered by their coordinates, and the later counts as farther out, so
/// the set of simplices is unique. The order of the rows, and within them, is not the library's.
/// Throws InvalidArgument if a coordinate is not finite, or the points span no simplex.
/// For more points, use proven_mesh().
[[nodiscard]] inline Mesh delaunay(const Grid& points) {
  return detail::brute_force_mesh(detail::read_points(points));
}

}  // namespace batten::reference
