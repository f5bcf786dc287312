#pragma once

#include <span>
#include <vector>

#include <batten/core/detail/any_view.hpp>

namespace batten {

class CoordinateArrays;

namespace detail {

[[nodiscard]] inline std::span<const AnyView> views_of(const CoordinateArrays& coordinates);

}  // namespace detail

/// Coordinates as one real array of rank 1 for each axis: {x}, {x, y} and so on. The arrays may
/// differ in type. It owns nothing, so they must outlive it.
class CoordinateArrays {
 public:
  template <ArrayLike... Axis>
    requires(sizeof...(Axis) >= 1 && sizeof...(Axis) <= kMaxRank)
  CoordinateArrays(const Axis&... axes) : views_{detail::as_input(axes)...} {}

 private:
  friend std::span<const detail::AnyView> detail::views_of(const CoordinateArrays& coordinates);

  std::vector<detail::AnyView> views_;
};

inline std::span<const detail::AnyView> detail::views_of(const CoordinateArrays& coordinates) {
  return coordinates.views_;
}

}  // namespace batten
