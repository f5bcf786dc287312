// Points in 2-D and 3-D, and the determinants of their differences.
#pragma once

#include <array>
#include <cstddef>

#include <batten/core/detail/portable.hpp>

namespace batten::detail::interpolate {

template <int D>
struct alignas(D == 2 ? 16 : 8) Point {
  std::array<double, D> coordinates;

  BATTEN_INLINE double& operator[](int axis) { return coordinates[axis]; }
  BATTEN_INLINE double operator[](int axis) const { return coordinates[axis]; }
};

template <int D>
BATTEN_INLINE Point<D> operator-(Point<D> a, const Point<D>& b) {
  BATTEN_UNROLL
  for (int axis = 0; axis < D; ++axis) a[axis] -= b[axis];
  return a;
}

/// point[axis]. A GPU would move the point out of its registers to index it at run time.
template <int D>
BATTEN_INLINE double along(const Point<D>& point, int axis) {
#ifdef __CUDA_ARCH__
  const double later = axis == 1 ? point[1] : point[D - 1];
  return axis == 0 ? point[0] : later;
#else
  return point[axis];
#endif
}

template <std::size_t N>
BATTEN_INLINE double along(const std::array<double, N>& point, int axis) {
  return point[axis];
}

/// a + t * b.
template <int D>
BATTEN_INLINE Point<D> moved(Point<D> a, double t, const Point<D>& b) {
  BATTEN_UNROLL
  for (int axis = 0; axis < D; ++axis) a[axis] += t * b[axis];
  return a;
}

template <int D>
BATTEN_INLINE double dot(const Point<D>& a, const Point<D>& b) {
  double sum = a[0] * b[0];
  BATTEN_UNROLL
  for (int axis = 1; axis < D; ++axis) sum += a[axis] * b[axis];
  return sum;
}

BATTEN_INLINE Point<3> cross(const Point<3>& a, const Point<3>& b) {
  return {a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]};
}

/// Lexicographic order.
template <int D>
BATTEN_INLINE bool operator<(const Point<D>& a, const Point<D>& b) {
  bool less = false;
  BATTEN_UNROLL
  for (int axis = D - 1; axis >= 0; --axis) less = a[axis] == b[axis] ? less : a[axis] < b[axis];
  return less;
}

template <int D>
BATTEN_INLINE bool operator==(const Point<D>& a, const Point<D>& b) {
  bool equal = true;
  BATTEN_UNROLL
  for (int axis = 0; axis < D; ++axis) equal = equal && a[axis] == b[axis];
  return equal;
}

/// The vertices of a triangle or a tetrahedron. Its area or volume is positive in this order.
template <int D>
using Corners = std::array<Point<D>, D + 1>;

/// The vertices of an edge in 2-D, or of a triangle in 3-D.
template <int D>
using Face = std::array<Point<D>, std::size_t{D}>;

/// All but one of the corners, in their order.
template <int D>
BATTEN_INLINE Face<D> face_opposite(const Corners<D>& corners, int slot) {
  Face<D> face;
  BATTEN_UNROLL
  for (int i = 0; i < D; ++i) face[i] = i < slot ? corners[i] : corners[i + 1];
  return face;
}

/// Each point less `origin`.
template <int D, std::size_t N>
BATTEN_INLINE std::array<Point<D>, N> seen_from(const Point<D>& origin,
                                                std::array<Point<D>, N> points) {
  BATTEN_UNROLL
  for (Point<D>& point : points) point = point - origin;
  return points;
}

// The rows of these determinants hold doubles, or integers whose products are wider than they are.

/// The determinant of the first two columns.
template <class Row>
BATTEN_INLINE auto determinant(const Row& a, const Row& b) {
  return a[0] * b[1] - a[1] * b[0];
}

template <class Row>
BATTEN_INLINE auto determinant(const Row& a, const Row& b, const Row& c) {
  return a[2] * determinant(b, c) - b[2] * determinant(a, c) + c[2] * determinant(a, b);
}

template <class Row, std::size_t N>
BATTEN_INLINE auto determinant(const std::array<Row, N>& rows) {
  if constexpr (N == 2) {
    return determinant(rows[0], rows[1]);
  } else {
    return determinant(rows[0], rows[1], rows[2]);
  }
}

/// Given corners as a point sees them, its barycentric weights, times a positive number.
template <class Row, std::size_t N>
BATTEN_INLINE auto cofactors(const std::array<Row, N>& r) {
  if constexpr (N == 3) {
    return std::array{determinant(r[1], r[2]), determinant(r[2], r[0]), determinant(r[0], r[1])};
  } else {
    return std::array{determinant(r[1], r[2], r[3]), -determinant(r[0], r[2], r[3]),
                      determinant(r[0], r[1], r[3]), -determinant(r[0], r[1], r[2])};
  }
}

/// Given corners as a point sees them, a number that is positive if it is inside their sphere.
template <class Row, std::size_t N>
BATTEN_INLINE auto lifted_determinant(const std::array<Row, N>& rows) {
  const auto weights = cofactors(rows);
  const auto term = [&](std::size_t i) {
    auto lift = rows[i][0] * rows[i][0] + rows[i][1] * rows[i][1];
    if constexpr (N == 4) lift = lift + rows[i][2] * rows[i][2];
    return lift * weights[i];
  };
  auto sum = term(0) + term(1) + term(2);
  if constexpr (N == 4) sum = sum + term(3);
  return sum;
}

}  // namespace batten::detail::interpolate
