#include <nanobind/stl/complex.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include <complex>
#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "bindings.hpp"

namespace batten::python {
namespace {

using detail::AnyView;

struct Fitted {
  std::shared_ptr<const detail::FittedGrid> grid;
  int rank;
  bool is_nearest;
};

Fitted fit_grid(const Executor& executor, const std::vector<AnyView>& axes, const AnyView& values,
                std::string_view name) {
  const RegularGridMethod method = parse_regular_grid_method(name);
  return {detail::fit_grid(executor, axes, values, method), static_cast<int>(axes.size()),
          method == RegularGridMethod::nearest};
}

void evaluate(const Fitted& fitted, bool bounds_error,
              std::optional<std::complex<double>> fill_value, const std::vector<int>& derivatives,
              const Executor& executor, const AnyView& queries, const AnyView& output) {
  detail::evaluate(
      executor, *fitted.grid, queries, output,
      {.bounds_error = bounds_error, .fill_value = fill_value, .derivatives = derivatives});
}

}  // namespace

void bind_regular_grid(nb::module_& module) {
  nb::class_<Fitted>(module, "FittedGrid")
      .def_ro("rank", &Fitted::rank)
      .def_ro("is_nearest", &Fitted::is_nearest)
      .def("result_shape",
           [](const Fitted& fitted, const AnyView& queries) {
             return to_tuple(detail::result_shape(*fitted.grid, queries.shape));
           })
      .def("evaluate", &evaluate, nb::arg(), nb::arg().none(), nb::arg(), nb::arg(), nb::arg(),
           nb::arg(), Released());
  module.def("fit_grid", &fit_grid, Released());
}

}  // namespace batten::python
