// Numbers of about twice a double's precision, as unevaluated sums of two.
#pragma once

#include <cmath>

#include <batten/core/detail/portable.hpp>

namespace batten::detail::interpolate {

struct DoubleDouble {
  /// A sum is within 2^-102 of the sum of its operands' magnitudes, and a product within 2^-102 of
  /// its own, where a double's are within 2^-53.
  static constexpr double kRoundingOverDouble = 0x1p-49;

  double high;
  double low;  ///< At most half an ulp of `high`.
};

/// Knuth's two-sum.
BATTEN_INLINE DoubleDouble exact_sum(double a, double b) {
  const double rounded = a + b;
  const double seen_b = rounded - a;
  return {rounded, (a - (rounded - seen_b)) + (b - seen_b)};
}

BATTEN_INLINE DoubleDouble operator+(const DoubleDouble& a, const DoubleDouble& b) {
  const DoubleDouble sum = exact_sum(a.high, b.high);
  return exact_sum(sum.high, sum.low + (a.low + b.low));
}

BATTEN_INLINE DoubleDouble operator-(const DoubleDouble& a) { return {-a.high, -a.low}; }

BATTEN_INLINE DoubleDouble operator-(const DoubleDouble& a, const DoubleDouble& b) {
  return a + -b;
}

BATTEN_INLINE DoubleDouble operator*(const DoubleDouble& a, const DoubleDouble& b) {
  const double rounded = unfused_product(a.high, b.high);
  const double rest = std::fma(a.high, b.high, -rounded) + (a.high * b.low + a.low * b.high);
  const double high = rounded + rest;
  return {high, rest - (high - rounded)};
}

BATTEN_INLINE DoubleDouble operator/(const DoubleDouble& a, const DoubleDouble& b) {
  const double first = a.high / b.high;
  return exact_sum(first, (a - b * DoubleDouble{first, 0}).high / b.high);
}

BATTEN_INLINE double to_double(double value) { return value; }
BATTEN_INLINE double to_double(const DoubleDouble& value) { return value.high; }

}  // namespace batten::detail::interpolate
