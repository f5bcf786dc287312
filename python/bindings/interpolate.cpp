// Scattered data. Outputs come last.
#include <nanobind/stl/complex.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include <complex>
#include <memory>
#include <string_view>
#include <vector>

#include "bindings.hpp"
#include "variants.hpp"

namespace batten::python {
namespace {

using detail::AnyView;
using detail::Loan;
using detail::interpolate::MeshTable;

using Geometry = detail::Resident<const detail::interpolate::Geometry>;
using Interpolant = detail::Resident<const detail::interpolate::Interpolant>;
using WeightTable = detail::Resident<const detail::interpolate::WeightTable>;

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
    return to_tuple(detail::interpolate::table_shape(*mesh, static_cast<MeshTable>(table)));
  });
  module.def(
      "triangulate",
      [](const Executor& executor, const AnyView& points) {
        return Geometry(executor, [&](const Executor& builder) {
          return detail::interpolate::triangulate(builder, points);
        });
      },
      Released());
  module.def(
      "write_table",
      [](const Executor& executor, const Geometry& mesh, int table, const AnyView& output) {
        const Loan loan = mesh.lend(executor);
        detail::interpolate::write_table(executor, *mesh, static_cast<MeshTable>(table), output);
      },
      Released());
  module.def(
      "find_simplex",
      [](const Executor& executor, const Geometry& mesh, const AnyView& queries, double tolerance,
         const AnyView& output) {
        const Loan loan = mesh.lend(executor);
        detail::interpolate::find_simplex(executor, *mesh, queries, output, tolerance);
      },
      Released());
  module.def(
      "closest_simplex",
      [](const Executor& executor, const Geometry& mesh, const AnyView& queries,
         const AnyView& simplices, const AnyView& points, const AnyView& distances) {
        const Loan loan = mesh.lend(executor);
        detail::interpolate::closest_simplex(executor, *mesh, queries, simplices, points,
                                             distances);
      },
      Released());
}

void bind_griddata(nb::module_& module) {
  nb::class_<GriddataOptions>(module, "GriddataOptions").def("__init__", &construct_options);
  const nb::class_<Interpolant> registered(module, "Interpolant");
  module.def("query_shape", [](nb::handle points, nb::handle queries) {
    return to_tuple(
        detail::interpolate::query_shape(per_axis<Index>(points), per_axis<Index>(queries)));
  });
  module.def("griddata_shape", [](nb::handle points, nb::handle values, nb::handle queries) {
    return to_tuple(
        griddata_shape(per_axis<Index>(points), per_axis<Index>(values), per_axis<Index>(queries)));
  });
  module.def(
      "griddata",
      [](const Executor& executor, const AnyView& points, const AnyView& values,
         const ArrayOrAxes& queries, const GriddataOptions& options, const AnyView& output) {
        detail::interpolate::griddata(executor, points, values, queries_of(queries), output,
                                      options);
      },
      Released());
  module.def(
      "make_geometry",
      [](const Executor& executor, const AnyView& points, const GriddataOptions& options) {
        return Geometry(executor, [&](const Executor& builder) {
          return detail::interpolate::make_geometry(builder, points, options);
        });
      },
      Released());
  module.def(
      "make_interpolant",
      [](const Executor& executor, const Geometry& geometry, const AnyView& values,
         const GriddataOptions& options) {
        const Loan loan = geometry.lend(executor);
        return Interpolant(executor, [&](const Executor& builder) {
          return detail::interpolate::make_interpolant(builder, geometry.share(), values, options);
        });
      },
      Released());
  module.def(
      "evaluate",
      [](const Executor& executor, const Interpolant& interpolant, const ArrayOrAxes& queries,
         const GriddataOptions& options, const AnyView& output) {
        const Loan loan = interpolant.lend(executor);
        detail::interpolate::evaluate(executor, *interpolant, queries_of(queries), output, options);
      },
      Released());
}

/// The caller has checked the arrays.
WeightTable restore_weights(const Executor& executor, Index point_count,
                            const std::vector<Index>& queries, const AnyView& indices,
                            const AnyView& weights, const AnyView& offsets) {
  return {executor, [&](const Executor& builder) {
            auto table = std::make_shared<detail::interpolate::WeightTable>(
                detail::interpolate::WeightTable{point_count,
                                                 queries,
                                                 {builder, indices.shape},
                                                 {builder, indices.shape},
                                                 {builder, offsets.shape}});
            detail::copy(builder, indices, detail::as_output(table->indices));
            detail::copy(builder, weights, detail::as_output(table->weights));
            detail::copy(builder, offsets, detail::as_output(table->offsets));
            return table;
          }};
}

void bind_weights(nb::module_& module) {
  module.def("restore_weights", &restore_weights, Released());
  nb::class_<WeightTable>(module, "WeightTable")
      .def_prop_ro("indices",
                   [](const WeightTable& table) {
                     return KeptArray{detail::as_input(table->indices), table.residence()};
                   })
      .def_prop_ro("offsets",
                   [](const WeightTable& table) {
                     return KeptArray{detail::as_input(table->offsets), table.residence()};
                   })
      .def_prop_ro("weights", [](const WeightTable& table) {
        return KeptArray{detail::as_input(table->weights), table.residence()};
      });
  module.def(
      "make_weights",
      [](const Executor& executor, const Geometry& geometry, const ArrayOrAxes& queries,
         const GriddataOptions& options) {
        const Loan loan = geometry.lend(executor);
        return WeightTable(executor, [&](const Executor& builder) {
          return detail::interpolate::make_weights(builder, *geometry, queries_of(queries),
                                                   options);
        });
      },
      Released());
  module.def(
      "apply_weights",
      [](const Executor& executor, const AnyView& values, const AnyView& output,
         const WeightTable& table, std::complex<double> fill_value) {
        const Loan loan = table.lend(executor);
        detail::interpolate::apply(executor, *table, values, output, fill_value);
      },
      Released());
  module.def(
      "apply_adjoint",
      [](const Executor& executor, const WeightTable& table, const AnyView& values,
         const AnyView& output) {
        const Loan loan = table.lend(executor);
        detail::interpolate::apply_adjoint(executor, *table, values, output);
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
