// What the tests of scattered data share.
#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <tuple>
#include <utility>
#include <vector>

#include <batten/reference/compare.hpp>
#include <batten/reference/mesh.hpp>

#include "tests/support/backend.hpp"
#include "tests/support/point_sets.hpp"

namespace batten::testing {

using reference::Grid;

inline constexpr double kNan = std::numeric_limits<double>::quiet_NaN();
inline constexpr double kInf = std::numeric_limits<double>::infinity();

class ScatteredTest : public BackendTest {
 protected:
  /// How many points a test takes. The host launcher switches fibres at every step of a warp, and
  /// in 3-D a warp inserts each point.
  [[nodiscard]] int point_count(int dimensions) const {
    if (dimensions == 3) return sweep_length(is_emulated() ? 150 : 700);
    return sweep_length(is_emulated() ? 1000 : 2000);
  }
};

inline Grid rows_of(int width, std::vector<double> values) {
  const Index count = std::ssize(values) / width;
  return {{count, width}, std::move(values)};
}

inline Grid list_of(std::vector<double> values) {
  const Index count = std::ssize(values);
  return {{count}, std::move(values)};
}

inline Grid make_points(Layout layout, int dimensions, Index count, std::uint64_t seed = 0) {
  return rows_of(dimensions, PointMaker(layout, dimensions, count, seed).coordinates());
}

inline Grid random_grid(const Shape& shape, std::uint64_t seed, double low = 0, double high = 1) {
  Random random(seed);
  Grid grid{shape, std::vector<double>(element_count(shape))};
  for (double& value : grid.values) value = random.real(low, high);
  return grid;
}

/// Queries in the points' bounding box, widened by `margin` of its extent on each side.
inline Grid queries_around(const Grid& points, Index count, double margin = 0.1) {
  const Index dimensions = points.shape[1];
  Grid queries = random_grid({count, dimensions}, 99, -margin, 1 + margin);
  for (Index axis = 0; axis < dimensions; ++axis) {
    double low = kInf;
    double high = -kInf;
    for (Index i = 0; i < points.shape[0]; ++i) {
      low = std::min(low, points.view()(i, axis));
      high = std::max(high, points.view()(i, axis));
    }
    for (Index i = 0; i < count; ++i) {
      double& x = queries.values[i * dimensions + axis];
      x = low + x * (high - low);
    }
  }
  return queries;
}

inline Grid scaled(Grid grid, double factor) {
  for (double& value : grid.values) value *= factor;
  return grid;
}

/// Turns points by an angle in the plane of each pair of neighbouring axes.
inline Grid turned(Grid points, double angle) {
  const Index dimensions = points.shape[1];
  for (Index i = 0; i + 1 < std::ssize(points.values); ++i) {
    if ((i + 1) % dimensions == 0) continue;
    double& x = points.values[i];
    double& y = points.values[i + 1];
    std::tie(x, y) = std::pair{std::cos(angle) * x - std::sin(angle) * y,
                               std::sin(angle) * x + std::cos(angle) * y};
  }
  return points;
}

/// The mesh's tables, unproven.
inline reference::Mesh reference_mesh(const Delaunay& mesh) {
  return {mesh.dimensions(), values_of(mesh.simplices()), values_of(mesh.neighbors())};
}

}  // namespace batten::testing
