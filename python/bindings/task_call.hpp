// A call of ndimage, or one derivative of it. Both read their arguments with the same code.
#pragma once

#include <exception>
#include <functional>
#include <tuple>

#include "ndimage_arguments.hpp"

namespace batten::python {

/// What batten.ndimage.Resampling is made of.
struct Operation {
  detail::ndimage::SharedOperation shared;
};

/// Its `task` is None for the call itself, or one of these tuples:
///
///   ("shape",)                                  returns the output's shape, and computes nothing
///   ("plan",)                                   returns an Operation, and computes nothing
///   ("adjoint", input_shape)                    its array holds values in the output's place
///   ("gradient", upstream, parameter, offsets)  returns a gradient like each of two operands
///   ("tangent", parameter, offsets)             takes the change in each of two arrays
///
/// `parameter` and `offsets` are those of a Task, or None.
class TaskCall : public CallHandle {
 public:
  using Task = detail::ndimage::Task;
  using TaskWork = std::function<void(const Executor&, const detail::AnyView& input,
                                      const detail::AnyView& output, const Task&)>;

  TaskCall(nb::handle array, nb::handle task);

  /// That of the forward call.
  [[nodiscard]] const Shape& input_shape() const { return input_shape_; }
  [[nodiscard]] int rank() const { return input_shape_.size(); }

  [[nodiscard]] bool differentiates_positions() const;

  /// The shape that is asked for, or else that of an array in the output's place, or else the
  /// input's.
  [[nodiscard]] Shape output_shape(nb::handle asked, nb::handle output) const;

  /// `output` is as for CallHandle::run, and `shape` is that of the forward call's output.
  template <class Work>
  [[nodiscard]] nb::object run_task(nb::handle output, const Shape& shape, const Work& work) const {
    if (!task_.is_none()) return run_derivative(output, shape, work);
    return run(output, shape,
               [&](const Executor& executor, const detail::AnyView& from,
                   const detail::AnyView& to) { work(executor, from, to, Task{}); });
  }

 private:
  [[nodiscard]] nb::object run_derivative(nb::handle output, const Shape& shape,
                                          const TaskWork& work) const;
  [[nodiscard]] nb::object run_adjoint(nb::handle output, const Shape& shape,
                                       const TaskWork& work) const;
  [[nodiscard]] nb::object plan(nb::handle output, const Shape& shape, const TaskWork& work) const;
  [[nodiscard]] nb::object run_gradient(const TaskWork& work) const;
  [[nodiscard]] nb::object run_tangent(nb::handle output, const Shape& shape,
                                       const TaskWork& work) const;

  nb::handle task_;
  Shape input_shape_;
};

template <class Name>
using HandleFor = nb::handle;

/// Binds f(arguments...), whose names are given.
///
/// f refuses an array that PyTorch or JAX follows, and an output that is stored in chunks. Python
/// then looks at the arguments, and may make the call in another way. So other calls pay nothing.
/// An exception costs several launches, so a tensor that plainly needs gradients goes there at
/// once. So does an input in chunks, which f would read whole.
template <class F, class... Names>
void def_task(nb::module_& module, const char* name, F f, Names... names) {
  const auto call = [=](HandleFor<Names>... arguments) -> nb::object {
    const auto redirect = [&] {
      nb::dict given;
      ((given[names] = arguments), ...);
      return convert_in_python("redirect", name, given);
    };
    const nb::handle input = std::get<0>(std::tie(arguments...));
    if ((surely_needs_gradient(arguments) || ...) || has_chunks(input)) {
      if (nb::object result = redirect(); !result.is_none()) return result;
    }
    try {
      return f(arguments...);
    } catch (const std::exception&) {
      nb::object result = redirect();
      if (result.is_none()) throw;
      return result;
    }
  };
  module.def(name, call, any(names)...);
}

/// The same for f(given options, input, arguments..., task). `names` are those of the arguments.
template <class F, class... Names>
void def_sampling_task(nb::module_& module, const char* name, F f, Names... names) {
  const auto call = [f](nb::handle input, nb::handle order, nb::handle mode, nb::handle cval,
                        nb::handle prefilter, nb::handle allow_float32, nb::handle axes,
                        nb::handle keys, nb::handle labels, nb::handle nan_policy,
                        auto... arguments) {
    return f({order, mode, cval, prefilter, allow_float32, axes, keys, labels, nan_policy}, input,
             arguments...);
  };
  def_task(module, name, call, "input", "order", "mode", "cval", "prefilter", "allow_float32",
           "axes", "keys", "labels", "nan_policy", names..., "task");
}

}  // namespace batten::python
