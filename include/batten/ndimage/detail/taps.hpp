// From a position to the samples around it, and from those to a value.
#pragma once

#include <array>
#include <cstddef>
#include <type_traits>

#include <batten/core/detail/convert.hpp>
#include <batten/ndimage/detail/boundary.hpp>
#include <batten/ndimage/detail/bspline.hpp>

namespace batten::detail {

/// The taps along one axis.
template <int Order, class Real>
struct Taps {
  static constexpr int kCount = Order + 1;

  std::array<Index, kCount> offsets;  ///< In bytes. A filled tap's is 0, which is safe to read.
  std::array<Real, kCount> weights;
  unsigned filled;  ///< Bit k is set if tap k is cval.

  [[nodiscard]] BATTEN_INLINE bool is_filled(int k) const { return ((filled >> k) & 1U) != 0; }
};

/// x has been through axis.locate().
template <int Order, class Real>
BATTEN_INLINE Taps<Order, Real> taps_at(double x, const InputAxis& axis, Mode mode) {
  Taps<Order, Real> taps{{}, tap_weights<Order, Real>(x), 0};
  const Index first = first_tap<Order>(x);
  if (first >= 0 && first < axis.length - Order) {
    taps.offsets[0] = axis.offset_of(first);
    BATTEN_UNROLL
    for (int k = 1; k <= Order; ++k) taps.offsets[k] = taps.offsets[k - 1] + axis.stride;
    return taps;
  }
  BATTEN_UNROLL
  for (int k = 0; k <= Order; ++k) {
    const Index i = extend(first + k, axis.length, tap_extension(mode));
    taps.offsets[k] = i == kFilled ? 0 : axis.offset_of(i);
    taps.filled |= i == kFilled ? 1U << k : 0U;
  }
  return taps;
}

/// The sum over all taps from axis Axis on, for samples of type Real. If MayFill is false, no tap
/// is filled.
template <bool MayFill, int Axis = 0, int Order, class Real, std::size_t Rank>
BATTEN_INLINE Real weighted_sum(const std::array<Taps<Order, Real>, Rank>& taps,
                                const std::byte* samples, Real cval) {
  Real sum = 0;
  BATTEN_UNROLL
  for (int k = 0; k <= Order; ++k) {
    const std::byte* const at = samples + taps[Axis].offsets[k];
    Real value;
    if constexpr (Axis + 1 == Rank) {
      value = load<Real, Real>(at);
    } else {
      value = weighted_sum<MayFill, Axis + 1>(taps, at, cval);
    }
    if constexpr (MayFill) value = taps[Axis].is_filled(k) ? cval : value;
    sum = k == 0 ? taps[Axis].weights[k] * value : sum + taps[Axis].weights[k] * value;
  }
  return sum;
}

/// The samples around a position at order 0 or 1, with the last axis varying fastest.
template <int Order, int Rank, class Real>
struct Cell {
  static constexpr int kCorners = Order == 0 ? 1 : 1 << Rank;
  using Values = std::array<Real, kCorners>;

  std::array<Index, kCorners> offsets;
  std::array<std::array<Real, Order + 1>, Rank + 1> weights;  ///< One spare, since Rank may be 0.
  unsigned filled;                                            ///< Bit c is set if corner c is cval.

  /// The cell that has one more axis, in front of these.
  [[nodiscard]] BATTEN_INLINE Cell<Order, Rank + 1, Real> extruded(
      const Taps<Order, Real>& taps) const {
    constexpr unsigned kAllCorners = (1U << kCorners) - 1;
    Cell<Order, Rank + 1, Real> cell{};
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

  [[nodiscard]] BATTEN_INLINE Values read(const Source& input, Real cval) const {
    Values values = input.read<Real, kCorners>([&](int c) { return offsets[c]; });
    if (filled == 0) return values;
    BATTEN_UNROLL
    for (int c = 0; c < kCorners; ++c) values[c] = is_filled(c) ? cval : values[c];
    return values;
  }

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
      if constexpr (Order == 1) {
        BATTEN_UNROLL
        for (int axis = 0; axis < Rank; ++axis) {
          term = unfused_product(term, weights[axis][(c >> (Rank - 1 - axis)) & 1]);
        }
      }
      sum += term;
    }
    return sum;
  }
};

/// The cell whose taps along each axis are taps_of(axis), with `offset` added to every corner.
template <int Order, int Rank, class Real, int Axis = 0, class TapsOf>
BATTEN_INLINE Cell<Order, Rank - Axis, Real> make_cell(Index offset, TapsOf taps_of) {
  if constexpr (Axis == Rank) {
    return {{offset}, {}, 0};
  } else {
    return make_cell<Order, Rank, Real, Axis + 1>(offset, taps_of).extruded(taps_of(Axis));
  }
}

}  // namespace batten::detail
