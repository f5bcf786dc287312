#include "check.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <vector>

#include <batten/interpolate.hpp>
#include <batten/reference/check_delaunay.hpp>
#include <batten/reference/compare.hpp>
#include <batten/reference/griddata.hpp>
#include <batten/reference/rbf.hpp>

namespace grid_csv {
namespace {

namespace reference = batten::reference;

constexpr int kNodesPerSide = 32;

struct Sample {
  std::vector<double> coordinates;
  std::vector<double> values;
};

/// Keeps off the grid's rim, which can lie along a straight hull. batten avoids the hairline cells
/// there, and the reference does not.
Sample sample_nodes(const Grid& grid) {
  const auto node = [](const Axis& axis, int i) {
    return 1 + i * (axis.size - 3) / (kNodesPerSide - 1);
  };
  Sample sample;
  for (int i = 0; i < kNodesPerSide * kNodesPerSide; ++i) {
    const int row = node(grid.y, i / kNodesPerSide);
    const int column = node(grid.x, i % kNodesPerSide);
    sample.coordinates.push_back(grid.x.coordinate(column));
    sample.coordinates.push_back(grid.y.coordinate(row));
    sample.values.push_back(grid.values.view()(row, column));
  }
  return sample;
}

/// Every executor gives the same mesh, so the CPU's stands for the one behind the grid.
reference::Mesh triangulate(const reference::Grid& points) {
  const auto as_vector = [](const batten::Array<std::int32_t>& table) {
    return std::vector<std::int32_t>(table.data(), table.data() + table.size());
  };
  const batten::Delaunay mesh(batten::cpu(), points.view());
  return {2, as_vector(mesh.simplices()), as_vector(mesh.neighbors())};
}

double promise_of(batten::GriddataMethod method) {
  if (method == batten::GriddataMethod::cubic) return 1e-9;
  return method == batten::GriddataMethod::natural ? 1e-10 : 1e-11;
}

}  // namespace

Check check_grid(const Grid& grid, const Measurements& measurements, const Method& method) {
  const batten::GriddataOptions& options = method.griddata;
  const batten::Index count = std::ssize(measurements.values);
  const reference::Grid points{{count, 2}, measurements.points};
  const reference::Grid values{{count}, measurements.values};

  reference::Mesh mesh;
  if (options.method != batten::GriddataMethod::nearest) {
    mesh = triangulate(points);
    const std::string fault = reference::check_delaunay(points, mesh);
    if (!fault.empty()) return {.mesh_fault = fault};
  }

  const Sample got = sample_nodes(grid);
  const reference::Grid queries{{std::ssize(got.values), 2}, got.coordinates};
  reference::Grid want = reference::griddata(points, mesh, values, queries, options);
  double tolerance = promise_of(options.method) * largest_magnitude(values);
  if (method.rbf) {
    const reference::RbfResult smooth = reference::rbf(points, values.values, queries, *method.rbf);
    for (std::size_t i = 0; i < want.values.size(); ++i) {
      if (!std::isnan(want.values[i])) want.values[i] = smooth.values.values[i];
    }
    tolerance = reference::rbf_tolerance(
                    std::max(largest_magnitude(values), largest_magnitude(want)), smooth.condition)
                    .absolute;
  }
  const reference::Comparison comparison =
      reference::compare(got.values, want, {.absolute = tolerance});
  return {"", comparison.count, comparison.mismatches, comparison.max_error};
}

}  // namespace grid_csv
