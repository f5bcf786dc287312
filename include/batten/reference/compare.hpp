// Judges a result against the reference's.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <complex>
#include <cstddef>
#include <limits>
#include <ostream>
#include <type_traits>
#include <utility>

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
  /// This many units in the last place of want, as a double, are added to `absolute`.
  int ulps = 0;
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

/// What batten promises for RbfInterpolator. `scale` is the largest magnitude among the values and
/// the results, and `condition` is the condition number of the system.
[[nodiscard]] inline Tolerance rbf_tolerance(double scale, double condition) {
  detail::require(std::isfinite(condition), "the system is singular, so nothing is promised");
  return {.absolute = std::max(1e-8, 1e-15 * condition) * scale};
}

/// One element of a result, beside the wanted one.
struct Difference {
  Shape index;                ///< Where the element is.
  std::complex<double> got;   ///< Its value in the result.
  std::complex<double> want;  ///< Its wanted value.
};

/// Prints a difference, as in "at (2, 5): 17 in place of 16.25".
inline std::ostream& operator<<(std::ostream& stream, const Difference& difference) {
  const auto precision = stream.precision(std::numeric_limits<double>::max_digits10);
  stream << "at " << difference.index << ": ";
  if (difference.got.imag() == 0 && difference.want.imag() == 0) {
    stream << difference.got.real() << " in place of " << difference.want.real();
  } else {
    stream << difference.got << " in place of " << difference.want;
  }
  stream.precision(precision);
  return stream;
}

/// What compare() found.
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
  /// The mismatch with the greatest error, or if there is none, the match with the greatest.
  Difference worst{};

  /// Whether every element is within the tolerance.
  [[nodiscard]] bool ok() const { return mismatches == 0; }
};

/// Prints the counts and the largest error in one line. Print `worst` to see where it is.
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

template <class T>
[[nodiscard]] Verdict judge(T got, std::complex<double> want, const Tolerance& tolerance) {
  Tolerance widened = tolerance;
  if (const double size = std::abs(want); tolerance.ulps > 0 && std::isnormal(size))
    widened.absolute +=
        tolerance.ulps * std::ldexp(std::numeric_limits<double>::epsilon(), std::ilogb(size));
  if constexpr (batten::detail::kIsComplex<T>) {
    const Verdict real = judge_float(got.real(), want.real(), widened);
    const Verdict imag = judge_float(got.imag(), want.imag(), widened);
    return {.passes = real.passes && imag.passes, .error = std::hypot(real.error, imag.error)};
  } else if constexpr (std::is_integral_v<T>) {
    return judge_integer(got, want.real(), widened);
  } else {
    return judge_float(got, want.real(), widened);
  }
}

template <class Got, class Want>
[[nodiscard]] Comparison compare_views(const View<Got>& got, const View<Want>& want,
                                       const Tolerance& tolerance) {
  static_assert(batten::detail::kIsComplex<Got> || !batten::detail::kIsComplex<Want>,
                "batten: a real result cannot be compared with a complex one");
  require(got.shape() == want.shape(),
          "shape " + to_string(got.shape()) + " is not the expected " + to_string(want.shape()));
  Comparison result;
  std::pair worst{false, -1.0};  // Any mismatch is worse than any match.
  for_each_index(want.shape(), [&](const Shape& index) {
    const std::complex<double> wanted = widen(element(want, index));
    const Verdict verdict = judge(element(got, index), wanted, tolerance);
    if (const std::pair badness{!verdict.passes, verdict.error}; badness > worst) {
      worst = badness;
      result.worst = {index, widen(element(got, index)), wanted};
    }
    if (!verdict.passes && result.ok()) result.first_mismatch = result.count;
    result.mismatches += verdict.passes ? 0 : 1;
    result.ties += verdict.tie ? 1 : 0;
    result.max_error = std::max(result.max_error, verdict.error);
    ++result.count;
  });
  return result;
}

}  // namespace detail

/// Compares a result with the wanted one, element by element, and the parts of complex numbers one
/// by one. NaN matches NaN, and an infinity matches whatever converts to it. `want` is read as
/// float64. Throws InvalidArgument if the shapes differ.
template <ArrayLike Got, ArrayLike Want = Grid>
[[nodiscard]] Comparison compare(const Got& got, const Want& want,
                                 const Tolerance& tolerance = {}) {
  const auto& found = detail::on_host(got);
  const auto& wanted = detail::on_host(want);
  return detail::compare_views(batten::view(found), batten::view(wanted), tolerance);
}

/// |got - want| / |want| in the l2 norm, which is what a NUFFT's eps bounds. The elements pair up
/// in row-major order. Throws InvalidArgument if their numbers differ.
template <ArrayLike Got, ArrayLike Want>
[[nodiscard]] double relative_error(const Got& got, const Want& want) {
  const ComplexVector found = complex_vector(got);
  const ComplexVector wanted = complex_vector(want);
  detail::require(found.size() == wanted.size(), "the two vectors must have one length");
  double error = 0;
  double size = 0;
  for (std::size_t i = 0; i < wanted.size(); ++i) {
    error += std::norm(found[i] - wanted[i]);
    size += std::norm(wanted[i]);
  }
  return error == 0 ? 0 : std::sqrt(error / size);
}

/// The same, where `want` may be a list between braces.
template <class Real>
[[nodiscard]] double relative_error(const std::vector<std::complex<Real>>& got,
                                    const ComplexVector& want) {
  return relative_error(batten::view(got), batten::view(want));
}

}  // namespace batten::reference
