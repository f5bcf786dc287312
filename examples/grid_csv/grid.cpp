#include "grid.hpp"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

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

std::vector<double> coordinates(const Axis& axis) {
  std::vector<double> result(axis.size);
  for (int i = 0; i < axis.size; ++i) result[i] = axis.coordinate(i);
  return result;
}

/// The part that uses batten. The same lines serve the CPU and a GPU, to and from which the
/// executor copies these host arrays itself.
batten::Array<double> interpolate(const batten::Executor& executor,
                                  const Measurements& measurements, const Axis& x, const Axis& y,
                                  const Method& method) {
  const auto count = static_cast<batten::Index>(measurements.values.size());
  const auto points = batten::view(measurements.points, {count, 2});
  const std::vector<double> along_x = coordinates(x);
  const std::vector<double> along_y = coordinates(y);
  const batten::Raster nodes(along_x, along_y);
  // A raster's first axis is x, but a picture's is y.
  batten::Array<double> rows(batten::cpu(), {y.size, x.size});
  batten::griddata(executor, points, measurements.values, nodes, rows.view().transpose({1, 0}),
                   method.griddata);
  if (!method.rbf) return rows;

  batten::Array<double> smooth(batten::cpu(), rows.shape());
  const batten::RbfInterpolator rbf(executor, points, measurements.values, *method.rbf);
  rbf(nodes, smooth.view().transpose({1, 0}));
  for (batten::Index i = 0; i < rows.size(); ++i) {
    if (!std::isnan(rows.data()[i])) rows.data()[i] = smooth.data()[i];
  }
  return rows;
}

}  // namespace

Grid make_grid(const batten::Executor& executor, const Measurements& measurements, int width,
               const Method& method) {
  const auto [left, right] = bounds(measurements, 0);
  const auto [bottom, top] = bounds(measurements, 1);
  const double aspect = (top - bottom) / (right - left);
  const double shown = std::clamp(aspect, 1 / kMaxAspect, kMaxAspect);
  const Axis x{left, right, width};
  const Axis y{top, bottom, 1 + static_cast<int>(std::lround((width - 1) * shown))};

  // A GPU loads its kernels at their first call, which is no part of the time.
  if (executor.is_cuda()) interpolate(executor, measurements, x, y, method);
  const auto start = std::chrono::steady_clock::now();
  batten::Array<double> values = interpolate(executor, measurements, x, y, method);
  return {x, y, shown != aspect, std::move(values), std::chrono::steady_clock::now() - start};
}

}  // namespace grid_csv
