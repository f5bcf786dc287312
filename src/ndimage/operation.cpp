#include "src/ndimage/operation.hpp"

#include <batten/core/detail/message.hpp>

#include "src/core/staging.hpp"
#include "src/ndimage/adjoint.hpp"
#include "src/ndimage/line_operation.hpp"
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

/// What fills a hole would depend on where a block ends, and so leave seams.
void refuse_local_holes(const Settings& settings) {
  require(!settings.keeps_holes_local,
          "nan_policy is local, but such a call cannot go a block at a time");
}

}  // namespace

SharedOperation keep(const Operation& operation) {
  static_cast<void>(element_count(operation.input));
  static_cast<void>(element_count(operation.output));
  refuse_local_holes(operation.settings);
  return std::make_shared<const Operation>(operation);
}

void run_operation(const Executor& executor, const Operation& operation, const AnyView& input,
                   const AnyView& output, const Settings& settings) {
  switch (operation.kind) {
    case Operation::Kind::copy: return copy(executor, input, output);
    case Operation::Kind::filter: return filter(executor, input, output, settings);
    case Operation::Kind::maps:
      return resample_separably(executor, input, operation.maps, output, settings);
    case Operation::Kind::lines: return run_lines(executor, operation, input, output, settings);
    case Operation::Kind::argmax: return run_argmax(executor, operation, input, output, settings);
    default:
      return gather(executor, input, *operation.matrix,
                    layout_of(input.rank(), settings.axes, output.rank()), output, settings);
  }
}

void apply(const Executor& executor, const Operation& operation, const AnyView& input,
           const AnyView& output, const Task& task) {
  if (task.kind == Task::Kind::plan) {
    *task.planned = keep(operation);
    return;
  }
  const Operands operands{input, output, task};
  const Settings settings = operands.fitted(executor, operation.settings);
  operands.check(executor, operation.output);
  if (operands.is(Task::Kind::adjoint))
    return operation_adjoint(executor, operation, output, input, settings);
  if (executor.streaming().memory_budget || executor.streaming().progress)
    refuse_local_holes(settings);
  if (may_stream(executor, input, output) && !settings.keeps_holes_local)
    return stream(executor, operation, input, output, settings);
  run_operation(executor, operation, input, output, settings);
}

}  // namespace batten::detail::ndimage
