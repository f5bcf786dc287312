#include <memory>
#include <utility>

#include <batten/core/detail/message.hpp>
#include <batten/interpolate/detail/clough_tocher.hpp>
#include <batten/interpolate/detail/line.hpp>
#include <batten/interpolate/griddata.hpp>

#include "src/core/algorithms.hpp"
#include "src/core/entry_scope.hpp"
#include "src/core/staging.hpp"
#include "src/interpolate/arguments.hpp"
#include "src/interpolate/derivatives.hpp"
#include "src/interpolate/fields.hpp"
#include "src/interpolate/geometry.hpp"
#include "src/interpolate/natural.hpp"
#include "src/interpolate/query_batches.hpp"

namespace batten::detail::interpolate {

struct Interpolant {
  std::shared_ptr<const Geometry> geometry;
  Storage values;
  Buffer<double> moments;      ///< For the cubic method in 1-D.
  Buffer<Point<2>> gradients;  ///< For the cubic method in 2-D.
};

namespace {

void add_derivatives(const Executor& executor, Interpolant& interpolant) {
  const Geometry& geometry = *interpolant.geometry;
  const AnyView& values = interpolant.values.view();
  if (geometry.triangles) {
    if (values.size() == 0) return;
    interpolant.gradients =
        vertex_gradients(executor, geometry.triangles->view(), fields_of(values));
    return;
  }
  require(geometry.tree().count == geometry.shape[0],
          "points has duplicates, but those of a cubic spline must be distinct");
  require(geometry.tree().count >= 4, "too few points: ", geometry.tree().count,
          ", where a cubic spline needs 4");
  if (values.size() > 0)
    interpolant.moments = spline_moments(executor, geometry.tree(), fields_of(values));
}

void interpolate(const Executor& executor, const Interpolant& interpolant, const Located& located,
                 Index queries, const Fields& fields) {
  const Geometry& geometry = *interpolant.geometry;
  const Index count = queries * fields.count.value();
  if (located.pieces == nullptr) return apply_weights(executor, located, queries, fields);
  if (geometry.triangles) {
    return for_each(
        executor, count,
        EvaluatePatches{geometry.triangles->view(), located, fields, interpolant.gradients.data()},
        kQueryGrain);
  }
  for_each(executor, count,
           EvaluateSpline{geometry.tree(), located, fields, interpolant.moments.data()});
}

void check_call(const Executor& executor, const Shape& points, const AnyView& values,
                const AnyQueries& queries, const AnyView& output) {
  const Shape each = check_queries(executor, points, queries);
  check_output(executor, output, result_shape(points[0], values.shape, each), values.type);
}

}  // namespace

std::shared_ptr<const Interpolant> make_interpolant(const Executor& executor,
                                                    std::shared_ptr<const Geometry> geometry,
                                                    const AnyView& values,
                                                    const GriddataOptions& options) {
  const EntryScope scope("griddata: fit");
  refuse_scattered_capture(executor);
  geometry->check_serves(options);
  check_input(executor, "values", values);
  check_fill(options.fill_value, values.type);
  static_cast<void>(result_shape(geometry->shape[0], values.shape, {}));
  auto interpolant = std::make_shared<Interpolant>();
  interpolant->geometry = std::move(geometry);
  interpolant->values = Storage(executor, values.shape, working_type(values.type));
  copy(executor, values, interpolant->values.view());
  if (options.method == GriddataMethod::cubic) add_derivatives(executor, *interpolant);
  executor.synchronize();
  return interpolant;
}

void evaluate(const Executor& executor, const Interpolant& interpolant, const AnyQueries& queries,
              const AnyView& output, const GriddataOptions& options) {
  const EntryScope scope("griddata: evaluate");
  refuse_scattered_capture(executor);
  const Geometry& geometry = *interpolant.geometry;
  const AnyView& values = interpolant.values.view();
  geometry.check_serves(options);
  check_fill(options.fill_value, values.type);
  check_call(executor, geometry.shape, values, queries, output);
  if (output.size() == 0) return;

  const QueryBatches batches(executor, geometry.shape, queries, geometry.dimensions() + 1);
  const Index batch = batches.most();
  const DenseOutput target(executor, output, values.type, {batches.view()});
  const QueryLocator locator(executor, geometry, options, batch);
  const RowStorage storage(executor, options.method, locator.width(), batch);
  const Located& located = storage.located();
  Fields fields = fields_of(values, options.fill_value);
  batches.for_each_batch([&](const double* rows, Index first, Index count) {
    fields.output = target.data<double>() + first * fields.count.value();
    locator.locate(rows, count, located);
    if (options.method == GriddataMethod::natural)
      return apply_natural(executor, natural_rows(geometry, rows, located), count, fields);
    interpolate(executor, interpolant, located, count, fields);
  });
  target.finish(executor);
  locator.finish();
}

void griddata(const Executor& executor, const AnyView& points, const AnyView& values,
              const AnyQueries& queries, const AnyView& output, const GriddataOptions& options) {
  const EntryScope scope("griddata");
  check_input(executor, "values", values);
  check_fill(options.fill_value, values.type);
  check_call(executor, points.shape, values, queries, output);
  const auto interpolant =
      make_interpolant(executor, make_geometry(executor, points, options), values, options);
  evaluate(executor, *interpolant, queries, output, options);
}

}  // namespace batten::detail::interpolate
