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

namespace batten::detail::ndimage {
namespace {

/// Passes and sweeps work across lines, so they need at least this many.
constexpr Index kFewLines = 16;

enum class Method : std::uint8_t { copy, passes, sweep, gather };

bool has_few_lines(const Shape& output, Index line_length) {
  return element_count(output) / line_length < kFewLines;
}

/// Whether an axis whose positions are its own indices can be left out. Order 1 and Keys' cubic
/// spread a NaN through taps of weight 0, and without a prefilter the higher B-splines smooth.
bool may_skip_identity(const Settings& settings, ElementType input_type) {
  if (settings.order != 1 && !settings.keys) return settings.order == 0 || settings.prefilter;
  return is_integer(input_type) &&
         (settings.mode != Mode::grid_constant || std::isfinite(settings.cval.real()));
}

/// The axes that need work.
PerAxis<AxisChange> changed_axes(const AnyView& input, const PerAxis<AxisMap>& maps,
                                 const AnyView& output, const Settings& settings) {
  PerAxis<AxisChange> changes;
  for (int i = 0; i < maps.size(); ++i) {
    const int axis = settings.axes[i];
    // A block has a halo along every axis that some type would need one for.
    const BlockPlace* const place = settings.place;
    const bool skipped =
        place == nullptr
            ? is_skipped(maps[i], input.shape[axis], output.shape[axis], settings, input.type)
            : is_skipped(maps[i], place->whole_input[axis], place->whole_output[axis], settings,
                         ElementType::float64);
    if (!skipped) changes.push_back({axis, maps[i], settings.origin(axis)});
  }
  // A plain copy would keep what SciPy's sum in float64 loses, such as the sign of a zero.
  if (changes.empty() && settings.order <= 1)
    changes.push_back({settings.axes[0], maps[0], settings.origin(settings.axes[0])});
  return changes;
}

InputAxis input_axis(const AnyView& input, int axis, const Settings& settings) {
  return settings.input_axis(axis, input.shape[axis], 0, input);
}

/// At order 1, the order of the axes decides how a half rounds.
bool rounds_ties(const AnyView& output, const Settings& settings) {
  return settings.order == 1 && is_integer(output.type) && !settings.float32;
}

/// A sweep walks along its first axis, which should be long, and the fastest in neither array.
void choose_first_axis(PerAxis<AxisChange>& changes, const AnyView& input, const AnyView& output) {
  constexpr Index kShortWalk = 8;
  const int read_fastest = fastest_first(input)[0];
  const int written_fastest = fastest_first(output)[0];
  auto* const first = std::ranges::find_if(changes, [&](const AxisChange& change) {
    return output.shape[change.axis] >= kShortWalk && change.axis != written_fastest &&
           change.axis != read_fastest;
  });
  if (first != changes.end()) std::rotate(changes.begin(), first, first + 1);
}

Method choose_method(const PerAxis<AxisChange>& changes, AnyView input, AnyView output,
                     Settings settings) {
  if (changes.empty()) return Method::copy;
  split_into_words(input, output, settings);  // A sweep's offsets then count words.
  const int first = changes[0].axis;
  const bool few_lines = has_few_lines(output.shape, output.shape[first]);
  if (settings.order >= 2)
    return changes.size() == 1 && few_lines ? Method::gather : Method::passes;
  PerAxis<InputAxis> from;
  for (const AxisChange& change : changes) from.push_back(input_axis(input, change.axis, settings));
  if (changes.size() > kMaxSweepRank || !fits_narrow({from.begin() + 1, from.end()})) {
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

/// The least and the greatest position whose value is not simply cval.
std::pair<double, double> bounds_of(const InputAxis& axis, const Settings& settings) {
  constexpr double kFinite = std::numeric_limits<double>::max();
  if (settings.has_itk_edges) return itk_bounds(axis.last);
  return settings.mode == Mode::constant ? std::pair(0.0, axis.last) : std::pair(-kFinite, kFinite);
}

/// The outputs that are not simply cval. They form a box, since each map is monotonic.
Box interpolated_box(const PerAxis<AxisChange>& changes, const AnyView& input,
                     const AnyView& output, const Settings& settings) {
  Box box = whole(output.shape);
  for (const AxisChange& change : changes) {
    const std::pair bounds = bounds_of(input_axis(input, change.axis, settings), settings);
    const double low = bounds.first;
    const double high = bounds.second;
    const bool rises = change.map.scale >= 0;
    const auto at = [&](Index i) { return change.map(change.origin + i); };
    const auto entered = [&](Index i) { return rises ? at(i) >= low : at(i) <= high; };
    const auto left = [&](Index i) { return rises ? at(i) > high : at(i) < low; };
    const Index begin = first_index(output.shape[change.axis], entered);
    box.origin[change.axis] = begin;
    box.shape[change.axis] = first_index(output.shape[change.axis], left) - begin;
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

void run_sweep(const Executor& executor, AnyView input, const PerAxis<AxisChange>& changes,
               AnyView output, Settings settings) {
  split_into_words(input, output, settings);
  Sweep sweep{};
  sweep.rank = changes.size();
  for (int i = 0; i < sweep.rank; ++i) {
    const int axis = changes[i].axis;
    sweep.from.at(i) = input_axis(input, axis, settings);
    sweep.to.at(i) = {output.shape[axis], changes[i].origin, output.strides[axis]};
    sweep.maps.at(i) = changes[i].map;
  }
  const bool joined = settings.joins_parts(output);
  if (joined) sweep.columns.add_outer_axis(2, {size_of(input.type) / 2, size_of(output.type) / 2});
  for (const int axis : fastest_first(output)) {
    const auto change = std::ranges::find(changes, axis, &AxisChange::axis) - changes.begin();
    if (change == 0) continue;
    decltype(sweep.columns)::Offsets strides{change == sweep.rank ? input.strides[axis] : 0,
                                             output.strides[axis]};
    if (change < sweep.rank) strides.at(change + 1) = 1;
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

void run_gather(const Executor& executor, const AnyView& input, const PerAxis<AxisChange>& changes,
                const AnyView& output, Settings settings) {
  settings.axes = {};
  for (const AxisChange& change : changes) settings.axes.push_back(change.axis);
  gather(executor, input, axis_map_positions(changes),
         OutputLayout(input.rank(), settings.axes, changes.size()), output, settings);
}

/// Whether a gather is best because it needs no further launches to fill with cval. `largest` is
/// the number of elements that it must go through.
bool is_launch_bound([[maybe_unused]] const Executor& executor, [[maybe_unused]] int order,
                     [[maybe_unused]] int rank, [[maybe_unused]] Index largest) {
  if constexpr (kHasCuda) {
    if (executor.is_cuda()) return gpu::prefers_one_launch(executor, order, rank, largest);
  }
  return false;
}

/// Both arrays are in the executor's memory, and the output is not empty.
void resample(const Executor& executor, StagedInput& source, const PerAxis<AxisMap>& maps,
              const AnyView& output, const Settings& settings) {
  if (source.view().size() == 0) return fill_elements(executor, settings.cval, output);
  if (needs_gather(settings, source.view().type, output.type)) {
    PerAxis<AxisChange> all;
    for (int i = 0; i < maps.size(); ++i) all.push_back({settings.axes[i], maps[i]});
    return run_gather(executor, source.view(), all, output, settings);
  }
  PerAxis<AxisChange> changes = changed_axes(source.view(), maps, output, settings);
  if (settings.order <= 1 && !rounds_ties(output, settings))
    choose_first_axis(changes, source.view(), output);
  const Method method = choose_method(changes, source.view(), output, settings);
  if (method == Method::gather)
    return run_gather(executor, source.view(), changes, output, settings);

  const Box inside = interpolated_box(changes, source.view(), output, settings);
  if (element_count(inside.shape) == 0) return fill_elements(executor, settings.cval, output);
  const Index largest = std::max(output.size(), settings.order >= 2 ? source.view().size() : 0);
  if (inside.shape != output.shape &&
      is_launch_bound(executor, settings.order, changes.size(), largest))
    return run_gather(executor, source.view(), changes, output, settings);
  for (AxisChange& change : changes) change.origin += inside.origin[change.axis];
  const Index held = source.separate_from(executor, output);
  const AnyView& input = source.view();
  if (method == Method::copy) {
    copy_elements(executor, input, output);
  } else if (method == Method::sweep) {
    run_sweep(executor, input, changes, subview(output, inside), settings);
  } else {
    const Index limit = remaining_scratch(input, output, settings, held);
    run_passes(executor, input, {changes, true, settings.pad(), limit}, subview(output, inside),
               settings);
  }
  fill_around(executor, inside, settings.cval, output);
}

}  // namespace

Positions axis_map_positions(const PerAxis<AxisChange>& changes) {
  Positions positions{};
  positions.kind = PositionKind::axis_maps;
  for (int i = 0; i < changes.size(); ++i)
    positions.map.axis_maps.at(kMaxRank - changes.size() + i) = changes[i].map;
  return positions;
}

bool is_skipped(const AxisMap& map, Index inputs, Index outputs, const Settings& settings,
                ElementType input_type) {
  const bool identity = inputs == outputs && map.scale == 1 && map.before == -map.after &&
                        (map.before == 0 || map.before == 0.5);
  return identity && may_skip_identity(settings, input_type);
}

bool needs_gather(const Settings& settings, ElementType input, ElementType output) {
  return settings.labels != Labels::none || settings.keeps_holes_local ||
         settings.truncates(input, output);
}

bool may_gather(const Executor& executor, const Shape& output, int order) {
  return has_few_lines(output, std::ranges::max(output)) ||
         is_launch_bound(executor, order, 1, element_count(output));
}

void resample_separably(const Executor& executor, const AnyView& input,
                        const PerAxis<AxisMap>& maps, const AnyView& output,
                        const Settings& settings) {
  if (output.size() == 0) return;
  const StagedOutput target(executor, output);
  StagedInput source(executor, input);
  if (settings.channel_cvals.empty()) {
    resample(executor, source, maps, target.view(), settings);
  } else {
    source.separate_from(executor, target.view());  // One channel might overwrite another.
    for_each_cval(source.view(), target.view(), settings.channel_axis, settings,
                  [&](const AnyView& from, const AnyView& to, const Settings& own) {
                    StagedInput channel(executor, from);
                    resample(executor, channel, maps, to, own);
                  });
  }
  target.finish(executor);
}

}  // namespace batten::detail::ndimage
