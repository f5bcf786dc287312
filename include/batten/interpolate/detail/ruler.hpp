// The distances of a KDTree's searches. Unlike the anchored metrics, they round as SciPy's do, so a
// radius that just reaches a point of a lattice does so in both libraries.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <type_traits>

#include <batten/interpolate/detail/metrics.hpp>
#include <batten/interpolate/detail/point_tree.hpp>

namespace batten::detail::interpolate {

struct Norm {
  double p;
  std::array<double, kMaxDimensions> periods;  ///< In the frame. Infinite where there is none.
};

/// Measures from one query. A cost grows with the distance, and a box's is at most that of any
/// point in it. D is 2 or 3 for the Euclidean norm with no periods, and else 0.
template <int D>
class Ruler {
 public:
  using Query = std::conditional_t<D == 0, Minkowski::Query, Point<std::max(D, 2)>>;

  /// The query is in the frame.
  BATTEN_INLINE Ruler(const PointTree& tree, const Norm& norm, const Query& query)
      : tree_(tree), norm_(norm), query_(query) {
    double nearest = 0;
    double farthest = 0;
    BATTEN_UNROLL
    for (int axis = 0; axis < dimensions(); ++axis) {
      if constexpr (D == 0) query_[axis] = wrapped(query_[axis], norm.periods[axis]);
      nearest = std::max(nearest, tree.boxes.gap(1, axis, query_[axis]));
      farthest = std::max(farthest, reach(1, axis));
    }
    if (nearest > 0x1p400) unit_ = 0x1p-600;  // Squares would overflow.
    if constexpr (D == 0) {
      const double size = farthest / tree.frame.scale;
      sums_powers_ = !is_simple() && norm.p <= 8 && size > 0x1p-20 && size < 0x1p100;
      if (sums_powers_) unit_ = 1 / tree.frame.scale;
    }
  }

  [[nodiscard]] BATTEN_INLINE const Query& query() const { return query_; }

  [[nodiscard]] BATTEN_INLINE double cost_of_point(int place) const {
    const double* const point = tree_.points + Index{place} * dimensions();
    return cost([&](int axis) {
      const double gap = std::fabs(point[axis] - query_[axis]);
      return D == 0 ? std::min(gap, norm_.periods[axis] - gap) : gap;
    });
  }

  [[nodiscard]] BATTEN_INLINE double cost_of_box(int node) const {
    return cost([&](int axis) {
      const double gap = tree_.boxes.gap(node, axis, query_[axis]);
      return D == 0 ? std::min(gap, norm_.periods[axis] - reach(node, axis)) : gap;
    });
  }

  // These two distances are in the caller's units.

  [[nodiscard]] BATTEN_INLINE double cost_at(double distance) const {
    if (sums_powers_) return std::pow(distance, norm_.p);
    const double length = distance * tree_.frame.scale * unit_;
    return is_euclidean() ? length * length : length;
  }

  [[nodiscard]] BATTEN_INLINE double distance_at(double cost) const {
    if (sums_powers_) return std::pow(cost, 1 / norm_.p);
    return (is_euclidean() ? std::sqrt(cost) : cost) / unit_ / tree_.frame.scale;
  }

 private:
  [[nodiscard]] BATTEN_INLINE int dimensions() const { return D > 0 ? D : tree_.frame.dimensions; }
  [[nodiscard]] BATTEN_INLINE bool is_euclidean() const { return D > 0 || norm_.p == 2; }

  [[nodiscard]] BATTEN_INLINE bool is_simple() const {
    return is_euclidean() || norm_.p == 1 || norm_.p == kInfinity;
  }

  BATTEN_INLINE static double wrapped(double x, double period) {
    if (period == kInfinity || (x >= 0 && x < period)) return x;
    const double rounded = x - std::floor(x / period) * period;  // As SciPy wraps.
    const double rest = std::fmod(std::isfinite(rounded) ? rounded : x, period);
    return rest < 0 ? rest + period : rest;
  }

  /// How far the query is from the far side of a node's box.
  [[nodiscard]] BATTEN_INLINE double reach(int node, int axis) const {
    return std::max(tree_.boxes.high(node)[axis] - query_[axis],
                    query_[axis] - tree_.boxes.low(node)[axis]);
  }

  template <class Gap>
  [[nodiscard]] BATTEN_INLINE double cost(Gap gap) const {
    if (!is_simple() && !sums_powers_) return unit_ * norm_of(gap, dimensions(), norm_.p);
    double sum = 0;
    BATTEN_UNROLL
    for (int axis = 0; axis < dimensions(); ++axis) sum = extended(sum, gap(axis) * unit_);
    return sum;
  }

  [[nodiscard]] BATTEN_INLINE double extended(double sum, double gap) const {
    if (is_euclidean()) return sum + gap * gap;
    if (sums_powers_) return sum + std::pow(gap, norm_.p);
    return norm_.p == 1 ? sum + gap : std::max(sum, gap);
  }

  const PointTree& tree_;
  const Norm& norm_;
  Query query_;
  double unit_ = 1;           // Multiplies every gap.
  bool sums_powers_ = false;  // SciPy's form of any other norm, taken where it stays in range.
};

}  // namespace batten::detail::interpolate
