// The steps that every call takes. batten._call.Call derives from this, and has the rarer ones.
#include <nanobind/stl/optional.h>

#include <optional>
#include <string>
#include <utility>

#include "libraries.hpp"

namespace batten::python {
namespace {

struct Call {
  nb::object name;
  nb::object like;
  const Library* library;
  int device;
  StreamHandle stream;
  bool waits;
  nb::object input;
};

/// A call, and the Python object whose methods complete it.
using Self = nb::pointer_and_handle<Call>;

bool is_sequence(nb::handle value) {
  return nb::isinstance<nb::list>(value) || nb::isinstance<nb::tuple>(value);
}

std::string place_of(int device) {
  return device == kCpu ? "the CPU" : "CUDA device " + std::to_string(device);
}

/// Each type of array has a Library of its own, so subclasses of one type have several.
bool is_same_library(const Library& a, const Library& b) {
  return &a == &b || nb::find(a).type().is(nb::find(b).type());
}

void wait_for(const Executor& executor) {
  const nb::gil_scoped_release released;
  executor.synchronize();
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

void construct(Self self, nb::handle given, nb::object name, std::optional<StreamHandle> asked) {
  const nb::object array = is_sequence(given) ? self.h.attr("_stacked")(given) : nb::borrow(given);
  const Library& library = library_of(array);
  const int device = library.device(array);
  StreamHandle stream = 0;
  if (device != kCpu) stream = asked ? *asked : library.stream(device);
  nb::object input = nb::cast(library.read(array, device, stream));
  new (self.p) Call{std::move(name),        array,           &library, device, stream,
                    !library.has_streams(), std::move(input)};
}

nb::object again(Self self) {
  nb::object copy = nb::inst_alloc(self.h.type());
  nb::inst_copy(copy, self.h);
  Call& call = *nb::inst_ptr<Call>(copy);
  if (call.device == kCpu) return copy;
  call.stream = call.library->stream(call.device);
  // What an earlier call built is freed in the order of stream 0.
  call.waits = call.stream != 0 || !call.library->has_streams();
  return copy;
}

Operand take(Call& call, nb::handle name, nb::handle array, bool writable) {
  const Library& library = library_of(array);
  const int device = library.device(array);
  if (device != call.device) {
    refuse("{} is on {} and {} is on {}, but they must be on one device", name,
           place_of(device).c_str(), call.name, place_of(call.device).c_str());
  }
  Operand operand =
      writable ? nb::cast<Operand>(nb::find(library).attr("write")(array, device, call.stream))
               : library.read(array, device, call.stream);
  if (device != kCpu && !is_same_library(library, *call.library)) {
    // Another library's stream may still be writing the array, and will not wait for ours.
    if (library.has_streams()) wait_for(executor_for(device, library.stream(device)));
    call.waits = true;
  }
  return operand;
}

Operand second_input(Self self, nb::handle name, nb::handle array) {
  if (is_sequence(array)) return nb::cast<Operand>(self.h.attr("_take_sequence")(name, array));
  return take(*self.p, name, array, false);
}

Operand empty(const Call& call, nb::handle shape, nb::handle dtype) {
  return call.library->empty(call.like, shape, dtype, call.device);
}

nb::object result(const Call& call, const Operand& filled) {
  return call.library->result(call.like, filled.owner);
}

void execute(const Call& call, nb::handle function, const nb::tuple& arguments) {
  const Executor executor = executor_for(call.device, call.stream);
  const nb::tuple all = joined(arguments, nb::cast(executor));
  if (!nb::steal(PyObject_CallObject(function.ptr(), all.ptr())).is_valid())
    throw nb::python_error();
  if (call.waits && call.device != kCpu) wait_for(executor);
}

nb::object run(Self self, nb::handle function, nb::handle output, nb::handle shape,
               nb::handle dtype, const nb::tuple& arguments) {
  if (!output.is_none()) return self.h.attr("_run_for"_name)(output, function, shape, arguments);
  const nb::object target = nb::cast(empty(*self.p, shape, dtype));
  self.h.attr("execute"_name)(function, joined(arguments, self.p->input, target));
  return result(*self.p, *nb::inst_ptr<Operand>(target));
}

}  // namespace

void bind_call(nb::module_& module) {
  const auto any = nb::arg().none();
  nb::class_<Call>(module, "Call")
      .def("__init__", &construct, any, nb::arg() = "input", nb::arg() = nb::none())
      .def_ro("device", &Call::device)
      .def_rw("input", &Call::input)
      .def_ro("_library", &Call::library)
      .def_ro("_stream", &Call::stream)
      .def("again", &again)
      .def("second_input", &second_input, nb::arg(), any)
      .def("_take", &take)
      .def("empty", &empty)
      .def("result", &result)
      .def("execute", &execute)
      .def("run", &run, nb::arg(), any, nb::arg(), nb::arg(), nb::arg());
}

}  // namespace batten::python
