// Judges a result against the reference's.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <limits>
#include <ostream>
#include <type_traits>

#include <batten/reference/convert.hpp>
#include <batten/reference/detail/bspline.hpp>
#include <batten/reference/grid.hpp>

namespace batten::reference {

/// How far an element may be from the float64 value `want`. By default it must be convert(want).
struct Tolerance {
  /// A floating-point element may be any value this near to want, rounded once into its type.
  double absolute = 0;
  /// Where want is this near to a half, an integer element may be either neighbour of that half.
  /// Beyond 2^39 or so, where `absolute` itself spans several integers, it may be any of them.
  double tie_window = 0;
  /// If positive, an integer element may be absolute + integer_steps from convert(want).
  int integer_steps = 0;
};

/// What batten promises for ndimage. `scale` is the largest magnitude in the input, the result and,
/// under grid_constant, cval. `rank` counts the interpolated axes.
[[nodiscard]] inline Tolerance ndimage_tolerance(double scale, int order, int rank,
                                                 bool allow_float32) {
  // The most that the prefilter of each order can amplify the values along one axis.
  constexpr std::array kAxisGain = {1.0, 1.0, 2.0, 3.0, 4.8, 7.5};
  detail::check_order(order);
  const double gain = std::pow(kAxisGain[static_cast<std::size_t>(order)], rank);
  const double relative =
      allow_float32 ? std::max(2e-5, 2e-7 * gain) : std::max(1e-12, 5e-16 * gain);
  return {.absolute = relative * scale,
          .tie_window = order >= 2 ? 1e-9 * scale : 0.0,
          .integer_steps = allow_float32 ? 1 : 0};
}

struct Comparison {
  /// The number of elements compared.
  Index count = 0;
  /// The number outside the tolerance.
  Index mismatches = 0;
  /// The number of integers that pass as the other neighbour of a half.
  Index ties = 0;
  /// The greatest distance from want, or for integers from convert(want). It is infinite if a NaN
  /// is on one side only.
  double max_error = 0;
  /// The row-major position of the first mismatch, or -1.
  Index first_mismatch = -1;

  [[nodiscard]] bool ok() const { return mismatches == 0; }
};

inline std::ostream& operator<<(std::ostream& stream, const Comparison& comparison) {
  stream << comparison.mismatches << " of " << comparison.count << " elements differ";
  if (!comparison.ok()) stream << ", the first at " << comparison.first_mismatch;
  if (comparison.ties > 0) stream << "; ties rounded the other way: " << comparison.ties;
  return stream << "; largest error " << comparison.max_error;
}

namespace detail {

struct Verdict {
  bool passes = true;
  bool tie = false;
  double error = 0;
};

/// Whether some value within `reach` of want converts to got. Conversion keeps order, so the two
/// ends decide.
template <class T>
[[nodiscard]] bool reachable(T got, double want, double reach) {
  using Ordered = std::conditional_t<std::is_integral_v<T>, T, double>;
  return static_cast<Ordered>(convert<T>(want - reach)) <= static_cast<Ordered>(got) &&
         static_cast<Ordered>(got) <= static_cast<Ordered>(convert<T>(want + reach));
}

template <class T>
[[nodiscard]] Verdict judge_integer(T got, double want, const Tolerance& tolerance) {
  const T nearest = convert<T>(want);
  if (got == nearest) return {};
  // Neighbouring 64-bit integers can be equal as doubles.
  const double error =
      std::max(1.0, std::abs(static_cast<double>(got) - static_cast<double>(nearest)));
  const bool tie = reachable(got, want, std::min(tolerance.tie_window, 0.5 + tolerance.absolute));
  const bool near =
      tolerance.integer_steps > 0 && error <= tolerance.absolute + tolerance.integer_steps;
  return {.passes = tie || near, .tie = tie, .error = error};
}

template <class T>
[[nodiscard]] Verdict judge_float(T got, double want, const Tolerance& tolerance) {
  const auto value = static_cast<double>(got);
  if (std::isnan(value) && std::isnan(want)) return {};
  if (std::isnan(value) || std::isnan(want)) {
    return {.passes = false, .error = std::numeric_limits<double>::infinity()};
  }
  const bool passes = reachable(got, want, tolerance.absolute);
  if (passes && std::isinf(value)) return {};
  return {.passes = passes, .error = std::abs(value - want)};
}

}  // namespace detail

/// Compares a real host array with the reference's result. NaN matches NaN, and an infinity matches
/// whatever converts to it. Throws InvalidArgument if the shapes differ.
template <ArrayLike C>
[[nodiscard]] Comparison compare(const C& got, const Grid& want, const Tolerance& tolerance = {}) {
  const auto found = detail::host_view(got);
  const View<const double> wanted = want.view();
  detail::require(found.shape() == want.shape, "shape " + to_string(found.shape()) +
                                                   " is not the expected " + to_string(want.shape));
  Comparison result;
  detail::for_each_index(want.shape, [&](const Shape& index) {
    const ElementOf<C> value = detail::element(found, index);
    detail::Verdict verdict;
    if constexpr (std::is_integral_v<ElementOf<C>>) {
      verdict = detail::judge_integer(value, detail::element(wanted, index), tolerance);
    } else {
      verdict = detail::judge_float(value, detail::element(wanted, index), tolerance);
    }
    if (!verdict.passes && result.ok()) result.first_mismatch = result.count;
    result.mismatches += verdict.passes ? 0 : 1;
    result.ties += verdict.tie ? 1 : 0;
    result.max_error = std::max(result.max_error, verdict.error);
    ++result.count;
  });
  return result;
}

}  // namespace batten::reference
