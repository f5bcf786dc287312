#pragma once

#include <chrono>
#include <optional>

#include <batten/core.hpp>
#include <batten/interpolate/options.hpp>
#include <batten/interpolate/rbf_options.hpp>

#include "csv.hpp"

namespace grid_csv {

/// Evenly spaced coordinates, with both ends among them.
struct Axis {
  double first = 0;
  double last = 0;
  int size = 0;

  [[nodiscard]] double step() const { return (last - first) / (size - 1); }
  [[nodiscard]] double coordinate(int index) const { return first + index * step(); }
  [[nodiscard]] double index(double coordinate) const { return (coordinate - first) / step(); }
};

/// How to interpolate. With `rbf`, the linear method only says which nodes are blank.
struct Method {
  batten::GriddataOptions griddata;
  std::optional<batten::RbfOptions> rbf;
};

struct Grid {
  Axis x;
  /// Runs from the largest y down, as a picture's rows do.
  Axis y;
  /// Whether the data is too narrow or too flat to be shown at its own aspect ratio.
  bool is_stretched = false;
  /// A host array of the shape (y.size, x.size), with NaN where there is no result.
  batten::Array<double> values;
  /// How long the interpolation took, with its mesh and any copies to and from a GPU.
  std::chrono::duration<double, std::milli> time{};
};

/// Interpolates over the measurements' bounding box, at `width` columns.
[[nodiscard]] Grid make_grid(const batten::Executor& executor, const Measurements& measurements,
                             int width, const Method& method);

}  // namespace grid_csv
