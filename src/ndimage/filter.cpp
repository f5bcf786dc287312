#include <batten/ndimage/detail/api.hpp>

#include "src/core/message.hpp"
#include "src/core/staging.hpp"
#include "src/ndimage/arguments.hpp"
#include "src/ndimage/passes.hpp"

namespace batten::detail {
namespace {

/// Views a lone value as a line of one.
AnyView at_least_rank_1(AnyView view) {
  if (view.rank() == 0) {
    view.shape = {1};
    view.strides = {0};
  }
  return view;
}

void filter(const Executor& executor, const AnyView& input, const Axes& axes, const AnyView& output,
            const FilterOptions& options) {
  const Settings settings = check_call(executor, at_least_rank_1(input),
                                       {.order = options.order,
                                        .mode = options.mode,
                                        .allow_float32 = options.allow_float32,
                                        .axes = axes});
  check_output(executor, output, input.shape, input.type);
  if (output.size() == 0) return;

  const StagedOutput target(executor, at_least_rank_1(output));
  StagedInput source(executor, at_least_rank_1(input));
  const Index held = source.separate_from(executor, target.view());
  compute_coefficients(executor, source.view(), 0, target.view(), settings,
                       remaining_scratch(input, output, settings, held));
  target.finish(executor);
}

}  // namespace

void spline_filter(const Executor& executor, const AnyView& input, const AnyView& output,
                   const FilterOptions& options) {
  require(options.order >= 2 && options.order <= 5, "order is ", options.order,
          ", but spline_filter needs one from 2 to 5");
  filter(executor, input, checked_axes(options.axes, input.rank()), output, options);
}

void spline_filter1d(const Executor& executor, const AnyView& input, int axis,
                     const AnyView& output, const FilterOptions& options) {
  require(options.axes.empty(), "axes is ", options.axes,
          ", but spline_filter1d takes its axis as a parameter");
  filter(executor, input, {checked_axis(axis, input.rank())}, output, options);
}

}  // namespace batten::detail
