// Checks that the operations share. Each throws InvalidArgument.
#pragma once

#include <complex>
#include <string_view>

#include <batten/core/detail/any_view.hpp>
#include <batten/core/executor.hpp>
#include <batten/ndimage/detail/job.hpp>
#include <batten/ndimage/options.hpp>

namespace batten::detail {

/// A call's options, checked against its input.
struct Settings {
  int order;
  Mode mode;
  std::complex<double> cval;
  bool prefilter;  ///< False below order 2.
  bool float32;
  Axes axes;  ///< Spelt out, and counted from the front.

  /// For the real (0) or imaginary (1) parts.
  [[nodiscard]] Interpolation interpolation(int part) const;

  [[nodiscard]] int pad() const { return prefilter ? prefilter_pad(mode) : 0; }

  [[nodiscard]] ElementType working_type() const {
    return float32 ? ElementType::float32 : ElementType::float64;
  }
};

[[nodiscard]] Settings check_call(const Executor& executor, const AnyView& input,
                                  const SampleOptions& options);

/// The axes to interpolate along, of which there must be at least one.
[[nodiscard]] Axes interpolated_axes(const Axes& axes, int rank);

/// The fields that ZoomOptions and RotateOptions share with SampleOptions.
template <class Options>
[[nodiscard]] SampleOptions sample_options(const Options& options) {
  return {options.order,     options.mode,          options.cval,
          options.prefilter, options.allow_float32, options.axes};
}

/// One finite value for each of `count` axes, from either that many or one.
[[nodiscard]] PerAxis<double> finite_per_axis(std::string_view name, const PerAxis<double>& values,
                                              int count);

}  // namespace batten::detail
