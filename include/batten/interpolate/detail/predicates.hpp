// The geometric tests. Each tries float64 with a bound on its error, and in the end exact
// arithmetic.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <limits>

#include <batten/interpolate/detail/exact.hpp>

namespace batten::detail::interpolate {

/// Bounds the rounding errors of determinants, from the largest magnitude in each column.
template <int D>
class ErrorBound {
 public:
  template <std::size_t N>
  BATTEN_INLINE explicit ErrorBound(const std::array<Point<D>, N>& rows) {
    BATTEN_UNROLL
    for (int axis = 0; axis < D; ++axis) {
      largest_[axis] = std::fabs(rows[0][axis]);
      BATTEN_UNROLL
      for (std::size_t i = 1; i < N; ++i)
        largest_[axis] = std::max(largest_[axis], std::fabs(rows[i][axis]));
    }
  }

  // A determinant has D! terms, or (D + 1)! when lifted. Each term has been through 4 or 8
  // roundings, or 11 or 17 when lifted, and one more covers the bound's own.

  [[nodiscard]] BATTEN_INLINE double of_determinant() const {
    return (D == 2 ? 2 * 5 : 6 * 9) * kRounding * term();
  }

  [[nodiscard]] BATTEN_INLINE double of_lifted_determinant() const {
    return (D == 2 ? 6 * 12 : 24 * 18) * kRounding * term() * dot(largest_, largest_);
  }

  /// If so, the determinant is exactly 0.
  [[nodiscard]] BATTEN_INLINE bool has_zero_column() const {
    return largest_[0] == 0 || largest_[1] == 0 || largest_[D - 1] == 0;
  }

 private:
  static constexpr double kRounding = 0x1p-53;

  /// The greatest product of one entry from each column, or infinity if products of five entries
  /// could overflow or underflow.
  [[nodiscard]] BATTEN_INLINE double term() const {
    double product = largest_[0];
    double least = largest_[0];
    double most = largest_[0];
    BATTEN_UNROLL
    for (int axis = 1; axis < D; ++axis) {
      product *= largest_[axis];
      least = std::min(least, largest_[axis]);
      most = std::max(most, largest_[axis]);
    }
    return least > 0x1p-190 && most < 0x1p190 ? product : kInfinity;
  }

  Point<D> largest_;
};

BATTEN_INLINE int sign_of(double value) { return (value > 0 ? 1 : 0) - (value < 0 ? 1 : 0); }

/// The sign of determinant(seen_from(q, face)).
template <int D>
BATTEN_INLINE int orientation(const Face<D>& face, const Point<D>& q) {
  const Face<D> rows = seen_from(q, face);
  const double value = determinant(rows);
  const ErrorBound<D> error(rows);
  if (std::fabs(value) > error.of_determinant()) [[likely]] {
    return value > 0 ? 1 : -1;
  }
  return error.has_zero_column() ? 0 : sign_of(exact_determinant(face, q).significand);
}

/// The sign of q's barycentric weight for one corner, whose own position is not read. It is
/// negative if q is beyond the opposite face.
template <int D>
BATTEN_INLINE int side_of(const Corners<D>& corners, int slot, const Point<D>& q) {
  const int sign = orientation(face_opposite(corners, slot), q);
  return slot % 2 == 0 ? sign : -sign;
}

/// lifted_determinant(seen_from(q, corners)) in double-double, or 0 if even that cannot tell its
/// sign. It settles points that lie on one sphere but for their rounding.
template <int D>
BATTEN_COLD double refined_lifted_determinant(const Corners<D> corners, const Point<D> q) {
  std::array<std::array<DoubleDouble, D>, D + 1> rows;
  BATTEN_UNROLL
  for (int slot = 0; slot <= D; ++slot) {
    BATTEN_UNROLL
    for (int axis = 0; axis < D; ++axis)
      rows[slot][axis] = exact_sum(corners[slot][axis], -q[axis]);
  }
  const double value = lifted_determinant(rows).high;
  const double error = DoubleDouble::kRoundingOverDouble *
                       ErrorBound<D>(seen_from(q, corners)).of_lifted_determinant();
  // Below this, the low parts of products may have underflowed.
  return std::fabs(value) > error && error > 0x1p-600 ? value : 0;
}

/// A number with the exact sign of lifted_determinant(seen_from(q, corners)). The long sum comes
/// last, since it takes a hundred times as long as the others.
template <int D>
BATTEN_COLD double exact_lifted_sign(const Corners<D> corners, const Point<D> q) {
  if (IntegerRows<D, D + 1> integers; integers.assign(corners, q))
    return to_scaled(lifted_determinant(integers.rows).limbs.data(), D + 2, 0).significand;
  const double refined = refined_lifted_determinant(corners, q);
  return refined != 0 ? refined : expanded_determinant(corners, q).significand;
}

/// in_sphere where float64 cannot tell. A tie is broken as if each point were lifted a little off
/// the paraboloid, and by infinitely more than those that sort before it (Devillers and Teillaud,
/// Computational Geometry 44, 2011). So the mesh is unique, and no cell has zero volume.
template <int D>
BATTEN_COLD bool exactly_in_sphere(const Corners<D> corners, const Point<D> q) {
  const double value = exact_lifted_sign(corners, q);
  if (value != 0) return value > 0;
  for (unsigned tried = 0;;) {
    int last = -1;
    Point<D> greatest = q;  // A copy, since nvcc 12.1 miscompiles a read of corners[last] here.
    for (int slot = 0; slot <= D; ++slot) {
      if (((tried >> slot) & 1U) == 0 && greatest < corners[slot]) {
        greatest = corners[slot];
        last = slot;
      }
    }
    if (last < 0) return false;
    if (const int side = side_of(corners, last, q); side != 0) return side > 0;
    tried |= 1U << last;
  }
}

/// Whether q, which is none of the corners, is inside their circle or sphere.
template <int D>
BATTEN_INLINE bool in_sphere(const Corners<D>& corners, const Point<D>& q) {
  const Corners<D> rows = seen_from(q, corners);
  const double value = lifted_determinant(rows);
  if (std::fabs(value) > ErrorBound<D>(rows).of_lifted_determinant()) [[likely]] {
    return value > 0;
  }
  return exactly_in_sphere(corners, q);
}

template <int D>
using Barycentric = std::array<double, D + 1>;

/// cofactors(seen_from(q, corners)) to within 2 ulp, on a scale that suits a double.
template <int D>
BATTEN_COLD Barycentric<D> exact_cofactors(const Corners<D> corners, const Point<D> q) {
  std::array<Scaled, D + 1> exact;
  int greatest = std::numeric_limits<int>::min() / 2;
  BATTEN_NO_UNROLL
  for (int slot = 0; slot <= D; ++slot) {
    exact[slot] = exact_determinant(face_opposite(corners, slot), q);
    if (exact[slot].significand != 0) greatest = std::max(greatest, exact[slot].exponent);
  }
  Barycentric<D> values;
  for (int slot = 0; slot <= D; ++slot) {
    const double value = std::ldexp(exact[slot].significand, exact[slot].exponent - greatest);
    values[slot] = slot % 2 == 0 ? value : -value;
  }
  return values;
}

template <std::size_t N>
BATTEN_INLINE double sum_of(const std::array<double, N>& values) {
  double sum = values[0];
  BATTEN_UNROLL
  for (std::size_t i = 1; i < N; ++i) sum += values[i];
  return sum;
}

/// The weights of q. Inside the cell or near it, they are within 1e-12 however thin it is, and have
/// exact signs: on a face, the opposite corner's is 0.
template <int D>
BATTEN_INLINE Barycentric<D> barycentric(const Corners<D>& corners, const Point<D>& q) {
  const Corners<D> rows = seen_from(q, corners);
  const double error = ErrorBound<D>(rows).of_determinant();
  Barycentric<D> weights = cofactors(rows);
  bool accurate = sum_of(weights) > 0x1p40 * error;
  BATTEN_UNROLL
  for (const double weight : weights) accurate = accurate && std::fabs(weight) > error;
  if (!accurate) [[unlikely]] {
    weights = exact_cofactors(corners, q);
  }
  const double sum = sum_of(weights);
  BATTEN_UNROLL
  for (double& weight : weights) weight /= sum;
  return weights;
}

}  // namespace batten::detail::interpolate
