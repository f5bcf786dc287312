#include <nanobind/stl/array.h>
#include <nanobind/stl/complex.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/vector.h>

#include <complex>
#include <optional>
#include <utility>
#include <vector>

#include "bindings.hpp"
#include "variants.hpp"

namespace batten::python {
namespace {

using detail::AnyView;
using namespace detail::interpolate;

using ResidentCurve = detail::Resident<const FittedCurve>;
using ResidentSurface = detail::Resident<const FittedSurface>;
using Ends = std::vector<std::pair<int, ArrayOrNumber>>;

std::vector<EndCondition> end_conditions(const Ends& ends) {
  std::vector<EndCondition> conditions;
  for (const auto& [order, value] : ends) conditions.push_back({order, numbers_of(value)});
  return conditions;
}

void construct_options(CurveOptions* options, CurveMethod method, int axis, int degree,
                       const Ends& left, const Ends& right, bool periodic, bool sort,
                       bool check_finite) {
  new (options) CurveOptions{method,   axis, degree, end_conditions(left), end_conditions(right),
                             periodic, {},   sort,   check_finite};
}

ResidentCurve fit(const Executor& executor, const AnyView& x, const AnyView& y,
                  const std::optional<AnyView>& knots, const CurveOptions& options) {
  return {executor, [&](const Executor& builder) {
            return knots ? fit_curve(builder, x, y, *knots, options)
                         : fit_curve(builder, x, y, options);
          }};
}

/// The binding of a function that builds a T on an executor.
template <class T, class... Arguments>
auto building(std::shared_ptr<const T> (*build)(const Executor&, Arguments...)) {
  return [build](const Executor& executor, Arguments... arguments) {
    return detail::Resident<const T>(
        executor, [&](const Executor& builder) { return build(builder, arguments...); });
  };
}

void evaluate_curve(const Executor& executor, const ResidentCurve& curve, const AnyView& queries,
                    int derivative, Extrapolation extrapolation,
                    const std::array<std::optional<ArrayOrNumber>, 2>& fills,
                    const AnyView& output) {
  CurveQueryOptions options{derivative, extrapolation};
  if (const auto& below = fills[0]) options.below = numbers_of(*below);
  if (const auto& above = fills[1]) options.above = numbers_of(*above);
  const detail::Loan loan = curve.lend(executor);
  evaluate(executor, *curve, queries, output, options);
}

ResidentCurve differentiate_curve(const Executor& executor, const ResidentCurve& curve, int order) {
  const detail::Loan loan = curve.lend(executor);
  return {executor,
          [&](const Executor& builder) { return differentiate(builder, curve.share(), order); }};
}

void integrate_curve(const Executor& executor, const ResidentCurve& curve, double a, double b,
                     Extrapolation extrapolation, const AnyView& output) {
  const detail::Loan loan = curve.lend(executor);
  integrate(executor, *curve, a, b, extrapolation, output);
}

std::vector<std::vector<double>> curve_roots(const Executor& executor, const ResidentCurve& curve,
                                             double level, bool extend, bool jumps) {
  const detail::Loan loan = curve.lend(executor);
  return find_roots(executor, curve.share(), {level, extend, jumps});
}

void columns(const Executor& executor, const AnyView& x, const AnyView& y, const AnyView& queries,
             CurveMethod method, int axis, std::complex<double> fill_value, const AnyView& output) {
  detail::interpolate::interp_columns(executor, x, y, queries, output, {method, axis, fill_value});
}

void evaluate_surface(const Executor& executor, const ResidentSurface& surface,
                      const ForXAndY<AnyView>& queries, const ForXAndY<int>& derivatives,
                      bool on_grid, const AnyView& output) {
  const detail::Loan loan = surface.lend(executor);
  if (on_grid) return evaluate_on_grid(executor, *surface, queries, derivatives, output);
  evaluate(executor, *surface, queries, derivatives, output);
}

void bind_enums(nb::module_& module) {
  nb::enum_<CurveMethod>(module, "CurveMethod")
      .value("cubic", CurveMethod::cubic)
      .value("pchip", CurveMethod::pchip)
      .value("akima", CurveMethod::akima)
      .value("makima", CurveMethod::makima)
      .value("bspline", CurveMethod::bspline)
      .value("linear", CurveMethod::linear)
      .value("nearest", CurveMethod::nearest)
      .value("nearest_up", CurveMethod::nearest_up)
      .value("previous", CurveMethod::previous)
      .value("next", CurveMethod::next);
  nb::enum_<Extrapolation>(module, "Extrapolation")
      .value("extend", Extrapolation::extend)
      .value("periodic", Extrapolation::periodic)
      .value("error", Extrapolation::error);
  nb::enum_<CurveForm>(module, "CurveForm")
      .value("hermite", CurveForm::hermite)
      .value("powers", CurveForm::powers)
      .value("bsplines", CurveForm::bsplines);
}

void bind_objects(nb::module_& module) {
  using Self = const ResidentCurve&;
  nb::class_<ResidentCurve>(module, "FittedCurve")
      .def_prop_ro("form", [](Self curve) { return outline_of(*curve).form; })
      .def_prop_ro("degree", [](Self curve) { return outline_of(*curve).degree; })
      .def_prop_ro("axis", [](Self curve) { return outline_of(*curve).axis; })
      .def_prop_ro("lines", [](Self curve) { return to_tuple(outline_of(*curve).lines); })
      .def_prop_ro("is_complex", [](Self curve) { return outline_of(*curve).is_complex; })
      .def_prop_ro("low", [](Self curve) { return outline_of(*curve).low; })
      .def_prop_ro("high", [](Self curve) { return outline_of(*curve).high; })
      .def_prop_ro("way", [](Self curve) { return knots_of(*curve).way; })
      .def_prop_ro("knots",
                   [](Self curve) { return KeptArray{knots_of(*curve).view, curve.residence()}; })
      .def_prop_ro("coefficients", [](Self curve) {
        return KeptArray{coefficients_of(*curve), curve.residence()};
      });
  nb::class_<ResidentSurface>(module, "FittedSurface")
      .def("knots",
           [](const ResidentSurface& surface, int axis) {
             return KeptArray{knots_of(*surface, axis), surface.residence()};
           })
      .def_prop_ro("coefficients", [](const ResidentSurface& surface) {
        return KeptArray{coefficients_of(*surface), surface.residence()};
      });
}

}  // namespace

void bind_curves(nb::module_& module) {
  bind_enums(module);
  bind_objects(module);
  nb::class_<CurveOptions>(module, "CurveOptions").def("__init__", &construct_options);
  module.def("fit_curve", &fit, nb::arg(), nb::arg(), nb::arg(), nb::arg().none(), nb::arg(),
             Released());
  module.def("curve_from_slopes", building(&curve_from_slopes), Released());
  module.def("curve_from_powers", building(&curve_from_powers), Released());
  module.def("curve_from_bsplines", building(&curve_from_bsplines), Released());
  module.def("evaluate_curve", &evaluate_curve, Released());
  module.def("differentiate_curve", &differentiate_curve, Released());
  module.def("integrate_curve", &integrate_curve, Released());
  module.def("curve_roots", &curve_roots, Released());
  module.def("interp_columns", &columns, Released());
  module.def("fit_surface", building(&fit_surface), Released());
  module.def("surface_from_bsplines", building(&surface_from_bsplines), Released());
  module.def("evaluate_surface", &evaluate_surface, Released());
}

}  // namespace batten::python
