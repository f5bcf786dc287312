// Checks that the operations share. Each throws InvalidArgument.
#pragma once

#include <complex>
#include <optional>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include <batten/core/detail/any_view.hpp>
#include <batten/core/detail/bits.hpp>
#include <batten/core/executor.hpp>
#include <batten/ndimage/detail/job.hpp>
#include <batten/ndimage/region.hpp>

#include "src/core/views.hpp"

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

/// Keys' cubic with that parameter, or else the B-spline's.
[[nodiscard]] Cubics cubics_for(std::optional<double> keys);

/// The least and the greatest position that ITK takes to be inside an axis with that last index.
[[nodiscard]] std::pair<double, double> itk_bounds(double last);

/// A call's options, checked against its input.
struct Settings {
  int order;
  Mode mode;
  std::complex<double> cval;
  bool prefilter;  ///< False below order 2, and for Keys' cubic.
  bool float32;
  Axes axes;  ///< Spelt out, and counted from the front.

  std::optional<double> keys;
  bool batched;

  /// If not empty, the cval of each index along the input's channel_axis.
  std::vector<std::complex<double>> channel_cvals;
  int channel_axis;

  Labels labels = Labels::none;
  bool keeps_holes_local = false;  ///< Under NanPolicy::local. False once fitted to integers.
  bool has_itk_edges = false;      ///< `mode` is then that of ITK's taps.

  Index scratch_limit = kScratchLimit;
  const BlockPlace* place = nullptr;  ///< Null if the arrays are whole.

  /// An axis of the input, or of what has been made of it, in which it still has `extent` samples.
  [[nodiscard]] InputAxis input_axis(int axis, Index extent, int padding,
                                     const AnyView& array) const;

  [[nodiscard]] Index origin(int axis) const { return place != nullptr ? place->origin[axis] : 0; }

  /// Whether an output of that type takes truncated values, which an input of that type needs.
  [[nodiscard]] bool truncates(ElementType input, ElementType output) const {
    const bool only_moves = is_integer(input) && (order == 0 || labels != Labels::none);
    return has_itk_edges && is_integer(output) && !only_moves;
  }

  [[nodiscard]] Cubics cubic() const { return cubics_for(keys); }

  /// For the real (0) or imaginary (1) parts.
  [[nodiscard]] Interpolation interpolation(int part) const;

  /// Whether both parts of a complex array have one cval, so that a sweep can take them together.
  [[nodiscard]] bool joins_parts(const AnyView& array) const {
    return is_complex(array.type) && bits_of(cval.real()) == bits_of(cval.imag());
  }

  /// The values that cval takes.
  [[nodiscard]] std::span<const std::complex<double>> cvals() const {
    return channel_cvals.empty() ? std::span(&cval, 1) : std::span(channel_cvals);
  }

  [[nodiscard]] int pad() const { return prefilter ? prefilter_pad(mode) : 0; }

  [[nodiscard]] ElementType working_type() const {
    return float32 ? ElementType::float32 : ElementType::float64;
  }

  /// The same, but complex for a complex input.
  [[nodiscard]] ElementType working_type_for(ElementType input) const {
    if (!is_complex(input)) return working_type();
    return float32 ? ElementType::complex64 : ElementType::complex128;
  }
};

/// The checks that need no input, and those that do.
[[nodiscard]] Settings settings_for(const Shape& input, const SampleOptions& options);
[[nodiscard]] Settings fitted_to(const Executor& executor, const AnyView& input, Settings settings);

/// Both of those.
[[nodiscard]] Settings check_call(const Executor& executor, const AnyView& input,
                                  const SampleOptions& options);

/// For a call that has no parameter which could differ from item to item.
void refuse_batched(const SampleOptions& options, std::string_view call);

/// For an adjoint or a derivative, which only a linear call has.
void refuse_derivatives(const Settings& settings);

/// Throws InvalidArgument unless the first extent of `shape` is the input's.
void check_items(std::string_view name, const Shape& shape, const Shape& input);

/// Calls f(input, output, settings) for the parts of two arrays that have one cval, for work that
/// cannot take several. `output_axis` is the output's axis of channels.
template <class F>
void for_each_cval(const AnyView& input, const AnyView& output, int output_axis,
                   const Settings& settings, F f) {
  if (settings.channel_cvals.empty()) return f(input, output, settings);
  Settings own = settings;
  own.channel_cvals.clear();
  for (Index channel = 0; channel < output.shape[output_axis]; ++channel) {
    own.cval = settings.channel_cvals[channel];
    f(slice_of(input, settings.channel_axis, channel, 1), slice_of(output, output_axis, channel, 1),
      own);
  }
}

/// Order 0 only moves samples, but a job carries each in a double. So between 64-bit integers of
/// one type, this turns both arrays into word pairs and cval into its two words, and returns true.
bool split_into_words(AnyView& input, AnyView& output, Settings& settings);

/// The axes to interpolate along, of which there must be at least one.
[[nodiscard]] Axes interpolated_axes(const Axes& axes, int rank);
[[nodiscard]] Axes interpolated_axes(const SampleOptions& options, int rank);

/// The fields that ZoomOptions and RotateOptions share with SampleOptions.
template <class Options>
[[nodiscard]] SampleOptions sample_options(const Options& options) {
  return {.order = options.order,
          .mode = options.mode,
          .cval = options.cval,
          .prefilter = options.prefilter,
          .allow_float32 = options.allow_float32,
          .axes = options.axes,
          .keys = options.keys,
          .channel_cvals = options.channel_cvals,
          .labels = options.labels,
          .nan_policy = options.nan_policy};
}

/// The input's shape, with the extents that `output` has along those axes.
[[nodiscard]] Shape with_extents_of(const Shape& input, const Shape& output, const Axes& axes);

/// Views a lone value as a line of one.
[[nodiscard]] AnyView at_least_rank_1(AnyView view);

/// One finite value for each of `count` axes, from either that many or one.
[[nodiscard]] PerAxis<double> finite_per_axis(std::string_view name, const PerAxis<double>& values,
                                              int count);

}  // namespace batten::detail::ndimage
