#include <nanobind/stl/optional.h>

#include <algorithm>
#include <optional>
#include <string>

#include "call.hpp"

namespace batten::python {
namespace {

/// A call, and the Python object whose methods complete it.
using Self = nb::pointer_and_handle<Call>;

/// batten._call.Call, which lasts as long as the process.
nb::handle& call_type() {
  static nb::handle type;
  return type;
}

void add_stream(Call& call, StreamHandle handle) {
  auto* const other = reinterpret_cast<Stream>(handle);  // NOLINT(performance-no-int-to-ptr)
  if (handle != call.stream && std::ranges::count(call.other_streams, other) == 0)
    call.other_streams.push_back(other);
}

bool is_sequence(nb::handle value) {
  return nb::isinstance<nb::list>(value) || nb::isinstance<nb::tuple>(value);
}

std::string place_of(int device) {
  return device == kCpu ? "the CPU" : "CUDA device " + std::to_string(device);
}

/// (*first, *rest), which Python's own way makes through a list.
template <class... First>
nb::tuple joined(const nb::tuple& rest, const First&... first) {
  const auto count = static_cast<Py_ssize_t>(rest.size());
  auto all = nb::steal<nb::tuple>(PyTuple_New(Py_ssize_t{sizeof...(first)} + count));
  if (!all.is_valid()) throw nb::python_error();
  Py_ssize_t filled = 0;
  const auto add = [&](nb::handle item) {
    PyTuple_SetItem(all.ptr(), filled++, item.inc_ref().ptr());
  };
  (add(first), ...);
  for (Py_ssize_t i = 0; i < count; ++i) add(PyTuple_GetItem(rest.ptr(), i));
  return all;
}

/// Returns read(), and puts the argument's name to any error that says that it is no array.
template <class Read>
Operand named(nb::handle name, Read read) {
  std::string reason;
  try {
    return read();
  } catch (const InvalidType& error) {
    reason = error.what();
  } catch (const nb::python_error& error) {
    const bool is_wrong_kind = error.matches(PyExc_TypeError) || error.matches(PyExc_ValueError);
    if (!is_wrong_kind) throw;
    reason = nb::str(error.value()).c_str();
  }
  throw InvalidType(
      nb::str("{} is not an array that batten takes: {}").format(name, reason.c_str()).c_str());
}

/// Even reading an array of a library with no current stream makes one stream wait for another.
void check_capture(const Library& library, int device, StreamHandle stream) {
  if (device == kCpu || library.has_streams()) return;
  detail::refuse_capture(executor_for(device, stream),
                         "a call on an array whose library has no current stream");
}

void construct(Self self, nb::handle given, nb::object name, std::optional<StreamHandle> asked) {
  if (is_sequence(given)) {
    const nb::object stacked = call_python(self.h.attr("_on_stack"), given, name, asked);
    if (!stacked.is_none()) {
      new (self.p) Call(nb::cast<const Call&>(stacked));
      return;
    }
  }
  const Library& library = library_of(given);
  const int device = library.device(given);
  const StreamHandle current = device == kCpu ? 0 : library.stream(device);
  const StreamHandle stream = device == kCpu ? 0 : asked.value_or(current);
  check_capture(library, device, stream);
  nb::object input = nb::cast(named(name, [&] { return library.read(given, device, stream); }));
  new (self.p) Call{std::move(name), nb::borrow(given), &library, device, stream, std::move(input)};
  add_stream(*self.p, current);
}

Operand take(Call& call, nb::handle name, nb::handle array, bool writable) {
  const Library& library = library_of(array);
  const int device = library.device(array);
  const auto may_be_staged = [&] {
    return device == kCpu && !writable && nb::hasattr(nb::find(*call.library), "takes_host_arrays");
  };
  if (device != call.device && !may_be_staged()) {
    refuse("{} is on {} and {} is on {}, but they must be on one device", name,
           place_of(device).c_str(), call.name, place_of(call.device).c_str());
  }
  check_capture(library, device, call.stream);
  if (device != kCpu && &library != call.library) {
    if (library.has_streams()) add_stream(call, library.stream(device));
    call.waits = call.waits || !library.has_streams();
  }
  if (!writable) return named(name, [&] { return library.read(array, device, call.stream); });
  return library.write(array, device, call.stream);
}

nb::object apply(nb::handle function, const nb::tuple& arguments) {
  auto returned = nb::steal(
      or_stop_at_exit([&] { return PyObject_CallObject(function.ptr(), arguments.ptr()); }));
  if (!returned.is_valid()) throw nb::python_error();
  return returned;
}

/// The caller has released the GIL.
void run_in_order(const Call& call, const Executor& executor, const std::function<void()>& work) {
  call.other_streams.empty() ? work() : detail::run_between(executor, call.other_streams, work);
  if (call.waits && call.device != kCpu) executor.synchronize();
}

/// Returns function(executor, *arguments), for a Python function.
nb::object execute_python(const Call& call, nb::handle function, const nb::tuple& arguments) {
  const Executor executor = executor_for(call.device, call.stream);
  const nb::tuple all = joined(arguments, nb::cast(executor));
  const bool waits = call.waits && call.device != kCpu;
  if (!waits && call.other_streams.empty()) return apply(function, all);

  nb::object returned;
  const WithoutGil released;
  run_in_order(call, executor, [&] {
    const WithGil taken;
    returned = apply(function, all);
  });
  return returned;
}

/// Where a call's result goes.
class Destination {
 public:
  /// The arguments are as for CallHandle::run.
  Destination(const CallHandle& call, nb::handle output, const Shape& shape, nb::handle dtype)
      : call_(call) {
    if (output.is_none()) {
      operand_ =
          call.empty(to_tuple(shape), dtype.is_valid() ? dtype : nb::handle(call.input().dtype));
    } else if (call->library->owns(output)) {
      take_array(output, shape);
    } else if (const auto type = plain_type(output);
               type && is_complex(*type) == is_complex(call.input().type)) {
      operand_ = call.empty(to_tuple(shape), listed_dtype(*type));
    } else {
      const nb::tuple found(
          call_python(call.object().attr("_find_output"_name), output, to_tuple(shape)));
      if (!found[0].is_none()) {
        operand_ = call.empty(to_tuple(shape), found[0]);
        return;
      }
      take_array(found[1], shape);
      array_ = found[2];
    }
  }

  [[nodiscard]] const Operand& operand() const { return operand_; }

  /// The result, once the operand is filled.
  [[nodiscard]] nb::object finish() const {
    if (!array_.is_valid()) return call_.result(operand_);
    if (!array_.is(written_)) call_python(array_.attr("__setitem__"), nb::ellipsis(), written_);
    return array_;
  }

 private:
  void take_array(nb::handle array, const Shape& shape) {
    array_ = written_ = nb::borrow(array);
    operand_ = take(nb::cast<Call&>(call_.object()), "output"_name, array, true);
    if (operand_.shape == shape) return;
    throw InvalidType(nb::str("output has shape {}, but must have shape {}")
                          .format(to_tuple(operand_.shape), to_tuple(shape))
                          .c_str());
  }

  const CallHandle& call_;
  Operand operand_;
  nb::object array_;    // The caller's, if there is one.
  nb::object written_;  // The same, or a stand-in for an array that batten cannot write.
};

/// CallHandle::run, for a Python function(executor, input, output, *arguments).
nb::object run_python(Self self, nb::handle function, nb::handle output, nb::handle shape,
                      nb::handle dtype, const nb::tuple& arguments) {
  const CallHandle call(nb::borrow(self.h));
  const Destination destination(call, output, per_axis<Index>(shape), dtype);
  execute_python(*self.p, function,
                 joined(arguments, self.p->input, nb::cast(destination.operand())));
  return destination.finish();
}

/// Binds a member of CallHandle as a method of Call.
template <class Result, class... Arguments>
auto method(Result (CallHandle::*member)(Arguments...) const) {
  return [member](Self self, Arguments... arguments) {
    return (CallHandle(nb::borrow(self.h)).*member)(arguments...);
  };
}

}  // namespace

CallHandle CallHandle::on(nb::handle array, nb::handle name) {
  nb::object object = nb::inst_alloc(call_type());
  construct({nb::inst_ptr<Call>(object), object}, array, nb::borrow(name), std::nullopt);
  nb::inst_mark_ready(object);
  return CallHandle(std::move(object));
}

CallHandle CallHandle::again(nb::handle earlier) {
  nb::object copy = nb::inst_alloc(earlier.type());
  nb::inst_copy(copy, earlier);
  Call& call = *nb::inst_ptr<Call>(copy);
  if (call.device != kCpu) call.stream = call.library->stream(call.device);
  check_capture(*call.library, call.device, call.stream);
  return CallHandle(std::move(copy));
}

Operand CallHandle::second_input(nb::handle name, nb::handle array) const {
  if (!is_sequence(array)) return take(*call_, name, array, false);
  return named(name, [&] {
    return nb::cast<Operand>(call_python(object_.attr("_take_sequence"_name), name, array));
  });
}

void CallHandle::stream_with(nb::handle device, nb::handle memory_budget, nb::handle progress) {
  if (device.is_none() && memory_budget.is_none() && progress.is_none()) return;
  const nb::object streaming =
      call_python(object_.attr("_streaming"_name), device, memory_budget, progress);
  if (!streaming.is_none()) streaming_ = streaming;
}

Operand CallHandle::empty(nb::handle shape, nb::handle dtype) const {
  return call_->library->empty(call_->like, shape, dtype, call_->device);
}

nb::object CallHandle::result(const Operand& filled) const {
  return call_->library->result(call_->like, filled.owner);
}

void CallHandle::execute(const std::function<void(const Executor&)>& work) const {
  const Executor at_home = executor_for(call_->device, call_->stream);
  const auto run_on = [&](const Executor& executor) {
    const WithoutGil released;
    run_in_order(*call_, at_home, [&] { work(executor); });
  };
  if (!is_streamed()) return run_on(at_home);
  call_python(streaming_.attr("run"_name), nb::cpp_function(run_on));
}

nb::object CallHandle::run(nb::handle output, const Shape& shape, const Work& work,
                           nb::handle dtype) const {
  const Destination destination(*this, output, shape, dtype);
  execute([&](const Executor& executor) { work(executor, input(), destination.operand()); });
  return destination.finish();
}

void bind_call(nb::module_& module) {
  const auto any = nb::arg().none();
  nb::class_<Call>(module, "Call")
      .def("__init__", &construct, any, nb::arg() = "input", nb::arg() = nb::none())
      .def_ro("device", &Call::device)
      .def_rw("input", &Call::input)
      .def_ro("name", &Call::name)
      .def_ro("_library", &Call::library)
      .def_ro("_stream", &Call::stream)
      .def("again", [](Self self) { return CallHandle::again(self.h).object(); })
      .def("second_input", method(&CallHandle::second_input), nb::arg(), any)
      .def("_take", &take)
      .def("empty", method(&CallHandle::empty))
      .def("result", method(&CallHandle::result))
      .def("execute", &execute_python)
      .def("run", &run_python, nb::arg(), any, nb::arg(), nb::arg(), nb::arg());
  module.def("make_calls_of", [](nb::object type) { call_type() = type.release(); });
}

}  // namespace batten::python
