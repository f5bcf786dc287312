// Checks that the operations share. Each throws InvalidArgument.
#pragma once

#include <cmath>
#include <complex>
#include <string_view>

#include <batten/core/detail/any_view.hpp>
#include <batten/core/executor.hpp>
#include <batten/ndimage/detail/job.hpp>
#include <batten/ndimage/region.hpp>

namespace batten::detail::ndimage {

/// Work that needs more scratch than this is taken in slabs. It leaves a 3 GB card most of its
/// memory, and keeps slabs thick next to the prefilter's reach.
inline constexpr Index kScratchLimit = Index{896} << 20;

/// Where a call's input and output lie in the arrays that they are blocks of.
struct BlockPlace {
  Shape whole_input;
  Shape whole_output;
  InputRegion input;
  Shape origin;  ///< The output's.
};

/// A call's options, checked against its input.
struct Settings {
  int order;
  Mode mode;
  std::complex<double> cval;
  bool prefilter;  ///< False below order 2.
  bool float32;
  Axes axes;  ///< Spelt out, and counted from the front.

  Index scratch_limit = kScratchLimit;
  const BlockPlace* place = nullptr;  ///< Null if the arrays are whole.

  /// An axis of the input, or of what has been made of it, in which it still has `extent` samples.
  [[nodiscard]] InputAxis input_axis(int axis, Index extent, int padding,
                                     const AnyView& array) const;

  [[nodiscard]] Index origin(int axis) const { return place != nullptr ? place->origin[axis] : 0; }

  /// For the real (0) or imaginary (1) parts.
  [[nodiscard]] Interpolation interpolation(int part) const;

  /// Whether one job can take both parts of a complex array, as a batch of two.
  [[nodiscard]] bool joins_parts(const AnyView& array) const {
    return is_complex(array.type) && cval.real() == cval.imag() &&
           std::signbit(cval.real()) == std::signbit(cval.imag());
  }

  [[nodiscard]] int pad() const { return prefilter ? prefilter_pad(mode) : 0; }

  [[nodiscard]] ElementType working_type() const {
    return float32 ? ElementType::float32 : ElementType::float64;
  }
};

/// The checks that need no input, and those that do.
[[nodiscard]] Settings settings_for(int rank, const SampleOptions& options);
[[nodiscard]] Settings fitted_to(const Executor& executor, const AnyView& input, Settings settings);

/// Both of those.
[[nodiscard]] Settings check_call(const Executor& executor, const AnyView& input,
                                  const SampleOptions& options);

/// Order 0 only moves samples, but a job carries each in a double. So between 64-bit integers of
/// one type, this turns both arrays into word pairs and cval into its two words, and returns true.
bool split_into_words(AnyView& input, AnyView& output, Settings& settings);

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

}  // namespace batten::detail::ndimage
