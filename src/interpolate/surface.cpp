// Fitting and evaluating a Surface.
#include <batten/core/detail/message.hpp>

#include "src/core/algorithms.hpp"
#include "src/core/copy.hpp"
#include "src/core/entry_scope.hpp"
#include "src/interpolate/arguments.hpp"
#include "src/interpolate/raster_passes.hpp"

namespace batten::detail::interpolate {

struct FittedSurface {
  ForXAndY<Knots> knots;
  Storage coefficients;
};

namespace {

constexpr ForXAndY<std::string_view> kNames{"x", "y"};

void check_degrees(const ForXAndY<int>& degrees) {
  for (int r = 0; r < 2; ++r) {
    require(degrees.at(r) >= 1 && degrees.at(r) <= kWidestBand, "the degree along ", kNames.at(r),
            " is ", degrees.at(r), ", but must be from 1 to ", kWidestBand);
  }
}

void check_derivatives(const ForXAndY<int>& derivatives) {
  require(derivatives[0] >= 0 && derivatives[1] >= 0, "the derivatives have orders ",
          derivatives[0], " and ", derivatives[1], ", but those must not be negative");
}

}  // namespace

std::shared_ptr<const FittedSurface> fit_surface(const Executor& executor,
                                                 const ForXAndY<AnyView>& axes,
                                                 const AnyView& values,
                                                 const ForXAndY<int>& degrees) {
  const EntryScope scope("Surface");
  check_real(executor, "z", values);
  check_degrees(degrees);
  for (int r = 0; r < 2; ++r) check_axis(executor, kNames.at(r), axes.at(r), degrees.at(r) + 1);
  require(values.shape == Shape{axes[0].size(), axes[1].size()}, "z has shape ", values.shape,
          ", but must have a row for each of the ", axes[0].size(),
          " of x, and a column for each of the ", axes[1].size(), " of y");
  const ForXAndY<AxisPoints> points{AxisPoints(executor, axes[0]), AxisPoints(executor, axes[1])};
  for (int r = 0; r < 2; ++r) points.at(r).require_rising(kNames.at(r));
  auto surface = std::make_shared<FittedSurface>();
  surface->coefficients =
      dense_copy(executor, StagedInput(executor, values).view(), ElementType::float64);
  for (int r = 0; r < 2; ++r) {
    surface->knots.at(r) =
        fit_in_place(executor, points.at(r), degrees.at(r), surface->coefficients.view(), r);
  }
  return surface;
}

std::shared_ptr<const FittedSurface> surface_from_bsplines(const Executor& executor,
                                                           const ForXAndY<AnyView>& knots,
                                                           const AnyView& coefficients,
                                                           const ForXAndY<int>& degrees) {
  const EntryScope scope("Surface");
  check_degrees(degrees);
  check_real(executor, "c", coefficients);
  auto surface = std::make_shared<FittedSurface>();
  for (int r = 0; r < 2; ++r) {
    check_axis(executor, "t", knots.at(r), 2 * degrees.at(r) + 2);
    const AxisPoints points(executor, knots.at(r), degrees.at(r));
    points.require_rising("t", true);
    surface->knots.at(r) = points.as_knots(degrees.at(r));
  }
  const Shape shape{surface->knots[0].axis.count, surface->knots[1].axis.count};
  require(coefficients.shape == shape, "c has shape ", coefficients.shape,
          ", but the knots and the degrees need ", shape);
  surface->coefficients =
      dense_copy(executor, StagedInput(executor, coefficients).view(), ElementType::float64);
  return surface;
}

AnyView knots_of(const FittedSurface& surface, int axis) {
  return view_of(surface.knots.at(axis).buffer, surface.coefficients.view().space);
}

AnyView coefficients_of(const FittedSurface& surface) { return surface.coefficients.view(); }

void evaluate(const Executor& executor, const FittedSurface& surface,
              const ForXAndY<AnyView>& queries, const ForXAndY<int>& derivatives,
              const AnyView& output) {
  const EntryScope scope("Surface::operator()");
  check_derivatives(derivatives);
  for (int r = 0; r < 2; ++r) check_real(executor, kNames.at(r), queries.at(r));
  require(queries[0].shape == queries[1].shape, "x has shape ", queries[0].shape, " and y has ",
          queries[1].shape, ", but they must have one shape");
  check_output(executor, output, queries[0].shape, ElementType::float64);
  if (output.size() == 0) return;
  const DenseInput x(executor, queries[0], ElementType::float64);
  const DenseInput y(executor, queries[1], ElementType::float64);
  const DenseOutput target(executor, output, ElementType::float64, {x.view(), y.view()});
  const auto basis = [&](int r) {
    return SplineBasis<kWidestBand>{surface.knots.at(r).axis, surface.knots.at(r).degree()};
  };
  for_each(executor, output.size(),
           EvaluateSurface{{basis(0), basis(1)},
                           derivatives,
                           {x.data<double>(), y.data<double>()},
                           reinterpret_cast<const double*>(surface.coefficients.data()),
                           target.data<double>()},
           1024);
  target.finish(executor);
}

void evaluate_on_grid(const Executor& executor, const FittedSurface& surface,
                      const ForXAndY<AnyView>& queries, const ForXAndY<int>& derivatives,
                      const AnyView& output) {
  const EntryScope scope("Surface::on_grid");
  check_derivatives(derivatives);
  check_output(executor, output, check_raster(executor, queries), ElementType::float64);
  if (output.size() == 0) return;
  const DenseInput x(executor, queries[0], ElementType::float64);
  const DenseInput y(executor, queries[1], ElementType::float64);
  const DenseOutput target(executor, output, ElementType::float64, {x.view(), y.view()});
  run_passes(executor, surface.coefficients.view(), std::array{x.view(), y.view()}, target.view(),
             PassOrder::cheapest,
             [&](int axis, const AnyView& from, const AnyView& at, const AnyView& to) {
               CurvePass pass = curve_pass(axis, from, at, to);
               pass.derivative = derivatives.at(axis);
               pass.sides.fill({CurveSide::Rule::clamp});
               const Knots& knots = surface.knots.at(axis);
               evaluate_bsplines(executor, knots.axis, knots.degree(), pass);
             });
  target.finish(executor);
}

}  // namespace batten::detail::interpolate
