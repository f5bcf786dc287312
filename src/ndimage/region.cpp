// Which input a region of the output needs, and computing it from that.
#include <algorithm>
#include <cmath>
#include <vector>

#include <batten/core/detail/message.hpp>

#include "src/core/copy.hpp"
#include "src/core/entry_scope.hpp"
#include "src/core/float_mode.hpp"
#include "src/core/staging.hpp"
#include "src/core/views.hpp"
#include "src/ndimage/operation.hpp"
#include "src/ndimage/pieces.hpp"
#include "src/ndimage/sampler.hpp"
#include "src/ndimage/separable.hpp"

namespace batten::detail::ndimage {
namespace {

/// Below this, the roundings of a position and of its folds add up to much less than a sample.
constexpr double kLargestPosition = 0x1p44;

int place_among(const Axes& axes, int axis) {
  return static_cast<int>(std::ranges::find(axes, axis) - axes.begin());
}

/// The rule along an axis that does not carry over, or null if the operation has no rules.
const LineRule* rule_along(const Operation& operation, int axis) {
  return operation.rules.empty()
             ? nullptr
             : &operation.rules[place_among(operation.settings.axes, axis)].rule;
}

/// How far from a position the samples that matter reach, with one to spare for roundings.
Index halo_of(const Operation& operation, int axis) {
  if (const LineRule* const rule = rule_along(operation, axis)) return rule->reach() + 1;
  const Settings& settings = operation.settings;
  const int reach = settings.prefilter ? prefilter_for<double>(settings.order).reach : 0;
  return operation.kind == Operation::Kind::filter ? reach : reach + settings.order / 2 + 2;
}

OutputLayout output_layout(const Operation& operation) {
  return layout_of(operation.input.size(), operation.settings.axes, operation.output.size());
}

/// The output axis that repeats an input axis which carries over.
int output_axis_of(const Operation& operation, int axis) {
  if (operation.kind != Operation::Kind::matrix) return axis;
  return output_layout(operation).repeating(axis);
}

/// The positions of a region along an input axis, before any folding.
struct Extremes {
  double low;
  double high;
  double magnitude;  ///< Of the terms that they are sums of.
};

Extremes extremes_of(const Operation& operation, int axis, const Region& region) {
  const int r = place_among(operation.settings.axes, axis);
  const auto first = [&](int a) { return static_cast<double>(region.origin[a]); };
  const auto last = [&](int a) {
    return static_cast<double>(region.origin[a] + region.shape[a] - 1);
  };
  if (operation.kind == Operation::Kind::filter) return {first(axis), last(axis), 0};
  if (operation.kind != Operation::Kind::matrix) {
    AxisMap map = operation.maps[r];
    map.limit = AxisMap().limit;
    const double a = map.at(first(axis));
    const double b = map.at(last(axis));
    return {std::min(a, b), std::max(a, b),
            std::fabs(a) + std::fabs(b) + std::fabs(map.before * map.scale)};
  }
  const PointMap::Row& row = operation.matrix->map.rows.at(r);
  Extremes sum{row.offset, row.offset, std::fabs(row.offset)};
  const Axes points = output_layout(operation).point_axes;
  for (int i = 0; i < points.size(); ++i) {
    const double factor = row.factors.at(kMaxRank - points.size() + i);
    sum.low += factor * (factor < 0 ? last(points[i]) : first(points[i]));
    sum.high += factor * (factor < 0 ? first(points[i]) : last(points[i]));
    sum.magnitude += std::fabs(factor) * last(points[i]);
  }
  return sum;
}

AxisRange range_of(Index begin, Index end) { return {begin, end, end, end}; }

/// The samples behind the indices from `low` to `high` of an axis that repeats with that period.
AxisRange wrapped(Index low, Index high, Index period, Index length) {
  const Index begin = floor_modulo(low, period);
  const Index end = begin + (high - low) + 1;
  if (end <= period) return range_of(begin, end);
  return end - period < begin ? AxisRange{0, end - period, begin, length} : range_of(0, length);
}

/// The same for an axis that is reflected at each end, which it passes every `half` indices.
AxisRange reflected(Index low, Index high, Index half, Index length, Extension rule) {
  const Index a = extend(low, length, rule);
  const Index b = extend(high, length, rule);
  const auto passes = [&](Index end) { return floor_modulo(end - low, 2 * half) <= high - low; };
  return range_of(passes(0) ? 0 : std::min(a, b), passes(half) ? length : std::max(a, b) + 1);
}

/// A rule's positions lie within the axis, so what a reflection brings is within their halo.
Mode mode_along(const Operation& operation, int axis) {
  const LineRule* const rule = rule_along(operation, axis);
  if (rule == nullptr) return operation.settings.mode;
  return rule->is_periodic() ? Mode::grid_wrap : Mode::nearest;
}

AxisRange needed_range(const Operation& operation, int axis, const Region& region) {
  const Index length = operation.input[axis];
  const Extremes positions = extremes_of(operation, axis, region);
  if (length <= 1 || !(positions.magnitude < kLargestPosition)) return range_of(0, length);
  const Mode mode = mode_along(operation, axis);
  const Index halo = halo_of(operation, axis);
  auto low = static_cast<Index>(std::floor(positions.low));
  auto high = static_cast<Index>(std::ceil(positions.high));
  const bool is_inside = low - halo >= 0 && high + halo < length;
  if (mode == Mode::grid_wrap) return wrapped(low - halo, high + halo, length, length);
  if (!is_inside && mode == Mode::wrap && (positions.low < 0 || high >= length))
    return wrapped(low - halo, high + halo, length - 1, length);
  if (mode == Mode::mirror)
    return reflected(low - halo, high + halo, length - 1, length, Extension::whole_sample);
  if (mode == Mode::reflect || mode == Mode::grid_mirror)
    return reflected(low - halo, high + halo, length, length, Extension::half_sample);
  low = std::clamp<Index>(low, 0, length - 1);
  high = std::clamp<Index>(high, 0, length - 1);
  return range_of(std::max<Index>(0, low - halo), std::min(length, high + halo + 1));
}

void check_region(const Operation& operation, const Region& region) {
  const Shape& whole = operation.output;
  bool fits = region.origin.size() == whole.size() && region.shape.size() == whole.size();
  for (int a = 0; a < whole.size() && fits; ++a) {
    fits = region.origin[a] >= 0 && region.shape[a] >= 0 &&
           region.shape[a] <= whole[a] - region.origin[a];
  }
  require(fits, "the region of shape ", region.shape, " at ", region.origin,
          " is outside the output, which has shape ", whole);
}

}  // namespace

const Shape& input_shape(const Operation& operation) { return operation.input; }
const Shape& output_shape(const Operation& operation) { return operation.output; }

bool carries_over(const Operation& operation, int axis) {
  const Settings& settings = operation.settings;
  if (operation.kind == Operation::Kind::copy || !contains(settings.axes, axis)) return true;
  if (operation.kind == Operation::Kind::filter)
    return !settings.prefilter || operation.input[axis] <= 1;
  return operation.kind == Operation::Kind::maps &&
         is_skipped(operation.maps[place_among(settings.axes, axis)], operation.input[axis],
                    operation.output[axis], settings, ElementType::float64);
}

InputRegion input_region(const Operation& operation, const Region& region) {
  const DefaultFloatMode mode;
  check_region(operation, region);
  InputRegion needed;
  for (int axis = 0; axis < operation.input.size(); ++axis) {
    if (element_count(region.shape) == 0) {
      needed.axes.push_back({});
    } else if (carries_over(operation, axis)) {
      const int own = output_axis_of(operation, axis);
      needed.axes.push_back(range_of(region.origin[own], region.origin[own] + region.shape[own]));
    } else {
      needed.axes.push_back(needed_range(operation, axis, region));
    }
  }
  return needed;
}

Shape largest_block(const Operation& operation, const Shape& region) {
  Shape block = operation.input;
  const Shape start = Shape::filled(region.size(), 0);
  for (int axis = 0; axis < block.size(); ++axis) {
    if (carries_over(operation, axis)) {
      block[axis] = region[output_axis_of(operation, axis)];
    } else if (extremes_of(operation, axis, {start, operation.output}).magnitude <
               kLargestPosition / 2) {
      const Extremes positions = extremes_of(operation, axis, {start, region});
      const auto spread = static_cast<Index>(positions.high - positions.low);
      block[axis] = std::min(block[axis], spread + 2 * halo_of(operation, axis) + 5);
    }
  }
  return block;
}

void run_region(const Executor& executor, const Operation& operation, const AnyView& block,
                const Region& region, const AnyView& output, Settings settings) {
  const BlockPlace place{operation.input, operation.output, input_region(operation, region),
                         region.origin};
  settings.place = &place;
  if (auto& cvals = settings.channel_cvals; !cvals.empty()) {
    const AxisRange& channels = place.input.axes[settings.channel_axis];
    cvals = std::vector(cvals.begin() + channels.begin, cvals.begin() + channels.end);
  }
  run_operation(executor, operation, block, output, settings);
}

void take_block(const Executor& executor, const Operation& operation, const AnyView& input,
                const Region& region, const AnyView& block) {
  require(input.shape == operation.input, "input has shape ", input.shape, ", but must have shape ",
          operation.input);
  for_each_piece(input_region(operation, region), whole(block.shape),
                 [&](const Box& from, const Box& to) {
                   copy(executor, subview(input, from), subview(block, to));
                 });
}

void compute_region(const Executor& executor, const Operation& operation, const AnyView& block,
                    const Region& region, const AnyView& output) {
  const EntryScope scope("Resampling::compute");
  const Shape needed = input_region(operation, region).shape();
  const Settings settings = fitted_to(executor, block, operation.settings);
  require(block.shape == needed, "block has shape ", block.shape, ", but that region needs shape ",
          needed);
  check_output(executor, output, region.shape, block.type);
  if (output.size() > 0) run_region(executor, operation, block, region, output, settings);
}

}  // namespace batten::detail::ndimage
