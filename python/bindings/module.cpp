#include "bindings.hpp"

// NOLINTNEXTLINE(performance-unnecessary-value-param): the macro chooses the signature.
NB_MODULE(_core, module) {
  // The objects for array libraries last as long as the process, which nanobind would report.
  nanobind::set_leak_warnings(false);
  module.attr("__version__") = BATTEN_VERSION;
  batten::python::bind_core(module);
  batten::python::bind_operands(module);
  batten::python::bind_kept_arrays(module);
  batten::python::bind_exchange(module);
  batten::python::bind_image(module);
  batten::python::bind_interpolate(module);
  batten::python::bind_libraries(module);
  batten::python::bind_call(module);
  batten::python::bind_ndimage(module);
  batten::python::bind_filters(module);
  batten::python::bind_placement(module);
  batten::python::bind_nufft(module);
  batten::python::bind_regions(module);
  batten::python::bind_regular_grid(module);
  batten::python::bind_curves(module);
  batten::python::bind_neighbors(module);
  batten::python::bind_spline(module);
}
