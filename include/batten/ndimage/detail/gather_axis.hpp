// From a position along one axis to its first tap. Users' kernels compile this with no special
// flag.
#pragma once

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <cstdint>

#include <batten/core/detail/bits.hpp>
#include <batten/ndimage/detail/boundary.hpp>
#include <batten/ndimage/detail/bspline.hpp>
#include <batten/ndimage/detail/variant.hpp>

namespace batten::detail::ndimage {

/// A position along one axis of a gather's input.
template <class V>
struct AxisLocation {
  typename V::Int first_tap;
  typename V::Real past_knot;  ///< What weights_past_knot takes.
  bool is_interior;            ///< Whether the axis has every tap.
};

/// The positions whose taps all exist, and which one sum turns into a tap and a fraction.
///
/// Between 2^Bits and 2^(Bits + 1), the leading Bits bits of a double's fraction field hold its
/// whole part. A GPU reads them off much faster than it compares, rounds and converts.
template <int Bits>
class InteriorRange {
 public:
  InteriorRange() = default;

  /// The first tap is `shift` past a position's knot, and is from `begin` to below `end`.
  InteriorRange(double shift, Index begin, Index end) : bias_(kPower + shift) {
    constexpr Index kMost = Index{1} << std::min(Bits, 31);
    begin_ = static_cast<std::uint32_t>(std::min(begin, kMost));
    count_ = static_cast<std::uint32_t>(std::clamp<Index>(end, begin_, kMost)) - begin_;
  }

  [[nodiscard]] BATTEN_INLINE double shift() const { return bias_ - kPower; }
  [[nodiscard]] BATTEN_INLINE double first_knot() const { return begin_ - shift(); }
  [[nodiscard]] BATTEN_INLINE double knot_count() const { return count_; }

  /// Any x will do, but the result means nothing else unless it is_interior.
  template <class V>
  [[nodiscard]] BATTEN_INLINE AxisLocation<V> locate(double x) const {
    using Int = typename V::Int;
    constexpr auto kHighWord = std::uint32_t{kExponentBias + Bits} << 20U;
    const double sum = sum_rounded_down(before_rounding(V::kOrder, x), bias_);
    const auto low = static_cast<std::uint32_t>(bits_of(sum));
    const auto high = static_cast<std::uint32_t>(bits_of(sum) >> 32U) - kHighWord;
    if constexpr (Bits == kFractionBits) {
      return {static_cast<Int>(low), static_cast<typename V::Real>(x - (sum - bias_)),
              high == 0 && low - begin_ < count_};
    } else {
      static_assert(Bits == 20, "the whole part fills the high word");
      const float one_to_two = float_from(0x3f800000 + (low >> 9U));
      return {static_cast<Int>(high), one_to_two - (V::kOrder % 2 == 1 ? 1 : 1.5F),
              high - begin_ < count_};
    }
  }

 private:
  static constexpr auto kPower = static_cast<double>(Index{1} << Bits);

  double bias_;
  std::uint32_t begin_;
  std::uint32_t count_;
};

/// An interpolated axis of a gather's input, with what its order and mode imply.
struct GatherAxis : InputAxis {
  GatherAxis() = default;

  /// Under grid_constant, `may_skip_filled` lets cval stand for a sum whose taps are all cval.
  GatherAxis(const InputAxis& axis, int order, Mode mode, bool may_skip_filled)
      : InputAxis(axis), period(period_of(mode, last + 1)) {
    if (mode == Mode::constant || (mode == Mode::grid_constant && may_skip_filled)) {
      const int reach = mode == Mode::constant ? 0 : order / 2 + 1;
      lowest = -reach - pad;
      highest = last + reach - pad;
    }
    // The interior of a block in two pieces is in the longer one.
    const auto seam_in_block = static_cast<Index>(seam - cut_before);
    const bool is_before = 2 * seam_in_block >= length;
    // The end samples at order 0 are also nearest to positions that are outside.
    const Index margin = order == 0 ? 1 : 0;
    const Index begin = (is_before ? 0 : seam_in_block) + margin;
    const Index end = (is_before ? seam_in_block : length) - order - margin;
    const int taps_before_knot = order / 2;
    const double shift = pad - taps_before_knot - (is_before ? cut_before : cut_after);
    float_interior = {shift, begin, end};
    double_interior = {shift, begin, end};
    const bool is_whole = last == static_cast<double>(length - 1) && cut_after == 0;
    const bool mirrors = order == 1 && tap_extension(mode) == Extension::whole_sample;
    has_interior_last = is_whole && (is_lone(mode) || (mirrors && length > 1));
  }

  double lowest = -DBL_MAX;  ///< The value is simply cval unless a position is between these.
  double highest = DBL_MAX;
  Period period;
  InteriorRange<20> float_interior;
  InteriorRange<kFractionBits> double_interior;

  /// Whether a position on the last sample counts as in the interior. Clipping and short axes put
  /// many there. If the tap past that sample is mirrored, a line has the taps and weights of its
  /// last piece's far end.
  bool has_interior_last;

  /// Whether every tap is the one sample, wherever it seems to be.
  [[nodiscard]] BATTEN_INLINE bool is_lone(Mode mode) const {
    return length == 1 && pitch == 0 && mode != Mode::grid_constant;
  }

  /// Whether the value at x is other than simply cval.
  [[nodiscard]] BATTEN_INLINE bool reaches(double x) const { return x >= lowest && x <= highest; }

  /// The first try for any x, which finds most of the interior.
  template <class V>
  [[nodiscard]] BATTEN_INLINE AxisLocation<V> locate_quickly(double x) const {
    if constexpr (sizeof(typename V::Real) == sizeof(float)) {
      return float_interior.locate<V>(x);
    } else {
      return double_interior.locate<V>(x);
    }
  }

  /// The second try, which also finds what folds into the interior. It calls no function, since a
  /// call would cost the loop around it many of a GPU's registers.
  template <class V>
  [[nodiscard]] BATTEN_INLINE AxisLocation<V> locate_in_interior(double x, Mode mode) const {
    const bool folds = period.length() != 0 && !keeps_direction<V>(mode);
    if (folds && !holds(x) && std::fabs(x) <= Period::kFarthest)
      x = fold_periodic(x, last + 1, mode, period);
    if (!has_interior_last || x != last) return double_interior.locate<V>(x);
    if (length == 1) return {0, 0, true};
    return {static_cast<typename V::Int>(length) - 2, 1, true};
  }

  /// For any x that the axis reaches.
  template <class V>
  [[nodiscard]] BATTEN_INLINE AxisLocation<V> locate_anywhere(double x, Mode mode) const {
    using Int = typename V::Int;
    x = in_block(folded<V>(x + real_pad, mode));
    double knot = knot_of<V::kOrder>(x);
    // A line's slope at its last sample is that of its last piece.
    if (V::kWithSlopes && V::kOrder == 1 && x == last && x > 0) knot -= 1;
    const Int first = static_cast<Int>(knot) - V::kOrder / 2;
    return {first, static_cast<typename V::Real>(x - knot),
            first >= 0 && first < static_cast<Int>(length) - V::kOrder};
  }

 private:
  /// A reflection would turn a slope round, so a gradient leaves reflecting to its taps.
  template <class V>
  BATTEN_INLINE static bool keeps_direction(Mode mode) {
    return V::kWithSlopes && mode != Mode::wrap && mode != Mode::grid_wrap;
  }

  /// x is finite, and on the padded axis.
  template <class V>
  [[nodiscard]] BATTEN_INLINE double folded(double x, Mode mode) const {
    if (holds(x)) return x;
    if (period.length() != 0 && keeps_direction<V>(mode))
      return exact_remainder(x, period.length());
    return fold_outside(x, static_cast<Index>(last) + 1, mode);
  }

  BATTEN_COLD static double exact_remainder(double x, double divisor) {
    return std::fmod(x, divisor);
  }
};

}  // namespace batten::detail::ndimage
