// Radial basis functions, with one dense solve for each set of points.
#pragma once

#include <Eigen/LU>
#include <algorithm>
#include <cmath>
#include <optional>
#include <vector>

#include <batten/interpolate/rbf_options.hpp>
#include <batten/reference/neighbors.hpp>

namespace batten::reference {
namespace detail {

[[nodiscard]] inline double radial(RbfKernel kernel, double r) {
  switch (kernel) {
    case RbfKernel::linear: return -r;
    case RbfKernel::thin_plate_spline: return r == 0 ? 0 : r * r * std::log(r);
    case RbfKernel::cubic: return std::pow(r, 3);
    case RbfKernel::quintic: return -std::pow(r, 5);
    case RbfKernel::multiquadric: return -std::hypot(1, r);
    case RbfKernel::inverse_multiquadric: return 1 / std::hypot(1, r);
    case RbfKernel::inverse_quadratic: return 1 / (1 + r * r);
    default: return std::exp(-r * r);
  }
}

/// Every monomial up to a total degree, in the coordinates from `axis` on, with the box as [-1, 1].
[[nodiscard]] inline std::vector<double> monomials(const Point& point, const Box& box, int degree,
                                                   int axis = 0) {
  if (axis == point.size()) return degree < 0 ? std::vector<double>{} : std::vector{1.0};
  const double width = box.high[axis] - box.low[axis];
  const double x =
      (point[axis] - (box.high[axis] + box.low[axis]) / 2) / (width > 0 ? width / 2 : 1);
  std::vector<double> all;
  for (int power = 0; power <= degree; ++power) {
    for (const double rest : monomials(point, box, degree - power, axis + 1))
      all.push_back(std::pow(x, power) * rest);
  }
  return all;
}

class RadialFit {
 public:
  RadialFit(const Points& points, const std::vector<double>& values,
            const std::vector<double>& smoothing, const RbfOptions& options)
      : points_(points), box_(bounding_box(points)), options_(options) {
    const Index count = std::ssize(points);
    const Index order = functions_at(points[0]).size();
    Eigen::MatrixXd matrix = Eigen::MatrixXd::Zero(order, order);
    Eigen::VectorXd side = Eigen::VectorXd::Zero(order);
    for (Index i = 0; i < count; ++i) {
      const Eigen::VectorXd functions = functions_at(points[i]);
      for (Index j = 0; j < order; ++j) matrix(i, j) = matrix(j, i) = functions[j];
      matrix(i, i) += smoothing[i];
      side[i] = values[i];
    }
    const Eigen::PartialPivLU<Eigen::MatrixXd> factors(matrix);
    coefficients_ = factors.solve(side);
    condition_ = 1 / factors.rcond();
  }

  [[nodiscard]] double operator()(const Point& at) const {
    return functions_at(at).dot(coefficients_);
  }
  [[nodiscard]] double condition() const { return condition_; }

 private:
  [[nodiscard]] int degree() const {
    const bool is_linear =
        options_.kernel == RbfKernel::thin_plate_spline || options_.kernel == RbfKernel::cubic;
    return options_.degree.value_or(options_.kernel == RbfKernel::quintic ? 2 : int{is_linear});
  }

  [[nodiscard]] Eigen::VectorXd functions_at(const Point& at) const {
    std::vector<double> all;
    for (const Point& point : points_)
      all.push_back(radial(options_.kernel,
                           options_.epsilon.value_or(1) * periodic_distance(point, at, 2, {})));
    for (const double monomial : monomials(at, box_, degree())) all.push_back(monomial);
    return Eigen::Map<const Eigen::VectorXd>(all.data(), std::ssize(all));
  }

  Points points_;
  Box box_;
  RbfOptions options_;
  Eigen::VectorXd coefficients_;
  double condition_ = 0;
};

}  // namespace detail

/// What rbf() gives.
struct RbfResult {
  Grid values;       ///< One for each query.
  double condition;  ///< An estimate of the worst system's condition number, for rbf_tolerance.
};

/// batten::RbfInterpolator for one real field, in up to 8 dimensions. If `smoothing` is not empty,
/// it has a number for each point, in place of the options' one.
[[nodiscard]] inline RbfResult rbf(const Grid& points, const std::vector<double>& values,
                                   const Grid& queries, const RbfOptions& options = {},
                                   std::vector<double> smoothing = {}) {
  const detail::Points all = detail::read_points(points);
  detail::require(values.size() == all.size(), "there must be a value for each point");
  detail::require(!options.smoothing.array, "give an array of smoothing as the last argument");
  smoothing.resize(all.size(), options.smoothing.number.real());
  RbfResult result{{detail::shape_of_queries(points.shape, queries.shape), {}}, 0};
  std::optional<detail::RadialFit> fit;
  for (const detail::Point& query : detail::split_into_points(queries, all[0].size())) {
    if (options.neighbors) {
      std::vector<Neighbor> nearest = detail::by_distance(all, query, 2, {});
      nearest.resize(std::min(std::ssize(all), *options.neighbors));
      const auto among = [&]<class T>(const std::vector<T>& items) {
        std::vector<T> chosen(nearest.size());
        std::ranges::transform(nearest, chosen.begin(),
                               [&](const Neighbor& one) { return items[one.index]; });
        return chosen;
      };
      fit.emplace(among(all), among(values), among(smoothing), options);
    }
    if (!fit) fit.emplace(all, values, smoothing, options);
    result.values.values.push_back((*fit)(query));
    result.condition = std::max(result.condition, fit->condition());
  }
  return result;
}

}  // namespace batten::reference
