#include "check.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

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
    sample.values.push_back(grid.values(row, column));
  }
  return sample;
}

double promise_of(batten::GriddataMethod method) {
  if (method == batten::GriddataMethod::cubic) return 1e-9;
  return method == batten::GriddataMethod::natural ? 1e-10 : 1e-11;
}

}  // namespace

reference::Comparison check_grid(const Grid& grid, const Measurements& measurements,
                                 const Method& method) {
  const batten::GriddataOptions& options = method.griddata;
  const batten::Index count = std::ssize(measurements.values);
  const reference::Grid points{{count, 2}, measurements.points};
  const reference::Grid values{{count}, measurements.values};

  const Sample got = sample_nodes(grid);
  const reference::Grid queries{{std::ssize(got.values), 2}, got.coordinates};
  reference::Grid want = reference::griddata(points, values, queries, options);
  reference::Tolerance tolerance{.absolute =
                                     promise_of(options.method) * largest_magnitude(values)};
  if (method.rbf) {
    const reference::RbfResult smooth = reference::rbf(points, values.values, queries, *method.rbf);
    for (std::size_t i = 0; i < want.values.size(); ++i) {
      if (!std::isnan(want.values[i])) want.values[i] = smooth.values.values[i];
    }
    tolerance = reference::rbf_tolerance(
        std::max(largest_magnitude(values), largest_magnitude(want)), smooth.condition);
  }
  return reference::compare(got.values, want, tolerance);
}

}  // namespace grid_csv
