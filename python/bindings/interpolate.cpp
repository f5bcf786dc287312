// Scattered data. Outputs come last.
#include <nanobind/stl/complex.h>
#include <nanobind/stl/string_view.h>

#include <complex>
#include <memory>
#include <string_view>

#include "bindings.hpp"

namespace batten::python {
namespace {

using detail::AnyView;
using detail::MeshTable;

using Geometry = Held<detail::Geometry>;
using Interpolant = Held<detail::Interpolant>;
using WeightTable = Held<detail::WeightTable>;

void construct_options(GriddataOptions* options, std::string_view method,
                       std::complex<double> fill_value, bool rescale, bool extrapolate,
                       double max_distance, double p, double simplex_tolerance) {
  new (options) GriddataOptions{parse_griddata_method(method),
                                fill_value,
                                rescale,
                                extrapolate,
                                max_distance,
                                p,
                                simplex_tolerance};
}

void bind_mesh(nb::module_& module) {
  module.attr("SIMPLEX_TOLERANCE") = kSimplexTolerance;
  nb::class_<Geometry>(module, "Geometry").def("table_shape", [](const Geometry& mesh, int table) {
    return to_tuple(detail::table_shape(*mesh.shared, static_cast<MeshTable>(table)));
  });
  module.def(
      "triangulate",
      [](const Executor& executor, const AnyView& points) {
        return Geometry{detail::triangulate(executor, points)};
      },
      Released());
  module.def(
      "write_table",
      [](const Executor& executor, const Geometry& mesh, int table, const AnyView& output) {
        detail::write_table(executor, *mesh.shared, static_cast<MeshTable>(table), output);
      },
      Released());
  module.def(
      "find_simplex",
      [](const Executor& executor, const Geometry& mesh, const AnyView& queries, double tolerance,
         const AnyView& output) {
        detail::find_simplex(executor, *mesh.shared, queries, output, tolerance);
      },
      Released());
  module.def(
      "closest_simplex",
      [](const Executor& executor, const Geometry& mesh, const AnyView& queries,
         const AnyView& simplices, const AnyView& points, const AnyView& distances) {
        detail::closest_simplex(executor, *mesh.shared, queries, simplices, points, distances);
      },
      Released());
}

void bind_griddata(nb::module_& module) {
  nb::class_<GriddataOptions>(module, "GriddataOptions").def("__init__", &construct_options);
  const nb::class_<Interpolant> registered(module, "Interpolant");
  module.def("query_shape", [](nb::handle points, nb::handle queries) {
    return to_tuple(detail::query_shape(per_axis<Index>(points), per_axis<Index>(queries)));
  });
  module.def("griddata_shape", [](nb::handle points, nb::handle values, nb::handle queries) {
    return to_tuple(
        griddata_shape(per_axis<Index>(points), per_axis<Index>(values), per_axis<Index>(queries)));
  });
  module.def(
      "griddata",
      [](const Executor& executor, const AnyView& points, const AnyView& values,
         const AnyView& queries, const GriddataOptions& options, const AnyView& output) {
        detail::griddata(executor, points, values, queries, output, options);
      },
      Released());
  module.def(
      "make_geometry",
      [](const Executor& executor, const AnyView& points, const GriddataOptions& options) {
        return Geometry{detail::make_geometry(executor, points, options)};
      },
      Released());
  module.def(
      "make_interpolant",
      [](const Executor& executor, const Geometry& geometry, const AnyView& values,
         const GriddataOptions& options) {
        return Interpolant{detail::make_interpolant(executor, geometry.shared, values, options)};
      },
      Released());
  module.def(
      "evaluate",
      [](const Executor& executor, const Interpolant& interpolant, const AnyView& queries,
         const GriddataOptions& options, const AnyView& output) {
        detail::evaluate(executor, *interpolant.shared, queries, output, options);
      },
      Released());
}

void bind_weights(nb::module_& module) {
  nb::class_<WeightTable>(module, "WeightTable")
      .def_prop_ro("indices",
                   [](const WeightTable& table) { return detail::as_input(table.shared->indices); })
      .def_prop_ro("weights", [](const WeightTable& table) {
        return detail::as_input(table.shared->weights);
      });
  module.def(
      "make_weights",
      [](const Executor& executor, const Geometry& geometry, const AnyView& queries,
         const GriddataOptions& options) {
        return WeightTable{detail::make_weights(executor, *geometry.shared, queries, options)};
      },
      Released());
  module.def(
      "apply_weights",
      [](const Executor& executor, const WeightTable& table, const AnyView& values,
         std::complex<double> fill_value, const AnyView& output) {
        detail::apply(executor, *table.shared, values, output, fill_value);
      },
      Released());
}

}  // namespace

void bind_interpolate(nb::module_& module) {
  bind_mesh(module);
  bind_griddata(module);
  bind_weights(module);
}

}  // namespace batten::python
