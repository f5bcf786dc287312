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
bool suits_float32(double value) { return !std::isfinite(value) || std::fabs(value) < 1e30; }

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

namespace detail::ndimage {

Interpolation Settings::interpolation(int part) const {
  return {order, mode, float32, part_of(cval, part)};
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

Settings settings_for(int rank, const SampleOptions& options) {
  require(options.order >= 0 && options.order <= kMaxOrder, "order is ", options.order,
          ", but must be from 0 to 5");
  check_mode(options.mode);
  return {.order = options.order,
          .mode = options.mode,
          .cval = options.cval,
          .prefilter = options.prefilter && options.order >= 2,
          .float32 = options.allow_float32 && options.order > 0 &&
                     suits_float32(options.cval.real()) && suits_float32(options.cval.imag()),
          .axes = interpolated_axes(options.axes, rank)};
}

Settings fitted_to(const Executor& executor, const AnyView& input, Settings settings) {
  check_input(executor, "input", input);
  require(is_complex(input.type) || settings.cval.imag() == 0, "cval is ", settings.cval,
          ", but must be real for an input of ", name_of(input.type));
  if (input.type == ElementType::float64 || input.type == ElementType::complex128)
    settings.float32 = false;
  return settings;
}

Settings check_call(const Executor& executor, const AnyView& input, const SampleOptions& options) {
  return fitted_to(executor, input, settings_for(input.rank(), options));
}

bool split_into_words(AnyView& input, AnyView& output, Settings& settings) {
  using enum ElementType;
  if (settings.order != 0 || input.type != output.type) return false;
  if (input.type != int64 && input.type != uint64) return false;
  using Words = std::array<std::uint32_t, 2>;
  const double cval = settings.cval.real();
  const auto words = input.type == int64 ? std::bit_cast<Words>(convert<std::int64_t>(cval))
                                         : std::bit_cast<Words>(convert<std::uint64_t>(cval));
  settings.cval = {static_cast<double>(words[0]), static_cast<double>(words[1])};
  input.type = output.type = word_pair;
  return true;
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
