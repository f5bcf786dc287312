// The gradients that minimise the bending energy of a 2-D mesh's edges, as one linear solve.
#pragma once

#include <Eigen/SparseCholesky>
#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <iterator>
#include <limits>
#include <vector>

#include <batten/reference/mesh.hpp>

namespace batten::reference::detail {

using Gradient = std::array<double, 2>;

/// For each point, the other ends of its edges. Edges to a value that is not finite are left out.
[[nodiscard]] inline std::vector<std::vector<std::int32_t>> finite_edges(
    const Mesh& mesh, const std::vector<double>& values) {
  std::vector<std::vector<std::int32_t>> ends(values.size());
  for (const Side& side : all_sides(mesh)) {
    if (neighbor_at(mesh, side) > side.simplex) continue;
    const std::int32_t i = vertex_at(mesh, {side.simplex, (side.k + 1) % 3});
    const std::int32_t j = vertex_at(mesh, {side.simplex, (side.k + 2) % 3});
    if (!std::isfinite(values[i]) || !std::isfinite(values[j])) continue;
    ends[i].push_back(j);
    ends[j].push_back(i);
  }
  return ends;
}

/// Two equations a point. An edge from i to j, with length L, direction t and slope s, adds
/// t (2 t.g_i + t.g_j - 3 s) / L to those of i, whose sums are 0 where the energy is least.
class GradientSystem {
 public:
  GradientSystem(const Points& points, const Mesh& mesh, const std::vector<double>& values)
      : right_side_(Eigen::VectorXd::Zero(2 * std::ssize(points))) {
    // Lengths in this unit keep the equations in range at any scale.
    const Corners first = corners_of(points, mesh, 0);
    const double unit = edge_between(first[0], first[1]).length;
    const auto ends = finite_edges(mesh, values);
    for (Index i = 0; i < std::ssize(points); ++i) {
      for (const Index j : ends[i]) {
        const auto [length, t] = edge_between(points[i], points[j]);
        const double weight = unit / length;
        const double slope = (values[j] - values[i]) / length;
        add_block(i, i, 2 * weight, t);
        add_block(i, j, weight, t);
        for (Index axis = 0; axis < 2; ++axis) {
          right_side_[2 * i + axis] += 3 * weight * slope * t[axis];
        }
      }
      pin_free_directions(points, i, ends[i], unit);
    }
  }

  /// The gradient of point i is at 2 i and 2 i + 1.
  [[nodiscard]] Eigen::VectorXd solve() const {
    Matrix matrix(right_side_.size(), right_side_.size());
    matrix.setFromTriplets(terms_.begin(), terms_.end());  // Terms that share a place are added.
    const Eigen::SimplicialLDLT<Matrix> factors(matrix);
    require(factors.info() == Eigen::Success, "the gradients' equations are singular in float64");
    return factors.solve(right_side_);
  }

 private:
  using Matrix = Eigen::SparseMatrix<double, Eigen::ColMajor, Index>;

  struct Edge {
    double length;
    Gradient direction;
  };

  [[nodiscard]] static Edge edge_between(const Point& from, const Point& to) {
    const double x = to[0] - from[0];
    const double y = to[1] - from[1];
    const double length = std::hypot(x, y);
    return {length, {x / length, y / length}};
  }

  /// Adds weight * t (t.g_j) to the equations of i.
  void add_block(Index i, Index j, double weight, const Gradient& t) {
    for (Index row = 0; row < 2; ++row) {
      for (Index column = 0; column < 2; ++column) {
        terms_.emplace_back(2 * i + row, 2 * j + column, weight * t[row] * t[column]);
      }
    }
  }

  /// A point whose edges do not span the plane has slopes that the energy does not depend on.
  /// Setting them to 0 changes no other.
  void pin_free_directions(const Points& points, Index i, const std::vector<std::int32_t>& ends,
                           double unit) {
    if (ends.empty()) {
      add_block(i, i, 1, {1, 0});
      add_block(i, i, 1, {0, 1});
      return;
    }
    const auto is_in_line = [&](std::int32_t j) {
      return volume({points[i], points[ends[0]], points[j]}).sign() == 0;
    };
    if (!std::ranges::all_of(ends, is_in_line)) return;
    const auto [length, t] = edge_between(points[i], points[ends[0]]);
    add_block(i, i, unit / length, {-t[1], t[0]});
  }

  std::vector<Eigen::Triplet<double, Index>> terms_;
  Eigen::VectorXd right_side_;
};

/// The gradient at each point. It is NaN where the value is not finite.
[[nodiscard]] inline std::vector<Gradient> estimate_gradients(const Points& points,
                                                              const Mesh& mesh,
                                                              const std::vector<double>& values) {
  constexpr double kNotANumber = std::numeric_limits<double>::quiet_NaN();
  const Eigen::VectorXd solution = GradientSystem(points, mesh, values).solve();
  std::vector<Gradient> gradients(points.size(), {kNotANumber, kNotANumber});
  for (Index i = 0; i < std::ssize(points); ++i) {
    if (std::isfinite(values[i])) gradients[i] = {solution[2 * i], solution[2 * i + 1]};
  }
  return gradients;
}

}  // namespace batten::reference::detail
