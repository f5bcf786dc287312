#include "src/ndimage/task.hpp"

#include <batten/core/detail/message.hpp>

#include "src/core/staging.hpp"
#include "src/ndimage/adjoint.hpp"
#include "src/ndimage/position_derivative.hpp"

namespace batten::detail::ndimage {

using enum Task::Kind;

const char* suffix_of(const Task& task) {
  switch (task.kind) {
    case adjoint: return "_adjoint";
    case position_gradient: return "_gradient";
    case position_tangent: return "_tangent";
    case plan: return ": plan";
    default: return "";
  }
}

Settings Operands::fitted(const Executor& executor, const Settings& settings) const {
  require(!is(plan), "this call cannot go a region at a time: it needs one matrix on the host");
  if (!is(forward)) refuse_derivatives(settings);
  if (!is(adjoint)) return fitted_to(executor, input, settings);
  check_input(executor, "values", output);
  return fitted_to(executor, output, settings);
}

void Operands::check(const Executor& executor, const Shape& shape) const {
  if (is(forward) || is(position_tangent)) return check_output(executor, output, shape, input.type);
  const char* const name = is(adjoint) ? "values" : "upstream";
  check_input(executor, name, output);
  require(output.shape == shape, name, " has shape ", output.shape, ", but an input of shape ",
          input.shape, " gives shape ", shape);
  if (is(adjoint)) return check_output(executor, input, input.shape, output.type);
  require(is_complex(output.type) == is_complex(input.type), "upstream is ", name_of(output.type),
          " and input is ", name_of(input.type), ", but both must be real or both complex");
}

void run_task(const Executor& executor, const Operands& operands, const Positions& positions,
              const OutputLayout& layout, const Settings& settings) {
  const auto& [input, output, task] = operands;
  if (operands.is(forward)) return gather(executor, input, positions, layout, output, settings);
  if (operands.is(adjoint))
    return gather_adjoint(executor, output, positions, layout, input, settings);
  differentiate_map(executor, operands, positions, layout, settings);
}

void run_task(const Executor& executor, const Operands& operands, Positions positions,
              const AnyView& table, const OutputLayout& layout, const Settings& settings) {
  if (!operands.is(forward) && !operands.is(adjoint))
    return differentiate_table(executor, operands, positions, table, layout, settings);
  with_table(executor, table, operands.written(),
             [&](const AnyView& staged, const AnyView& target) {
               set_table(positions, staged, settings.batched);
               if (operands.is(forward))
                 return gather(executor, operands.input, positions, layout, target, settings);
               gather_adjoint(executor, operands.output, positions, layout, target, settings);
             });
}

}  // namespace batten::detail::ndimage
