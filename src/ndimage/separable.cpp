// Chooses the jobs for a zoom, a shift or a diagonal matrix.
#include "src/ndimage/separable.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "kernels/ndimage/launchers.hpp"
#include "src/core/backends.hpp"
#include "src/core/copy.hpp"
#include "src/core/staging.hpp"
#include "src/core/views.hpp"
#include "src/ndimage/backends.hpp"
#include "src/ndimage/passes.hpp"
#include "src/ndimage/sampler.hpp"

namespace batten::detail {
namespace {

/// Passes and sweeps work across lines, so they need at least this many.
constexpr Index kFewLines = 16;

/// A job of up to this many elements costs a GPU little but its launches.
constexpr Index kTiny = 1024;

enum class Method : std::uint8_t { copy, passes, sweep, gather };

/// Whether an axis whose positions are its own indices can be left out. At order 1 SciPy spreads a
/// NaN through taps of weight 0, and without a prefilter the higher orders smooth.
bool may_skip_identity(const Settings& settings, ElementType input_type) {
  if (settings.order != 1) return settings.order == 0 || settings.prefilter;
  return is_integer(input_type) &&
         (settings.mode != Mode::grid_constant || std::isfinite(settings.cval.real()));
}

/// The axes that need work.
PerAxis<Step> changed_axes(const AnyView& input, const PerAxis<AxisMap>& maps,
                           const AnyView& output, const Settings& settings) {
  PerAxis<Step> steps;
  for (int i = 0; i < maps.size(); ++i) {
    const int axis = settings.axes[i];
    // A block has a halo along every axis that some type would need one for.
    const BlockPlace* const place = settings.place;
    const bool skipped =
        place == nullptr
            ? is_skipped(maps[i], input.shape[axis], output.shape[axis], settings, input.type)
            : is_skipped(maps[i], place->whole_input[axis], place->whole_output[axis], settings,
                         ElementType::float64);
    if (!skipped) steps.push_back({axis, maps[i], settings.origin(axis)});
  }
  // A plain copy would keep what SciPy's sum in float64 loses, such as the sign of a zero.
  if (steps.empty() && settings.order <= 1)
    steps.push_back({settings.axes[0], maps[0], settings.origin(settings.axes[0])});
  return steps;
}

InputAxis input_axis(const AnyView& input, int axis, const Settings& settings) {
  return settings.input_axis(axis, input.shape[axis], 0, input);
}

/// At order 1, the order of the axes decides how a half rounds.
bool rounds_ties(const AnyView& output, const Settings& settings) {
  return settings.order == 1 && is_integer(output.type) && !settings.float32;
}

/// A sweep walks along its first axis, which should be long, and the fastest in neither array.
void choose_first_step(PerAxis<Step>& steps, const AnyView& input, const AnyView& output) {
  constexpr Index kShortWalk = 8;
  const int read_fastest = fastest_first(input)[0];
  const int written_fastest = fastest_first(output)[0];
  auto* const first = std::ranges::find_if(steps, [&](const Step& step) {
    return output.shape[step.axis] >= kShortWalk && step.axis != written_fastest &&
           step.axis != read_fastest;
  });
  if (first != steps.end()) std::rotate(steps.begin(), first, first + 1);
}

Method choose_method(const PerAxis<Step>& steps, AnyView input, AnyView output, Settings settings) {
  if (steps.empty()) return Method::copy;
  split_into_words(input, output, settings);  // A sweep's offsets then count words.
  const int first = steps[0].axis;
  const bool few_lines = output.size() / output.shape[first] < kFewLines;
  if (settings.order >= 2) return steps.size() == 1 && few_lines ? Method::gather : Method::passes;
  PerAxis<InputAxis> from;
  for (const Step& step : steps) from.push_back(input_axis(input, step.axis, settings));
  if (steps.size() > kMaxSweepRank || !fits_narrow({from.begin() + 1, from.end()})) {
    const bool exact = settings.order == 0 || rounds_ties(output, settings);
    return exact ? Method::gather : Method::passes;
  }
  return few_lines || first == fastest_first(output)[0] ? Method::gather : Method::sweep;
}

/// The first index in [0, count) that is past(index), or count. `past` is false and then true.
template <class Past>
Index first_index(Index count, Past past) {
  Index low = 0;
  for (Index high = count; low < high;) {
    const Index middle = low + (high - low) / 2;
    past(middle) ? high = middle : low = middle + 1;
  }
  return low;
}

/// The outputs that are not simply cval. They form a box, since each map is monotonic.
Box interpolated_box(const PerAxis<Step>& steps, const AnyView& input, const AnyView& output,
                     const Settings& settings) {
  const Mode mode = settings.mode;
  constexpr double kFinite = std::numeric_limits<double>::max();
  Box box = whole(output.shape);
  for (const Step& step : steps) {
    const double low = mode == Mode::constant ? 0 : -kFinite;
    const double high =
        mode == Mode::constant ? input_axis(input, step.axis, settings).last : kFinite;
    const bool rises = step.map.scale >= 0;
    const auto at = [&](Index i) { return step.map(step.origin + i); };
    const auto entered = [&](Index i) { return rises ? at(i) >= low : at(i) <= high; };
    const auto left = [&](Index i) { return rises ? at(i) > high : at(i) < low; };
    const Index begin = first_index(output.shape[step.axis], entered);
    box.origin[step.axis] = begin;
    box.shape[step.axis] = first_index(output.shape[step.axis], left) - begin;
  }
  return box;
}

void fill_around(const Executor& executor, const Box& inside, std::complex<double> cval,
                 const AnyView& output) {
  Box rest = whole(output.shape);
  const auto fill = [&](int axis, Index begin, Index end) {
    rest.origin[axis] = begin;
    rest.shape[axis] = end - begin;
    if (begin < end) fill_elements(executor, cval, subview(output, rest));
  };
  for (int axis = 0; axis < output.rank(); ++axis) {
    fill(axis, 0, inside.origin[axis]);
    fill(axis, inside.origin[axis] + inside.shape[axis], output.shape[axis]);
    rest.origin[axis] = inside.origin[axis];
    rest.shape[axis] = inside.shape[axis];
  }
}

/// Whether every position is a multiple of 2^-8, within reach of folds that keep it so.
bool is_dyadic(const AxisMap& map, const OutputAxis& to) {
  const auto is_multiple = [](double x) { return x * 16 == std::trunc(x * 16); };
  const auto is_near = [&](Index i) { return map(i) >= -1 && map(i) < 0x1p40; };
  return is_multiple(map.before) && is_multiple(map.scale) && is_multiple(map.after) &&
         is_near(to.origin) && is_near(to.origin + to.extent - 1);
}

/// A bound on how far a sweep's value can be from SciPy's, where that could change its rounding.
double tie_margin(const Sweep& sweep) {
  constexpr double kNone = -1;
  constexpr double kEverything = 0.5;
  if (sweep.how.order == 0 || sweep.how.float32 || !is_integer(sweep.output.type)) return kNone;
  const double cval = sweep.how.mode == Mode::grid_constant ? std::fabs(sweep.how.cval) : 0;
  if (!is_integer(sweep.input.type) || !std::isfinite(cval)) return kEverything;
  const double largest = std::max(cval, std::ldexp(1.0, 8 * size_of(sweep.input.type)));
  // With 16-bit samples and four 8-bit weights, no order of operations rounds at all.
  bool exact = largest <= 0x1p16 && cval == std::trunc(cval);
  for (int i = 0; i < sweep.rank; ++i) exact = exact && is_dyadic(sweep.maps.at(i), sweep.to.at(i));
  // The two orders together round fewer than 2^6 times, each by at most 2^-53 of the largest
  // sample.
  return exact ? kNone : largest * 0x1p-47;
}

void run_sweep(const Executor& executor, AnyView input, const PerAxis<Step>& steps, AnyView output,
               Settings settings) {
  split_into_words(input, output, settings);
  Sweep sweep{};
  sweep.rank = steps.size();
  for (int i = 0; i < sweep.rank; ++i) {
    const int axis = steps[i].axis;
    sweep.from.at(i) = input_axis(input, axis, settings);
    sweep.to.at(i) = {output.shape[axis], steps[i].origin, output.strides[axis]};
    sweep.maps.at(i) = steps[i].map;
  }
  const bool joined = settings.joins_parts(output);
  if (joined) sweep.columns.add_outer_axis(2, {size_of(input.type) / 2, size_of(output.type) / 2});
  for (const int axis : fastest_first(output)) {
    const auto step = std::ranges::find(steps, axis, &Step::axis) - steps.begin();
    if (step == 0) continue;
    decltype(sweep.columns)::Offsets strides{step == sweep.rank ? input.strides[axis] : 0,
                                             output.strides[axis]};
    if (step < sweep.rank) strides.at(step + 1) = 1;
    sweep.columns.add_outer_axis(output.shape[axis], strides);
  }
  for (int part = 0; part < (joined ? 1 : part_count(output)); ++part) {
    sweep.input = source_of(part_of(input, part));
    sweep.output = target_of(part_of(output, part));
    sweep.how = settings.interpolation(part);
    sweep.tie_margin = tie_margin(sweep);
    run(executor, sweep);
  }
}

void run_gather(const Executor& executor, const AnyView& input, const PerAxis<Step>& steps,
                const AnyView& output, Settings settings) {
  Positions positions{};
  positions.kind = Positions::Kind::maps;
  settings.axes = {};
  for (int i = 0; i < steps.size(); ++i) {
    settings.axes.push_back(steps[i].axis);
    positions.maps.at(kMaxRank - steps.size() + i) = steps[i].map;
  }
  gather(executor, input, positions, OutputLayout(input.rank(), settings.axes, steps.size()),
         output, settings);
}

/// A gather needs no launch to fill with cval.
bool is_launch_bound(const Executor& executor, const PerAxis<Step>& steps, const AnyView& input,
                     const AnyView& output, const Settings& settings) {
  if constexpr (kHasCuda) {
    if (!executor.is_cuda()) return false;
    if (settings.order <= 1) return gpu::prefers_one_launch(executor, steps.size(), output.size());
    return steps.size() <= kMaxFixedRank && std::max(input.size(), output.size()) <= kTiny;
  }
  return false;
}

/// Both arrays are in the executor's memory, and neither is empty.
void resample(const Executor& executor, StagedInput& source, const PerAxis<AxisMap>& maps,
              const AnyView& output, const Settings& settings) {
  PerAxis<Step> steps = changed_axes(source.view(), maps, output, settings);
  if (settings.order <= 1 && !rounds_ties(output, settings))
    choose_first_step(steps, source.view(), output);
  const Method method = choose_method(steps, source.view(), output, settings);
  if (method == Method::gather) return run_gather(executor, source.view(), steps, output, settings);

  const Box inside = interpolated_box(steps, source.view(), output, settings);
  if (element_count(inside.shape) == 0) return fill_elements(executor, settings.cval, output);
  if (inside.shape != output.shape &&
      is_launch_bound(executor, steps, source.view(), output, settings))
    return run_gather(executor, source.view(), steps, output, settings);
  for (Step& step : steps) step.origin += inside.origin[step.axis];
  const Index held = source.separate_from(executor, output);
  const AnyView& input = source.view();
  if (method == Method::copy) {
    copy_elements(executor, input, output);
  } else if (method == Method::sweep) {
    run_sweep(executor, input, steps, subview(output, inside), settings);
  } else {
    const Index limit = remaining_scratch(input, output, settings, held);
    run_passes(executor, input, {steps, true, settings.pad(), limit}, subview(output, inside),
               settings);
  }
  fill_around(executor, inside, settings.cval, output);
}

}  // namespace

bool is_skipped(const AxisMap& map, Index inputs, Index outputs, const Settings& settings,
                ElementType input_type) {
  const bool identity = inputs == outputs && map.scale == 1 && map.before == -map.after &&
                        (map.before == 0 || map.before == 0.5);
  return identity && may_skip_identity(settings, input_type);
}

bool may_gather(const Shape& output) {
  const Index size = element_count(output);
  return size / std::ranges::max(output) < kFewLines || size <= kTiny;
}

void resample_separably(const Executor& executor, const AnyView& input,
                        const PerAxis<AxisMap>& maps, const AnyView& output,
                        const Settings& settings) {
  if (output.size() == 0) return;
  const StagedOutput target(executor, output);
  if (input.size() == 0) {
    fill_elements(executor, settings.cval, target.view());
  } else {
    StagedInput source(executor, input);
    resample(executor, source, maps, target.view(), settings);
  }
  target.finish(executor);
}

}  // namespace batten::detail
