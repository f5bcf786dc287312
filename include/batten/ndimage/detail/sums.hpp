// What is done with a stencil's taps. Users' kernels compile this with no special flag.
//
// Each sum takes `first`, the address of the stencil's first tap, and row_at(tap), which gives the
// samples of the row that starts at a tap. A sample is a number, or a vector of several channels.
#pragma once

#include <type_traits>

#include <batten/ndimage/detail/stencil.hpp>

namespace batten::detail::ndimage {

/// An interpolated value and, if V asks for them, its derivatives along the stencil's axes.
template <class V, class Value = typename V::Real>
struct Sums {
  Value value;
  SmallArray<Value, V::kWithSlopes ? V::kAxes : 1> slopes;
};

/// The sums where the input is flat, as it is outside.
template <class V>
BATTEN_INLINE Sums<V> constant_sums(double value) {
  return {static_cast<typename V::Real>(value), {}};
}

/// Interpolates along the axes [Begin, End), one at a time. Derivatives along the axes
/// [0, Begin) are interpolated too. take(tap) gives a Sums.
template <int Begin, int End, class Stencil, class Address, class Take>
BATTEN_INLINE auto sum_along(const Stencil& stencil, Address first, Take take) {
  using V = typename Stencil::Variant;
  const auto combine = [&](int axis, int k, auto& sums, const auto& inner) {
    const auto add = [&](auto& sum, const auto& weight, const auto& term) {
      sum = k == 0 ? weight * term : sum + weight * term;
    };
    add(sums.value, stencil.weight(axis, k), inner.value);
    if constexpr (V::kWithSlopes) {
      add(sums.slopes[axis], stencil.slope(axis, k), inner.value);
      BATTEN_UNROLL
      for (int r = 0; r < End; ++r) {
        if (r < Begin || r > axis) add(sums.slopes[r], stencil.weight(axis, k), inner.slopes[r]);
      }
    }
  };
  return visit_taps<Begin, End>(stencil, Tap<Address, V::kAxes>{first}, take, combine);
}

/// Interpolates along all axes but the last. That keeps a row's samples apart, so a CPU takes them
/// as one vector, and a GPU may give each to another thread.
template <class Stencil, class Address, class RowAt>
BATTEN_INLINE auto sum_rows(const Stencil& stencil, Address first, RowAt row_at) {
  using V = typename Stencil::Variant;
  return sum_along<0, V::kAxes - 1>(stencil, first, [&](const Tap<Address, V::kAxes>& tap) {
    return Sums<V, decltype(row_at(tap))>{row_at(tap), {}};
  });
}

/// Interpolates the result of sum_rows along the last axis.
template <class Stencil, class V, class Value>
BATTEN_INLINE Sums<V, Value> sum_last_axis(const Stencil& stencil,
                                           const Sums<V, SmallArray<Value, V::kTaps>>& rows) {
  return sum_along<V::kAxes - 1, V::kAxes>(stencil, Index{0}, [&](const Tap<Index, V::kAxes>& tap) {
    Sums<V, Value> column{rows.value[tap.number], {}};
    if constexpr (V::kWithSlopes) {
      BATTEN_UNROLL
      for (int r = 0; r + 1 < V::kAxes; ++r) column.slopes[r] = rows.slopes[r][tap.number];
    }
    return column;
  });
}

/// The cheapest sum, and the only one that gives derivatives.
template <class Stencil, class Address, class RowAt>
BATTEN_INLINE auto sum_separably(const Stencil& stencil, Address first, RowAt row_at) {
  return sum_last_axis(stencil, sum_rows(stencil, first, row_at));
}

/// At orders 0 and 1, the sum with SciPy's operations in SciPy's order, which decide how a tie
/// rounds. It starts from +0, so it never gives -0.
template <class Stencil, class Address, class RowAt>
BATTEN_INLINE auto sum_like_scipy(const Stencil& stencil, Address first, RowAt row_at) {
  using V = typename Stencil::Variant;
  using Value = std::remove_cvref_t<decltype(row_at(Tap<Address, V::kAxes>{first})[0])>;
  Sums<V, Value> sums{};
  for_each_row(stencil, first, [&](const Tap<Address, V::kAxes>& tap) {
    const auto row = row_at(tap);
    BATTEN_UNROLL
    for (int k = 0; k < V::kTaps; ++k) {
      Value term = row[k];
      BATTEN_UNROLL
      for (int axis = 0; axis < V::kOrder * V::kAxes; ++axis) {
        if (axis < stencil.first_axis()) continue;
        term =
            unfused_product(term, stencil.weight(axis, axis + 1 < V::kAxes ? tap.index[axis] : k));
      }
      sums.value = sums.value + term;
    }
  });
  return sums;
}

/// Takes SciPy's order where its integers are promised, if the output MayBeIntegers.
template <bool MayBeIntegers, class Stencil, class Address, class RowAt>
BATTEN_INLINE auto sum_taps(const Stencil& stencil, Address first, RowAt row_at) {
  using V = typename Stencil::Variant;
  if constexpr (MayBeIntegers && V::kOrder <= 1 && sizeof(typename V::Real) == sizeof(double) &&
                !V::kWithSlopes) {
    return sum_like_scipy(stencil, first, row_at);
  } else {
    return sum_separably(stencil, first, row_at);
  }
}

/// The separable sum of a FoldedStencil over an array of T.
template <class V, class T>
BATTEN_INLINE Sums<V> sum_samples(const FoldedStencil<V>& stencil, const T* samples,
                                  typename V::Real cval) {
  return sum_separably(stencil, samples + stencil.first(), [&](const Tap<const T*, V::kAxes>& tap) {
    const typename V::Row row = load_row(stencil, tap.address);
    return stencil.has_filled_taps() ? with_cval(stencil, row, tap.is_filled, cval) : row;
  });
}

}  // namespace batten::detail::ndimage
