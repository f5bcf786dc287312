// Checks a grid, and solves for its spline's coefficients one axis at a time.
#include "src/interpolate/fitted_grid.hpp"

#include <limits>
#include <span>
#include <utility>

#include <batten/core/detail/message.hpp>

#include "src/core/copy.hpp"
#include "src/core/entry_scope.hpp"
#include "src/core/staging.hpp"
#include "src/core/views.hpp"
#include "src/interpolate/arguments.hpp"

namespace batten::detail::interpolate {
namespace {

void check_grid_axis(const Executor& executor, const AnyView& axis, int r, Index extent,
                     RegularGridMethod method) {
  check_real(executor, "points", axis);
  require(axis.rank() == 1, "the points in dimension ", r, " have shape ", axis.shape,
          ", but must be 1-dimensional");
  require(axis.size() == extent, "there are ", axis.size(), " points and ", extent,
          " values in dimension ", r);
  const int degree = method == RegularGridMethod::pchip ? 3 : degree_of(method);
  const int fewest = degree == 1 ? 1 : degree + 1;
  require(extent >= fewest, "there are ", extent, " points in dimension ", r,
          ", but that method requires at least ", fewest);
  require(extent < std::numeric_limits<int>::max() / 2, "there are too many points in dimension ",
          r, ": ", extent);
}

/// Points are checked where they lie. So a long axis on a device stays there, and one on the host
/// costs no wait.
AxisPoints checked_points(const Executor& executor, const AnyView& axis, int r) {
  await_writes(executor, axis);
  AxisPoints points(axis.space == executor.space() ? executor : cpu(1), axis);
  const AxisSurvey& survey = points.survey();
  require(points.is_finite(), "the points in dimension ", r, " must be finite");
  require(survey.has_no_repeats != 0 && (survey.never_falls != 0 || survey.never_rises != 0),
          "the points in dimension ", r, " must be strictly ascending or descending");
  return points;
}

void add_axis(const Executor& executor, FittedGrid& grid, const AxisPoints& points) {
  const AnyView& values = grid.coefficients;
  const int r = grid.axes.size();
  KnotAxis axis =
      grid.knots.emplace_back(fit_in_place(executor, points, degree_of(grid.method), values, r))
          .axis;
  axis.count = points.count();
  axis.stride = axis.count > 1 ? values.strides[r] / real_size(values) : 0;
  grid.axes.push_back(axis);
}

/// Makes a grid's coefficients from its values, whose axes all ascend.
void take_values(const Executor& executor, FittedGrid& grid, const AnyView& values,
                 GridValues use) {
  const bool needs_doubles =
      grid.method != RegularGridMethod::linear && grid.method != RegularGridMethod::nearest;
  grid.coefficients = values;
  if (!needs_doubles && use == GridValues::borrowed && values.space == executor.space()) return;
  StagedInput staged(executor, values);
  grid.storage = needs_doubles ? dense_copy(executor, staged.view(), working_type(values.type))
                               : std::move(staged).into_storage(executor);
  grid.coefficients = grid.storage.view();
}

}  // namespace

std::shared_ptr<const FittedGrid> fit_grid(const Executor& executor, std::span<const AnyView> axes,
                                           const AnyView& values, RegularGridMethod method,
                                           GridValues use) {
  const EntryScope scope("interpn: fit");
  check_input(executor, "values", values);
  require(method <= RegularGridMethod::pchip, "method is ", static_cast<int>(method),
          ", which is none of the methods");
  require(!axes.empty() && std::ssize(axes) <= values.rank(), "there are ", axes.size(),
          " point arrays, but values has ", values.rank(), " dimensions");
  require(method != RegularGridMethod::pchip || !is_complex(values.type), "values is ",
          name_of(values.type), ", but pchip only works with real values");
  AnyView ascending = values;
  std::vector<AxisPoints> points;
  points.reserve(axes.size());
  for (int r = 0; r < std::ssize(axes); ++r) {
    check_grid_axis(executor, axes[r], r, values.shape[r], method);
    if (!points.emplace_back(checked_points(executor, axes[r], r)).descends()) continue;
    if (values.size() > 0) ascending.data += (values.shape[r] - 1) * values.strides[r];
    ascending.strides[r] = -values.strides[r];
  }
  auto grid = std::make_shared<FittedGrid>();
  grid->method = method;
  take_values(executor, *grid, ascending, use);
  for (const AxisPoints& own : points) add_axis(executor, *grid, own);
  return grid;
}

}  // namespace batten::detail::interpolate
