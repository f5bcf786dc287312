// The steps that every call takes. batten._call.Call derives from this, and has the rarer ones.
#include <nanobind/stl/optional.h>

#include <algorithm>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "libraries.hpp"

namespace batten::python {
namespace {

struct Call {
  nb::object name;
  nb::object like;
  const Library* library;
  int device;
  StreamHandle stream;
  nb::object input;

  /// Whether some array's library has no current stream, so that a GPU call must wait.
  bool waits = !library->has_streams();

  /// The current streams of its arrays' libraries, where those are not the call's.
  std::vector<Stream> other_streams{};

  void add_stream(StreamHandle handle) {
    auto* const other = reinterpret_cast<Stream>(handle);  // NOLINT(performance-no-int-to-ptr)
    if (handle != stream && std::ranges::count(other_streams, other) == 0)
      other_streams.push_back(other);
  }
};

/// A call, and the Python object whose methods complete it.
using Self = nb::pointer_and_handle<Call>;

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
  self.p->add_stream(current);
}

nb::object again(Self self) {
  nb::object copy = nb::inst_alloc(self.h.type());
  nb::inst_copy(copy, self.h);
  Call& call = *nb::inst_ptr<Call>(copy);
  if (call.device != kCpu) call.stream = call.library->stream(call.device);
  check_capture(*call.library, call.device, call.stream);
  return copy;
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
    if (library.has_streams()) call.add_stream(library.stream(device));
    call.waits = call.waits || !library.has_streams();
  }
  if (!writable) return named(name, [&] { return library.read(array, device, call.stream); });
  return nb::cast<Operand>(
      call_python(nb::find(library).attr("write"_name), array, device, call.stream));
}

Operand second_input(Self self, nb::handle name, nb::handle array) {
  if (!is_sequence(array)) return take(*self.p, name, array, false);
  return named(name, [&] {
    return nb::cast<Operand>(call_python(self.h.attr("_take_sequence"), name, array));
  });
}

Operand empty(const Call& call, nb::handle shape, nb::handle dtype) {
  return call.library->empty(call.like, shape, dtype, call.device);
}

nb::object result(const Call& call, const Operand& filled) {
  return call.library->result(call.like, filled.owner);
}

nb::object apply(nb::handle function, const nb::tuple& arguments) {
  auto returned = nb::steal(
      or_stop_at_exit([&] { return PyObject_CallObject(function.ptr(), arguments.ptr()); }));
  if (!returned.is_valid()) throw nb::python_error();
  return returned;
}

nb::object execute(const Call& call, nb::handle function, const nb::tuple& arguments) {
  const Executor executor = executor_for(call.device, call.stream);
  const nb::tuple all = joined(arguments, nb::cast(executor));
  const bool waits = call.waits && call.device != kCpu;
  if (!waits && call.other_streams.empty()) return apply(function, all);

  nb::object returned;
  const WithoutGil released;
  detail::run_between(executor, call.other_streams, [&] {
    const WithGil taken;
    returned = apply(function, all);
  });
  if (waits) executor.synchronize();
  return returned;
}

nb::object run(Self self, nb::handle function, nb::handle output, nb::handle shape,
               nb::handle dtype, const nb::tuple& arguments) {
  if (!output.is_none())
    return call_python(self.h.attr("_run_for"_name), output, function, shape, arguments);
  const nb::object target = nb::cast(empty(*self.p, shape, dtype));
  const nb::tuple all = joined(arguments, self.p->input, target);
  call_python(self.h.attr("execute"_name), function, all);
  return result(*self.p, *nb::inst_ptr<Operand>(target));
}

}  // namespace

void bind_call(nb::module_& module) {
  const auto any = nb::arg().none();
  nb::class_<Call>(module, "Call")
      .def("__init__", &construct, any, nb::arg() = "input", nb::arg() = nb::none())
      .def_ro("device", &Call::device)
      .def_rw("input", &Call::input)
      .def_ro("name", &Call::name)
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
