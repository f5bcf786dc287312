// scikit-image's resizes, as rules for lines.
#include <algorithm>

#include <batten/core/detail/message.hpp>

#include "src/core/entry_scope.hpp"
#include "src/core/float_mode.hpp"
#include "src/core/staging.hpp"
#include "src/ndimage/clipping.hpp"
#include "src/ndimage/gaussian.hpp"
#include "src/ndimage/line_operation.hpp"
#include "src/ndimage/streaming.hpp"
#include "src/ndimage/task.hpp"

namespace batten::detail::ndimage {
namespace {

/// The zoom's `constant` and `wrap` do not suit aligned edges, and scikit-image has neither.
Mode on_grid(Mode mode) {
  if (mode == Mode::constant) return Mode::grid_constant;
  return mode == Mode::wrap ? Mode::grid_wrap : mode;
}

/// The taps that smoothing folds into one table must agree on what wraps and what is cval.
void check_smoothing_mode(const RescaleOptions& options) {
  const Mode sampling = on_grid(options.mode);
  const Mode smoothing = on_grid(options.smoothing_mode.value_or(options.mode));
  const auto is_own = [](Mode mode) {
    return mode == Mode::grid_wrap || mode == Mode::grid_constant;
  };
  require(sampling == smoothing || !(is_own(sampling) || is_own(smoothing)), "smoothing_mode is ",
          to_string(smoothing), " and mode is ", to_string(sampling),
          ", but a constant or a wrapping mode must serve both");
}

Operation rescaling(const Shape& input, const Shape& given, const RescaleOptions& options) {
  const Shape output = with_extents_of(input, given, options.axes);
  const Axes axes = interpolated_axes(options.axes, input.size());
  const Mode mode = on_grid(options.mode);
  check_smoothing_mode(options);
  const PerAxis<double> sigmas =
      options.sigma.empty() ? options.sigma : checked_sigmas(options.sigma, axes.size());
  PerAxis<AxisRule> rules;
  for (int i = 0; i < axes.size(); ++i) {
    LineRule rule{input[axes[i]], output[axes[i]]};
    const AxisMap map = edge_aligned_map(rule.inputs, rule.outputs);
    const double sigma = sigmas.empty() ? std::max(0.0, (map.scale - 1) / 2) : sigmas[i];
    if (options.anti_aliasing)
      rule.smoothing = smoothing_for(sigma, options.smoothing_mode.value_or(mode));
    if (rule.inputs != rule.outputs) {
      rule.sampling = Sampling::spline;
      rule.map = map;
      rule.order = options.order;
      rule.mode = mode;
      rule.prefilter = options.order >= 2;
    }
    if (rule.inputs != rule.outputs || rule.smoothing.sigma > 0) rules.push_back({axes[i], rule});
  }
  return line_operation(input, output, rules,
                        {.order = options.order,
                         .mode = mode,
                         .cval = options.cval,
                         .allow_float32 = options.allow_float32},
                        options.unit_range);
}

/// Whether clipping could change anything.
bool may_leave_range(const Operation& operation) {
  return std::ranges::any_of(operation.rules, [](const AxisRule& own) {
    return own.rule.order > 0 || own.rule.smoothing.sigma > 0;
  });
}

void rescale_and_clip(const Executor& executor, const Operation& operation, const AnyView& input,
                      const AnyView& output, const RescaleOptions& options) {
  const Settings settings = fitted_to(executor, input, operation.settings);
  check_output(executor, output, operation.output, input.type);
  require(!is_complex(input.type), "input is ", name_of(input.type),
          ", which has no range to clip to");
  const Axes axes = interpolated_axes(options.axes, input.rank());
  const UnitScale scale = options.unit_range ? unit_scale_of(input.type) : UnitScale{};
  const auto cval =
      settings.mode == Mode::grid_constant ? std::optional(options.cval) : std::nullopt;
  if (!may_stream(executor, input, output)) {
    const Ranges ranges(executor, input.shape, axes);
    const StagedOutput target(executor, output);
    run_lines(executor, operation, input, target.view(), settings, &ranges.request());
    ranges.clip(executor, target.view(), scale, cval);
    return target.finish(executor);
  }
  // No block knows the ranges, so each array is measured or clipped where it lies.
  refuse_capture(executor, "a call that goes a block at a time, which waits");
  const auto home_of = [&](const AnyView& array) {
    return array.space == executor.space() ? executor : cpu();
  };
  await_writes(executor, input);
  Ranges ranges(home_of(input), input.shape, axes);
  find_ranges(home_of(input), input, ranges.request());
  ranges.move_to(home_of(output), executor);
  stream(executor, operation, input, output, settings);
  ranges.clip(home_of(output), output, scale, cval);
  executor.synchronize();
}

Operation local_means(const Shape& input, const Shape& given, const LocalMeanOptions& options) {
  const Shape output = with_extents_of(input, given, options.axes);
  PerAxis<AxisRule> rules;
  for (const int axis : interpolated_axes(options.axes, input.size())) {
    const Index n = input[axis];
    const Index m = output[axis];
    if (n == m) continue;
    const bool aligns_edges = options.grid_mode || n == 1;
    const AxisMap map =
        aligns_edges || m <= 1
            ? edge_aligned_map(n, m)
            : AxisMap{.scale = static_cast<double>(n - 1) / static_cast<double>(m - 1)};
    rules.push_back(
        {axis, {n, m, {}, aligns_edges ? Sampling::cell_means : Sampling::centre_means, map}});
  }
  return line_operation(input, output, rules, {.order = 1, .allow_float32 = options.allow_float32},
                        options.unit_range);
}

Operation block_means(const Shape& input, const Shape& block, const BlockMeanOptions& options) {
  const Shape output = block_counts(input, block, options.axes);
  const Axes axes = interpolated_axes(options.axes, input.size());
  PerAxis<AxisRule> rules;
  for (int i = 0; i < axes.size(); ++i) {
    const Index extent = block[std::min(i, block.size() - 1)];
    if (extent == 1) continue;
    rules.push_back({axes[i],
                     {input[axes[i]],
                      output[axes[i]],
                      {},
                      Sampling::block_means,
                      edge_aligned_map(extent, 1)}});
  }
  return line_operation(input, output, rules,
                        {.order = 1, .cval = options.cval, .allow_float32 = options.allow_float32});
}

}  // namespace

void rescale_to(const Executor& executor, const AnyView& input, const AnyView& output,
                const RescaleOptions& options, const Task& task) {
  const EntryScope scope("rescale_to", suffix_of(task));
  const Operation operation = rescaling(input.shape, output.shape, options);
  if (options.clip && task.kind == Task::Kind::forward && output.size() > 0 &&
      may_leave_range(operation))
    return rescale_and_clip(executor, operation, input, output, options);
  apply(executor, operation, input, output, task);
}

void local_mean_to(const Executor& executor, const AnyView& input, const AnyView& output,
                   const LocalMeanOptions& options, const Task& task) {
  const EntryScope scope("local_mean_to", suffix_of(task));
  apply(executor, local_means(input.shape, output.shape, options), input, output, task);
}

Shape block_counts(const Shape& input, const Shape& block, const Axes& axes) {
  constexpr Index kLongestBlock = Index{1} << 40;
  const Axes cut = interpolated_axes(axes, input.size());
  require(block.size() == 1 || block.size() == cut.size(), "the blocks have shape ", block,
          ", but must have one extent, or one for each of ", cut.size(), " axes");
  Shape counts = input;
  for (int i = 0; i < cut.size(); ++i) {
    const Index extent = block[std::min(i, block.size() - 1)];
    require(extent >= 1 && extent <= kLongestBlock, "the blocks have shape ", block,
            ", but each extent must be from 1 to 2^40");
    counts[cut[i]] = ceil_div(input[cut[i]], extent);
  }
  return counts;
}

void block_mean(const Executor& executor, const AnyView& input, const Shape& block,
                const AnyView& output, const BlockMeanOptions& options, const Task& task) {
  const EntryScope scope("block_mean", suffix_of(task));
  apply(executor, block_means(input.shape, block, options), input, output, task);
}

SharedOperation plan_rescale(const Shape& input, const Shape& extents,
                             const RescaleOptions& options) {
  const DefaultFloatMode mode;
  require(!options.clip, "clip is set, but a region does not know the range of the whole input");
  return keep(rescaling(input, resized_shape(input, options.axes, extents), options));
}

SharedOperation plan_local_mean(const Shape& input, const Shape& extents,
                                const LocalMeanOptions& options) {
  const DefaultFloatMode mode;
  return keep(local_means(input, resized_shape(input, options.axes, extents), options));
}

SharedOperation plan_block_mean(const Shape& input, const Shape& block,
                                const BlockMeanOptions& options) {
  const DefaultFloatMode mode;
  return keep(block_means(input, block, options));
}

}  // namespace batten::detail::ndimage
