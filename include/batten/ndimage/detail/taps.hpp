// A sweep's taps, which a thread keeps while it walks along a column.
#pragma once

#include <array>
#include <cstddef>

#include <batten/core/detail/convert.hpp>
#include <batten/ndimage/detail/bspline.hpp>
#include <batten/ndimage/detail/job.hpp>

namespace batten::detail::ndimage {

/// The taps along one axis.
template <int Order, class Real, class Int>
struct Taps {
  std::array<Int, Order + 1> offsets;  ///< In elements. A filled tap's is 0, which is safe to read.
  SmallArray<Real, Order + 1> weights;
  unsigned filled;  ///< Bit k is set if tap k is cval.

  [[nodiscard]] BATTEN_INLINE bool is_filled(int k) const { return ((filled >> k) & 1U) != 0; }
};

/// x is a folded position on the padded axis.
template <int Order, class Real, class Int>
BATTEN_INLINE Taps<Order, Real, Int> taps_at(double x, const InputAxis& axis, Mode mode) {
  const auto length = static_cast<Int>(axis.length);
  const auto pitch = static_cast<Int>(axis.pitch);
  const Int first = first_tap<Order, Int>(x);
  Taps<Order, Real, Int> taps{{}, tap_weights<Order, Real>(x), 0};
  if (first >= 0 && first < length - Order) [[likely]] {
    BATTEN_UNROLL
    for (int k = 0; k <= Order; ++k) taps.offsets[k] = (first + k) * pitch;
    return taps;
  }
  const Extension rule = tap_extension(mode);
  BATTEN_UNROLL
  for (int k = 0; k <= Order; ++k) {
    const Int i = extend(first + k, length, rule);
    taps.offsets[k] = i == kFilled ? 0 : i * pitch;
    taps.filled |= i == kFilled ? 1U << k : 0U;
  }
  return taps;
}

/// The samples around a position at order 0 or 1, with the last axis varying fastest.
template <int Order, int Rank, class Real, class Int>
struct SplineCell {
  static constexpr int kCorners = Order == 0 ? 1 : 1 << Rank;
  using Values = std::array<Real, kCorners>;

  std::array<Int, kCorners> offsets;
  std::array<SmallArray<Real, Order + 1>, Rank + 1> weights;  ///< One spare, since Rank may be 0.
  unsigned filled;                                            ///< Bit c is set if corner c is cval.

  /// The cell that has one more axis, in front of these.
  [[nodiscard]] BATTEN_INLINE SplineCell<Order, Rank + 1, Real, Int> extruded(
      const Taps<Order, Real, Int>& taps) const {
    constexpr unsigned kAllCorners = (1U << kCorners) - 1;
    SplineCell<Order, Rank + 1, Real, Int> cell{};
    BATTEN_UNROLL
    for (int k = 0; k <= Order; ++k) {
      BATTEN_UNROLL
      for (int c = 0; c < kCorners; ++c)
        cell.offsets[k * kCorners + c] = taps.offsets[k] + offsets[c];
      cell.filled |= (taps.is_filled(k) ? kAllCorners : filled) << (k * kCorners);
    }
    cell.weights[0] = taps.weights;
    BATTEN_UNROLL
    for (int axis = 0; axis < Rank; ++axis) cell.weights[axis + 1] = weights[axis];
    return cell;
  }

  [[nodiscard]] BATTEN_INLINE bool is_filled(int c) const { return ((filled >> c) & 1U) != 0; }

  /// Interpolates one axis at a time.
  [[nodiscard]] BATTEN_INLINE Real blend(Values values) const {
    if constexpr (Order == 0) {
      return 0 + values[0];  // SciPy's sum turns -0 into +0.
    } else {
      BATTEN_UNROLL
      for (int axis = Rank - 1; axis >= 0; --axis) {
        BATTEN_UNROLL
        for (int c = 0; c < 1 << axis; ++c) {
          values[c] = weights[axis][0] * values[2 * c] + weights[axis][1] * values[2 * c + 1];
        }
      }
      return values[0];
    }
  }

  /// Interpolates with SciPy's operations in SciPy's order, which decide how a tie rounds.
  [[nodiscard]] BATTEN_INLINE double blend_like_scipy(const Values& values) const {
    double sum = 0;
    BATTEN_UNROLL
    for (int c = 0; c < kCorners; ++c) {
      double term = values[c];
      BATTEN_UNROLL
      for (int axis = 0; axis < Order * Rank; ++axis) {
        term = unfused_product(term, weights[axis][(c >> (Rank - 1 - axis)) & 1]);
      }
      sum += term;
    }
    return sum;
  }
};

/// The i-th piece of Count values.
template <int Count, class Real, std::size_t N>
BATTEN_INLINE std::array<Real, Count> piece_of(const std::array<Real, N>& values, int i) {
  std::array<Real, Count> piece;
  BATTEN_UNROLL
  for (int k = 0; k < Count; ++k) piece[k] = values[i * Count + k];
  return piece;
}

/// The cell whose taps along each axis are taps_of(axis).
template <int Order, int Rank, class Real, class Int, int Axis = 0, class TapsOf>
BATTEN_INLINE SplineCell<Order, Rank - Axis, Real, Int> make_cell(TapsOf taps_of) {
  if constexpr (Axis == Rank) {
    return {};
  } else {
    return make_cell<Order, Rank, Real, Int, Axis + 1>(taps_of).extruded(taps_of(Axis));
  }
}

}  // namespace batten::detail::ndimage
