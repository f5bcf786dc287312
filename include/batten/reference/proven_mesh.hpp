// The Delaunay mesh of many points. Finding it is hard and checking it is easy, so the library
// finds it, and the reference trusts it only once check_delaunay has proved it.
#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>
#include <vector>

#include <batten/interpolate/delaunay.hpp>
#include <batten/reference/check_delaunay.hpp>

namespace batten::reference {

/// The tables of `mesh`, once check_delaunay has accepted them as the mesh of `points`. Throws
/// std::logic_error, with the fault in words, if they are not.
[[nodiscard]] inline Mesh proven_mesh(const Grid& points, const Delaunay& mesh) {
  const auto on_host = [](const Array<std::int32_t>& table) {
    const Array<std::int32_t> copy = download(table);
    return std::vector(copy.begin(), copy.end());
  };
  Mesh tables{mesh.dimensions(), on_host(mesh.simplices()), on_host(mesh.neighbors())};
  if (const std::string fault = check_delaunay(points, tables); !fault.empty())
    throw std::logic_error("this is not the points' Delaunay mesh: " + fault);
  return tables;
}

/// The same for the mesh that the library builds on the CPU. It has the simplices of
/// delaunay(points), and takes seconds for 100,000 points.
[[nodiscard]] inline Mesh proven_mesh(const Grid& points) {
  return proven_mesh(points, Delaunay(cpu(), points));
}

}  // namespace batten::reference
