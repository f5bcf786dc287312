#include "src/nufft/prolate.hpp"

#include <array>
#include <cmath>
#include <memory>
#include <numbers>
#include <tuple>
#include <utility>
#include <vector>

#include "src/core/caches.hpp"

namespace batten::detail::nufft {
namespace {

using Long = long double;
constexpr Long kPi = std::numbers::pi_v<Long>;

/// The function on [-1, 1] with the bandwidth c, scaled to 1 at 0.
class Prolate {
 public:
  /// Its coefficients in normalised even Legendre polynomials are the lowest eigenvector of a
  /// tridiagonal matrix. That eigenvalue is just under c - 3/4, and the next is near 5c.
  explicit Prolate(Long c) {
    Series diagonal{};
    Series beside{};
    for (int i = 0; i < kTerms; ++i) {
      const Long k = 2 * i;
      diagonal[i] =
          k * (k + 1) + c * c * (2 * k * (k + 1) - 1) / ((2 * k + 3) * (2 * k - 1)) - (c - 1);
      beside[i] = c * c * (k + 2) * (k + 1) / ((2 * k + 3) * std::sqrt((2 * k + 1) * (2 * k + 5)));
    }
    series_[0] = 1;
    for (int iteration = 0; iteration < kInverseIterations; ++iteration) solve(diagonal, beside);
    for (int i = 0; i < kTerms; ++i) series_[i] *= std::sqrt(Long{2} * i + 0.5L);
    const Long peak = (*this)(0);
    for (Long& term : series_) term /= peak;
  }

  Long operator()(Long x) const {
    Long sum = 0;
    Long before = 0;
    Long legendre = 1;
    for (int k = 0; k < 2 * kTerms; ++k) {
      if (k % 2 == 0) sum += series_[k / 2] * legendre;
      before = std::exchange(legendre, ((2 * k + 1) * x * legendre - k * before) / (k + 1));
    }
    return sum;
  }

  [[nodiscard]] Long integral() const { return 2 * series_[0]; }

 private:
  static constexpr int kTerms = 40;
  static constexpr int kInverseIterations = 12;
  using Series = std::array<Long, kTerms>;

  void solve(Series diagonal, const Series& beside) {
    for (int i = 1; i < kTerms; ++i) {
      const Long factor = beside[i - 1] / diagonal[i - 1];
      diagonal[i] -= factor * beside[i - 1];
      series_[i] -= factor * series_[i - 1];
    }
    Long next = 0;
    for (int i = kTerms - 1; i >= 0; --i)
      next = series_[i] = (series_[i] - beside[i] * next) / diagonal[i];
  }

  Series series_{};
};

/// The Chebyshev series that meets f at `count` Chebyshev points of [-1, 1].
template <class F>
std::vector<Long> chebyshev_series(int count, F f) {
  std::vector<Long> series(count);
  for (int j = 0; j < count; ++j) {
    const Long x = std::cos(kPi * (j + 0.5L) / count);
    const Long share = 2 * f(x) / count;
    Long before = x;
    Long chebyshev = 1;
    for (Long& term : series) {
      term += share * chebyshev;
      before = std::exchange(chebyshev, 2 * x * chebyshev - before);
    }
  }
  series[0] /= 2;
  return series;
}

/// The same polynomial in powers of x, from the lowest.
std::vector<Long> powers_of(const std::vector<Long>& series) {
  const std::size_t count = series.size();
  std::vector<Long> powers(count);
  std::vector<Long> before(count + 1);
  std::vector<Long> chebyshev(count + 1);
  before[1] = chebyshev[0] = 1;
  for (const Long term : series) {
    for (std::size_t i = 0; i < count; ++i) powers[i] += term * chebyshev[i];
    for (std::size_t i = 0; i <= count; ++i)
      before[i] = (i > 0 ? 2 * chebyshev[i - 1] : 0) - before[i];
    std::swap(before, chebyshev);
  }
  return powers;
}

template <class Real>
Kernel<Real> fit_kernel(int width, int taps, double oversampling) {
  // The band ends just short of the first alias of the highest mode.
  const Long bandwidth = kPi * width * (1 - 0.5L / oversampling) - 0.05L;
  const Prolate prolate(bandwidth);
  const Long half = width / 2.0L;
  Kernel<Real> kernel{};

  const int terms = terms_for(taps);
  const int zeros = (taps - width) / 2;
  for (int tap = 0; tap < (width + 1) / 2; ++tap) {
    const std::vector<Long> powers = powers_of(chebyshev_series(
        2 * terms, [&](Long t) { return prolate((tap + 1 - half - (t + 1) / 2) / half); }));
    for (std::size_t term = 0; term < static_cast<std::size_t>(terms); ++term) {
      kernel.table.even.at(terms - 1 - term).at(zeros + tap) = static_cast<Real>(powers[2 * term]);
      kernel.table.odd.at(terms - 1 - term).at(zeros + tap) =
          static_cast<Real>(powers[2 * term + 1]);
    }
  }

  kernel.spectrum.band = static_cast<double>(kPi / oversampling);
  const std::vector<Long> series = chebyshev_series(KernelSpectrum::kTerms, [&](Long x) {
    const Long frequency = kernel.spectrum.band * std::sqrt((x + 1) / 2);
    return half * prolate.integral() * prolate(frequency * half / bandwidth);
  });
  for (int k = 0; k < KernelSpectrum::kTerms; ++k)
    kernel.spectrum.series.at(k) = static_cast<double>(series[k]);
  return kernel;
}

}  // namespace

template <class Real>
Kernel<Real> make_kernel(int width, int taps, double oversampling) {
  constexpr Index kIdleKernels = 32;  // More than there are designs.
  using Cache = PlanCache<std::tuple<int, int, double>, const Kernel<Real>, kIdleKernels>;
  return *trimmed_cache<Cache>().get(-1, {width, taps, oversampling}, 1, [&] {
    return std::make_shared<Kernel<Real>>(fit_kernel<Real>(width, taps, oversampling));
  });
}

template Kernel<float> make_kernel(int, int, double);
template Kernel<double> make_kernel(int, int, double);

}  // namespace batten::detail::nufft
