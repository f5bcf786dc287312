// The bell that spreads a point over Width cells of the fine grid, and its Fourier transform.
#pragma once

#include <array>
#include <cstddef>
#include <type_traits>

#include <batten/core/detail/portable.hpp>

namespace batten::detail::nufft {

/// The widths that are compiled. In a NUFFT, the grid's fineness makes up for those in between. Any
/// narrower kernel also fits in one of them, between equal numbers of zero taps.
template <class Real>
inline constexpr auto kKernelWidths = [] {
  if constexpr (std::is_same_v<Real, float>) {
    return std::array{4, 6, 7};
  } else {
    return std::array{4, 6, 7, 10, 13, 15, 16};
  }
}();

/// The terms of each of a tap's two polynomials.
constexpr int terms_for(int width) { return (width + 3) / 2; }

/// A point is `fraction` of a cell past the place where its first tap enters the bell. With
/// t = 2 fraction - 1, tap k weighs even(t^2) + t odd(t^2), and its mirror image the difference.
template <class Real>
struct KernelTable {
  static constexpr int kWidest = kKernelWidths<Real>.back();
  using Coefficients = std::array<std::array<Real, (kWidest + 1) / 2>, terms_for(kWidest)>;

  Coefficients even;  ///< By term, from the highest, and then by tap.
  Coefficients odd;

  template <int Width>
  [[nodiscard]] BATTEN_INLINE std::array<Real, Width> weights(Real t) const {
    constexpr int kPairs = (Width + 1) / 2;
    const Real square = t * t;
    auto sums = even[0];
    auto differences = odd[0];
    BATTEN_UNROLL
    for (int term = 1; term < terms_for(Width); ++term) {
      BATTEN_UNROLL
      for (int k = 0; k < kPairs; ++k) {
        sums[k] = sums[k] * square + even[term][k];
        differences[k] = differences[k] * square + odd[term][k];
      }
    }
    std::array<Real, Width> taps;
    BATTEN_UNROLL
    for (int k = 0; k < kPairs; ++k) {
      taps[Width - 1 - k] = sums[k] - t * differences[k];
      taps[k] = sums[k] + t * differences[k];
    }
    return taps;
  }
};

/// The bell's transform, as a Chebyshev series in the square of the frequency.
struct KernelSpectrum {
  static constexpr int kTerms = 20;

  std::array<double, kTerms> series;
  double band;  ///< The greatest frequency that it covers, in radians a cell.

  /// Each sum is one long chain, so a CPU is much faster with several at once.
  template <std::size_t N>
  [[nodiscard]] BATTEN_INLINE std::array<double, N> at(std::array<double, N> frequencies) const {
    std::array<double, N> x;
    for (std::size_t i = 0; i < N; ++i)
      x[i] = 2 * (frequencies[i] / band) * (frequencies[i] / band) - 1;
    std::array<double, N> next{};
    std::array<double, N> after{};
    for (int k = kTerms - 1; k > 0; --k) {
      for (std::size_t i = 0; i < N; ++i) {
        const double own = series[k] + 2 * x[i] * next[i] - after[i];
        after[i] = next[i];
        next[i] = own;
      }
    }
    for (std::size_t i = 0; i < N; ++i) next[i] = series[0] + x[i] * next[i] - after[i];
    return next;
  }

  [[nodiscard]] BATTEN_INLINE double at(double frequency) const {
    return at(std::array{frequency})[0];
  }
};

}  // namespace batten::detail::nufft
