#pragma once

#include <array>
#include <cmath>
#include <cstddef>

namespace batten::reference::detail {

/// The prolate spheroidal function of order 0 and bandwidth c, scaled to 1 at 0.
///
/// It is the even solution of ((1 - x^2) f')' + (chi - c^2 x^2) f = 0 that is finite at 1 and has
/// the least chi. This sums its power series in t = 1 - x.
class Prolate {
 public:
  /// The series' slope at x = 0 changes sign once as chi goes from 0 to c.
  explicit Prolate(long double c) {
    long double low = 0;
    long double high = c;
    for (int halving = 0; halving < 70; ++halving) {
      const long double chi = (low + high) / 2;
      expand(c * c, chi);
      long double slope = 0;
      for (std::size_t k = 0; k < terms_.size(); ++k) slope += k * terms_[k];
      (slope > 0 ? low : high) = chi;
    }
    peak_ = sum(1);
  }

  /// For x from -1 to 1.
  double operator()(double x) const { return static_cast<double>(sum(1 - std::abs(x)) / peak_); }

 private:
  void expand(long double square, long double chi) {
    for (std::size_t k = 0; k + 1 < terms_.size(); ++k) {
      const auto back = [&](std::size_t steps) { return k >= steps ? terms_[k - steps] : 0; };
      terms_[k + 1] = ((k * (k + 1) + square - chi) * back(0) - square * (2 * back(1) - back(2))) /
                      (2 * (k + 1) * (k + 1));
    }
  }

  [[nodiscard]] long double sum(long double t) const {
    long double total = 0;
    for (std::size_t k = terms_.size(); k > 0; --k) total = total * t + terms_[k - 1];
    return total;
  }

  std::array<long double, 120> terms_{1};
  long double peak_ = 1;
};

}  // namespace batten::reference::detail
