// The prefilter, as a linear solve: find the coefficients whose spline passes through the samples.
#pragma once

#include <Eigen/SparseCholesky>
#include <vector>

#include <batten/ndimage/options.hpp>
#include <batten/reference/detail/boundary.hpp>
#include <batten/reference/detail/bspline.hpp>
#include <batten/reference/grid.hpp>

namespace batten::reference {
namespace detail {

/// The equations of a line of n >= 2 samples, factored. Equation i says that the spline's value at
/// i is sample i.
class InterpolationSystem {
 public:
  InterpolationSystem(Index n, int order, Mode mode) : row_scales_(Eigen::VectorXd::Ones(n)) {
    // In a line mirrored about its end samples, those two stand once a period and the others twice.
    // Halving their equations makes the matrix symmetric, as it is under the other boundaries.
    const bool mirrored = mode == Mode::mirror || mode == Mode::constant ||
                          mode == Mode::grid_constant || mode == Mode::wrap;
    if (mirrored) row_scales_[0] = row_scales_[n - 1] = 0.5;

    const Basis basis = basis_at(0.0, order);
    std::vector<Eigen::Triplet<double, Index>> terms;
    for (Index row = 0; row < n; ++row) {
      for (int tap = 0; tap <= order; ++tap) {
        if (basis.weights[tap] == 0.0) continue;
        terms.emplace_back(row, filter_index(row + basis.first + tap, n, mode),
                           row_scales_[row] * basis.weights[tap]);
      }
    }
    Matrix matrix(n, n);
    matrix.setFromTriplets(terms.begin(), terms.end());  // Terms that share a place are added.
    factors_.compute(matrix);
  }

  [[nodiscard]] Eigen::VectorXd solve(const Eigen::VectorXd& samples) const {
    return factors_.solve(samples.cwiseProduct(row_scales_));
  }

 private:
  using Matrix = Eigen::SparseMatrix<double, Eigen::ColMajor, Index>;

  Eigen::VectorXd row_scales_;
  Eigen::SimplicialLDLT<Matrix, Eigen::Lower, Eigen::NaturalOrdering<Index>> factors_;
};

/// Replaces every line along the axis by its coefficients.
inline void filter_axis(Grid& grid, int axis, int order, Mode mode) {
  const View<double> array = batten::view(grid.values, grid.shape);
  const Index n = grid.shape[axis];
  if (order < 2 || n < 2) return;
  const InterpolationSystem system(n, order, mode);
  Shape line_starts = grid.shape;
  line_starts[axis] = 1;
  for_each_index(line_starts, [&](const Shape& start) {
    Eigen::Map<Eigen::VectorXd, Eigen::Unaligned, Eigen::InnerStride<>> line(
        &element(array, start), n, Eigen::InnerStride<>(array.strides()[axis]));
    line = system.solve(line);
  });
}

}  // namespace detail

/// The coefficients along each of options.axes. Orders 0 and 1 copy.
[[nodiscard]] inline Grid spline_filter(const Grid& input,
                                        const SplineFilterOptions& options = {}) {
  detail::check_order(options.order);
  Grid result = input;
  for (const int axis : batten::detail::checked_axes(options.axes, input.shape.size())) {
    detail::filter_axis(result, axis, options.order, options.mode);
  }
  return result;
}

/// The coefficients along one axis.
[[nodiscard]] inline Grid spline_filter1d(const Grid& input, int axis,
                                          const SplineFilterOptions& options = {}) {
  return spline_filter(input, {.order = options.order, .mode = options.mode, .axes = {axis}});
}

}  // namespace batten::reference
