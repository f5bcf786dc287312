// The CPU's folding and sorting of points. The sort is stable.
#pragma once

#include <batten/core/executor.hpp>
#include <batten/nufft/detail/point_steps.hpp>

namespace batten::detail::nufft::host {

/// Points to be folded onto a grid.
struct PointsOnGrid {
  GridLayout layout;
  PerSlot<Coordinate> coordinates;
  PerSlot<AxisFold> folds;
  int count;
};

/// Writes the samples and starts of a Gridding. Returns the first point that is not finite, or else
/// their number.
template <class Real>
[[nodiscard]] int sort_points(const Executor& executor, const PointsOnGrid& points,
                              Sample<Real>* samples, int* starts);

}  // namespace batten::detail::nufft::host
