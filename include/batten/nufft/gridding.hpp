// The NUFFT's first stage by itself, and the density compensation that is built from it.
#pragma once

#include <complex>

#include <batten/nufft/plan.hpp>

namespace batten {

/// Spreading from points onto a grid, and interpolation, which is its transpose. There is no FFT
/// and no scaling. This is FINUFFT's `spreadinterponly`, with the kernel of its version 2.6.
///
/// The grid is periodic, and cell i of L lies at (i - L / 2) 2 pi / L radians. In its batches,
/// memory and threads, the plan is like a NufftPlan.
template <detail::nufft::NufftReal Real>
class GriddingPlan : public detail::nufft::GridPlanBase<Real> {
 public:
  GriddingPlan(const Executor& executor, const Shape& grid, const GriddingOptions& options = {})
      : detail::nufft::GridPlanBase<Real>(executor, grid, options) {}

  /// Overwrites the grid with the sum of each point's strength times the kernel around that point.
  template <ArrayLike Strengths, ArrayLike Grid>
  void spread(const Strengths& strengths, Grid&& grid) {
    this->run(detail::nufft::Direction::forward, detail::as_input(strengths),
              detail::as_output(grid));
  }

  template <ArrayLike Strengths>
  [[nodiscard]] Array<std::complex<Real>> spread(const Strengths& strengths) {
    return this->run(detail::nufft::Direction::forward, detail::as_input(strengths));
  }

  /// Gives each point the sum of the cells around it, weighted by the kernel.
  template <ArrayLike Grid, ArrayLike Values>
  void interpolate(const Grid& grid, Values&& values) {
    this->run(detail::nufft::Direction::adjoint, detail::as_input(grid), detail::as_output(values));
  }

  template <ArrayLike Grid>
  [[nodiscard]] Array<std::complex<Real>> interpolate(const Grid& grid) {
    return this->run(detail::nufft::Direction::adjoint, detail::as_input(grid));
  }
};

/// Pipe and Menon's density compensation for an image of `shape`: a positive weight for each point,
/// which is small where points crowd. The grid, the kernel and the scale are those of mri-nufft's
/// finufft back end. It computes in float for an output of float, and else in double. It waits.
template <ArrayLike Weights>
void density(const Executor& executor, const CoordinateArrays& points, const Shape& shape,
             Weights&& weights, const DensityOptions& options = {}) {
  detail::nufft::density(executor, detail::views_of(points), shape, detail::as_output(weights),
                         options);
}

template <detail::nufft::NufftReal Real = double>
[[nodiscard]] Array<Real> density(const Executor& executor, const CoordinateArrays& points,
                                  const Shape& shape, const DensityOptions& options = {}) {
  Array<Real> weights(executor, {detail::views_of(points).front().size()});
  batten::density(executor, points, shape, weights, options);
  return weights;
}

}  // namespace batten
