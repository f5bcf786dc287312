// Clough-Tocher patches: each triangle is cut at its centroid into three cubic Bezier triangles
// that join with a continuous gradient.
#pragma once

#include <algorithm>
#include <array>
#include <vector>

#include <batten/reference/detail/gradients.hpp>
#include <batten/reference/detail/locate.hpp>

namespace batten::reference::detail {

/// The patch of one triangle. Its corners are i, j and k, in any order, and its centroid is C.
class CloughTocherPatch {
 public:
  CloughTocherPatch(const Points& points, const Mesh& mesh, const std::vector<double>& values,
                    const std::vector<Gradient>& gradients, Index simplex) {
    const Corners corners = corners_of(points, mesh, simplex);
    // The ordinates around a corner lie in its tangent plane.
    for (int i = 0; i < 3; ++i) {
      const Index vertex = vertex_at(mesh, {simplex, i});
      for (int j = 0; j < 3; ++j) {
        const double rise = gradients[vertex][0] * (corners[j][0] - corners[i][0]) +
                            gradients[vertex][1] * (corners[j][1] - corners[i][1]);
        edge_[i][j] = i == j ? values[vertex] : values[vertex] + rise / 3;
      }
      outer_[i] = (edge_[i][0] + edge_[i][1] + edge_[i][2]) / 3;
    }
    for (int k = 0; k < 3; ++k) {
      middle_[k] = middle_ordinate(k, cross_direction(points, mesh, {simplex, k}));
    }
    // The pieces join smoothly if each ordinate on a cut is the mean of the three behind it.
    for (int i = 0; i < 3; ++i) {
      inner_[i] = (outer_[i] + middle_[(i + 1) % 3] + middle_[(i + 2) % 3]) / 3;
    }
    centre_ = (inner_[0] + inner_[1] + inner_[2]) / 3;
  }

  /// Terms of weight 0 are skipped, so the value on an edge depends on the edge's ends alone.
  [[nodiscard]] double operator()(const PerAxis<double>& weights) const {
    const auto k = static_cast<int>(std::ranges::min_element(weights) - weights.begin());
    const int i = (k + 1) % 3;
    const int j = (k + 2) % 3;
    // The weights of i, j and C in the piece opposite k.
    const double u = weights[i] - weights[k];
    const double v = weights[j] - weights[k];
    const double w = 3 * weights[k];
    return weighted(u * u * u, edge_[i][i]) + weighted(3 * u * u * v, edge_[i][j]) +
           weighted(3 * u * v * v, edge_[j][i]) + weighted(v * v * v, edge_[j][j]) +
           weighted(3 * u * u * w, outer_[i]) + weighted(6 * u * v * w, middle_[k]) +
           weighted(3 * v * v * w, outer_[j]) + weighted(3 * u * w * w, inner_[i]) +
           weighted(3 * v * w * w, inner_[j]) + weighted(w * w * w, centre_);
  }

 private:
  /// A vector, as multiples of i, j and C that sum to 0.
  using Direction = std::array<double, 3>;

  /// From C to the neighbour's centroid, or at the hull to the middle of the edge.
  [[nodiscard]] static Direction cross_direction(const Points& points, const Mesh& mesh,
                                                 const Side& side) {
    if (neighbor_at(mesh, side) < 0) return {0.5, 0.5, -1};
    const Side far = far_side(mesh, side);
    require(far.k >= 0, "the mesh's neighbours do not name each other");
    // The vector is (apex - k) / 3, and k = 3 C - i - j.
    const auto apex =
        barycentric(corners_of(points, mesh, side.simplex), points[vertex_at(mesh, far)]);
    const double of_k = apex[side.k] - 1;
    return {(apex[(side.k + 1) % 3] - of_k) / 3, (apex[(side.k + 2) % 3] - of_k) / 3, of_k};
  }

  /// Along the edge opposite k, the derivative in a direction is a quadratic. This makes it linear:
  /// its middle Bezier ordinate is the mean of the other two.
  [[nodiscard]] double middle_ordinate(int k, const Direction& direction) const {
    const int i = (k + 1) % 3;
    const int j = (k + 2) % 3;
    const auto [a, b, c] = direction;
    const double at_i = a * edge_[i][i] + b * edge_[i][j] + c * outer_[i];
    const double at_j = a * edge_[j][i] + b * edge_[j][j] + c * outer_[j];
    return ((at_i + at_j) / 2 - a * edge_[i][j] - b * edge_[j][i]) / c;
  }

  // The Bezier ordinates, by where they stand.
  std::array<std::array<double, 3>, 3> edge_{};  ///< [i][j] at (2 i + j) / 3.
  std::array<double, 3> outer_{};                ///< [i] at (2 i + C) / 3.
  std::array<double, 3> middle_{};               ///< [k] at (i + j + C) / 3.
  std::array<double, 3> inner_{};                ///< [i] at (i + 2 C) / 3.
  double centre_ = 0;
};

}  // namespace batten::reference::detail
