#pragma once

#include <concepts>
#include <span>
#include <type_traits>

#include <batten/core/array.hpp>
#include <batten/core/coordinate_arrays.hpp>

namespace batten {

/// The queries at the outer product of one array for each coordinate, which is never formed. With
/// Raster(x, y), result (i, j) is that at (x[i], y[j]). It owns nothing, so the arrays must
/// outlive it.
class Raster {
 public:
  /// Takes one array of rank 1 for each coordinate.
  template <ArrayLike... Axis>
    requires std::constructible_from<CoordinateArrays, const Axis&...>
  explicit Raster(const Axis&... axes) : axes_(axes...) {}

  /// The arrays that it was made from.
  [[nodiscard]] const CoordinateArrays& axes() const { return axes_; }

 private:
  CoordinateArrays axes_;
};

namespace detail {

template <class T>
concept QueriesLike = PointsLike<T> || std::same_as<std::remove_cvref_t<T>, Raster>;

/// An array of queries, unless it has the axes of a raster.
struct AnyQueries {
  AnyView array{};
  std::span<const AnyView> axes{};

  [[nodiscard]] bool is_raster() const { return !axes.empty(); }
};

template <ArrayLike Queries>
[[nodiscard]] AnyQueries as_queries(const Queries& queries) {
  return {as_input(queries)};
}

[[nodiscard]] inline AnyQueries as_queries(const Raster& raster) {
  return {.axes = axes_of(raster.axes())};
}

}  // namespace detail
}  // namespace batten
