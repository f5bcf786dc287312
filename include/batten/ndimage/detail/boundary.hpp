// What lies past the ends of an axis. SciPy first folds a position into the axis, and then extends
// the indices of its taps. The two rules differ, and the prefilter has a third.
#pragma once

#include <cmath>
#include <cstdint>
#include <limits>

#include <batten/core/detail/portable.hpp>
#include <batten/ndimage/options.hpp>

namespace batten::detail {

enum class Extension : std::uint8_t {
  whole_sample,  ///< Symmetric about the end samples.
  half_sample,   ///< Symmetric about points half a sample past the ends.
  periodic,
  clamp,
  fill,  ///< cval
};

/// The index of a sample that is cval.
inline constexpr Index kFilled = -1;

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
BATTEN_INLINE Index extend(Index i, Index n, Extension rule) {
  if (i >= 0 && i < n) return i;
  if (rule == Extension::fill) return kFilled;
  if (rule == Extension::clamp || n == 1) return i < 0 ? 0 : n - 1;
  const Index repeated = rule == Extension::half_sample ? 1 : 0;
  const Index period = rule == Extension::periodic ? n : 2 * (n - 1 + repeated);
  i += i < 0 ? period : 0;
  i -= i >= period ? period : 0;
  if (i < 0 || i >= period) i = floor_modulo(i, period);
  return i < n ? i : period - repeated - i;
}

/// The largest multiple of `period` up to x, as SciPy computes it.
BATTEN_INLINE double whole_periods(double x, double period) {
  return unfused_product(period, std::trunc(x / period));
}

// These fold an x outside [0, n - 1], for n > 1. Each rounding is SciPy's.

BATTEN_INLINE double fold_mirror(double x, double n) {
  const double period = 2 * n - 2;
  const double r = std::fabs(x) - whole_periods(std::fabs(x), period);
  return r >= (x < 0 ? n - 1 : n) ? period - r : r;
}

BATTEN_INLINE double fold_reflect(double x, double n) {
  const double period = 2 * n;
  if (x > 0) {
    const double r = x - whole_periods(x, period);
    return r >= n ? (period - r) - 1 : r;
  }
  const double r = x < -period ? x + whole_periods(-x, period) : x;
  return r < -n ? r + period : (-r > 1e-15 ? -r : 1e-15) - 1;
}

/// Under grid_wrap, a position is raised by a whole period only once it is below -1.
BATTEN_INLINE double fold_wrap(double x, double period, double margin) {
  if (x > 0) return x - whole_periods(x, period);
  return x + unfused_product(period, std::trunc((-margin - x) / period) + 1);
}

/// Folds a finite x outside [0, length - 1]. The result may still lie a little outside, or far
/// outside in modes that do not fold, but it always fits an Index.
BATTEN_COLD double fold_outside(double x, Index length, Mode mode) {
  constexpr double kFarthest = 0x1p62;
  const auto n = static_cast<double>(length);
  if (mode != Mode::nearest && mode != Mode::grid_constant) {
    if (length == 1) return 0;
    if (mode == Mode::mirror) {
      x = fold_mirror(x, n);
    } else if (mode == Mode::wrap || mode == Mode::grid_wrap) {
      x = mode == Mode::wrap ? fold_wrap(x, n - 1, 0) : fold_wrap(x, n, 1);
    } else {
      x = fold_reflect(x, n);
    }
  }
  return x > kFarthest ? kFarthest : (x > -kFarthest ? x : -kFarthest);
}

/// An interpolated axis of a kernel's input, which may be one block of a larger array.
struct InputAxis {
  InputAxis() = default;
  InputAxis(Index samples, int padding, Index step, Index first = 0)
      : length(samples + 2 * Index{padding}),
        last(static_cast<double>(length - 1)),
        origin(first),
        stride(step),
        pad(padding) {}

  Index length;  ///< Of the whole array's axis, with the pad.
  double last;   ///< length - 1
  Index origin;  ///< The index of the block's first element.
  Index stride;  ///< In bytes.
  int pad;       ///< At each end.

  [[nodiscard]] BATTEN_INLINE Index offset_of(Index i) const { return (i - origin) * stride; }

  /// Turns x into a position on the padded axis. False if the result there is simply cval.
  [[nodiscard]] BATTEN_INLINE bool locate(double& x, Mode mode) const {
    x += pad;
    if (x >= 0 && x <= last) return true;
    if (mode == Mode::constant || !(std::fabs(x) <= std::numeric_limits<double>::max())) {
      return false;
    }
    x = fold_outside(x, length, mode);
    return true;
  }
};

}  // namespace batten::detail
