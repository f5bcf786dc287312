#include "grid.hpp"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <stdexcept>
#include <string>
#include <utility>

#include <batten/interpolate.hpp>

namespace grid_csv {
namespace {

constexpr double kMaxAspect = 4;

/// The least and the greatest coordinate along x (0) or y (1).
std::pair<double, double> bounds(const Measurements& measurements, std::size_t axis) {
  double low = measurements.points[axis];
  double high = low;
  for (std::size_t i = axis; i < measurements.points.size(); i += 2) {
    low = std::min(low, measurements.points[i]);
    high = std::max(high, measurements.points[i]);
  }
  if (!std::isnormal(high - low)) {
    throw std::runtime_error("column " + measurements.columns.at(axis) +
                             " has no extent that a map can show; choose others with --x and --y");
  }
  return {low, high};
}

/// The coordinates of every node, in the shape (rows, columns, 2).
batten::Array<double> nodes(const Axis& x, const Axis& y) {
  batten::Array<double> result(batten::cpu(), {y.size, x.size, 2});
  double* next = result.data();
  for (int row = 0; row < y.size; ++row) {
    for (int column = 0; column < x.size; ++column) {
      *next++ = x.coordinate(column);
      *next++ = y.coordinate(row);
    }
  }
  return result;
}

/// The part that uses batten. The same lines serve the CPU and a GPU, to which the executor copies
/// these host arrays itself.
batten::Array<double> interpolate(const batten::Executor& executor,
                                  const Measurements& measurements,
                                  const batten::Array<double>& queries,
                                  const batten::GriddataOptions& options) {
  const auto count = static_cast<batten::Index>(measurements.values.size());
  const auto points = batten::view(measurements.points, {count, 2});
  return batten::download(
      batten::griddata(executor, points, measurements.values, queries, options));
}

}  // namespace

Grid make_grid(const batten::Executor& executor, const Measurements& measurements, int width,
               const batten::GriddataOptions& options) {
  const auto [left, right] = bounds(measurements, 0);
  const auto [bottom, top] = bounds(measurements, 1);
  const double aspect = (top - bottom) / (right - left);
  const double shown = std::clamp(aspect, 1 / kMaxAspect, kMaxAspect);
  const Axis x{left, right, width};
  const Axis y{top, bottom, 1 + static_cast<int>(std::lround((width - 1) * shown))};
  const batten::Array<double> queries = nodes(x, y);

  // A GPU loads its kernels at their first call, which is no part of the time.
  if (executor.is_cuda()) interpolate(executor, measurements, queries, options);
  const auto start = std::chrono::steady_clock::now();
  batten::Array<double> values = interpolate(executor, measurements, queries, options);
  return {x, y, shown != aspect, std::move(values), std::chrono::steady_clock::now() - start};
}

}  // namespace grid_csv
