// Brings each form in which a caller may give points to the one array that an operation reads.
#pragma once

#include <concepts>
#include <span>

#include <batten/core/array.hpp>
#include <batten/core/coordinate_arrays.hpp>

namespace batten::detail {

/// A float64 copy of real arrays of one shape, side by side along a new axis of the result.
[[nodiscard]] Array<double> stack(const Executor& executor, std::span<const AnyView> arrays,
                                  int axis);

/// Points with their coordinates along the last axis, as scattered data has them. Only
/// CoordinateArrays are copied. Any other form is passed through.
template <class Points>
[[nodiscard]] decltype(auto) as_rows(const Executor& executor, const Points& points) {
  if constexpr (std::same_as<Points, CoordinateArrays>) {
    return stack(executor, views_of(points), -1);
  } else {
    return points;
  }
}

/// A view of an array, or of a list of points with its coordinates along the first axis.
template <ArrayLike C>
[[nodiscard]] auto view_of_columns(C& array) {
  if constexpr (PointList<C>) {
    return batten::view(array).transpose({1, 0});
  } else {
    return batten::view(array);
  }
}

/// Points with their coordinates along the first axis, or the second in a batch, as ndimage has
/// them. Only CoordinateArrays are copied.
template <PointsLike Points>
[[nodiscard]] auto as_columns(const Executor& executor, const Points& points,
                              bool batched = false) {
  if constexpr (std::same_as<Points, CoordinateArrays>) {
    return stack(executor, views_of(points), batched ? 1 : 0);
  } else {
    return view_of_columns(points);
  }
}

}  // namespace batten::detail
