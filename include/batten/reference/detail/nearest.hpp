// The nearest point in a Minkowski norm, by measuring to them all in float64.
#pragma once

#include <algorithm>
#include <cmath>
#include <iterator>
#include <limits>
#include <optional>

#include <batten/reference/detail/points.hpp>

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

/// A unit in which the power of the least distance neither overflows nor underflows. It is a power
/// of two, which keeps ties, unless p is so great that 2^p is itself near overflow.
[[nodiscard]] inline double distance_unit(const Points& points, const Point& query, double p) {
  double least = std::numeric_limits<double>::max();
  for (const Point& point : points) {
    const double distance = largest_difference(point, query);
    if (distance > 0) least = std::min(least, distance);
  }
  return p > 512 && std::isfinite(p) ? least : std::ldexp(1.0, std::ilogb(least));
}

/// The index of the point nearest to a finite query, unless it is farther than max_distance. Of
/// distances that round alike, the lowest index wins.
[[nodiscard]] inline std::optional<Index> nearest_point(const Points& points, const Point& query,
                                                        double p, double max_distance) {
  const double unit = distance_unit(points, query, p);
  Index best = 0;
  double least = std::numeric_limits<double>::infinity();
  for (Index i = 0; i < std::ssize(points); ++i) {
    const double power = distance_power(points[i], query, p, unit);
    if (power < least) {
      best = i;
      least = power;
    }
  }
  const double bound = max_distance / unit;
  const bool within = p == 2 ? std::sqrt(least) <= bound : least <= norm_power(bound, p);
  return within ? std::optional(best) : std::nullopt;
}

}  // namespace batten::reference::detail
