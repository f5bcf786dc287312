#include "src/ndimage/operation.hpp"

#include "src/core/staging.hpp"
#include "src/ndimage/adjoint.hpp"
#include "src/ndimage/passes.hpp"
#include "src/ndimage/sampler.hpp"
#include "src/ndimage/separable.hpp"
#include "src/ndimage/streaming.hpp"
#include "src/ndimage/task.hpp"

namespace batten::detail::ndimage {
namespace {

void filter(const Executor& executor, const AnyView& input, const AnyView& output,
            const Settings& settings) {
  if (output.size() == 0) return;
  const StagedOutput target(executor, output);
  StagedInput source(executor, input);
  const Index held = source.separate_from(executor, target.view());
  filter_samples(executor, source.view(), target.view(), settings,
                 remaining_scratch(input, output, settings, held));
  target.finish(executor);
}

}  // namespace

void run_operation(const Executor& executor, const Operation& operation, const AnyView& input,
                   const AnyView& output, const Settings& settings) {
  switch (operation.kind) {
    case Operation::Kind::copy: return copy(executor, input, output);
    case Operation::Kind::filter: return filter(executor, input, output, settings);
    case Operation::Kind::maps:
      return resample_separably(executor, input, operation.maps, output, settings);
    default:
      return gather(executor, input, *operation.matrix,
                    layout_of(input.rank(), settings.axes, output.rank()), output, settings);
  }
}

void apply(const Executor& executor, const Operation& operation, const AnyView& input,
           const AnyView& output, const Task& task) {
  const Operands operands{input, output, task};
  const Settings settings = operands.fitted(executor, operation.settings);
  operands.check(executor, operation.output);
  if (operands.is(Task::Kind::adjoint))
    return operation_adjoint(executor, operation, output, input, settings);
  if (may_stream(executor, input, output))
    return stream(executor, operation, input, output, settings);
  run_operation(executor, operation, input, output, settings);
}

}  // namespace batten::detail::ndimage
