// The not-a-knot cubic spline, as a sum of B-splines that have no knot at the second point or at
// the last but one.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <iterator>
#include <limits>
#include <utility>
#include <vector>

#include <batten/reference/grid.hpp>

namespace batten::reference::detail {

class NotAKnotSpline {
 public:
  /// Through four or more points, with x rising strictly. It is NaN if any y is not finite.
  NotAKnotSpline(const std::vector<double>& x, std::vector<double> y)
      : coefficients_(std::move(y)) {
    knots_.assign(4, x.front());
    for (Index i = 2; i + 2 < std::ssize(x); ++i) knots_.push_back(x[i]);
    knots_.resize(knots_.size() + 4, x.back());
    if (std::ranges::all_of(coefficients_, [](double value) { return std::isfinite(value); })) {
      solve(x);
    } else {
      std::ranges::fill(coefficients_, std::numeric_limits<double>::quiet_NaN());
    }
  }

  /// x must be within the points' range.
  [[nodiscard]] double operator()(double x) const {
    const Index first = first_spline(x);
    double sum = 0;
    for (Index i = first; i < first + 4; ++i) sum += coefficients_[i] * spline(i, 3, x, first + 3);
    return sum;
  }

 private:
  /// The first of the four B-splines that reach x.
  [[nodiscard]] Index first_spline(double x) const {
    const auto inner = knots_.begin() + 4;
    return std::upper_bound(inner, knots_.end() - 4, x) - inner;
  }

  /// B-spline i at an x between the knots `span` and span + 1, by the Cox-de Boor recursion.
  [[nodiscard]] double spline(Index i, int degree, double x, Index span) const {
    if (span < i || span > i + degree) return 0;
    if (degree == 0) return 1;
    const auto ramp = [&](Index from, Index to, Index lower) {
      const double value = spline(lower, degree - 1, x, span);
      return value == 0 ? 0 : (x - knots_[from]) / (knots_[to] - knots_[from]) * value;
    };
    return ramp(i, i + degree, i) + ramp(i + degree + 1, i + 1, i + 1);
  }

  /// Turns the values at x into coefficients. The matrix has three diagonals on each side and is
  /// totally positive, so Gaussian elimination needs no pivoting.
  void solve(const std::vector<double>& x) {
    const Index n = std::ssize(x);
    std::vector<std::array<double, 7>> band(x.size());
    const auto entry = [&](Index i, Index j) -> double& { return band[i][j - i + 3]; };
    const auto band_end = [&](Index i) { return std::min(i + 4, n); };
    for (Index i = 0; i < n; ++i) {
      const Index first = first_spline(x[i]);
      for (Index j = first; j < first + 4; ++j) entry(i, j) = spline(j, 3, x[i], first + 3);
    }
    for (Index k = 0; k < n; ++k) {
      for (Index i = k + 1; i < band_end(k); ++i) {
        const double factor = entry(i, k) / entry(k, k);
        for (Index j = k; j < band_end(k); ++j) entry(i, j) -= factor * entry(k, j);
        coefficients_[i] -= factor * coefficients_[k];
      }
    }
    for (Index i = n - 1; i >= 0; --i) {
      for (Index j = i + 1; j < band_end(i); ++j) {
        coefficients_[i] -= entry(i, j) * coefficients_[j];
      }
      coefficients_[i] /= entry(i, i);
    }
  }

  std::vector<double> knots_;
  std::vector<double> coefficients_;
};

}  // namespace batten::reference::detail
