// A spline's value and gradient, inside your own CUDA kernel or CPU loop.
#pragma once

#include <cstddef>

#include <batten/core/detail/element.hpp>
#include <batten/ndimage/detail/sums.hpp>

// Device code can use std::array only with a compiler flag, which users should not need.
// NOLINTBEGIN(modernize-avoid-c-arrays)
namespace batten {
namespace detail::ndimage {

/// What a Spline holds: from order 2 up its padded coefficients, and else its input.
struct SplineSamples {
  const std::byte* data;
  SampleSpace space;
  double cval;
};

}  // namespace detail::ndimage

/// What Spline::view gives. Pass it to a kernel by value. It reads the memory of its Spline, which
/// must outlive it, so it works on the device if that Spline's executor is a CUDA one, and else on
/// the host. It computes in Real, from values of the type Stored, which below order 2 is the
/// input's.
template <int Rank, int Order, class Real = double, class Stored = Real>
class SplineView {
 public:
  using Position = double[Rank];  ///< A coordinate for each axis.
  using Gradient = Real[Rank];    ///< A derivative for each axis.

  /// The value at a position in index units, with the Spline's mode and cval.
  [[nodiscard]] BATTEN_INLINE Real value(const Position& position) const {
    return sums_at<false>(position).value;
  }

  /// Also sets the derivative along each axis. It is 0 outside the input under `constant`.
  BATTEN_INLINE Real value(const Position& position, Gradient& gradient) const {
    const auto sums = sums_at<(Order > 0)>(position);
    BATTEN_UNROLL
    for (int r = 0; r < Rank; ++r) gradient[r] = Order > 0 ? sums.slopes[r] : 0;
    return sums.value;
  }

 private:
  template <detail::Element T>
  friend class Spline;

  explicit SplineView(const detail::ndimage::SplineSamples& samples) : samples_(samples) {}

  template <bool WithSlopes>
  [[nodiscard]] BATTEN_INLINE auto sums_at(const Position& position) const {
    using Variant = detail::ndimage::Variant<Order, Rank, Real, WithSlopes, /*IsNarrow=*/false>;
    typename Variant::Position x;
    BATTEN_UNROLL
    for (int r = 0; r < Rank; ++r) x[r] = position[r];
    const auto cval = static_cast<Real>(samples_.cval);
    detail::ndimage::FoldedStencil<Variant> stencil;
    if (!stencil.place(samples_.space, x)) return detail::ndimage::constant_sums<Variant>(cval);
    return sum_samples(stencil, reinterpret_cast<const Stored*>(samples_.data), cval);
  }

  detail::ndimage::SplineSamples samples_;
};

}  // namespace batten
// NOLINTEND(modernize-avoid-c-arrays)
