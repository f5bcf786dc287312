// What each mode does past the ends of an axis of n >= 1 samples. It acts twice: a position is
// folded towards the axis, and then each tap that still falls outside is given a sample.
//
// The folds round as SciPy's do, so their operations cannot be reordered.
#pragma once

#include <algorithm>
#include <cmath>
#include <optional>

#include <batten/core/shape.hpp>
#include <batten/ndimage/options.hpp>

namespace batten::reference::detail {

/// x less its whole periods, with the sign of x.
[[nodiscard]] inline double drop_periods(double x, double period) {
  return x - period * std::trunc(x / period);
}

[[nodiscard]] inline double fold_mirror(double x, double n) {
  const double period = 2 * n - 2;
  const double rest = drop_periods(std::abs(x), period);
  return rest >= (x < 0 ? n - 1 : n) ? period - rest : rest;
}

[[nodiscard]] inline double fold_reflect(double x, double n) {
  const double period = 2 * n;
  if (x < 0) {
    const double rest = x < -period ? drop_periods(x, period) : x;
    return rest < -n ? rest + period : std::max(-rest, 1e-15) - 1;
  }
  const double rest = drop_periods(x, period);
  return rest >= n ? (period - rest) - 1 : rest;
}

[[nodiscard]] inline double fold_wrap(double x, double n) {
  const double period = n - 1;
  return x < 0 ? x + period * (std::trunc(-x / period) + 1) : drop_periods(x, period);
}

[[nodiscard]] inline double fold_grid_wrap(double x, double n) {
  return x < 0 ? x + n * (std::trunc((-1 - x) / n) + 1) : drop_periods(x, n);
}

/// Where the spline is evaluated for the position x, or nothing if the result is cval.
[[nodiscard]] inline std::optional<double> fold(double x, Index extent, Mode mode) {
  const auto n = static_cast<double>(extent);
  if (!std::isfinite(x)) return std::nullopt;
  if (x >= 0 && x <= n - 1) return x;
  if (mode == Mode::constant) return std::nullopt;
  if (mode == Mode::grid_constant || mode == Mode::nearest) return x;
  if (extent == 1) return 0.0;
  switch (mode) {
    case Mode::mirror: return fold_mirror(x, n);
    case Mode::wrap: return fold_wrap(x, n);
    case Mode::grid_wrap: return fold_grid_wrap(x, n);
    default: return fold_reflect(x, n);
  }
}

[[nodiscard]] inline Index modulo(Index i, Index period) { return (i % period + period) % period; }

/// The sample that the prefilter takes to be at i, which may be outside the axis.
[[nodiscard]] inline Index filter_index(Index i, Index n, Mode mode) {
  if (n == 1) return 0;
  if (mode == Mode::grid_wrap) return modulo(i, n);
  if (mode == Mode::reflect || mode == Mode::grid_mirror || mode == Mode::nearest) {
    const Index rest = modulo(i, 2 * n);
    return rest < n ? rest : 2 * n - 1 - rest;
  }
  const Index rest = modulo(i, 2 * n - 2);
  return rest < n ? rest : 2 * n - 2 - rest;
}

/// Stands for the index of a tap that reads cval.
inline constexpr Index kOutside = -1;

/// The sample that a tap at i reads, or kOutside.
[[nodiscard]] inline Index tap_index(Index i, Index n, Mode mode) {
  if (i >= 0 && i < n) return i;
  if (mode == Mode::grid_constant) return kOutside;
  if (mode == Mode::nearest) return i < 0 ? 0 : n - 1;
  return filter_index(i, n, mode);
}

}  // namespace batten::reference::detail
