#include "task_call.hpp"

#include <optional>

namespace batten::python {
namespace {

using detail::AnyView;

bool is_task(nb::handle task, nb::handle name) { return !task.is_none() && task[0].equal(name); }

}  // namespace

TaskCall::TaskCall(nb::handle array, nb::handle task)
    : CallHandle(on(array, is_task(task, "adjoint"_name) ? "values"_name : "input"_name)),
      task_(task),
      input_shape_(is_task(task, "adjoint"_name) ? checked_shape("input_shape", nb::object(task[1]))
                                                 : input().shape) {}

bool TaskCall::differentiates_positions() const {
  return is_task(task_, "gradient"_name) || is_task(task_, "tangent"_name);
}

Shape TaskCall::output_shape(nb::handle asked, nb::handle output) const {
  return shape_of_output(*this, asked, is_task(task_, "adjoint"_name) ? nb::none() : output);
}

nb::object TaskCall::run_derivative(nb::handle output, const Shape& shape,
                                    const TaskWork& work) const {
  if (is_task(task_, "adjoint"_name)) return run_adjoint(output, shape, work);
  if (is_task(task_, "gradient"_name)) return run_gradient(work);
  if (is_task(task_, "tangent"_name)) return run_tangent(output, shape, work);
  if (is_task(task_, "plan"_name)) return plan(output, shape, work);
  return to_tuple(shape);
}

nb::object TaskCall::plan(nb::handle output, const Shape& shape, const TaskWork& work) const {
  Operation operation;
  const AnyView result{
      .type = element_type_of(output), .shape = shape, .strides = Strides::filled(shape.size(), 0)};
  work(cpu(1), input(), result, {.kind = Task::Kind::plan, .planned = &operation.shared});
  return nb::cast(operation);
}

nb::object TaskCall::run_adjoint(nb::handle output, const Shape& shape,
                                 const TaskWork& work) const {
  if (input().shape != shape) {
    refuse("values has shape {}, but an input of shape {} gives shape {}", to_tuple(input().shape),
           to_tuple(input_shape_), to_tuple(shape));
  }
  const auto transpose = [&](const Executor& executor, const AnyView& values,
                             const AnyView& result) {
    work(executor, result, values, {Task::Kind::adjoint});
  };
  return run(output, input_shape_, transpose,
             is_integer(input().type) ? widened(input().type) : input().dtype);
}

nb::object TaskCall::run_gradient(const TaskWork& work) const {
  const Operand upstream = second_input("upstream"_name, nb::object(task_[1]));
  const auto empty_like = [&](nb::handle given) -> std::optional<Operand> {
    if (given.is_none()) return std::nullopt;
    const auto& like = nb::cast<const Operand&>(given);
    return empty(to_tuple(like.shape), like.dtype);
  };
  const std::optional<Operand> parameter = empty_like(nb::object(task_[2]));
  const std::optional<Operand> offsets = empty_like(nb::object(task_[3]));
  const Task task{Task::Kind::position_gradient, parameter, offsets};
  execute([&](const Executor& executor) { work(executor, input(), upstream, task); });
  return nb::make_tuple(parameter ? result(*parameter) : nb::none(),
                        offsets ? result(*offsets) : nb::none());
}

nb::object TaskCall::run_tangent(nb::handle output, const Shape& shape,
                                 const TaskWork& work) const {
  const auto read = [&](nb::handle given) -> std::optional<Operand> {
    if (given.is_none()) return std::nullopt;
    return second_input("a tangent"_name, given);
  };
  const std::optional<Operand> parameter = read(nb::object(task_[1]));
  const std::optional<Operand> offsets = read(nb::object(task_[2]));
  const Task task{Task::Kind::position_tangent, parameter, offsets};
  return run(output, shape, [&](const Executor& executor, const AnyView& from, const AnyView& to) {
    work(executor, from, to, task);
  });
}

}  // namespace batten::python
