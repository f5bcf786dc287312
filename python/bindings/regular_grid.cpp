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
using detail::interpolate::GridValues;

struct GridOnKeptValues {
  std::shared_ptr<const detail::interpolate::FittedGrid> grid;
  detail::SharedResidence values;
};

using Grid = detail::Resident<GridOnKeptValues>;

void construct_options(RegularGridOptions* options, std::string_view method, bool bounds_error,
                       std::optional<std::complex<double>> fill_value,
                       const std::vector<int>& derivatives) {
  new (options)
      RegularGridOptions{parse_regular_grid_method(method), bounds_error, fill_value, derivatives};
}

Grid fit_grid(const Executor& executor, const std::vector<AnyView>& axes, const KeptArray& values,
              std::string_view name) {
  const RegularGridMethod method = parse_regular_grid_method(name);
  const detail::Loan loan(executor, {values.residence});
  return {executor, [&](const Executor& builder) {
            return std::make_shared<GridOnKeptValues>(GridOnKeptValues{
                detail::interpolate::fit_grid(builder, axes, values, method, GridValues::borrowed),
                values.residence});
          }};
}

void evaluate_grid(const Executor& executor, const Grid& fitted, const AnyView& queries,
                   const RegularGridOptions& options, const AnyView& output) {
  const detail::Loan loan = fitted.lend(executor);
  detail::interpolate::evaluate(executor, *fitted->grid, queries, output, options);
}

void evaluate_on_grid(const Executor& executor, const Grid& fitted,
                      const std::vector<AnyView>& queries, const RegularGridOptions& options,
                      const AnyView& output) {
  const detail::Loan loan = fitted.lend(executor);
  detail::interpolate::evaluate_on_grid(executor, *fitted->grid, queries, output, options);
}

void interpn(const Executor& executor, const std::vector<AnyView>& axes, const AnyView& values,
             const AnyView& queries, const RegularGridOptions& options, const AnyView& output) {
  const auto grid =
      detail::interpolate::fit_grid(executor, axes, values, options.method, GridValues::borrowed);
  detail::interpolate::evaluate(executor, *grid, queries, output, options);
}

void interpn_adjoint(const Executor& executor, const std::vector<AnyView>& axes,
                     const AnyView& values, const AnyView& queries,
                     const RegularGridOptions& options, const AnyView& output) {
  detail::interpolate::interpn_adjoint(executor, axes, values, queries, output, options);
}

}  // namespace

void bind_regular_grid(nb::module_& module) {
  nb::class_<RegularGridOptions>(module, "RegularGridOptions")
      .def("__init__", &construct_options, nb::arg(), nb::arg(), nb::arg().none(), nb::arg());
  const nb::class_<Grid> registered(module, "FittedGrid");
  module.def("fit_grid", &fit_grid, Released());
  module.def("evaluate_grid", &evaluate_grid, Released());
  module.def("evaluate_on_grid", &evaluate_on_grid, Released());
  module.def("interpn", &interpn, Released());
  module.def("interpn_adjoint", &interpn_adjoint, Released());
}

}  // namespace batten::python
