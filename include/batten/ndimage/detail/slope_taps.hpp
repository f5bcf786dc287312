// The taps along one axis with their derivatives. Users' kernels compile this with no special flag.
#pragma once

#include <cmath>
#include <cstddef>

#include <batten/ndimage/detail/boundary.hpp>

// NOLINTBEGIN(modernize-avoid-c-arrays)
namespace batten::detail::ndimage {

/// What a Spline holds: from order 2 up its padded coefficients, and else its input.
struct SplineSamples {
  const std::byte* data;
  PerAxis<InputAxis> axes;
  Mode mode;
  double cval;
};

template <int Order, class Real>
struct SlopeTaps {
  Index offsets[Order + 1];  ///< In elements. A filled tap's is 0.
  Real weights[Order + 1];
  Real slopes[Order + 1];
  unsigned filled;

  [[nodiscard]] BATTEN_INLINE bool is_filled(int k) const { return ((filled >> k) & 1U) != 0; }

  /// False if the value at x is simply cval. The taps are then of no use.
  BATTEN_INLINE bool place(const InputAxis& axis, Mode mode, double x) {
    if (axis.gives_cval(x, mode)) return false;
    // A symmetric spline is taken where x lies, since folding x would turn the slope round.
    const bool is_symmetric =
        mode == Mode::mirror || mode == Mode::reflect || mode == Mode::grid_mirror;
    if (Order == 0 || !is_symmetric || std::fabs(x) > 0x1p52) x = axis.locate(x, mode);
    double knot = std::floor(Order % 2 == 1 ? x : x + 0.5);
    // A line's slope at its last sample is that of its last piece.
    if (Order == 1 && x == axis.last && x > 0) knot -= 1;
    weigh(static_cast<Real>(x - knot + (Order % 2 == 1 ? 0 : 0.5)));
    filled = 0;
    BATTEN_UNROLL
    for (int k = 0; k <= Order; ++k) {
      const Index i =
          extend(static_cast<Index>(knot) - Order / 2 + k, axis.length, tap_extension(mode));
      offsets[k] = i == kFilled ? 0 : i * axis.pitch;
      filled |= i == kFilled ? 1U << k : 0U;
    }
    return true;
  }

 private:
  /// Raises the degree one at a time, for a position t into its piece. The slopes of a degree are
  /// the differences of the weights of the one below.
  BATTEN_INLINE void weigh(Real t) {
    weights[0] = 1;
    slopes[0] = 0;
    BATTEN_UNROLL
    for (int degree = 1; degree <= Order; ++degree) {
      Real before = 0;
      BATTEN_UNROLL
      for (int k = 0; k <= degree; ++k) {
        const Real own = k < degree ? weights[k] : 0;
        weights[k] =
            ((t + static_cast<Real>(degree - k)) * before + (static_cast<Real>(k + 1) - t) * own) *
            (1 / static_cast<Real>(degree));
        slopes[k] = before - own;
        before = own;
      }
    }
  }
};

}  // namespace batten::detail::ndimage
// NOLINTEND(modernize-avoid-c-arrays)
