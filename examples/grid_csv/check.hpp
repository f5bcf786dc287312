// Checks a grid against batten::reference on sampled nodes.
#pragma once

#include <string>

#include "grid.hpp"

namespace grid_csv {

struct Check {
  /// Why batten's mesh is not the Delaunay mesh, or nothing.
  std::string mesh_fault;
  batten::Index count = 0;
  /// The nodes that are farther from the reference than batten promises.
  batten::Index mismatches = 0;
  double max_error = 0;

  [[nodiscard]] bool passed() const { return mesh_fault.empty() && mismatches == 0; }
};

/// `grid` is make_grid's for the same measurements and method, without `rescale`. The reference
/// tries every triangle for each node, so this suits thousands of points and not millions.
[[nodiscard]] Check check_grid(const Grid& grid, const Measurements& measurements,
                               const Method& method);

}  // namespace grid_csv
