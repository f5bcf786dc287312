#include <batten/core/detail/message.hpp>
#include <batten/ndimage/detail/api.hpp>

#include "src/core/entry_scope.hpp"
#include "src/ndimage/operation.hpp"
#include "src/ndimage/task.hpp"

namespace batten::detail::ndimage {
namespace {

Operation filter_along(const Shape& input, const Axes& axes, const SplineFilterOptions& options) {
  const SampleOptions sampling{.order = options.order,
                               .mode = options.mode,
                               .allow_float32 = options.allow_float32,
                               .axes = axes};
  return {Operation::Kind::filter, input, input, settings_for(input, sampling)};
}

Operation filter_all(const Shape& input, const SplineFilterOptions& options) {
  require(options.order >= 2 && options.order <= 5, "order is ", options.order,
          ", but spline_filter needs one from 2 to 5");
  return filter_along(input, options.axes, options);
}

}  // namespace

void spline_filter(const Executor& executor, const AnyView& input, const AnyView& output,
                   const SplineFilterOptions& options, const Task& task) {
  const EntryScope scope("spline_filter", suffix_of(task));
  static_cast<void>(checked_axes(options.axes, input.rank()));
  Operands{input, output, task}.check(executor, input.shape);
  const AnyView line = at_least_rank_1(input);
  apply(executor, filter_all(line.shape, options), line, at_least_rank_1(output), task);
}

void spline_filter1d(const Executor& executor, const AnyView& input, int axis,
                     const AnyView& output, const SplineFilterOptions& options, const Task& task) {
  const EntryScope scope("spline_filter1d", suffix_of(task));
  require(options.axes.empty(), "axes is ", options.axes,
          ", but spline_filter1d takes its axis as a parameter");
  apply(executor, filter_along(input.shape, {checked_axis(axis, input.rank())}, options), input,
        output, task);
}

SharedOperation plan_filter(const Shape& input, const SplineFilterOptions& options) {
  return keep(filter_all(input, options));
}

}  // namespace batten::detail::ndimage
