// One line of a Curve. A spline is a dense solve for the powers of each of its pieces.
#pragma once

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include <Eigen/Dense>

#include <batten/interpolate/curve_options.hpp>
#include <batten/reference/regular_grid.hpp>

namespace batten::reference {
namespace detail {

/// Polynomials between breakpoints, in powers of the share of each piece's width.
struct Pieces {
  std::vector<double> breaks;
  int degree;

  [[nodiscard]] Index count() const { return std::ssize(breaks) - 1; }
  [[nodiscard]] Index unknowns() const { return count() * (degree + 1); }

  /// What takes all the powers to a derivative of one piece at x.
  [[nodiscard]] Eigen::RowVectorXd row(Index piece, double x, int order) const {
    const double width = breaks[piece + 1] - breaks[piece];
    Eigen::RowVectorXd row = Eigen::RowVectorXd::Zero(unknowns());
    for (int p = 0; p <= degree; ++p) {
      row(piece * (degree + 1) + p) =
          power_derivative((x - breaks[piece]) / width, p, order) / std::pow(width, order);
    }
    return row;
  }

  [[nodiscard]] Eigen::RowVectorXd row(double x, int order) const {
    return row(Curve{breaks, {}}.piece_at(x), x, order);
  }
};

/// Conditions on some pieces, as many as they have unknowns.
class Conditions {
 public:
  explicit Conditions(Index size) : system_(size, size), known_(size) {}

  void add(const Eigen::RowVectorXd& row, double value) {
    system_.row(count_) = row / row.norm();
    known_(count_++) = value / row.norm();
  }

  [[nodiscard]] Eigen::VectorXd solve() const { return system_.partialPivLu().solve(known_); }

 private:
  Eigen::MatrixXd system_;
  Eigen::VectorXd known_;
  Index count_ = 0;
};

[[nodiscard]] inline double akima_slope(const Curve& curve, Index point, bool is_modified) {
  std::vector<double> m(curve.pieces());
  for (Index i = 0; i < curve.pieces(); ++i) m[i] = curve.chord(i);
  if (m.size() == 1) return m[0];
  for (int round = 0; round < 2; ++round) {
    m.insert(m.begin(), 2 * m[0] - m[1]);
    m.push_back(2 * m.back() - m[m.size() - 2]);
  }
  const auto spread = [&](Index i) {
    return std::abs(m[i + 1] - m[i]) + (is_modified ? std::abs(m[i + 1] + m[i]) / 2 : 0);
  };
  double greatest = 0;
  for (Index i = 0; i <= curve.pieces(); ++i)
    greatest = std::max(greatest, spread(i) + spread(i + 2));
  const double sum = spread(point) + spread(point + 2);
  if (sum <= 1e-9 * greatest) return (m[point] + m[point + 3]) / 2;
  return (spread(point + 2) * m[point + 1] + spread(point) * m[point + 2]) / sum;
}

[[nodiscard]] inline Eigen::VectorXd local_cubics(const Curve& curve, CurveMethod method) {
  const Pieces pieces{curve.x, 3};
  Conditions conditions(pieces.unknowns());
  for (Index piece = 0; piece < pieces.count(); ++piece) {
    for (const Index i : {piece, piece + 1}) {
      conditions.add(pieces.row(piece, curve.x[i], 0), curve.y[i]);
      conditions.add(pieces.row(piece, curve.x[i], 1),
                     method == CurveMethod::pchip && curve.pieces() > 1
                         ? pchip_slope(curve, i)
                         : akima_slope(curve, i, method == CurveMethod::makima));
    }
  }
  return conditions.solve();
}

/// Where the highest derivative of a spline may jump.
[[nodiscard]] inline Pieces spline_pieces(const std::vector<double>& x,
                                          const CurveOptions& options) {
  const bool is_cubic = options.method == CurveMethod::cubic;
  const auto count = static_cast<int>(x.size());
  const bool is_free = options.left.empty() && options.right.empty() && !options.periodic;
  int degree = options.method == CurveMethod::linear ? 1 : options.degree;
  if (is_cubic) degree = is_free ? std::min(3, count - 1) : 3;
  if (!options.knots.empty())
    return {{options.knots.begin() + degree, options.knots.end() - degree}, degree};
  const auto left_out = [&](const std::vector<EndCondition>& end) {
    return is_free || (is_cubic && end.empty() && !options.periodic) ? degree / 2 : 0;
  };
  const bool takes_midpoints = degree % 2 == 0 && (is_free || options.periodic);
  const int end = count - (takes_midpoints && is_free ? 0 : 1) - left_out(options.right);
  std::vector<double> breaks{x.front()};
  for (int i = 1 + left_out(options.left); i < end; ++i)
    breaks.push_back(takes_midpoints ? (x[i - 1] + x[i]) / 2 : x[i]);
  breaks.push_back(x.back());
  return {breaks, degree};
}

[[nodiscard]] inline Eigen::VectorXd spline_powers(const Curve& curve, const Pieces& pieces,
                                                   const CurveOptions& options) {
  Conditions conditions(pieces.unknowns());
  const double first = curve.x.front();
  const double last = curve.x.back();
  for (Index i = 0; i <= curve.pieces(); ++i) conditions.add(pieces.row(curve.x[i], 0), curve.y[i]);
  for (int order = 0; order < pieces.degree; ++order) {
    for (Index i = 1; i < pieces.count(); ++i) {
      const double x = pieces.breaks[i];
      conditions.add(pieces.row(i - 1, x, order) - pieces.row(i, x, order), 0);
    }
    if (options.periodic && order > 0)
      conditions.add(pieces.row(first, order) - pieces.row(last, order), 0);
  }
  for (const auto& [x, ends] : {std::pair(first, options.left), std::pair(last, options.right)}) {
    for (const EndCondition& end : ends)
      conditions.add(pieces.row(x, end.derivative), end.value.number.real());
    const bool lacks_a_knot = options.method == CurveMethod::cubic && curve.pieces() == 1 &&
                              pieces.degree == 3 && ends.empty() && !options.periodic;
    if (lacks_a_knot) conditions.add(pieces.row(x, 1), curve.chord(0));
  }
  return conditions.solve();
}

[[nodiscard]] inline double step_at(const Curve& curve, CurveMethod method, double q) {
  Index i = 0;
  for (; i < curve.pieces(); ++i) {
    const double middle = (curve.x[i] + curve.x[i + 1]) / 2;
    if (method == CurveMethod::nearest && q <= middle) break;
    if (method == CurveMethod::nearest_up && q < middle) break;
    if (method == CurveMethod::next && q <= curve.x[i]) break;
    if (method == CurveMethod::previous && q < curve.x[i + 1]) break;
  }
  return curve.y[i];
}

}  // namespace detail

/// A derivative of the curve through real values at points that strictly rise. The end pieces
/// continue. The values of end conditions are numbers, and any knots are distinct within the range.
[[nodiscard]] inline std::vector<double> curve(const std::vector<double>& x,
                                               const std::vector<double>& y,
                                               std::vector<double> queries,
                                               const CurveOptions& options = {},
                                               int derivative = 0) {
  using enum CurveMethod;
  const detail::Curve samples{x, y};
  const bool holds = options.method == bspline && options.degree == 0;
  if (options.method > linear || holds) {
    for (double& q : queries)
      q = derivative > 0 ? 0 : detail::step_at(samples, holds ? previous : options.method, q);
    return queries;
  }
  const bool is_local = options.method >= pchip && options.method <= makima;
  const detail::Pieces pieces = is_local ? detail::Pieces{x, 3} : detail::spline_pieces(x, options);
  const Eigen::VectorXd powers = is_local ? detail::local_cubics(samples, options.method)
                                          : detail::spline_powers(samples, pieces, options);
  for (double& q : queries) q = pieces.row(q, derivative).dot(powers);
  return queries;
}

}  // namespace batten::reference
