// Scattered points, and the shapes of the arrays that hold them.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <numeric>
#include <vector>

#include <batten/reference/grid.hpp>

namespace batten::reference::detail {

using Point = PerAxis<double>;
using Points = std::vector<Point>;

[[nodiscard]] inline bool is_finite(const Point& point) {
  return std::ranges::all_of(point, [](double x) { return std::isfinite(x); });
}

/// Lexicographic order. -0 equals 0.
[[nodiscard]] inline bool precedes(const Point& a, const Point& b) {
  return std::ranges::lexicographical_compare(a, b);
}

/// The grid's values, `dimensions` at a time.
[[nodiscard]] inline Points split_into_points(const Grid& grid, int dimensions) {
  Points points;
  const View<const double> array = grid.view();
  for (Index i = 0, size = element_count(grid.shape); i < size; ++i) {
    if (i % dimensions == 0) points.emplace_back();
    points.back().push_back(array.data()[i]);
  }
  return points;
}

/// The finite points, at least one, of a grid of shape (n) or (n, dimensions).
[[nodiscard]] inline Points read_points(const Grid& grid) {
  const Index dimensions = grid.shape.size() == 2 ? grid.shape[1] : 1;
  require((grid.shape.size() == 1 || grid.shape.size() == 2) && grid.shape[0] > 0 &&
              dimensions >= 1 && dimensions <= kMaxRank,
          "points must have the shape (n) or (n, 1 to 8), not " + to_string(grid.shape));
  Points points = split_into_points(grid, static_cast<int>(dimensions));
  require(std::ranges::all_of(points, is_finite), "the points' coordinates must be finite");
  return points;
}

/// The shape of the queries, without their axis of coordinates.
[[nodiscard]] inline Shape shape_of_queries(const Shape& points, const Shape& queries) {
  if (points.size() == 1) return queries;
  require(!queries.empty() && queries[queries.size() - 1] == points[1],
          "queries of shape " + to_string(queries) + " do not suit points " + to_string(points));
  Shape shape;
  for (int axis = 0; axis + 1 < queries.size(); ++axis) shape.push_back(queries[axis]);
  return shape;
}

/// The index of the first of each set of equal points, in the points' lexicographic order.
[[nodiscard]] inline std::vector<std::int32_t> distinct_points(const Points& points) {
  std::vector<std::int32_t> order(points.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, [&](std::int32_t a, std::int32_t b) {
    return points[a] == points[b] ? a < b : precedes(points[a], points[b]);
  });
  const auto are_equal = [&](std::int32_t a, std::int32_t b) { return points[a] == points[b]; };
  // NOLINTNEXTLINE(modernize-use-ranges): clang 14 cannot compile the subrange that it returns.
  order.erase(std::unique(order.begin(), order.end(), are_equal), order.end());
  return order;
}

struct Box {
  Point low;
  Point high;
};

/// Grows `box` to hold `other`.
inline void enclose(Box& box, const Box& other) {
  for (int axis = 0; axis < box.low.size(); ++axis) {
    box.low[axis] = std::min(box.low[axis], other.low[axis]);
    box.high[axis] = std::max(box.high[axis], other.high[axis]);
  }
}

template <class Range>
[[nodiscard]] Box bounding_box(const Range& points) {
  Box box{points[0], points[0]};
  for (const Point& point : points) enclose(box, {point, point});
  return box;
}

/// How far the point is outside the box along one axis.
[[nodiscard]] inline double gap(const Box& box, const Point& point, int axis) {
  return std::max({box.low[axis] - point[axis], point[axis] - box.high[axis], 0.0});
}

}  // namespace batten::reference::detail
