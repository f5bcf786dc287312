// KDTree's searches, by measuring to every point.
#pragma once

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include <batten/interpolate/kd_tree.hpp>
#include <batten/reference/detail/points.hpp>

namespace batten::reference {

/// One point, as seen from a query.
struct Neighbor {
  double distance;  ///< From the query.
  Index index;      ///< Its row among the points.
};

namespace detail {

/// Long doubles keep the powers of any doubles in range, up to the 15th.
[[nodiscard]] inline double periodic_distance(const Point& a, const Point& b, double p,
                                              const PerAxis<double>& box) {
  long double sum = 0;
  for (int axis = 0; axis < a.size(); ++axis) {
    long double gap = std::abs(static_cast<long double>(a[axis]) - b[axis]);
    if (const double period = box.empty() ? 0 : box[box.size() == 1 ? 0 : axis]; period > 0)
      gap = std::abs(std::remainder(gap, period));
    sum = std::isinf(p) ? std::max(sum, gap) : sum + (p == 2 ? gap * gap : std::pow(gap, p));
  }
  return static_cast<double>(std::isinf(p) ? sum : std::pow(sum, 1.0L / p));
}

[[nodiscard]] inline std::vector<Neighbor> by_distance(const Points& points, const Point& query,
                                                       double p, const PerAxis<double>& box) {
  std::vector<Neighbor> all;
  for (const Point& point : points)
    all.push_back({periodic_distance(point, query, p, box), std::ssize(all)});
  std::ranges::sort(all, {},
                    [](const Neighbor& one) { return std::pair(one.distance, one.index); });
  return all;
}

}  // namespace detail

/// For each query, every point: the nearest first, and of equals the lowest index. KDTree::query
/// gives the first k, and KDTree::query_radius those within its radius.
[[nodiscard]] inline std::vector<std::vector<Neighbor>> neighbors(
    const Grid& points, const Grid& queries, double p = 2, const KDTreeOptions& options = {}) {
  const detail::Points all = detail::read_points(points);
  static_cast<void>(detail::shape_of_queries(points.shape, queries.shape));
  std::vector<std::vector<Neighbor>> lists;
  for (const detail::Point& query : detail::split_into_points(queries, all[0].size()))
    lists.push_back(detail::by_distance(all, query, p, options.box_size));
  return lists;
}

}  // namespace batten::reference
