// Errors and executors.
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string_view.h>

#include <cstdint>
#include <exception>
#include <optional>
#include <set>

#include "bindings.hpp"

namespace batten::python {
namespace {

/// The GIL guards it.
struct Usage {
  int threads = 0;
  std::set<int> devices;
};

Usage& usage() {
  static auto* const usage = new Usage;  // Never freed, since threads may run during exit.
  return *usage;
}

template <class Error>
void bind_error(nb::module_& module, const char* name, nb::handle bases, const char* doc) {
  nb::exception<Error>(module, name, bases).attr("__doc__") = doc;
}

void bind_errors(nb::module_& module) {
  // SciPy raises one or the other for the same kinds of mistake, so callers catch either.
  const nb::tuple mistakes =
      nb::make_tuple(nb::handle(PyExc_ValueError), nb::handle(PyExc_RuntimeError));
  bind_error<InvalidArgument>(
      module, "InvalidArgument", mistakes,
      "A caller's mistake. It is a ValueError and a RuntimeError. No output has been touched.");
  bind_error<InvalidType>(
      module, "InvalidType",
      nb::make_tuple(module.attr("InvalidArgument"), nb::handle(PyExc_TypeError)),
      "An argument of the wrong type.");
  bind_error<CudaError>(module, "CudaError", PyExc_RuntimeError,
                        "A CUDA call failed. The message names the call and gives CUDA's reason.");
  bind_error<BackendUnavailable>(
      module, "BackendUnavailable", PyExc_RuntimeError,
      "The call needs a GPU or a library that this build or this machine lacks.");
  bind_error<Cancelled>(module, "Cancelled", PyExc_RuntimeError,
                        "A progress callback stopped the call. The output may be partly written.");
  bind_error<OutOfMemory>(module, "OutOfMemory", PyExc_MemoryError,
                          "Host or device memory ran out. The message gives the size.");
}

/// The result serves calls that release the GIL, and must not outlive `progress`.
Executor with_streaming(const Executor& executor, std::optional<Index> budget,
                        nb::handle progress) {
  const auto report = [progress](Index done, Index total) {
    const WithGil taken;
    return nb::cast<bool>(call_python(progress, done, total));
  };
  return executor.with_streaming({budget, report});
}

void bind_executors(nb::module_& module) {
  nb::class_<Executor>(module, "Executor")
      .def_prop_ro("threads", &Executor::threads)
      .def("with_streaming", &with_streaming, nb::arg().none(), nb::arg(), nb::keep_alive<0, 3>())
      .def("refuse_capture", &detail::refuse_capture)
      .def("synchronize", &Executor::synchronize, Released())
      .def("trim", &Executor::trim, Released());
  module.def("executor_for", &executor_for);
  module.def("set_threads", [](int threads) {
    static_cast<void>(cpu(threads));  // It checks the count.
    usage().threads = threads;
  });
  module.def("used_devices", [] { return to_tuple(usage().devices); });
  module.def("device_of", [](std::uintptr_t address) {
    return detail::device_of(
        reinterpret_cast<const void*>(address));  // NOLINT(performance-no-int-to-ptr)
  });
  module.def("cuda_available", &cuda_available);
}

}  // namespace

Executor executor_for(int device, StreamHandle stream) {
  if (device == kCpu) return cpu(usage().threads);
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  Executor executor = cuda(reinterpret_cast<Stream>(stream), device);
  usage().devices.insert(device);
  return executor;
}

void bind_core(nb::module_& module) {
  bind_errors(module);
  bind_executors(module);
  module.def("copy", &detail::copy, Released());
}

}  // namespace batten::python
