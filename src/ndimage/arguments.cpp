#include "src/ndimage/arguments.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdint>

#include <batten/core/detail/message.hpp>
#include <batten/ndimage/detail/bspline.hpp>

#include "src/core/copy.hpp"
#include "src/core/staging.hpp"
#include "src/core/views.hpp"

namespace batten {
namespace {

constexpr std::array<std::string_view, 8> kModeNames = {"constant", "grid-constant", "nearest",
                                                        "mirror",   "reflect",       "grid-mirror",
                                                        "wrap",     "grid-wrap"};

void check_mode(Mode mode) {
  detail::require(static_cast<std::size_t>(mode) < kModeNames.size(), "mode is ",
                  static_cast<int>(mode), ", which is none of the modes");
}

/// Whether float arithmetic on `value` stays finite under the prefilter's greatest gain.
bool suits_float32(std::complex<double> value) {
  const auto suits = [](double part) { return !std::isfinite(part) || std::fabs(part) < 1e30; };
  return suits(value.real()) && suits(value.imag());
}

}  // namespace

Mode parse_mode(std::string_view name) {
  const auto* const found = std::ranges::find(kModeNames, name);
  detail::require(found != kModeNames.end(), "mode is '", name,
                  "', but must be one of constant, grid-constant, nearest, mirror, reflect, "
                  "grid-mirror, wrap and grid-wrap");
  return static_cast<Mode>(found - kModeNames.begin());
}

std::string_view to_string(Mode mode) {
  check_mode(mode);
  return kModeNames.at(static_cast<std::size_t>(mode));
}

Labels parse_labels(std::string_view name) {
  constexpr std::array<std::string_view, 3> kNames{"nearest", "lowest", "majority"};
  const auto* const found = std::ranges::find(kNames, name);
  detail::require(found != kNames.end(), "labels is '", name,
                  "', but must be one of nearest, lowest and majority");
  return static_cast<Labels>(found - kNames.begin() + 1);
}

namespace detail::ndimage {

namespace {

void check_rules(const SampleOptions& options) {
  require(options.labels <= Labels::majority, "labels is ", static_cast<int>(options.labels),
          ", which is none of the rules");
  require(options.nan_policy <= NanPolicy::local, "nan_policy is ",
          static_cast<int>(options.nan_policy), ", which is none of the policies");
  require(options.like <= SampleLike::itk, "like is ", static_cast<int>(options.like),
          ", which is none of the libraries");
  require(options.labels == Labels::none || options.order == 1, "labels is set and order is ",
          options.order, ", but labels need order 1");
  require(options.like == SampleLike::scipy || options.mode == Mode::constant,
          "like is itk and mode is ", to_string(options.mode),
          ", but ITK has its own edges, so mode must be left as constant");
}

/// ITK clamps the taps of a line, and mirrors those of a B-spline.
Mode mode_of_taps(const SampleOptions& options) {
  if (options.like == SampleLike::scipy) return options.mode;
  return options.order <= 1 ? Mode::nearest : Mode::mirror;
}

void check_keys(const SampleOptions& options) {
  if (!options.keys) return;
  require(std::isfinite(*options.keys), "keys is ", *options.keys, ", which is not finite");
  require(options.order == 3, "keys is ", *options.keys, " and order is ", options.order,
          ", but Keys' cubic needs order 3");
}

/// The last axis that is not interpolated, which must have one index for each of channel_cvals.
int channel_axis_of(const Shape& input, const Settings& settings) {
  const Axes& axes = settings.axes;
  const Index cvals = std::ssize(settings.channel_cvals);
  int axis = input.size() - 1;
  while (axis >= 0 && contains(axes, axis)) --axis;
  require(axis >= (settings.batched ? 1 : 0), "cval has ", cvals,
          " values, but every axis is interpolated, so the input ",
          "has no channels: leave theirs out of axes");
  require(input[axis] == cvals, "cval has ", cvals, " values, but the input has ", input[axis],
          " channels along axis ", axis, ", the last that is not interpolated");
  return axis;
}

}  // namespace

std::pair<double, double> itk_bounds(double last) {
  return {-0.5, std::nextafter(last + 0.5, 0.0)};
}

Cubics cubics_for(std::optional<double> keys) {
  return keys ? Cubics{Cubic<float>::keys(*keys), Cubic<double>::keys(*keys)} : Cubics{};
}

Interpolation Settings::interpolation(int part) const {
  return {order, mode, float32, part_of(cval, part), cubic()};
}

Axes interpolated_axes(const SampleOptions& options, int rank) {
  if (!options.batched) return interpolated_axes(options.axes, rank);
  require(rank >= 2, "input has rank ", rank, ", but a batched call needs rank 2 or more");
  if (options.axes.empty()) {
    Axes others;
    for (int axis = 1; axis < rank; ++axis) others.push_back(axis);
    return others;
  }
  const Axes axes = checked_axes(options.axes, rank);
  require(!contains(axes, 0), "axes is ", options.axes,
          ", but axis 0 of a batched call holds the items, and is not interpolated");
  return axes;
}

Axes interpolated_axes(const Axes& axes, int rank) {
  require(rank > 0, "input has rank 0, but must have rank 1 or more");
  return checked_axes(axes, rank);
}

InputAxis Settings::input_axis(int axis, Index extent, int padding, const AnyView& array) const {
  InputAxis made(extent, padding, array.strides[axis], part_of(array, 0).type);
  if (place == nullptr) return made;
  const AxisRange& range = place->input.axes[axis];
  const Index gap = range.gap_end - range.gap_begin;
  made.last = static_cast<double>(place->whole_input[axis] + 2 * Index{padding} - 1);
  made.seam = static_cast<double>(gap > 0 ? range.gap_begin : range.begin);
  made.cut_before = static_cast<double>(range.begin);
  made.cut_after = static_cast<double>(range.begin + gap);
  return made;
}

Settings settings_for(const Shape& input, const SampleOptions& options) {
  require(options.order >= 0 && options.order <= kMaxOrder, "order is ", options.order,
          ", but must be from 0 to 5");
  check_mode(options.mode);
  check_keys(options);
  check_rules(options);
  Settings settings{
      .order = options.order,
      .mode = mode_of_taps(options),
      .cval = options.cval,
      .prefilter = options.prefilter && options.order >= 2 && !options.keys,
      .float32 = options.allow_float32 && options.order > 0 && options.labels == Labels::none,
      .axes = interpolated_axes(options, input.size()),
      .keys = options.keys,
      .batched = options.batched,
      .channel_cvals = options.channel_cvals,
      .channel_axis = 0,
      .labels = options.labels,
      .keeps_holes_local = options.nan_policy == NanPolicy::local,
      .has_itk_edges = options.like == SampleLike::itk};
  if (!options.channel_cvals.empty()) settings.channel_axis = channel_axis_of(input, settings);
  settings.float32 = settings.float32 && std::ranges::all_of(settings.cvals(), suits_float32);
  return settings;
}

Settings fitted_to(const Executor& executor, const AnyView& input, Settings settings) {
  check_input(executor, "input", input);
  for (const std::complex<double> cval : settings.cvals()) {
    require(is_complex(input.type) || cval.imag() == 0, "cval is ", cval,
            ", but must be real for an input of ", name_of(input.type));
    require(settings.labels == Labels::none || std::isfinite(cval.real()), "cval is ", cval.real(),
            ", but a label must be finite");
  }
  if (input.type == ElementType::float64 || input.type == ElementType::complex128)
    settings.float32 = false;
  require(settings.labels == Labels::none || is_integer(input.type),
          "labels is set, but the input is ", name_of(input.type), ", and labels must be integers");
  settings.keeps_holes_local = settings.keeps_holes_local && !is_integer(input.type);
  return settings;
}

Settings check_call(const Executor& executor, const AnyView& input, const SampleOptions& options) {
  return fitted_to(executor, input, settings_for(input.shape, options));
}

void refuse_batched(const SampleOptions& options, std::string_view call) {
  require(!options.batched, "batched is set, but ", call, " takes no parameters for each item");
}

void refuse_derivatives(const Settings& settings) {
  require(settings.labels == Labels::none, "labels is set, but labels have no gradient or adjoint");
  require(!settings.keeps_holes_local,
          "nan_policy is local, but such a call has no gradient or adjoint");
}

void check_items(std::string_view name, const Shape& shape, const Shape& input) {
  require(!shape.empty() && shape[0] == input[0], name, " has shape ", shape,
          ", but a batched call needs its axis 0 to match the input's ", input[0], " items");
}

bool split_into_words(AnyView& input, AnyView& output, Settings& settings) {
  using enum ElementType;
  if (settings.order != 0 || input.type != output.type) return false;
  if (input.type != int64 && input.type != uint64) return false;
  const auto split = [type = input.type](std::complex<double>& cval) {
    using Words = std::array<std::uint32_t, 2>;
    const auto words = type == int64 ? std::bit_cast<Words>(convert<std::int64_t>(cval.real()))
                                     : std::bit_cast<Words>(convert<std::uint64_t>(cval.real()));
    cval = {static_cast<double>(words[0]), static_cast<double>(words[1])};
  };
  split(settings.cval);
  std::ranges::for_each(settings.channel_cvals, split);
  input.type = output.type = word_pair;
  return true;
}

Shape with_extents_of(const Shape& input, const Shape& output, const Axes& axes) {
  require(output.size() == input.size(), "output has shape ", output,
          ", but must have the input's rank ", input.size());
  Shape shape = input;
  for (const int axis : interpolated_axes(axes, input.size())) shape[axis] = output[axis];
  return shape;
}

AnyView at_least_rank_1(AnyView view) {
  if (view.rank() == 0) {
    view.shape = {1};
    view.strides = {0};
  }
  return view;
}

PerAxis<double> finite_per_axis(std::string_view name, const PerAxis<double>& values, int count) {
  require(values.size() == 1 || values.size() == count, name, " ", values, " has ", values.size(),
          " values, but must have one, or one for each of ", count, " axes");
  for (const double value : values)
    require(std::isfinite(value), name, " ", values, " is not finite");
  return values.size() == count ? values : PerAxis<double>::filled(count, values[0]);
}

}  // namespace detail::ndimage
}  // namespace batten
