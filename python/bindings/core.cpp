// Errors, executors and views.
#include <nanobind/stl/function.h>
#include <nanobind/stl/optional.h>

#include <cstdint>
#include <exception>
#include <functional>
#include <optional>
#include <utility>

#include "bindings.hpp"

namespace batten::python {
namespace {

using detail::AnyView;
using detail::ElementType;

template <class Error>
void bind_error(nb::module_& module, const char* name, nb::handle bases) {
  const nb::exception<Error> registered(module, name, bases);
}

void bind_errors(nb::module_& module) {
  // SciPy raises one or the other for the same kinds of mistake, so callers catch either.
  const nb::tuple mistakes =
      nb::make_tuple(nb::handle(PyExc_ValueError), nb::handle(PyExc_RuntimeError));
  bind_error<InvalidArgument>(module, "InvalidArgument", mistakes);
  bind_error<CudaError>(module, "CudaError", PyExc_RuntimeError);
  bind_error<BackendUnavailable>(module, "BackendUnavailable", PyExc_RuntimeError);
  bind_error<Cancelled>(module, "Cancelled", PyExc_RuntimeError);
  bind_error<OutOfMemory>(module, "OutOfMemory", PyExc_MemoryError);
}

void bind_executors(nb::module_& module) {
  nb::class_<Executor>(module, "Executor")
      .def_prop_ro("threads", &Executor::threads)
      .def(
          "with_streaming",
          [](const Executor& executor, std::optional<Index> budget,
             std::function<bool(Index, Index)> progress) {
            return executor.with_streaming({budget, std::move(progress)});
          },
          nb::arg().none(), nb::arg())
      .def("synchronize", &Executor::synchronize, Released())
      .def("trim", &Executor::trim, Released());
  module.def("cpu", &cpu);
  module.def("cuda", [](std::uintptr_t stream, int device) {
    return cuda(reinterpret_cast<Stream>(stream), device);  // NOLINT(performance-no-int-to-ptr)
  });
  module.def("device_of", [](std::uintptr_t address) {
    return detail::device_of(
        reinterpret_cast<const void*>(address));  // NOLINT(performance-no-int-to-ptr)
  });
  module.def("cuda_available", &cuda_available);
}

/// Strides count `unit` bytes. An empty tuple means dense and row-major.
void construct_view(AnyView* view, std::uintptr_t data, int type, nb::handle shape,
                    nb::handle strides, Index unit, bool on_device) {
  new (view) AnyView{reinterpret_cast<std::byte*>(data),  // NOLINT(performance-no-int-to-ptr)
                     static_cast<ElementType>(type),
                     per_axis<Index>(shape),
                     {},
                     on_device ? MemorySpace::device : MemorySpace::host};
  view->strides = per_axis<Index>(strides);
  if (view->strides.empty()) {
    view->strides = detail::row_major_strides(view->shape, size_of(view->type));
    return;
  }
  detail::check_layout(view->data, view->shape, view->strides);
  for (Index& stride : view->strides) stride *= unit;
}

nb::tuple type_names() {
  nb::list names;
  for (int type = 0; type <= static_cast<int>(ElementType::complex128); ++type) {
    names.append(name_of(static_cast<ElementType>(type)));
  }
  return nb::tuple(names);
}

}  // namespace

void bind_core(nb::module_& module) {
  bind_errors(module);
  bind_executors(module);
  module.attr("TYPE_NAMES") = type_names();
  nb::class_<AnyView>(module, "View")
      .def("__init__", &construct_view)
      .def_prop_ro("data",
                   [](const AnyView& view) { return reinterpret_cast<std::uintptr_t>(view.data); })
      .def_prop_ro("type", [](const AnyView& view) { return static_cast<int>(view.type); })
      .def_prop_ro("shape", [](const AnyView& view) { return to_tuple(view.shape); })
      .def_prop_ro("strides", [](const AnyView& view) { return to_tuple(view.strides); })
      .def_prop_ro("on_device",
                   [](const AnyView& view) { return view.space == MemorySpace::device; });
  module.def("copy", &detail::copy, Released());
}

}  // namespace batten::python
