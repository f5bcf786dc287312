// The shares of points in a query, by their definitions: Sibson's areas, and the weights of the
// lowest simplex when the points are lifted onto a paraboloid.
#pragma once

#include <Eigen/LU>
#include <algorithm>
#include <array>
#include <cmath>
#include <complex>
#include <limits>
#include <optional>
#include <set>
#include <vector>

#include <batten/reference/mesh.hpp>

namespace batten::reference::detail {

struct Share {
  Index point;
  double weight;
};

using Shares = std::vector<Share>;

/// A convex polygon, which is a part of some site's Voronoi cell.
class Polygon {
 public:
  using Place = std::complex<long double>;

  /// A square round the origin.
  explicit Polygon(long double size)
      : corners_{{size, size}, {-size, size}, {-size, -size}, {size, -size}} {}

  /// Keeps the part that is nearer to `own` than to `rival`.
  void clip(Place own, Place rival) {
    const auto beyond = [&](Place at) {
      return std::real((at - (own + rival) / 2.0L) * std::conj(rival - own));
    };
    std::vector<Place> kept;
    for (std::size_t i = 0; i < corners_.size(); ++i) {
      const Place a = corners_[i];
      const Place b = corners_[(i + 1) % corners_.size()];
      if (beyond(a) <= 0) kept.push_back(a);
      if ((beyond(a) <= 0) != (beyond(b) <= 0))
        kept.push_back(a + (b - a) * (beyond(a) / (beyond(a) - beyond(b))));
    }
    corners_ = kept;
  }

  [[nodiscard]] long double area() const {
    long double twice = 0;
    for (std::size_t i = 2; i < corners_.size(); ++i)
      twice += std::imag(std::conj(corners_[i - 1] - corners_[0]) * (corners_[i] - corners_[0]));
    return twice / 2;
  }

  [[nodiscard]] long double radius() const {
    long double most = 0;
    for (const Place at : corners_) most = std::max(most, std::abs(at));
    return most;
  }

 private:
  std::vector<Place> corners_;
};

/// The only points whose Voronoi cells the query's can touch: the corners of the triangles whose
/// circles hold the query. Those triangles are connected, and `start` is one of them.
[[nodiscard]] inline std::set<Index> natural_neighbors(const Points& points, const Mesh& mesh,
                                                       Index start, const Point& query) {
  std::set<Index> corners;
  std::set<Index> seen{start};
  for (std::vector<Index> waiting{start}; !waiting.empty();) {
    const Index triangle = waiting.back();
    waiting.pop_back();
    for (int k = 0; k < 3; ++k) {
      corners.insert(vertex_at(mesh, {triangle, k}));
      const Index next = neighbor_at(mesh, {triangle, k});
      if (next < 0 || !seen.insert(next).second) continue;
      if (Circumsphere(corners_of(points, mesh, next)).holds(query)) waiting.push_back(next);
    }
  }
  return corners;
}

/// The area that the query's Voronoi cell takes from each neighbour's. There are none at a point,
/// nor where the cell is over 1e7 times `extent` across, as on the hull.
[[nodiscard]] inline std::optional<Shares> sibson_shares(const Points& points,
                                                         const std::set<Index>& neighbors,
                                                         const Point& query, double extent) {
  const auto site = [&](Index i) {
    return Polygon::Place(points[i][0], points[i][1]) - Polygon::Place(query[0], query[1]);
  };
  long double size = std::numeric_limits<long double>::infinity();
  for (const Index i : neighbors) size = std::min(size, std::abs(site(i)));
  if (size == 0) return std::nullopt;
  Polygon cell(size);
  do {
    if (size > 1e7L * extent) return std::nullopt;
    size *= 16;
    cell = Polygon(size);
    for (const Index i : neighbors) cell.clip(0, site(i));
  } while (cell.radius() > size / 2);

  Shares shares;
  for (const Index i : neighbors) {
    Polygon taken = cell;
    for (const Index rival : neighbors) taken.clip(site(i), site(rival));
    shares.push_back({i, static_cast<double>(taken.area() / cell.area())});
  }
  return shares;
}

/// Tries every simplex, so it suits a dozen points. Of those that hold the query, the Delaunay one
/// has the least weighted sum of squared distances.
[[nodiscard]] inline std::optional<Shares> delaunay_shares(
    const Points& points, const std::vector<std::int32_t>& distinct, const Point& query) {
  const int corners = query.size() + 1;
  require(std::ssize(distinct) >= corners, "the points span no simplex");
  std::vector<char> is_corner(distinct.size());
  std::fill_n(is_corner.begin(), corners, 1);
  std::optional<Shares> best;
  double least = std::numeric_limits<double>::infinity();
  do {
    Shares shares;
    Eigen::MatrixXd columns = Eigen::MatrixXd::Ones(corners, corners);
    for (std::size_t i = 0; i < distinct.size(); ++i) {
      if (is_corner[i] == 0) continue;
      for (int axis = 0; axis < query.size(); ++axis)
        columns(axis, std::ssize(shares)) = points[distinct[i]][axis] - query[axis];
      shares.push_back({distinct[i], 0});
    }
    const Eigen::VectorXd origin = Eigen::VectorXd::Unit(corners, corners - 1);
    const Eigen::PartialPivLU<Eigen::MatrixXd> factors(columns);
    const Eigen::VectorXd weights = factors.solve(origin);
    double height = 0;
    for (int k = 0; k < corners; ++k) {
      shares[k].weight = weights[k];
      height += weights[k] * (columns.col(k) - origin).squaredNorm();
    }
    if (weights.minCoeff() >= -1e-13 && height < least) {
      least = height;
      best = shares;
    }
  } while (std::ranges::prev_permutation(is_corner).found);
  return best;
}

}  // namespace batten::reference::detail
