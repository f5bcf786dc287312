#include "src/interpolate/axis_points.hpp"

#include <cmath>
#include <utility>

#include <batten/core/detail/message.hpp>

#include "src/core/algorithms.hpp"
#include "src/core/views.hpp"
#include "src/interpolate/arguments.hpp"

namespace batten::detail::interpolate {

Knots::Knots(Buffer<double> knots, int degree, double low, double high) : buffer(std::move(knots)) {
  const int count = static_cast<int>(buffer.size()) - degree - 1;
  // Not-a-knot ends leave out some points, but the others keep their spacing.
  const double density = high > low ? (count - (degree > 0 ? 1 : 0)) / (high - low) : 0;
  axis = {buffer.data(), count, low, high, density, 0};
}

AnyView view_of(const Buffer<double>& buffer, MemorySpace space) {
  return {reinterpret_cast<std::byte*>(buffer.data()),
          ElementType::float64,
          {buffer.size()},
          {Index{sizeof(double)}},
          space};
}

void check_axis(const Executor& executor, std::string_view name, const AnyView& axis, int fewest) {
  constexpr Index kMost = (Index{1} << 30) - 32;
  check_real(executor, name, axis);
  require(axis.rank() == 1, name, " has shape ", axis.shape, ", but must be 1-dimensional");
  require(axis.size() >= fewest, name, " has ", axis.size(),
          " elements, but must contain at least ", fewest);
  require(axis.size() <= kMost, name, " has ", axis.size(), " elements, which is too many");
}

AxisPoints::AxisPoints(Executor home, const AnyView& axis, int margin)
    : home_(std::move(home)),
      points_(home_, axis, ElementType::float64),
      count_(static_cast<int>(axis.size())) {
  refuse_capture(home_, "the check of an axis that is on the GPU, which waits");
  const auto shared = Buffer<AxisSurvey>::holding(home_, {});
  for_each(home_, count_, SurveyAxis{data(), count_, margin, shared.data()});
  survey_ = fetch(home_, shared.data());
}

bool AxisPoints::is_finite() const {
  return survey_.is_finite != 0 && std::isfinite(survey_.back - survey_.front);
}

void AxisPoints::require_rising(std::string_view name, bool may_repeat) const {
  require(is_finite(), name, " must contain only finite values, with a finite range");
  require(survey_.never_falls != 0, name, " falls somewhere, but must be ",
          may_repeat ? "non-decreasing" : "strictly increasing");
  require(may_repeat || survey_.has_no_repeats != 0, name,
          " has duplicates, but must be strictly increasing");
}

Strided<const double> AxisPoints::rising() const {
  if (descends()) return {data() + count_ - 1, -1};
  return {data(), 1};
}

Knots AxisPoints::knots(int degree, KnotRule rule) const {
  PlaceKnots place{rising(), count_, degree, rule, nullptr};
  Buffer<double> knots(home_, place.knot_count());
  place.knots = knots.data();
  for_each(home_, knots.size(), place);
  return {std::move(knots), degree, low(), high()};
}

Knots AxisPoints::as_knots(int degree) const {
  Buffer<double> knots(home_, count_);
  copy_bytes(home_, data(), knots.data(), count_ * sizeof(double));
  return {std::move(knots), degree, low(), high()};
}

Knots moved_to(const Executor& executor, const Executor& home, Knots knots) {
  if (home.space() == executor.space()) return knots;
  const std::span<const double> all(knots.buffer.data(), knots.buffer.size());
  return {Buffer<double>::uploaded(executor, all), knots.degree(), knots.axis.low, knots.axis.high};
}

BandSolver spline_solver(const Executor& executor, const AxisPoints& points, const Knots& knots,
                         std::optional<KnotRule> rule, const SplineConditions& conditions) {
  const int degree = knots.degree();
  BandShape shape{conditions.size(), degree};
  if (rule == KnotRule::not_a_knot) shape.band = degree - 1;
  if (rule == KnotRule::periodic) shape = {points.count() - 1, degree / 2, true};
  shape.band = std::max(shape.band, 1);
  return {executor, points.home(), shape, [&](const BandMatrix& matrix) {
            for_each(points.home(), shape.count,
                     AssembleSpline{{knots.axis, degree}, points.rising(), conditions, matrix},
                     1024);
          }};
}

Knots fit_in_place(const Executor& executor, const AxisPoints& points, int degree,
                   const AnyView& values, int axis) {
  Knots knots = points.knots(degree, KnotRule::not_a_knot);
  if (degree > 1 && values.size() > 0) {
    const LineLayout layout = layout_along(values, axis);
    spline_solver(executor, points, knots, KnotRule::not_a_knot, {points.count()})
        .solve(layout.lines(reinterpret_cast<double*>(values.data), points.count()), layout);
  }
  return moved_to(executor, points.home(), std::move(knots));
}

LineLayout layout_along(const AnyView& values, int axis) {
  LineLayout layout{1, part_count(values)};
  for (int r = 0; r < values.rank(); ++r) {
    if (r != axis) (r < axis ? layout.outer : layout.inner) *= values.shape[r];
  }
  return layout;
}

}  // namespace batten::detail::interpolate
