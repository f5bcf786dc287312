// A spline's value and gradient, inside your own CUDA kernel or CPU loop.
#pragma once

#include <batten/core/detail/element.hpp>
#include <batten/ndimage/detail/slope_taps.hpp>

// Device code can use std::array only with a compiler flag, which users should not need.
// NOLINTBEGIN(modernize-avoid-c-arrays)
namespace batten {

/// What Spline::view gives. Pass it to a kernel by value. It reads the memory of its Spline, which
/// must outlive it, so it works on the device if that Spline's executor is a CUDA one, and else on
/// the host. It computes in Real, from values of the type Stored, which below order 2 is the
/// input's.
template <int Rank, int Order, class Real = double, class Stored = Real>
class SplineView {
 public:
  using Position = double[Rank];
  using Gradient = Real[Rank];

  /// The value at a position in index units, with the Spline's mode and cval.
  [[nodiscard]] BATTEN_INLINE Real value(const Position& position) const {
    Gradient unused;
    return value(position, unused);
  }

  /// Also sets the derivative along each axis. It is 0 outside the input under `constant`.
  BATTEN_INLINE Real value(const Position& position, Gradient& gradient) const {
    Taps taps[Rank];
    bool inside = true;
    BATTEN_UNROLL
    for (int r = 0; r < Rank; ++r) inside = inside && taps[r].place(axes_[r], mode_, position[r]);
    const Sums sums = inside ? sum_from<0>(taps, 0, false) : Sums{cval_, {}};
    BATTEN_UNROLL
    for (int r = 0; r < Rank; ++r) gradient[r] = sums.slopes[r];
    return sums.value;
  }

 private:
  template <detail::Element T>
  friend class Spline;

  using Taps = detail::ndimage::SlopeTaps<Order, Real>;

  struct Sums {
    Real value;
    Real slopes[Rank];
  };

  explicit SplineView(const detail::ndimage::SplineSamples& samples)
      : data_(reinterpret_cast<const Stored*>(samples.data)),
        mode_(samples.mode),
        cval_(static_cast<Real>(samples.cval)) {
    for (int r = 0; r < Rank; ++r) axes_[r] = samples.axes[r];
  }

  /// Interpolates along the axes from Axis on.
  template <int Axis>
  [[nodiscard]] BATTEN_INLINE Sums sum_from(const Taps (&taps)[Rank], Index offset,
                                            bool filled) const {
    Sums sums{};
    if constexpr (Axis == Rank) {
      sums.value = filled ? cval_ : static_cast<Real>(data_[offset]);
    } else {
      const Taps& own = taps[Axis];
      BATTEN_UNROLL
      for (int k = 0; k <= Order; ++k) {
        const Sums inner =
            sum_from<Axis + 1>(taps, offset + own.offsets[k], filled || own.is_filled(k));
        sums.value += own.weights[k] * inner.value;
        if constexpr (Order > 0) sums.slopes[Axis] += own.slopes[k] * inner.value;
        BATTEN_UNROLL
        for (int r = Axis + 1; r < Rank; ++r) sums.slopes[r] += own.weights[k] * inner.slopes[r];
      }
    }
    return sums;
  }

  const Stored* data_;
  detail::ndimage::InputAxis axes_[Rank];
  Mode mode_;
  Real cval_;
};

}  // namespace batten
// NOLINTEND(modernize-avoid-c-arrays)
