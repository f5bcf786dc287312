// Which taps a point has, and the loop over them. Users' kernels compile this with no special flag.
//
// A stencil gives, for each axis, the weight of each tap and its offset in elements from the first.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include <batten/core/detail/convert.hpp>
#include <batten/core/detail/small_array.hpp>
#include <batten/ndimage/detail/gather_axis.hpp>

namespace batten::detail::ndimage {

/// The input of a gather, apart from its samples.
struct SampleSpace {
  int order;
  Mode mode;
  Cubics cubic;
  int rank;
  SmallArray<GatherAxis, kMaxRank> axes;
};

/// The weights of a stencil, which is the base of each kind.
template <class V>
class StencilWeights {
 public:
  using Real = typename V::Real;

  [[nodiscard]] BATTEN_INLINE Real weight(int axis, int k) const { return weights_[axis][k]; }
  [[nodiscard]] BATTEN_INLINE Real slope(int axis, int k) const { return slopes_[axis][k]; }

 protected:
  BATTEN_INLINE void weigh(int axis, Real past_knot, const Cubics& cubic) {
    weights_[axis] = weights_past_knot<V::kOrder>(past_knot, cubic.as<Real>());
    if constexpr (V::kWithSlopes)
      slopes_[axis] = slopes_past_knot<V::kOrder>(past_knot, cubic.as<Real>());
  }

  BATTEN_INLINE void weigh_absent(int axis) {
    weights_[axis][0] = 1;
    if constexpr (V::kWithSlopes) slopes_[axis][0] = 0;
  }

 private:
  SmallArray<typename V::Row, V::kAxes> weights_;
  SmallArray<typename V::Row, V::kWithSlopes ? V::kAxes : 1> slopes_;
};

// A narrower type would cost a GPU instructions.
enum class Zone : int {  // NOLINT(performance-enum-size)
  interior,              ///< The input has every tap.
  outside,               ///< The value is simply cval.
  edge,                  ///< Some taps lie past an end of the input.
};

/// The taps around a position in the interior, which are evenly spaced. V has a fixed rank. If the
/// input HasDenseRows, its last axis has a pitch of 1.
template <class V, bool HasDenseRows = false>
class InteriorStencil : public StencilWeights<V> {
 public:
  using Variant = V;
  static constexpr int kFirstUnrolledAxis = 0;

  BATTEN_INLINE explicit InteriorStencil(const SampleSpace& space) : space_(space) {}

  /// The stencil is of use only if this returns Zone::interior. Unless it TriesTwice, it leaves
  /// to the edge what only GatherAxis::locate_in_interior finds.
  template <bool TriesTwice = true>
  BATTEN_INLINE Zone place(const typename V::Position& x) {
    Locations at;
    if (!locate_each(at, [&](int r) { return space_.axes[r].locate_quickly<V>(x[r]); }))
        [[unlikely]] {
      bool is_reached = true;
      BATTEN_UNROLL
      for (int r = 0; r < V::kAxes; ++r) is_reached = is_reached && space_.axes[r].reaches(x[r]);
      if (!is_reached) return Zone::outside;
      const auto again = [&](int r) {
        return at[r].is_interior ? at[r] : space_.axes[r].locate_in_interior<V>(x[r], space_.mode);
      };
      if (!TriesTwice || !locate_each(at, again)) return Zone::edge;
    }
    place_at(at);
    return Zone::interior;
  }

  /// For an x that GatherAxis::locate_quickly is known to find.
  BATTEN_INLINE void place_in_interior(const typename V::Position& x) {
    Locations at;
    locate_each(at, [&](int r) { return space_.axes[r].locate_quickly<V>(x[r]); });
    place_at(at);
  }

  /// The offset of the first tap from the input's first sample.
  [[nodiscard]] BATTEN_INLINE Index first() const { return first_; }
  [[nodiscard]] BATTEN_INLINE Index offset(int axis, int k) const {
    if (HasDenseRows && axis + 1 == V::kAxes) return k;
    return k * space_.axes[axis].pitch;
  }
  [[nodiscard]] BATTEN_INLINE static int first_axis() { return 0; }
  [[nodiscard]] BATTEN_INLINE static bool is_filled(int /*axis*/, int /*k*/) { return false; }
  [[nodiscard]] BATTEN_INLINE static bool has_filled_taps() { return false; }

 private:
  using Locations = SmallArray<AxisLocation<V>, V::kAxes>;

  /// Returns whether all are in the interior.
  template <class Locate>
  BATTEN_INLINE static bool locate_each(Locations& at, Locate locate) {
    bool is_interior = true;
    BATTEN_UNROLL
    for (int r = 0; r < V::kAxes; ++r) {
      at[r] = locate(r);
      is_interior = is_interior && at[r].is_interior;
    }
    return is_interior;
  }

  BATTEN_INLINE void place_at(const Locations& at) {
    first_ = 0;
    BATTEN_UNROLL
    for (int r = 0; r < V::kAxes; ++r) {
      first_ =
          add_wide_product(first_, at[r].first_tap, static_cast<typename V::Int>(offset(r, 1)));
      this->weigh(r, at[r].past_knot, space_.cubic);
    }
  }

  const SampleSpace& space_;
  Index first_ = 0;
};

/// The taps around any position. Placing it applies the mode, so the loop over its taps does not.
template <class V>
class FoldedStencil : public StencilWeights<V> {
  using Int = typename V::Int;

 public:
  using Variant = V;

  /// Only a small stencil is worth the code that keeps it in a GPU's registers.
  static constexpr bool kIsSmall = V::kOrder <= 1 && V::kRank != kAnyRank;
  static constexpr int kFirstUnrolledAxis = kIsSmall ? 0 : V::kAxes - 2;

  /// Returns false, and leaves the stencil of no use, if the value at x is simply cval.
  BATTEN_INLINE bool place(const SampleSpace& space, const typename V::Position& x) {
    first_ = 0;
    filled_ = 0;
    first_axis_ = V::kAxes - space.rank;
    for (int axis = 0; axis < first_axis(); ++axis) {
      offsets_[axis][0] = 0;
      this->weigh_absent(axis);
    }
    BATTEN_UNROLL_BY(kIsSmall ? V::kAxes : 1)
    for (int axis = first_axis(); axis < V::kAxes; ++axis) {
      const GatherAxis& along = space.axes[axis - first_axis()];
      const double coordinate = x[axis - first_axis()];
      AxisLocation<V> at = along.locate_quickly<V>(coordinate);
      if (!at.is_interior) {
        if (!along.reaches(coordinate)) return false;
        at = along.locate_anywhere<V>(coordinate, space.mode);
      }
      find_offsets(axis, along, space.mode, at);
      this->weigh(axis, at.past_knot, space.cubic);
    }
    return true;
  }

  /// The offset of the first tap from the input's first sample.
  [[nodiscard]] BATTEN_INLINE Index first() const { return first_; }
  [[nodiscard]] BATTEN_INLINE Int offset(int axis, int k) const { return offsets_[axis][k]; }
  [[nodiscard]] BATTEN_INLINE int first_axis() const {
    return V::kRank == kAnyRank ? first_axis_ : 0;
  }

  /// A filled tap stands for cval. Its offset is still safe to read.
  [[nodiscard]] BATTEN_INLINE bool is_filled(int axis, int k) const {
    return (filled_ & bit_of(axis, k)) != 0;
  }
  [[nodiscard]] BATTEN_INLINE bool has_filled_taps() const { return filled_ != 0; }

 private:
  using Bits = std::conditional_t<(V::kAxes * V::kTaps > 32), std::uint64_t, std::uint32_t>;

  BATTEN_INLINE static Bits bit_of(int axis, int k) { return Bits{1} << (axis * V::kTaps + k); }

  BATTEN_INLINE void find_offsets(int axis, const GatherAxis& along, Mode mode,
                                  const AxisLocation<V>& at) {
    const auto pitch = static_cast<Int>(along.pitch);
    Int first = at.first_tap;
    BATTEN_UNROLL
    for (int k = 0; k < V::kTaps; ++k) offsets_[axis][k] = k * pitch;
    if (!at.is_interior) [[unlikely]] {
      const Extension rule = tap_extension(mode);
      const bool fills = rule == Extension::fill;
      BATTEN_UNROLL
      for (int k = 0; k < V::kTaps; ++k) {
        const Int tap = at.first_tap + k;
        const Int i = extend(tap, static_cast<Int>(along.length), fills ? Extension::clamp : rule);
        if (k == 0) first = i;
        offsets_[axis][k] = (i - first) * pitch;
        if (fills && i != tap) filled_ |= bit_of(axis, k);
      }
    }
    first_ += Index{first} * pitch;
  }

  Index first_;
  SmallArray<SmallArray<Int, V::kTaps>, V::kAxes> offsets_;
  Bits filled_;
  int first_axis_;
};

/// A tap of a stencil, or those taps that agree along the axes that a visit has passed so far.
/// Address is a pointer to the samples, or an offset in elements.
template <class Address, int Axes>
struct Tap {
  Address address;
  SmallArray<int, Axes> index{};  ///< Along each axis of the stencil.
  int number = 0;                 ///< Among the taps of the visit, in row-major order.
  bool is_filled = false;
};

/// The loop over a stencil's taps along the axes [Axis, End), in row-major order.
///
/// take(tap) gives the result for one tap. combine(axis, k, sum, result) adds the result for
/// index k of an axis to the sum for those before it.
template <int Axis, int End, class Stencil, class TapType, class Take, class Combine>
BATTEN_INLINE auto visit_taps(const Stencil& stencil, const TapType& tap, Take take,
                              Combine combine) {
  if constexpr (Axis == End) {
    return take(tap);
  } else {
    constexpr int kTaps = Stencil::Variant::kTaps;
    const int count = Axis < stencil.first_axis() ? 1 : kTaps;
    decltype(take(tap)) sum{};
    BATTEN_UNROLL_BY(Axis < Stencil::kFirstUnrolledAxis ? 1 : kTaps)
    for (int k = 0; k < kTaps; ++k) {
      if (k == count) break;
      TapType next = tap;
      next.address += stencil.offset(Axis, k);
      next.index[Axis] = k;
      next.number = tap.number * kTaps + k;
      next.is_filled = tap.is_filled || stencil.is_filled(Axis, k);
      combine(Axis, k, sum, visit_taps<Axis + 1, End>(stencil, next, take, combine));
    }
    return sum;
  }
}

/// Calls f(tap) for the first tap of each row. A row is the taps that differ only along the last
/// axis. `first` is the address of the stencil's first tap.
template <class Stencil, class Address, class F>
BATTEN_INLINE void for_each_row(const Stencil& stencil, Address first, F f) {
  constexpr int kAxes = Stencil::Variant::kAxes;
  struct Nothing {};
  const auto take = [&](const Tap<Address, kAxes>& tap) {
    f(tap);
    return Nothing{};
  };
  visit_taps<0, kAxes - 1>(stencil, Tap<Address, kAxes>{first}, take,
                           [](int, int, Nothing, Nothing) {});
}

/// The samples of the row that starts at `first`.
template <class Stencil, class T>
BATTEN_INLINE auto load_row(const Stencil& stencil, const T* first) {
  using V = typename Stencil::Variant;
  typename V::Row row;
  BATTEN_UNROLL
  for (int k = 0; k < V::kTaps; ++k)
    row[k] = load<T, typename V::Real>(reinterpret_cast<const std::byte*>(first),
                                       stencil.offset(V::kAxes - 1, k));
  return row;
}

/// The row with cval in place of its filled taps, which are all of them if `is_filled`.
template <class Stencil, class Row, class Real>
BATTEN_INLINE Row with_cval(const Stencil& stencil, Row row, bool is_filled, Real cval) {
  using V = typename Stencil::Variant;
  BATTEN_UNROLL
  for (int k = 0; k < V::kTaps; ++k)
    row[k] = is_filled || stencil.is_filled(V::kAxes - 1, k) ? cval : row[k];
  return row;
}

}  // namespace batten::detail::ndimage
