// Checks a grid, and solves for its spline's coefficients one axis at a time.
#include "src/interpolate/fitted_grid.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <span>
#include <utility>

#include <batten/core/detail/message.hpp>

#include "src/core/algorithms.hpp"
#include "src/core/copy.hpp"
#include "src/core/float_mode.hpp"
#include "src/core/staging.hpp"
#include "src/core/views.hpp"
#include "src/interpolate/arguments.hpp"

namespace batten::detail::interpolate {
namespace {

void check_axis(const Executor& executor, const AnyView& axis, int r, Index extent,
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

/// The points along one axis, which are checked where they lie. So a long axis on a device stays
/// there, and one on the host costs no wait.
class AxisPoints {
 public:
  /// Throws InvalidArgument unless they are finite and in order. Waits if they are on a device.
  AxisPoints(const Executor& executor, const AnyView& axis, int r)
      : home_(axis.space == executor.space() ? executor : cpu(1)),
        points_(home_, axis, ElementType::float64),
        count_(static_cast<int>(axis.size())) {
    refuse_capture(home_, "the check of an axis that is on the GPU, which waits");
    const auto shared = Buffer<AxisSurvey>::holding(home_, {});
    for_each(home_, count_, SurveyAxis{points_.data<double>(), count_, shared.data()});
    survey_ = fetch(home_, shared.data());
    require(survey_.is_finite != 0 && std::isfinite(survey_.back - survey_.front),
            "the points in dimension ", r, " must be finite");
    require(survey_.is_monotonic != 0, "the points in dimension ", r,
            " must be strictly ascending or descending");
  }

  [[nodiscard]] int count() const { return count_; }
  [[nodiscard]] bool descends() const { return survey_.front > survey_.back; }
  [[nodiscard]] double low() const { return std::min(survey_.front, survey_.back); }
  [[nodiscard]] double high() const { return std::max(survey_.front, survey_.back); }

  /// In the memory of the call's executor.
  [[nodiscard]] Buffer<double> knots(const Executor& executor, int degree) const {
    Buffer<double> knots = knots_at_home(degree);
    if (home_.space() == executor.space()) return knots;
    return Buffer<double>::uploaded(executor, {knots.data(), knots.data() + knots.size()});
  }

  [[nodiscard]] std::vector<double> knots_on_host(int degree) const {
    const Buffer<double> knots = knots_at_home(degree);
    std::vector<double> on_host(knots.size());
    copy_bytes(home_, knots.data(), on_host.data(), on_host.size() * sizeof(double));
    home_.synchronize();
    return on_host;
  }

 private:
  [[nodiscard]] Buffer<double> knots_at_home(int degree) const {
    PlaceKnots place{points_.data<double>() + (descends() ? count_ - 1 : 0), descends() ? -1 : 1,
                     count_, degree, nullptr};
    Buffer<double> knots(home_, place.knot_count());
    place.knots = knots.data();
    for_each(home_, knots.size(), place);
    return knots;
  }

  Executor home_;
  DenseInput points_;
  int count_;
  AxisSurvey survey_;
};

/// The matrix of the B-splines at the points is totally positive, so it needs no pivots. `axis` has
/// its knots on the host.
template <int Degree>
auto factor(const KnotAxis& axis, std::span<const double> points) {
  constexpr int kBand = SolveLines<Degree>::kBand;
  std::vector<typename SolveLines<Degree>::Row> rows(points.size());
  for (int i = 0; i < axis.count; ++i) {
    const int piece = axis.piece_of<Degree>(points[i]);
    const auto weights = axis.weights<Degree>(piece, points[i], 0);
    auto& row = rows[i];
    // Only an end's row reaches past the band, with a weight of 0.
    for (int k = 0; k <= Degree; ++k) {
      if (std::abs(piece + k - i) <= kBand) row.at(kBand + piece + k - i) = weights.at(k);
    }
    for (int back = std::min(i, kBand); back > 0; --back) {
      const auto& above = rows[i - back];
      const double multiple = row.at(kBand - back) *= above[kBand];
      for (int k = 1; k <= kBand; ++k) row.at(kBand - back + k) -= multiple * above.at(kBand + k);
    }
    row[kBand] = 1 / row[kBand];
  }
  return rows;
}

/// The host factors the matrix.
template <int Degree>
void solve(const Executor& executor, KnotAxis axis, const AxisPoints& points,
           const AnyView& values) {
  const std::vector<double> knots = points.knots_on_host(Degree);
  const std::vector<double> linear_knots = points.knots_on_host(1);
  axis.knots = knots.data();
  const auto factors = Buffer<typename SolveLines<Degree>::Row>::uploaded(
      executor, factor<Degree>(axis, std::span(linear_knots).subspan(1, axis.count)));
  for_each(executor, values.size() * part_count(values) / axis.count,
           SolveLines<Degree>{factors.data(), axis.count, Divisor(axis.stride),
                              reinterpret_cast<double*>(values.data)},
           std::max(1, 8192 / axis.count));
}

void add_axis(const Executor& executor, FittedGrid& grid, const AxisPoints& points) {
  const AnyView& values = grid.coefficients;
  const int degree = degree_of(grid.method);
  const Buffer<double>& knots = grid.knots.emplace_back(points.knots(executor, degree));
  const int count = points.count();
  const KnotAxis axis{
      .knots = knots.data(),
      .count = count,
      .low = points.low(),
      .high = points.high(),
      .density = count > 1 ? (count - 1) / (points.high() - points.low()) : 0,
      .stride = count > 1 ? values.strides[grid.axes.size()] / real_size(values) : 0};
  if (degree == 3 && values.size() > 0) solve<3>(executor, axis, points, values);
  if (degree == 5 && values.size() > 0) solve<5>(executor, axis, points, values);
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
  const DefaultFloatMode mode;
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
    check_axis(executor, axes[r], r, values.shape[r], method);
    await_writes(executor, axes[r]);
    if (!points.emplace_back(executor, axes[r], r).descends()) continue;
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
