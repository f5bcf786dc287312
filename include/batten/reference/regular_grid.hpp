// Interpolation on a rectilinear grid, as interpolation along one line after another.
#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include <Eigen/Dense>

#include <batten/interpolate/regular_grid.hpp>
#include <batten/reference/grid.hpp>

namespace batten::reference {
namespace detail {

/// Values at ascending points.
struct Curve {
  std::vector<double> x;
  std::vector<double> y;

  [[nodiscard]] Index pieces() const { return std::ssize(x) - 1; }
  [[nodiscard]] double width(Index i) const { return x[i + 1] - x[i]; }
  [[nodiscard]] double chord(Index i) const { return (y[i + 1] - y[i]) / width(i); }

  [[nodiscard]] Index piece_at(double q) const {
    return std::count_if(x.begin() + 1, x.end() - 1, [&](double point) { return point <= q; });
  }
};

/// A derivative of t^power.
[[nodiscard]] inline double power_derivative(double t, int power, int derivative) {
  double value = power < derivative ? 0 : std::pow(t, power - derivative);
  for (int i = 0; i < derivative; ++i) value *= power - i;
  return value;
}

/// Solves for a polynomial on each piece. Neighbours share all derivatives but the highest, and
/// near the ends that one too.
[[nodiscard]] inline double spline_at(const Curve& curve, int degree, double q, int derivative) {
  const int terms = degree + 1;
  const Index size = curve.pieces() * terms;
  Eigen::MatrixXd system = Eigen::MatrixXd::Zero(size, size);
  Eigen::VectorXd known = Eigen::VectorXd::Zero(size);
  const auto row_for = [&](Index piece, double t, int order) {
    Eigen::RowVectorXd row = Eigen::RowVectorXd::Zero(size);
    for (int p = 0; p < terms; ++p)
      row(piece * terms + p) = power_derivative(t, p, order) / std::pow(curve.width(piece), order);
    return row;
  };
  Index equations = 0;
  for (Index i = 0; i < curve.pieces(); ++i) {
    for (const int end : {0, 1}) {
      system.row(equations) = row_for(i, end, 0);
      known(equations++) = curve.y[i + end];
    }
    const bool is_knot = i > degree / 2 && i < curve.pieces() - degree / 2;
    for (int order = 1; i > 0 && order < (is_knot ? degree : terms); ++order)
      system.row(equations++) = (row_for(i - 1, 1, order) - row_for(i, 0, order)).normalized();
  }
  const Index piece = curve.piece_at(q);
  return row_for(piece, (q - curve.x[piece]) / curve.width(piece), derivative)
      .dot(system.partialPivLu().solve(known));
}

[[nodiscard]] inline double pchip_slope(const Curve& curve, Index point) {
  const bool is_end = point == 0 || point == curve.pieces();
  const Index near = point == 0 ? 0 : point - 1;
  const Index far = point == curve.pieces() ? near - 1 : near + 1;
  const double a = curve.chord(near);
  const double b = curve.chord(far);
  const double share = curve.width(near) / (curve.width(near) + curve.width(far));
  if (!is_end) return a * b > 0 ? 3 * a * b / ((2 - share) * b + (1 + share) * a) : 0;
  const double slope = a + share * (a - b);
  if (slope * a <= 0) return 0;
  return a * b <= 0 && slope / a > 3 ? 3 * a : slope;
}

[[nodiscard]] inline double curve_at(const Curve& curve, RegularGridMethod method, double q,
                                     int derivative) {
  if (curve.pieces() == 0) return derivative == 0 ? curve.y[0] : 0;
  const Index i = curve.piece_at(q);
  const double t = (q - curve.x[i]) / curve.width(i);
  switch (method) {
    case RegularGridMethod::nearest: return curve.y[t <= 0.5 ? i : i + 1];
    case RegularGridMethod::linear: return spline_at(curve, 1, q, derivative);
    case RegularGridMethod::cubic: return spline_at(curve, 3, q, derivative);
    case RegularGridMethod::quintic: return spline_at(curve, 5, q, derivative);
    default:
      return (1 - t) * (1 - t) *
                 ((1 + 2 * t) * curve.y[i] + t * curve.width(i) * pchip_slope(curve, i)) +
             t * t *
                 ((3 - 2 * t) * curve.y[i + 1] +
                  (t - 1) * curve.width(i) * pchip_slope(curve, i + 1));
  }
}

/// Interpolates `values` along the axes from `axis` on, the last of them first.
[[nodiscard]] inline double grid_at(const std::vector<std::vector<double>>& axes, int axis,
                                    const View<const double>& values, const double* query,
                                    const RegularGridOptions& options) {
  if (axis == std::ssize(axes)) return *values.data();
  Curve curve{axes[axis], {}};
  for (Index i = 0; i < values.shape()[0]; ++i)
    curve.y.push_back(grid_at(axes, axis + 1, values.select(0, i), query, options));
  if (curve.x.front() > curve.x.back()) {
    std::ranges::reverse(curve.x);
    std::ranges::reverse(curve.y);
  }
  return curve_at(curve, options.method, query[axis],
                  options.derivatives.empty() ? 0 : options.derivatives[axis]);
}

}  // namespace detail

/// For finite values with one field, and queries of the shape (n, number of axes). It ignores
/// bounds_error.
[[nodiscard]] inline Grid interpn(const std::vector<std::vector<double>>& axes, const Grid& values,
                                  const Grid& queries, const RegularGridOptions& options = {}) {
  return detail::tabulate({queries.shape[0]}, [&](const Shape& index) {
    const double* const query = &queries.values[index[0] * axes.size()];
    bool is_outside = false;
    for (std::size_t r = 0; r < axes.size(); ++r) {
      if (std::isnan(query[r])) return query[r];
      is_outside = is_outside || query[r] < std::ranges::min(axes[r]) ||
                   query[r] > std::ranges::max(axes[r]);
    }
    if (is_outside && options.fill_value) return options.fill_value->real();
    return detail::grid_at(axes, 0, values.view(), query, options);
  });
}

}  // namespace batten::reference
