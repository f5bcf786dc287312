// Checks a grid, and solves for its spline's coefficients one axis at a time.
#include "src/interpolate/fitted_grid.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>

#include "src/core/algorithms.hpp"
#include "src/core/message.hpp"
#include "src/core/staging.hpp"
#include "src/core/views.hpp"
#include "src/interpolate/arguments.hpp"

namespace batten::detail {
namespace {

/// Waits.
std::vector<double> checked_points(const Executor& executor, const AnyView& axis, int r,
                                   Index extent, RegularGridMethod method) {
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
  std::vector<double> points(extent);
  copy(axis.space == MemorySpace::host ? cpu(1) : executor, axis, as_output(points));
  require(std::ranges::all_of(points, [](double x) { return std::isfinite(x); }) &&
              std::isfinite(points.back() - points.front()),
          "the points in dimension ", r, " must be finite");
  require(std::ranges::adjacent_find(points, std::greater_equal()) == points.end() ||
              std::ranges::adjacent_find(points, std::less_equal()) == points.end(),
          "the points in dimension ", r, " must be strictly ascending or descending");
  return points;
}

std::vector<double> knots_of(const std::vector<double>& points, int degree) {
  std::vector<double> knots(degree + 1, points.front());
  const int skipped = (degree + 1) / 2;
  if (points.size() > 1)
    knots.insert(knots.end(), points.begin() + skipped, points.end() - skipped);
  knots.insert(knots.end(), degree + 1, points.back());
  return knots;
}

template <class T>
Buffer<T> uploaded(const Executor& executor, const std::vector<T>& items) {
  Buffer<T> buffer(executor, std::ssize(items));
  copy_bytes(executor, items.data(), buffer.data(), items.size() * sizeof(T));
  return buffer;
}

/// The matrix of the B-splines at the points is totally positive, so it needs no pivots. `axis` has
/// its knots on the host.
template <int Degree>
auto factor(const KnotAxis& axis, const std::vector<double>& points) {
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

template <int Degree>
void solve(const Executor& executor, const KnotAxis& axis, const std::vector<double>& points,
           const AnyView& values) {
  const auto factors = uploaded(executor, factor<Degree>(axis, points));
  for_each(executor, values.size() * part_count(values) / axis.count,
           SolveLines<Degree>{factors.data(), axis.count, Divisor(axis.stride),
                              reinterpret_cast<double*>(values.data)},
           std::max(1, 8192 / axis.count));
}

void add_axis(const Executor& executor, FittedGrid& grid, const std::vector<double>& points) {
  const AnyView& values = grid.coefficients.view();
  const int degree = degree_of(grid.method);
  const std::vector<double> knots = knots_of(points, degree);
  const auto count = static_cast<int>(points.size());
  KnotAxis axis{.knots = knots.data(),
                .count = count,
                .low = points.front(),
                .high = points.back(),
                .density = count > 1 ? (count - 1) / (points.back() - points.front()) : 0,
                .stride = count > 1 ? values.strides[grid.axes.size()] / Index{sizeof(double)} : 0};
  if (degree == 3 && values.size() > 0) solve<3>(executor, axis, points, values);
  if (degree == 5 && values.size() > 0) solve<5>(executor, axis, points, values);
  axis.knots = grid.knots.emplace_back(uploaded(executor, knots)).data();
  grid.axes.push_back(axis);
}

}  // namespace

std::shared_ptr<const FittedGrid> fit_grid(const Executor& executor, std::span<const AnyView> axes,
                                           const AnyView& values, RegularGridMethod method) {
  check_input(executor, "values", values);
  require(method <= RegularGridMethod::pchip, "method is ", static_cast<int>(method),
          ", which is none of the methods");
  require(!axes.empty() && std::ssize(axes) <= values.rank(), "there are ", axes.size(),
          " point arrays, but values has ", values.rank(), " dimensions");
  require(method != RegularGridMethod::pchip || !is_complex(values.type), "values is ",
          name_of(values.type), ", but pchip only works with real values");
  AnyView ascending = values;
  std::vector<std::vector<double>> points;
  for (int r = 0; r < std::ssize(axes); ++r) {
    std::vector<double>& own =
        points.emplace_back(checked_points(executor, axes[r], r, values.shape[r], method));
    if (own.front() <= own.back()) continue;
    std::ranges::reverse(own);
    if (values.size() > 0) ascending.data += (values.shape[r] - 1) * values.strides[r];
    ascending.strides[r] = -values.strides[r];
  }
  auto grid = std::make_shared<FittedGrid>();
  grid->method = method;
  grid->coefficients = Storage(executor, values.shape, working_type(values.type));
  copy(executor, ascending, grid->coefficients.view());
  for (const std::vector<double>& own : points) add_axis(executor, *grid, own);
  executor.synchronize();
  return grid;
}

}  // namespace batten::detail
