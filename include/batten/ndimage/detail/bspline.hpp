// The weights of B-splines of orders 0 to 5 and of Keys' cubic, and the filter that undoes a
// B-spline's smoothing.
#pragma once

#include <array>
#include <cmath>
#include <type_traits>

#include <batten/core/detail/portable.hpp>
#include <batten/core/detail/small_array.hpp>
#include <batten/core/shape.hpp>

namespace batten::detail::ndimage {

inline constexpr int kMaxOrder = 5;

/// Calls f(std::integral_constant<int, value>{}), for Low <= value <= High.
template <int Low, int High, class F>
void visit_constant(int value, F f) {
  if constexpr (Low < High) {
    if (value != Low) return visit_constant<Low + 1, High>(value, f);
  }
  f(std::integral_constant<int, Low>{});
}

/// Calls f(float{}) or f(double{}).
template <class F>
void visit_precision(bool float32, F f) {
  if (float32) return f(float{});
  f(double{});
}

/// Rounded down, this is the knot of x. An even order measures from the nearest sample.
BATTEN_INLINE double before_rounding(int order, double x) { return order % 2 == 1 ? x : x + 0.5; }

/// The knot that a position is measured from. The first tap is Order / 2 before it.
template <int Order>
BATTEN_INLINE double knot_of(double x) {
  return std::floor(before_rounding(Order, x));
}

template <int Order, class Int = Index>
BATTEN_INLINE Int first_tap(double x) {
  return static_cast<Int>(knot_of<Order>(x)) - Order / 2;
}

/// c0 + t (c1 + t (c2 + ...))
template <class Real, class... Rest>
BATTEN_INLINE Real polynomial(Real t, double c0, Rest... rest) {
  if constexpr (sizeof...(rest) == 0) {
    return static_cast<Real>(c0);
  } else {
    return static_cast<Real>(c0) + t * polynomial(t, rest...);
  }
}

template <int Power, class Real>
BATTEN_INLINE Real scaled_power(Real t, double scale) {
  Real result = static_cast<Real>(scale);
  BATTEN_UNROLL
  for (int i = 0; i < Power; ++i) result *= t;
  return result;
}

/// The kernel at order 3, by default the B-spline's. `d` is the distance of a tap from the position
/// for the two inner taps, and 2 less that distance for the two outer ones.
template <class Real>
struct Cubic {
  Real inner0 = Real{2} / 3;  ///< The coefficients of d^0, d^2 and d^3.
  Real inner2 = -1;
  Real inner3 = 0.5;
  Real outer2 = 0;
  Real outer3 = Real{1} / 6;

  /// Keys' cubic convolution.
  static Cubic keys(double a) { return {1, Real(-a - 3), Real(a + 2), Real(a), Real(-a)}; }

  [[nodiscard]] BATTEN_INLINE Real inner(Real d) const {
    return inner0 + d * d * (inner2 + d * inner3);
  }
  [[nodiscard]] BATTEN_INLINE Real outer(Real d) const { return (outer2 + d * outer3) * d * d; }
  [[nodiscard]] BATTEN_INLINE Real inner_slope(Real d) const {
    return d * (2 * inner2 + 3 * d * inner3);
  }
  [[nodiscard]] BATTEN_INLINE Real outer_slope(Real d) const {
    return d * (2 * outer2 + 3 * d * outer3);
  }
};

/// One kernel in both precisions, so that no GPU thread converts it.
struct Cubics {
  Cubic<float> narrow;
  Cubic<double> wide;

  template <class Real>
  [[nodiscard]] BATTEN_INLINE const auto& as() const {
    if constexpr (std::is_same_v<Real, float>) {
      return narrow;
    } else {
      return wide;
    }
  }
};

/// The weights at order 1, for a number or a vector. SciPy's second is not t, and ties can tell.
template <class Value>
BATTEN_INLINE SmallArray<Value, 2> linear_weights(const Value& t) {
  const Value u = 1 - t;
  return {u, 1 - u};
}

/// The weights of the Order + 1 taps around a position that lies t past its knot.
template <int Order, class Real>
BATTEN_INLINE SmallArray<Real, Order + 1> weights_past_knot(
    [[maybe_unused]] Real t, [[maybe_unused]] const Cubic<Real>& cubic = {}) {
  [[maybe_unused]] const Real u = 1 - t;
  [[maybe_unused]] constexpr Real kHalf = 0.5;
  if constexpr (Order == 0) {
    return {1};
  } else if constexpr (Order == 1) {
    return linear_weights(t);
  } else if constexpr (Order == 2) {
    return {scaled_power<2>(kHalf - t, 0.5), polynomial(t * t, 0.75, -1.0),
            scaled_power<2>(kHalf + t, 0.5)};
  } else if constexpr (Order == 3) {
    return {cubic.outer(u), cubic.inner(t), cubic.inner(u), cubic.outer(t)};
  } else if constexpr (Order == 4) {
    const auto middle = [](Real d) {
      return polynomial(d, 19.0 / 96, -11.0 / 24, 0.25, 1.0 / 6, -1.0 / 6);
    };
    return {scaled_power<4>(kHalf - t, 1.0 / 24), middle(t),
            polynomial(t * t, 115.0 / 192, -0.625, 0.25), middle(-t),
            scaled_power<4>(kHalf + t, 1.0 / 24)};
  } else {
    const auto inner = [](Real d) {
      return polynomial(d * d, 0.55, -0.5) + d * d * d * d * polynomial(d, 0.25, -1.0 / 12);
    };
    const auto middle = [](Real d) {
      return polynomial(d, 13.0 / 60, -5.0 / 12, 1.0 / 6, 1.0 / 6, -1.0 / 6, 1.0 / 24);
    };
    return {scaled_power<5>(u, 1.0 / 120), middle(t), inner(t), inner(u), middle(u),
            scaled_power<5>(t, 1.0 / 120)};
  }
}

/// The derivatives of those weights, from order 1 up.
template <int Order, class Real>
BATTEN_INLINE SmallArray<Real, Order + 1> slopes_past_knot(
    Real t, [[maybe_unused]] const Cubic<Real>& cubic) {
  if constexpr (Order == 3) {
    const Real u = 1 - t;
    return {-cubic.outer_slope(u), cubic.inner_slope(t), -cubic.inner_slope(u),
            cubic.outer_slope(t)};
  } else {
    // A B-spline's slopes are the differences of the weights of the order below, whose knots lie
    // half a sample away.
    const auto below = weights_past_knot<Order - 1>(t + Real(Order % 2 == 1 ? -0.5 : 0.5));
    SmallArray<Real, Order + 1> slopes{-below[0]};
    BATTEN_UNROLL
    for (int k = 1; k < Order; ++k) slopes[k] = below[k - 1] - below[k];
    slopes[Order] = below[Order - 1];
    return slopes;
  }
}

template <int Order, class Real>
BATTEN_INLINE SmallArray<Real, Order + 1> tap_weights(double x, const Cubic<Real>& cubic = {}) {
  return weights_past_knot<Order>(static_cast<Real>(x - knot_of<Order>(x)), cubic);
}

/// Coefficients are `gain` times the samples after, for each pole z, the recursion
/// x[i] += z * x[i - 1] has run forwards and x[i] += z * x[i + 1] backwards.
///
/// The recursions forget: past `reach` samples, the slowest has decayed below Real's precision. So
/// any window of a line can be filtered alone, given that many more samples on each side. Taking
/// those from the extended line solves the boundary conditions too.
template <class Real>
struct Prefilter {
  int pole_count = 0;
  int reach = 0;
  std::array<Real, 2> poles{};
  Real gain = 1;
};

/// For orders 0 and 1 it does nothing.
template <class Real>
BATTEN_INLINE constexpr Prefilter<Real> prefilter_for(int order) {
  const auto make = [](int float_reach, int double_reach, double slow, double fast) {
    const std::array<Real, 2> poles{static_cast<Real>(slow), static_cast<Real>(fast)};
    const double root_of_gain = (1.0 - poles[0]) * (1.0 - poles[1]);
    return Prefilter<Real>{fast == 0 ? 1 : 2, sizeof(Real) == 4 ? float_reach : double_reach, poles,
                           static_cast<Real>(root_of_gain * root_of_gain)};
  };
  switch (order) {
    case 2: return make(10, 21, -0.171572875253809902397, 0);
    case 3: return make(13, 28, -0.267949192431122706473, 0);
    case 4: return make(17, 37, -0.361341225900220177092, -0.0137254292973391213603);
    case 5: return make(20, 44, -0.430575347099973791851, -0.0430962882032646538227);
    default: return {};
  }
}

}  // namespace batten::detail::ndimage
