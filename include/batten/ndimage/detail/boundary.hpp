// What lies past the ends of an axis. SciPy first folds a position into the axis, and then extends
// the indices of its taps. The two rules differ, and the prefilter has a third.
#pragma once

#include <cmath>
#include <cstdint>

#include <batten/core/detail/element.hpp>
#include <batten/core/detail/portable.hpp>
#include <batten/ndimage/options.hpp>

namespace batten::detail::ndimage {

enum class Extension : std::uint8_t {
  whole_sample,  ///< Symmetric about the end samples.
  half_sample,   ///< Symmetric about points half a sample past the ends.
  periodic,
  clamp,
  fill,  ///< cval
};

/// The index of a sample that is cval.
inline constexpr int kFilled = -1;

BATTEN_INLINE Extension tap_extension(Mode mode) {
  if (mode == Mode::grid_constant) return Extension::fill;
  if (mode == Mode::nearest) return Extension::clamp;
  if (mode == Mode::grid_wrap) return Extension::periodic;
  if (mode == Mode::reflect || mode == Mode::grid_mirror) return Extension::half_sample;
  return Extension::whole_sample;
}

BATTEN_INLINE Extension prefilter_extension(Mode mode) {
  if (mode == Mode::grid_constant) return Extension::whole_sample;
  return mode == Mode::nearest ? Extension::half_sample : tap_extension(mode);
}

/// The prefilter cannot clamp or fill, so SciPy pads each end of an axis by this much instead.
constexpr int prefilter_pad(Mode mode) {
  return mode == Mode::nearest || mode == Mode::grid_constant ? 12 : 0;
}

BATTEN_COLD Index floor_modulo(Index i, Index period) {
  const Index remainder = i % period;
  return remainder < 0 ? remainder + period : remainder;
}

/// The index in [0, n) that stands for any index i, or kFilled.
template <class Int>
BATTEN_INLINE Int extend(Int i, Int n, Extension rule) {
  if (i >= 0 && i < n) return i;
  if (rule == Extension::fill) return kFilled;
  if (rule == Extension::clamp || n == 1) return i < 0 ? 0 : n - 1;
  const Int repeated = rule == Extension::half_sample ? 1 : 0;
  const Int period = rule == Extension::periodic ? n : 2 * (n - 1 + repeated);
  i += i < 0 ? period : 0;
  i -= i >= period ? period : 0;
  if (i < 0 || i >= period) i = static_cast<Int>(floor_modulo(i, period));
  return i < n ? i : period - repeated - i;
}

/// After how many samples the positions on an axis of n repeat, or 0 if they do not.
BATTEN_INLINE double period_of(Mode mode, double n) {
  if (mode == Mode::mirror) return 2 * n - 2;
  if (mode == Mode::wrap) return n - 1;
  if (n == 1) return 0;
  if (mode == Mode::grid_wrap) return n;
  return mode == Mode::reflect || mode == Mode::grid_mirror ? 2 * n : 0;
}

/// A period that counts by division, as SciPy does.
struct DividingPeriod {
  double samples;

  [[nodiscard]] BATTEN_INLINE double length() const { return samples; }
  [[nodiscard]] BATTEN_INLINE double count_in(double x) const { return std::trunc(x / samples); }
};

/// A period that gives the same counts with no division, for an x from -1 to kFarthest.
class Period {
 public:
  static constexpr double kFarthest = 0x1p40;

  Period() = default;

  /// The inverse is a little too small, so a first count is right or else one short.
  explicit Period(double samples)
      : samples_(samples), inverse_(samples > 0 ? (1 - 0x1p-50) / samples : 0) {}

  [[nodiscard]] BATTEN_INLINE double length() const { return samples_; }
  [[nodiscard]] BATTEN_INLINE double count_in(double x) const {
    const double count = std::trunc(x * inverse_);
    return x - count * samples_ < samples_ ? count : count + 1;
  }

 private:
  double samples_;
  double inverse_;
};

/// Folds an x outside [0, n - 1] under a mode that has a period. Each rounding is SciPy's.
template <class AnyPeriod>
BATTEN_INLINE double fold_periodic(double x, double n, Mode mode, const AnyPeriod& period) {
  const double length = period.length();
  // Under grid_wrap, a position is raised by a whole period only once it is below -1.
  const double count = period.count_in(mode == Mode::grid_wrap && x < 0 ? -1 - x : std::fabs(x));
  const double rest = std::fabs(x) - unfused_product(length, count);
  if (mode == Mode::mirror) return rest >= (x < 0 ? n - 1 : n) ? length - rest : rest;
  if (mode == Mode::wrap || mode == Mode::grid_wrap)
    return x > 0 ? rest : x + unfused_product(length, count + 1);
  if (x > 0) return rest >= n ? (length - rest) - 1 : rest;
  const double below = x < -length ? rest : -x;
  return below > n ? length - below : (below > 1e-15 ? below : 1e-15) - 1;
}

/// Brings a finite x outside [0, n - 1] to within 8 of that range, if the axis has no period.
BATTEN_INLINE double fold_aperiodic(double x, double n, Mode mode) {
  if (mode != Mode::nearest && mode != Mode::grid_constant) return 0;  // There is one sample.
  // This far out all taps are equal, and only the fraction can change how their sum rounds.
  const double fraction = x - std::floor(x);
  if (x < -8) return fraction - 8;
  return x > n + 7 ? fraction + (n + 6) : x;
}

/// The same under any mode.
BATTEN_COLD double fold_outside(double x, Index length, Mode mode) {
  const auto n = static_cast<double>(length);
  const DividingPeriod period{period_of(mode, n)};
  if (period.length() == 0) return fold_aperiodic(x, n, mode);
  x = fold_periodic(x, n, mode, period);
  if (x >= -2 && x <= n + 1) return x;
  // Above 2^53 the folds round by whole samples, and SciPy leaves the rest to the taps.
  const auto whole = static_cast<Index>(std::fmin(std::fmax(x, -0x1p62), 0x1p62));
  return static_cast<double>(extend(whole, length, tap_extension(mode)));
}

/// An interpolated axis of a kernel's input.
///
/// The input may be a block of a larger array, with the start of the axis cut off, or its middle.
/// Only positions know that: they are folded on the whole axis and then moved by whole samples,
/// which is exact. For all else the block is an array of its own, whose false ends are too far from
/// any position to matter.
struct InputAxis {
  InputAxis() = default;
  InputAxis(Index samples, int padding, Index byte_stride, ElementType type)
      : length(samples + 2 * Index{padding}),
        stride(byte_stride),
        pitch(byte_stride / size_of(type)),
        pad(padding),
        real_pad(padding),
        last(static_cast<double>(length - 1)) {}

  Index length;  ///< Of the block, with the pad.
  Index stride;  ///< In bytes.
  Index pitch;   ///< The same in elements.
  int pad;       ///< At each end.
  double real_pad;
  double last;  ///< The last index of the whole axis, with the pad.

  double seam = 0;        ///< Where the middle was cut out, on the whole axis.
  double cut_before = 0;  ///< How many samples are missing in front of a position before the seam,
  double cut_after = 0;   ///< and in front of any other.

  /// In bytes.
  [[nodiscard]] BATTEN_INLINE Index offset_of(Index i) const { return i * stride; }

  /// Where a folded position on the whole padded axis lies in the block.
  [[nodiscard]] BATTEN_INLINE double in_block(double x) const {
    return x - (x < seam ? cut_before : cut_after);
  }

  /// Whether a position on the padded axis needs no folding.
  [[nodiscard]] BATTEN_INLINE bool holds(double padded) const {
    return padded >= 0 && padded <= last;
  }

  /// Where x lies in the padded block. The value at x must not be simply cval.
  [[nodiscard]] BATTEN_INLINE double locate(double x, Mode mode) const {
    x += real_pad;
    return in_block(holds(x) ? x : fold_outside(x, static_cast<Index>(last) + 1, mode));
  }
};

}  // namespace batten::detail::ndimage
