#pragma once

#include <concepts>
#include <span>
#include <type_traits>
#include <vector>

#include <batten/core/detail/any_view.hpp>

namespace batten {

class CoordinateArrays;

namespace detail {

[[nodiscard]] inline std::span<const AnyView> views_of(const CoordinateArrays& coordinates);

/// The same for the axes of a grid. Throws InvalidArgument if they were made from a list of points.
[[nodiscard]] inline std::span<const AnyView> axes_of(const CoordinateArrays& coordinates);

/// A std::vector, std::span or thrust::device_vector of points, each of which is a std::array.
template <class C>
concept PointList = kIsStdArray<std::remove_cv_t<typename C::value_type>> &&
                    Element<typename C::value_type::value_type> && ArrayLike<C>;

}  // namespace detail

/// Coordinates as one real array for each axis: `{x}`, `{x, y}` and so on. The arrays may differ in
/// type. It owns nothing, so they must outlive it.
class CoordinateArrays {
 public:
  /// From 1 to kMaxRank arrays.
  template <ArrayLike... Axis>
    requires(sizeof...(Axis) >= 1 && sizeof...(Axis) <= kMaxRank)
  CoordinateArrays(const Axis&... axes) : views_{detail::as_input(axes)...} {}

  /// The columns of a list of points, such as a `std::vector<std::array<double, 3>>`.
  template <detail::PointList Points>
  CoordinateArrays(const Points& points) : is_list_(true) {
    const auto rows = batten::view(points);
    for (Index axis = 0; axis < rows.shape()[1]; ++axis)
      views_.push_back(detail::as_input(rows.select(1, axis)));
  }

 private:
  friend std::span<const detail::AnyView> detail::views_of(const CoordinateArrays& coordinates);
  friend std::span<const detail::AnyView> detail::axes_of(const CoordinateArrays& coordinates);

  std::vector<detail::AnyView> views_;
  bool is_list_ = false;
};

inline std::span<const detail::AnyView> detail::views_of(const CoordinateArrays& coordinates) {
  return coordinates.views_;
}

inline std::span<const detail::AnyView> detail::axes_of(const CoordinateArrays& coordinates) {
  if (coordinates.is_list_)
    throw InvalidArgument("a grid's axes are a list of points, but must be given as {x, y, ...}");
  return coordinates.views_;
}

/// Points in any form: a `std::vector<std::array<double, N>>`, one array for each coordinate as
/// `{x, y}`, or a single array in the layout that the operation gives. A parameter of this kind has
/// CoordinateArrays as its default type, which is what lets it take braces.
template <class C>
concept PointsLike = ArrayLike<C> || std::same_as<C, CoordinateArrays>;

}  // namespace batten
