// The determinants of point.hpp without rounding, for any finite coordinates.
//
// Where the differences fit 61 bits on a common scale, as on lattices, the same formulas run on
// integers of a few limbs. Else each term of the expanded determinant goes into one long sum.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>

#include <batten/core/detail/bits.hpp>
#include <batten/interpolate/detail/double_double.hpp>
#include <batten/interpolate/detail/point.hpp>
#include <batten/interpolate/detail/wide.hpp>

namespace batten::detail::interpolate {

/// N points less an origin, as multiples of 2^exponent.
template <int D, std::size_t N>
struct IntegerRows {
  std::array<std::array<Wide<1>, D>, N> rows;
  int exponent;

  /// Returns whether they fit.
  BATTEN_INLINE bool assign(const std::array<Point<D>, N>& points, const Point<D>& origin) {
    double largest = 0;
    BATTEN_UNROLL
    for (const Point<D>& row : seen_from(origin, points)) {
      BATTEN_UNROLL
      for (int axis = 0; axis < D; ++axis) largest = std::max(largest, std::fabs(row[axis]));
    }
    if (largest < 0x1p-900 || largest > 0x1p900) return false;
    exponent = exponent_of(largest) - 60;
    bool fits = true;
    BATTEN_UNROLL
    for (std::size_t i = 0; i < N; ++i) {
      BATTEN_UNROLL
      for (int axis = 0; axis < D; ++axis)
        rows[i][axis] = difference(points[i][axis], origin[axis], fits);
    }
    return fits;
  }

 private:
  BATTEN_INLINE Wide<1> difference(double a, double b, bool& fits) const {
    const auto [rounded, error] = exact_sum(a, -b);
    return {{multiple(rounded, fits) + (error == 0 ? 0 : multiple(error, fits))}};
  }

  BATTEN_INLINE Limb multiple(double value, bool& fits) const {
    const auto whole = static_cast<std::int64_t>(value * power_of_two(-exponent));
    if (static_cast<double>(whole) * power_of_two(exponent) != value) fits = false;
    return static_cast<Limb>(whole);
  }
};

/// An exact sum of up to 512 products of `Degree` doubles each.
template <int Degree>
class LongSum {
 public:
  /// Every factor will be a coordinate of one of these points.
  template <int D, std::size_t N>
  BATTEN_INLINE explicit LongSum(const std::array<Point<D>, N>& points) {
    int highest = kLowestUnit;
    for (const Point<D>& point : points) {
      for (const double x : point.coordinates) {
        if (x == 0) continue;
        lowest_ = std::min(lowest_, unit_of(x));
        highest = std::max(highest, unit_of(x));
      }
    }
    count_ = limbs_for(std::max(0, highest - lowest_));
    for (int i = 0; i < count_; ++i) limbs_[i] = 0;
  }

  BATTEN_INLINE void add(const std::array<double, Degree>& factors, bool negative) {
    int shift = 0;
    for (const double x : factors) {
      if (x == 0) return;
      shift += unit_of(x) - lowest_;
      negative = negative != (x < 0);
    }
    std::array<Limb, Degree + 1> product{Limb{1} << (shift % kLimbBits)};
    for (const double x : factors) {
      Limb carry = 0;
      for (Limb& limb : product) limb = multiply_add(limb, significand_of(x), 0, carry);
    }
    const Limb flip = negative ? ~Limb{0} : 0;
    Limb carry = flip & 1U;
    for (int i = 0, at = shift / kLimbBits; at < count_; ++i, ++at)
      limbs_[at] = add_limbs(limbs_[at], (i <= Degree ? product[i] : 0) ^ flip, carry);
  }

  [[nodiscard]] BATTEN_INLINE Scaled value() const {
    return to_scaled(limbs_.data(), count_, Degree * lowest_);
  }

 private:
  static constexpr int kLowestUnit = 1 - kExponentBias - kFractionBits;
  static constexpr int kHighestUnit = kExponentBias - kFractionBits;

  /// |x| is significand_of(x) * 2^unit_of(x).
  BATTEN_INLINE static int unit_of(double x) {
    return std::max(exponent_of(x), 1 - kExponentBias) - kFractionBits;
  }

  BATTEN_INLINE static Limb significand_of(double x) {
    constexpr Limb kHiddenBit = Limb{1} << kFractionBits;
    return (bits_of(x) & (kHiddenBit - 1)) | (exponent_of(x) > -kExponentBias ? kHiddenBit : 0);
  }

  /// Ten bits hold the carries and the sign.
  BATTEN_INLINE static constexpr int limbs_for(int spread) {
    return ceil_div(Degree * (spread + kFractionBits + 1) + 10, kLimbBits);
  }

  std::array<Limb, limbs_for(kHighestUnit - kLowestUnit)> limbs_;
  int lowest_ = kHighestUnit;
  int count_;
};

/// Writes the k-th permutation of N things in lexicographic order, and returns whether it is odd.
template <std::size_t N>
BATTEN_INLINE bool nth_permutation(int k, int factorial, std::array<int, N>& order) {
  bool odd = false;
  for (int i = 0; i < int{N}; ++i) order[i] = i;
  for (int i = 0; i < int{N}; ++i) {
    factorial /= int{N} - i;
    for (int j = i + k / factorial; j > i; --j) {
      const int before = order[j - 1];
      order[j - 1] = order[j];
      order[j] = before;
      odd = !odd;
    }
    k %= factorial;
  }
  return odd;
}

/// The determinant whose rows are (x, 1) for D points x and then the origin, or (|x|^2, x, 1) for
/// D + 1 points and the origin.
template <int D, std::size_t Others>
BATTEN_COLD Scaled expanded_determinant(const std::array<Point<D>, Others> others,
                                        const Point<D> origin) {
  constexpr std::size_t kRows = Others + 1;
  std::array<Point<D>, kRows> points;
  for (std::size_t i = 0; i < Others; ++i) points[i] = others[i];
  points[Others] = origin;

  constexpr bool kLifted = kRows == D + 2;
  constexpr int kDegree = kLifted ? D + 2 : D;
  int permutations = 1;
  for (int i = 2; i <= int{kRows}; ++i) permutations *= i;

  LongSum<kDegree> sum(points);
  BATTEN_NO_UNROLL
  for (int k = 0; k < permutations; ++k) {
    std::array<int, kRows> row;
    const bool odd = nth_permutation(k, permutations, row);
    std::array<double, kDegree> factors;
    for (int axis = 0; axis < D; ++axis) factors[axis] = points[row[axis + kLifted]][axis];
    BATTEN_NO_UNROLL
    for (int axis = 0; axis < (kLifted ? D : 1); ++axis) {
      if constexpr (kLifted) factors[D] = factors[D + 1] = points[row[0]][axis];
      sum.add(factors, odd);
    }
  }
  return sum.value();
}

/// determinant(seen_from(origin, face)).
template <int D>
BATTEN_COLD Scaled exact_determinant(const Face<D> face, const Point<D> origin) {
  IntegerRows<D, D> integers;
  if (!integers.assign(face, origin)) return expanded_determinant(face, origin);
  return to_scaled(determinant(integers.rows).limbs.data(), D, D * integers.exponent);
}

/// Whether a is nearer to `origin` than b is.
template <int D>
BATTEN_COLD bool is_exactly_nearer(const Point<D> a, const Point<D> b, const Point<D> origin) {
  LongSum<2> sum(std::array{a, b, origin});
  BATTEN_NO_UNROLL
  for (int term = 0; term < 6 * D; ++term) {
    // For each axis, x^2 - x origin - x origin of a, less the same of b.
    const bool is_b = term % 2 == 1;
    const bool is_square = term % 6 < 2;
    const double x = along(is_b ? b : a, term / 6);
    sum.add({x, is_square ? x : along(origin, term / 6)}, is_b == is_square);
  }
  return sum.value().significand < 0;
}

}  // namespace batten::detail::interpolate
