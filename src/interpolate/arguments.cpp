#include "src/interpolate/arguments.hpp"

#include <cmath>

#include <batten/core/detail/message.hpp>
#include <batten/interpolate/detail/cell.hpp>
#include <batten/interpolate/detail/frame.hpp>
#include <batten/interpolate/griddata.hpp>

#include "src/core/staging.hpp"

namespace batten {
namespace detail::interpolate {
namespace {

Shape lengths_of(std::span<const AnyView> axes) {
  Shape shape;
  for (const AnyView& axis : axes) {
    require(axis.rank() == 1, "the queries along axis ", shape.size(), " have shape ", axis.shape,
            ", but must be 1-dimensional");
    shape.push_back(axis.size());
  }
  return shape;
}

}  // namespace

int dimensions_of(const Shape& points, int most) {
  require(points.size() == 1 || points.size() == 2, "points has shape ", points,
          ", but must have shape (n, dimensions)");
  const Index dimensions = points.size() == 1 ? 1 : points[1];
  require(dimensions >= 1 && dimensions <= most, "points has ", dimensions,
          " dimensions, but must have from 1 to ", most);
  return static_cast<int>(dimensions);
}

void check_norm(double p) { require(p >= 1, "p is ", p, ", but must be from 1 to infinity"); }

void check_real(const Executor& executor, std::string_view name, const AnyView& array) {
  check_input(executor, name, array);
  require(!is_complex(array.type), name, " is ", name_of(array.type), ", but must be real");
}

void check_points(const Executor& executor, const AnyView& points, int most_dimensions) {
  check_real(executor, "points", points);
  dimensions_of(points.shape, most_dimensions);
  require(points.shape[0] > 0, "too few points: there are none");
  require(points.shape[0] < kMaxPoints, "points has ", points.shape[0],
          " points, but must have fewer than ", kMaxPoints);
}

void check_options(const GriddataOptions& options, const Shape& points) {
  const Index dimensions = dimensions_of(points, kMaxDimensions);
  require(options.method <= GriddataMethod::natural, "method is ", static_cast<int>(options.method),
          ", which is none of the methods");
  require(options.method != GriddataMethod::linear || !options.extrapolate || dimensions <= 3,
          "points has ", dimensions,
          " dimensions, but the linear method can extrapolate in at most 3");
  require(options.method != GriddataMethod::natural || dimensions == 2, "points has ", dimensions,
          " dimensions, but the natural method takes 2");
  require(options.method != GriddataMethod::cubic || dimensions <= 2, "points has ", dimensions,
          " dimensions, but the cubic method takes at most 2");
  require(options.max_distance >= 0, "max_distance is ", options.max_distance,
          ", but must be 0 or more");
  check_norm(options.p);
  require(options.simplex_tolerance > 0 && std::isfinite(options.simplex_tolerance),
          "simplex_tolerance must be positive and finite, but is ", options.simplex_tolerance);
}

void check_fill(std::complex<double> fill_value, ElementType values) {
  require(is_complex(values) || fill_value.imag() == 0, "fill_value is ", fill_value,
          ", but must be real for values of ", name_of(values));
}

Shape check_queries(const Executor& executor, const Shape& points, const AnyQueries& queries) {
  if (!queries.is_raster()) check_real(executor, "queries", queries.array);
  static_cast<void>(check_raster(executor, queries.axes));
  return shape_of_queries(points, queries);
}

Shape check_raster(const Executor& executor, std::span<const AnyView> axes) {
  for (const AnyView& axis : axes) check_real(executor, "an axis of the queries", axis);
  return lengths_of(axes);
}

Shape shape_of_queries(const Shape& points, const AnyQueries& queries) {
  if (!queries.is_raster()) return query_shape(points, queries.array.shape);
  require(std::ssize(queries.axes) == dimensions_of(points), "the raster has ", queries.axes.size(),
          " axes, but the points have ", dimensions_of(points), " dimensions");
  return lengths_of(queries.axes);
}

Shape shape_of_result(const Shape& points, const Shape& values, const AnyQueries& queries) {
  const Shape each = shape_of_queries(points, queries);
  return result_shape(points[0], values, each);
}

Shape query_shape(const Shape& points, const Shape& queries) {
  const Index dimensions = dimensions_of(points);
  if (points.size() == 1) return queries;
  require(!queries.empty() && queries[queries.size() - 1] == dimensions, "queries has shape ",
          queries, ", but its last axis must match the points' ", dimensions, " dimensions");
  Shape shape;
  for (int axis = 0; axis + 1 < queries.size(); ++axis) shape.push_back(queries[axis]);
  return shape;
}

Shape result_shape(Index point_count, const Shape& values, const Shape& queries) {
  require(!values.empty() && values[0] == point_count, "values has shape ", values,
          ", but its length must be the number of points, ", point_count);
  Shape shape = queries;
  for (int axis = 1; axis < values.size(); ++axis) shape.push_back(values[axis]);
  return shape;
}

}  // namespace detail::interpolate

Shape griddata_shape(const Shape& points, const Shape& values, const Shape& queries) {
  const Shape each = detail::interpolate::query_shape(points, queries);
  return detail::interpolate::result_shape(points[0], values, each);
}

GriddataMethod parse_griddata_method(std::string_view name) {
  if (name == "nearest") return GriddataMethod::nearest;
  if (name == "linear") return GriddataMethod::linear;
  if (name == "natural") return GriddataMethod::natural;
  detail::require(name == "cubic", "method is '", name,
                  "', but must be one of nearest, linear, cubic and natural");
  return GriddataMethod::cubic;
}

}  // namespace batten
