// The adjoint and the gradients of any of the reference's functions, from that function alone.
#pragma once

#include <concepts>
#include <cstddef>
#include <numeric>

#include <batten/reference/grid.hpp>

namespace batten::reference {

/// The sum of the products of the elements of two grids of one shape.
[[nodiscard]] inline double dot(const Grid& a, const Grid& b) {
  detail::require(a.shape == b.shape,
                  "the shapes " + to_string(a.shape) + " and " + to_string(b.shape) + " differ");
  return static_cast<double>(
      std::inner_product(a.values.begin(), a.values.end(), b.values.begin(), 0.0L));
}

/// The transpose of the matrix of linear(input), times `values`. Each column of that matrix is the
/// result for an input that holds a single 1, so cval or fill_value must be 0. It calls `linear`
/// once for each element of the input.
template <std::invocable<const Grid&> Linear>
[[nodiscard]] Grid adjoint(Linear linear, const Grid& values, const Shape& input_shape) {
  Grid unit = detail::zeros(input_shape);
  Grid result = unit;
  for (std::size_t i = 0; i < unit.values.size(); ++i) {
    unit.values[i] = 1;
    result.values[i] = dot(linear(unit), values);
    unit.values[i] = 0;
  }
  return result;
}

/// The gradient of dot(f(parameters), upstream), by central differences. f must be smooth within
/// `step` of each parameter.
template <std::invocable<const Grid&> F>
[[nodiscard]] Grid finite_differences(F f, const Grid& parameters, const Grid& upstream,
                                      double step = 1e-6) {
  Grid moved = parameters;
  Grid gradient = parameters;
  for (std::size_t i = 0; i < moved.values.size(); ++i) {
    moved.values[i] = parameters.values[i] + step;
    const double above = dot(f(moved), upstream);
    moved.values[i] = parameters.values[i] - step;
    gradient.values[i] = (above - dot(f(moved), upstream)) / (2 * step);
    moved.values[i] = parameters.values[i];
  }
  return gradient;
}

}  // namespace batten::reference
