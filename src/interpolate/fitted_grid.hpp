#pragma once

#include <vector>

#include <batten/interpolate/detail/knots.hpp>
#include <batten/interpolate/regular_grid.hpp>

#include "src/core/buffer.hpp"

namespace batten::detail {

struct FittedGrid {
  RegularGridMethod method;
  PerAxis<KnotAxis> axes;
  std::vector<Buffer<double>> knots;
  Storage coefficients;  ///< Dense, with every axis ascending, and float64 or complex128.
};

/// That of the knots, which nearest and pchip share with linear.
[[nodiscard]] inline int degree_of(RegularGridMethod method) {
  if (method == RegularGridMethod::quintic) return 5;
  return method == RegularGridMethod::cubic ? 3 : 1;
}

}  // namespace batten::detail
