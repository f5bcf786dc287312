#include "src/ndimage/line_operation.hpp"

#include <algorithm>

#include <batten/core/detail/message.hpp>

#include "src/core/staging.hpp"
#include "src/ndimage/clipping.hpp"
#include "src/ndimage/separable.hpp"

namespace batten::detail::ndimage {
namespace {

/// With no smoothing, the rules are a zoom, whose own jobs are faster than tables.
bool is_zoom(const Operation& operation) {
  return std::ranges::all_of(operation.rules, [](const AxisRule& own) {
    return own.rule.sampling == Sampling::spline && own.rule.smoothing.sigma == 0;
  });
}

}  // namespace

Operation line_operation(const Shape& input, const Shape& output, PerAxis<AxisRule> rules,
                         SampleOptions options, bool unit_range) {
  const int last = input.size() - 1;
  if (rules.empty() && unit_range) rules.push_back({last, {input[last], input[last]}});
  options.axes = {};
  for (const AxisRule& own : rules) {
    require(element_count(input) > 0 || element_count(output) == 0, "input has shape ", input,
            ", which is empty, so it cannot be resized to shape ", output);
    options.axes.push_back(own.axis);
  }
  Operation operation{rules.empty() ? Operation::Kind::copy : Operation::Kind::lines, input, output,
                      settings_for(input, options)};
  for (const AxisRule& own : rules) operation.maps.push_back(own.rule.map);
  operation.rules = rules;
  operation.unit_range = unit_range;
  return operation;
}

bool has_outsized_tables(const Operation& operation) {
  constexpr double kWeightsPerElement = 8;
  constexpr double kFewWeights = 1 << 16;
  const auto elements = static_cast<double>(
      std::max(element_count(operation.input), element_count(operation.output)));
  return std::ranges::any_of(operation.rules, [&](const AxisRule& own) {
    const auto weights =
        static_cast<double>(own.rule.outputs) * static_cast<double>(own.rule.most_taps());
    return own.rule.prefilter && weights > std::max(kFewWeights, kWeightsPerElement * elements);
  });
}

PerAxis<AxisRule> smoothing_of(const Operation& operation) {
  PerAxis<AxisRule> rules;
  for (const auto& [axis, rule] : operation.rules) {
    if (rule.smoothing.sigma > 0)
      rules.push_back({axis, {rule.inputs, rule.inputs, rule.smoothing}});
  }
  return rules;
}

void run_lines(const Executor& executor, const Operation& operation, const AnyView& input,
               const AnyView& output, Settings settings, const RangeRequest* ranges) {
  const UnitScale scale = operation.unit_range ? unit_scale_of(input.type) : UnitScale{};
  require(scale.factor == 1 || output.type == ElementType::float32 ||
              output.type == ElementType::float64,
          "output is ", name_of(output.type),
          ", but integers in the unit range need float32 or float64");
  if (output.size() == 0) return;
  settings.cval /= scale.factor;
  const StagedOutput target(executor, output);
  StagedInput source(executor, input);
  if (is_zoom(operation) && scale.lowest == -kInfinity) {
    if (ranges != nullptr) find_ranges(executor, source.view(), *ranges);
    resample_separably(executor, source.view(), operation.maps, target.view(), settings);
  } else if (const PerAxis<AxisRule> smoothing = smoothing_of(operation);
             !smoothing.empty() && settings.place == nullptr && has_outsized_tables(operation)) {
    const Storage smooth(executor, input.shape, settings.working_type_for(input.type));
    filter_lines(executor, source.view(), {smoothing, scale.lowest, ranges}, smooth.view(),
                 settings);
    resample_separably(executor, smooth.view(), operation.maps, target.view(), settings);
  } else {
    source.separate_from(executor, target.view());
    filter_lines(executor, source.view(), {operation.rules, scale.lowest, ranges}, target.view(),
                 settings);
  }
  if (scale.factor != 1) scale_in_place(executor, target.view(), scale.factor);
  target.finish(executor);
}

void transpose_lines(const Executor& executor, PerAxis<AxisRule> rules, const AnyView& values,
                     const AnyView& result, Settings settings) {
  for (AxisRule& own : rules) own.rule.is_transposed = true;
  settings.cval = 0;
  filter_lines(executor, values, {rules}, result, settings);
}

}  // namespace batten::detail::ndimage
