// The nearest point in a Minkowski norm, by measuring in float64 to each one that could be.
#pragma once

#include <algorithm>
#include <cmath>
#include <iterator>
#include <limits>
#include <optional>
#include <vector>

#include <batten/reference/detail/box_tree.hpp>

namespace batten::reference::detail {

[[nodiscard]] inline double largest_difference(const Point& a, const Point& b) {
  double largest = 0;
  for (int axis = 0; axis < a.size(); ++axis) {
    largest = std::max(largest, std::abs(a[axis] - b[axis]));
  }
  return largest;
}

/// x^p, or x where p is infinite.
[[nodiscard]] inline double norm_power(double x, double p) {
  if (p == 1 || std::isinf(p)) return x;
  return p == 2 ? x * x : std::pow(x, p);
}

/// The norm_power of the distance, in the given unit.
[[nodiscard]] inline double distance_power(const Point& a, const Point& b, double p, double unit) {
  if (std::isinf(p)) return largest_difference(a, b) / unit;
  double sum = 0;
  for (int axis = 0; axis < a.size(); ++axis) {
    sum += norm_power(std::abs(a[axis] - b[axis]) / unit, p);
  }
  return sum;
}

/// It refers to the points, which must outlive it.
class PointScan {
 public:
  explicit PointScan(const Points& points) : points_(&points), tree_(boxes_of(points)) {}

  /// The index of the point nearest to a finite query, unless it is farther than max_distance. Of
  /// distances that round alike, the lowest index wins.
  [[nodiscard]] std::optional<Index> nearest(const Point& query, double p,
                                             double max_distance) const {
    const double step = least_difference(query);
    // In this unit the power of the least distance neither overflows nor underflows. It is a power
    // of two, which keeps ties, unless p is so great that 2^p is itself near overflow.
    const double unit = p > 512 && std::isfinite(p) ? step : std::ldexp(1.0, std::ilogb(step));
    // A distance in any norm is from the largest difference to the sum of all the differences.
    const double reach = (query.size() + 1) * step;
    const auto is_in_reach = [&](const Box& box) { return largest_gap(box, query) <= reach; };

    Index best = 0;
    double least = std::numeric_limits<double>::infinity();
    for (const Index i : tree_.candidates(query, is_in_reach)) {
      const double power = distance_power((*points_)[i], query, p, unit);
      if (power < least) {
        best = i;
        least = power;
      }
    }
    const double bound = max_distance / unit;
    const bool within = p == 2 ? std::sqrt(least) <= bound : least <= norm_power(bound, p);
    return within ? std::optional(best) : std::nullopt;
  }

 private:
  [[nodiscard]] static std::vector<Box> boxes_of(const Points& points) {
    std::vector<Box> boxes;
    for (const Point& point : points) boxes.push_back({point, point});
    return boxes;
  }

  /// The least largest_difference between the query and a point, other than 0.
  [[nodiscard]] double least_difference(const Point& query) const {
    double least = std::numeric_limits<double>::max();
    const auto could_be_less = [&](const Box& box) { return largest_gap(box, query) < least; };
    tree_.search(query, could_be_less, [&](Index i) {
      const double difference = largest_difference((*points_)[i], query);
      if (difference > 0) least = std::min(least, difference);
    });
    return least;
  }

  const Points* points_;
  BoxTree tree_;
};

}  // namespace batten::reference::detail
