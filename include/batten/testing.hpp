// GoogleTest matchers that hold a result to what batten promises for its operation. Link
// batten::reference and GTest::gmock.
//
//   const auto got = batten::zoom(executor, volume, 1.5, options);
//   const auto want = reference::zoom(reference::real_part(volume), 1.5, options);
//   EXPECT_THAT(got, matchers::matches_ndimage(want, volume, options));
//
// Each takes the wanted result first, from batten::reference or from the library that batten
// follows, and then whatever its tolerance depends on. Arrays may be of any kind, and an Array may
// be on a GPU. A matcher copies what it needs, and a failure says where the worst difference is.
#pragma once

#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>
#include <complex>
#include <limits>
#include <memory>
#include <ostream>
#include <string>
#include <type_traits>
#include <utility>

#include <batten/batten.hpp>
#include <batten/core/detail/message.hpp>
#include <batten/reference/compare.hpp>

namespace batten {

// NOLINTBEGIN(readability-identifier-naming): GoogleTest chooses this name.

/// Has GoogleTest print an array's type and shape.
template <class T>
void PrintTo(const View<T>& array, std::ostream* stream) {
  *stream << "an array of " << detail::name_of(detail::element_type_of<T>()) << " with shape "
          << array.shape();
}

template <class T>
void PrintTo(const Array<T>& array, std::ostream* stream) {
  PrintTo(array.view(), stream);
}

// NOLINTEND(readability-identifier-naming)

// Not batten::testing, which `using namespace batten` would confuse with GoogleTest's namespace.
namespace matchers {
namespace detail {

using batten::detail::message;

/// Keeps the wanted array. check(got, want, stream) says whether the two agree, and explains.
template <class T, class Check>
class ArrayMatcher {
 public:
  using is_gtest_matcher = void;

  ArrayMatcher(Array<T> want, std::string promise, Check check)
      : want_(std::make_shared<const Array<T>>(std::move(want))),
        promise_(std::move(promise)),
        check_(std::move(check)) {}

  // NOLINTBEGIN(readability-identifier-naming): GoogleTest chooses these names.
  template <ArrayLike Got>
  bool MatchAndExplain(const Got& got, std::ostream* stream) const {
    std::ostream nowhere(nullptr);
    std::ostream& explanation = stream != nullptr ? *stream : nowhere;
    const Shape shape = batten::view(got).shape();
    const bool is_flattened = want_->rank() == 1 && want_->size() == element_count(shape);
    if (shape == want_->shape() || is_flattened)
      return check_(got, batten::view(*want_, shape), explanation);
    explanation << "whose shape is not " << want_->shape();
    return false;
  }

  void DescribeTo(std::ostream* stream) const { *stream << "is " << promise_; }
  void DescribeNegationTo(std::ostream* stream) const { *stream << "is not " << promise_; }
  // NOLINTEND(readability-identifier-naming)

 private:
  std::shared_ptr<const Array<T>> want_;
  std::string promise_;
  Check check_;
};

template <ArrayLike Want, class Check>
[[nodiscard]] auto make_matcher(const Want& want, std::string promise, Check check) {
  return ArrayMatcher(download(cpu(), reference::detail::on_host(want)), std::move(promise), check);
}

/// S in docs/promises.md.
template <ArrayLike... Arrays>
[[nodiscard]] double scale_of(const Arrays&... arrays) {
  return std::max({reference::largest_magnitude(arrays)...});
}

template <PointsLike Points>
[[nodiscard]] Index dimensions_of(const Points& points) {
  if constexpr (ArrayLike<Points>) {
    const Shape shape = batten::view(points).shape();
    return shape.size() == 2 ? shape[1] : 1;
  } else {
    return std::ssize(batten::detail::views_of(points));
  }
}

/// The magnitude of cval, if the call blends it with the samples.
template <class Options>
[[nodiscard]] double blended_cval(const Options& options) {
  double largest = 0;
  if constexpr (requires { options.channel_cvals; }) {
    for (const auto cval : options.channel_cvals) largest = std::max(largest, std::abs(cval));
    if (options.mode != Mode::grid_constant) return 0;
  } else if constexpr (requires { options.mode; }) {
    // In the filters, `constant` acts as `grid_constant`.
    const auto blends = [](Mode mode) {
      return mode == Mode::constant || mode == Mode::grid_constant;
    };
    bool does_blend = blends(options.mode);
    if constexpr (requires { options.axis_modes; }) {
      if (!options.axis_modes.empty()) does_blend = std::ranges::any_of(options.axis_modes, blends);
    }
    if (!does_blend) return 0;
  }
  if constexpr (requires { options.cval; }) largest = std::max(largest, std::abs(options.cval));
  return std::isfinite(largest) ? largest : 0;
}

/// The largest magnitude of an input, in the units of the call's result.
template <ArrayLike Input, class Options>
[[nodiscard]] double input_scale(const Input& input, const Options& options) {
  if constexpr (std::is_integral_v<ElementOf<Input>> && requires { options.unit_range; }) {
    if (options.unit_range)
      return scale_of(input) / static_cast<double>(std::numeric_limits<ElementOf<Input>>::max());
  }
  return scale_of(input);
}

/// The least relative tolerance, for calls that follow a library other than SciPy.
template <class Options>
[[nodiscard]] double least_tolerance(const Options& options) {
  if constexpr (requires { options.like; }) return options.like == SampleLike::itk ? 1e-8 : 0;
  return requires { options.unit_range; } || std::is_same_v<Options, BlockMeanOptions> ? 1e-11 : 0;
}

/// Integers are compared as they are, since doubles cannot tell all those of 64 bits apart.
template <class Got, class Want>
[[nodiscard]] bool are_identical(const Got& got, const Want& want) {
  if constexpr (std::is_integral_v<Got> && std::is_integral_v<Want>) {
    return std::cmp_equal(+got, +want);
  } else {
    const auto same = [](double a, double b) {
      const bool signs_agree = std::is_integral_v<Got> || std::signbit(a) == std::signbit(b);
      return (a == b && signs_agree) || (std::isnan(a) && std::isnan(b));
    };
    const std::complex<double> a = reference::detail::widen(got);
    const std::complex<double> b = reference::detail::widen(want);
    return same(a.real(), b.real()) && same(a.imag(), b.imag());
  }
}

template <ArrayLike Got, class Want>
bool check_identical(const Got& got, const View<Want>& want, std::ostream& explanation) {
  using reference::detail::element;
  using reference::detail::widen;
  const auto& on_host = reference::detail::on_host(got);
  const auto found = batten::view(on_host);
  Index count = 0;
  reference::Difference first;
  reference::detail::for_each_index(want.shape(), [&](const Shape& index) {
    if (are_identical(element(found, index), element(want, index)) || count++ > 0) return;
    first = {index, widen(element(found, index)), widen(element(want, index))};
  });
  if (count > 0) explanation << "where " << count << " elements differ, the first " << first;
  return count == 0;
}

/// ndimage_tolerance for the options of any call, on an input of that rank.
template <class Options>
[[nodiscard]] reference::Tolerance tolerance_for(const Options& options, int rank, double scale) {
  if constexpr (requires { options.batched; }) rank -= options.batched ? 1 : 0;
  if (!options.axes.empty()) rank = options.axes.size();
  if constexpr (requires { int{options.order}; }) {
    return reference::ndimage_tolerance(scale, options.order, rank, options.allow_float32);
  } else {
    // A filter or a mean has no gain, as at order 1, but its sums may fall on either side of a tie.
    return reference::ndimage_tolerance(scale, 2, 0, options.allow_float32);
  }
}

}  // namespace detail

/// Each element is within `tolerance` of the wanted one, as reference::compare judges it. In every
/// matcher, `want` has the result's shape or is that array flattened.
template <ArrayLike Want>
[[nodiscard]] auto is_within(const Want& want, const reference::Tolerance& tolerance) {
  return detail::make_matcher(
      want, detail::message("within ", tolerance.absolute, " of the reference"),
      [=](const auto& got, const auto& wanted, std::ostream& explanation) {
        const reference::Comparison comparison = reference::compare(got, wanted, tolerance);
        explanation << "where " << comparison << "; the worst is " << comparison.worst;
        return comparison.ok();
      });
}

/// Each element is exactly the wanted one, down to the sign of a zero. NaN matches NaN. This is the
/// promise of resize, preprocess and labels, and of the indices that a KDTree or a Delaunay gives.
template <ArrayLike Want>
[[nodiscard]] auto is_identical_to(const Want& want) {
  return detail::make_matcher(want, "identical to the reference",
                              [](const auto& got, const auto& wanted, std::ostream& explanation) {
                                return detail::check_identical(got, wanted, explanation);
                              });
}

/// The promise of zoom, shift, rotate, the warps, spline_filter, gaussian_filter, rescale_to and
/// the means. `input` and `options` are the call's. Integers are taken to be rounded, so under
/// SampleLike::itk, truncate `want` first.
template <ArrayLike Want, ArrayLike Input, class Options = SampleOptions>
[[nodiscard]] auto matches_ndimage(const Want& want, const Input& input,
                                   const Options& options = {}) {
  const double scale = std::max(
      {detail::scale_of(want), detail::input_scale(input, options), detail::blended_cval(options)});
  reference::Tolerance tolerance =
      detail::tolerance_for(options, batten::view(input).rank(), scale);
  tolerance.absolute = std::max(tolerance.absolute, detail::least_tolerance(options) * scale);
  return is_within(want, tolerance);
}

/// The promise of those calls' adjoints. `values` and `options` are the adjoint's.
template <ArrayLike Want, ArrayLike Values, class Options = SampleOptions>
[[nodiscard]] auto matches_adjoint(const Want& want, const Values& values,
                                   const Options& options = {}) {
  const double scale = detail::scale_of(want, values);
  reference::Tolerance tolerance = detail::tolerance_for(options, batten::view(want).rank(), scale);
  tolerance.absolute = std::max(tolerance.absolute, 1e-11 * scale);
  return is_within(want, tolerance);
}

/// The promise of griddata and its classes. `points`, `values` and `options` are the call's.
template <ArrayLike Want, PointsLike Points = CoordinateArrays, ArrayLike Values>
[[nodiscard]] auto matches_griddata(const Want& want, const Points& points, const Values& values,
                                    const GriddataOptions& options = {}) {
  double relative = detail::dimensions_of(points) > 3 ? 1e-10 : 1e-11;
  if (options.method == GriddataMethod::natural) relative = 1e-10;
  if (options.method == GriddataMethod::cubic) relative = 1e-9;
  return is_within(want, {.absolute = relative * detail::scale_of(values)});
}

/// The promise of interpn, RegularGridInterpolator, Curve, Surface and interp_columns, on
/// well-spaced knots. `values` are those that were fitted.
template <ArrayLike Want, ArrayLike Values>
[[nodiscard]] auto matches_spline(const Want& want, const Values& values) {
  return is_within(want, {.absolute = 1e-10 * detail::scale_of(want, values)});
}

/// The promise of RbfInterpolator. reference::rbf estimates the condition number of its system.
template <ArrayLike Want, ArrayLike Values>
[[nodiscard]] auto matches_rbf(const Want& want, const Values& values, double condition = 1) {
  return is_within(want, reference::rbf_tolerance(detail::scale_of(want, values), condition));
}

/// The promise of the distances that a KDTree gives: 4 units in the last place.
template <ArrayLike Want>
[[nodiscard]] auto matches_distances(const Want& want) {
  return is_within(want, {.ulps = 4});
}

/// The promise of a NUFFT, and of a Sense's forward and adjoint: a relative l2 error of 2 eps. Give
/// twice the eps for Sense::normal. Phases above 1e9 eps radians add rounding errors of their own.
template <ArrayLike Want>
[[nodiscard]] auto matches_nufft(const Want& want, double eps) {
  return detail::make_matcher(
      want, detail::message("within a relative l2 error of ", 2 * eps, " of the reference"),
      [=](const auto& got, const auto& wanted, std::ostream& explanation) {
        const double error = reference::relative_error(got, wanted);
        explanation << "whose relative error is " << error << ", with the worst "
                    << reference::compare(got, wanted).worst;
        return error <= 2 * eps;
      });
}

}  // namespace matchers
}  // namespace batten
