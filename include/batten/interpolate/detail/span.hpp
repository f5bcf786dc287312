// Whether points span their space by more than their rounding errors could account for.
//
// They do not if they all lie near one plane. A distant outlier makes any set look thin, though, so
// one stout cell overrules that test.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>

#include <batten/core/detail/atomic.hpp>
#include <batten/interpolate/detail/mesh.hpp>

namespace batten::detail::interpolate {

/// A point and its distance in one integer, which sorts by the distance's upper 32 bits.
BATTEN_INLINE Atomic64 rank_by_distance(double distance, int point) {
  return (bits_of(distance) >> 32U << 32U) | static_cast<std::uint32_t>(point);
}
BATTEN_INLINE double distance_of(Atomic64 rank) { return double_from(rank >> 32U << 32U); }
BATTEN_INLINE int point_of(Atomic64 rank) { return static_cast<int>(rank & 0xffffffffU); }

struct Span {
  int has_stout_cell;
  /// Without a stout cell, the ranks of the points that are farthest from point 0, from the line
  /// through those two, and from the plane through those three. See FindFarthest for the unit.
  std::array<Atomic64, 3> farthest;
};

/// Finds span->farthest[known], given those before it. Each axis is measured in units of its own
/// rounding error, so the axes' scales do not matter. A call takes a point.
template <int D>
struct FindFarthest {
  PointTree tree;
  double epsilon;  ///< Of the type that the points came in.
  int known;
  Span* span;

  BATTEN_INLINE void operator()(Index i) const {
    const auto point = static_cast<int>(i);
    const Atomic64 rank = rank_by_distance(distance_from_known(position(point)), point);
    if (rank > atomic_load(&span->farthest[known])) atomic_max(&span->farthest[known], rank);
  }

 private:
  /// Centring hides how coarsely points were rounded, so a share of the extent counts as error too.
  [[nodiscard]] BATTEN_INLINE double unit(int axis) const {
    constexpr double kShareOfExtent = 0x1p-42;
    const double low = tree.boxes.low(1)[axis];
    const double high = tree.boxes.high(1)[axis];
    return epsilon * (std::max(-low, high) + tree.frame.offset(axis)) +
           kShareOfExtent * (high - low);
  }

  /// From point 0.
  [[nodiscard]] BATTEN_INLINE Point<3> position(int point) const {
    Point<3> position{};
    BATTEN_UNROLL
    for (int axis = 0; axis < D; ++axis)
      position[axis] = (tree.points[Index{point} * D + axis] - tree.points[axis]) / unit(axis);
    return position;
  }

  /// Takes away the part of `p` that lies along `direction`.
  BATTEN_INLINE static Point<3> across(const Point<3>& direction, const Point<3>& p) {
    return moved(p, -dot(p, direction) / dot(direction, direction), direction);
  }

  /// Infinity where the arithmetic leaves the range of a double.
  [[nodiscard]] BATTEN_INLINE double distance_from_known(Point<3> p) const {
    if (known > 0) {
      const Point<3> line = position(point_of(span->farthest[0]));
      p = across(line, p);
      if (known > 1) p = across(across(line, position(point_of(span->farthest[1]))), p);
    }
    const double square = dot(p, p);
    return square < kInfinity ? std::sqrt(square) : kInfinity;
  }
};

/// How many dimensions points with no stout cell span by more than rounding. Points that are only a
/// few errors apart in every direction are coarse, but lie along no line or plane, and so span them
/// all.
inline int spanned_dimensions(const Span& span, int dimensions) {
  constexpr double kThin = 4;
  constexpr double kLong = 64 * kThin;
  if (distance_of(span.farthest[0]) < kLong) return dimensions;
  int spanned = 1;
  while (spanned < dimensions && distance_of(span.farthest.at(spanned)) > kThin) ++spanned;
  return spanned;
}

}  // namespace batten::detail::interpolate
