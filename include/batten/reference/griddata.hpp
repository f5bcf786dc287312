// Interpolation of scattered data. Each query is placed once, and then each field is read there.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <iterator>
#include <limits>
#include <optional>
#include <vector>

#include <batten/interpolate/options.hpp>
#include <batten/reference/closest_point.hpp>
#include <batten/reference/delaunay.hpp>
#include <batten/reference/detail/clough_tocher.hpp>
#include <batten/reference/detail/nearest.hpp>
#include <batten/reference/detail/not_a_knot.hpp>
#include <batten/reference/detail/shares.hpp>
#include <batten/reference/proven_mesh.hpp>

namespace batten::reference {
namespace detail {

/// One value a point.
using Field = std::vector<double>;

/// The arguments of griddata, checked and rescaled.
struct Scattered {
  Points points;
  std::vector<Field> fields;
  Points queries;
  Shape result_shape;
  GriddataOptions options;
};

/// Centres the points' bounding box on the origin and gives it sides of 1. The queries follow.
inline void rescale_to_unit_box(Points& points, Points& queries) {
  const Box box = bounding_box(points);
  for (int axis = 0; axis < box.low.size(); ++axis) {
    const double centre = box.low[axis] / 2 + box.high[axis] / 2;
    const double extent = box.high[axis] == box.low[axis] ? 1 : box.high[axis] - box.low[axis];
    require(std::isfinite(extent), "the points' extent overflows");
    for (Point& point : points) point[axis] = (point[axis] - centre) / extent;
    for (Point& query : queries) query[axis] = (query[axis] - centre) / extent;
  }
}

inline void check_griddata_options(const GriddataOptions& options, int dimensions) {
  require(options.p >= 1, "p must be at least 1");
  require(options.max_distance >= 0, "max_distance must be at least 0");
  require(options.simplex_tolerance >= 0, "simplex_tolerance must be at least 0");
  require(options.method != GriddataMethod::linear || dimensions <= 3 || !options.extrapolate,
          "linear extrapolates in 1 to 3 dimensions");
  require(options.method != GriddataMethod::natural || dimensions == 2,
          "natural needs 2 dimensions");
  require(options.method != GriddataMethod::cubic || dimensions <= 2,
          "cubic needs 1 or 2 dimensions");
}

[[nodiscard]] inline Scattered read_scattered(const Grid& points, const Grid& values,
                                              const Grid& queries, const GriddataOptions& options) {
  Scattered data{
      read_points(points), {}, {}, shape_of_queries(points.shape, queries.shape), options};
  const int dimensions = data.points[0].size();
  check_griddata_options(options, dimensions);
  require(!values.shape.empty() && values.shape[0] == points.shape[0],
          "values of shape " + to_string(values.shape) + " do not have a row for each point");
  for (int axis = 1; axis < values.shape.size(); ++axis) {
    data.result_shape.push_back(values.shape[axis]);
  }

  const View<const double> array = values.view();
  const Index size = element_count(values.shape);
  data.fields.resize(size / values.shape[0]);
  for (Index i = 0; i < size; ++i) {
    data.fields[i % std::ssize(data.fields)].push_back(array.data()[i]);
  }

  data.queries = split_into_points(queries, dimensions);
  if (options.rescale && dimensions > 1) rescale_to_unit_box(data.points, data.queries);
  return data;
}

/// Whether the query is finite and within max_distance of a point.
[[nodiscard]] inline bool is_in_reach(const Scattered& data, const PointScan& scan,
                                      const Point& query) {
  if (!is_finite(query)) return false;
  if (std::isinf(data.options.max_distance)) return true;
  // On a line all norms agree, and p = 1 does not round.
  const double p = query.size() == 1 ? 1 : data.options.p;
  return scan.nearest(query, p, data.options.max_distance).has_value();
}

/// place_of(query) is an optional place, and reader_of(field) is a function from a place to a
/// value. A query that is out of reach, or has no place, gets the fill.
template <class PlaceOf, class ReaderOf>
[[nodiscard]] Grid read_at_queries(const Scattered& data, PlaceOf place_of, ReaderOf reader_of) {
  std::vector<decltype(place_of(Point()))> places;
  places.reserve(data.queries.size());
  const PointScan scan(data.points);
  for (const Point& query : data.queries) {
    places.push_back(is_in_reach(data, scan, query) ? place_of(query) : std::nullopt);
  }
  Grid result = zeros(data.result_shape);
  const Index width = std::ssize(data.fields);
  for (Index field = 0; field < width; ++field) {
    const auto read = reader_of(data.fields[field]);
    for (Index i = 0; i < std::ssize(places); ++i) {
      const auto& place = places[i];
      result.values[i * width + field] = place ? read(*place) : data.options.fill_value.real();
    }
  }
  return result;
}

/// The i for which x[i] and x[i + 1] enclose `at`.
[[nodiscard]] inline Index interval_of(const std::vector<double>& x, double at) {
  return std::upper_bound(x.begin() + 1, x.end() - 1, at) - (x.begin() + 1);
}

[[nodiscard]] inline double nearest_on_line(const std::vector<double>& x, const Field& y,
                                            double at) {
  if (x.size() == 1) return y[0];
  const Index i = interval_of(x, at);
  return at - x[i] <= x[i + 1] - at ? y[i] : y[i + 1];
}

[[nodiscard]] inline double linear_on_line(const std::vector<double>& x, const Field& y,
                                           double at) {
  const Index i = interval_of(x, at);
  const double length = x[i + 1] - x[i];
  return weighted((x[i + 1] - at) / length, y[i]) + weighted((at - x[i]) / length, y[i + 1]);
}

[[nodiscard]] inline Grid griddata_on_line(const Scattered& data) {
  const GriddataMethod method = data.options.method;
  const std::vector<std::int32_t> order = distinct_points(data.points);
  const auto sorted = [&](const auto& value_of) {
    std::vector<double> list(order.size());
    std::ranges::transform(order, list.begin(), value_of);
    return list;
  };
  const std::vector<double> x = sorted([&](std::int32_t i) { return data.points[i][0]; });
  const auto y_of = [&](const Field& field) {
    return sorted([&](std::int32_t i) { return field[i]; });
  };
  const auto place_of = [&](const Point& query) {
    const double at = std::clamp(query[0], x.front(), x.back());
    const bool answered =
        at == query[0] || data.options.extrapolate || method == GriddataMethod::nearest;
    return answered ? std::optional(at) : std::nullopt;
  };

  if (method == GriddataMethod::cubic) {
    require(x.size() >= 4 && x.size() == data.points.size(),
            "cubic on a line needs 4 or more points, and none repeated");
    return read_at_queries(data, place_of,
                           [&](const Field& field) { return NotAKnotSpline(x, y_of(field)); });
  }
  require(method == GriddataMethod::nearest || x.size() >= 2, "the points span no interval");
  const auto read = method == GriddataMethod::nearest ? nearest_on_line : linear_on_line;
  return read_at_queries(data, place_of, [&](const Field& field) {
    return [&, y = y_of(field)](double at) { return read(x, y, at); };
  });
}

[[nodiscard]] inline Grid griddata_nearest(const Scattered& data) {
  const PointScan scan(data.points);
  const auto place_of = [&](const Point& query) {
    return scan.nearest(query, data.options.p, std::numeric_limits<double>::infinity());
  };
  return read_at_queries(data, place_of,
                         [](const Field& field) { return [&field](Index i) { return field[i]; }; });
}

[[nodiscard]] inline double linear_in_simplex(const Mesh& mesh, const Field& field,
                                              const Location& at) {
  double sum = 0;
  for (int k = 0; k <= mesh.dimensions; ++k) {
    sum += weighted(at.weights[k], field[vertex_at(mesh, {at.simplex, k})]);
  }
  return sum;
}

/// shares_of(query) gives an optional Shares.
template <class SharesOf>
[[nodiscard]] Grid griddata_by_shares(const Scattered& data, SharesOf shares_of) {
  return read_at_queries(data, shares_of, [](const Field& field) {
    return [&field](const Shares& shares) {
      double sum = 0;
      for (const Share& share : shares) sum += weighted(share.weight, field[share.point]);
      return sum;
    };
  });
}

[[nodiscard]] inline Grid griddata_on_mesh(const Scattered& data, const Mesh& mesh) {
  require_tables(data.points, mesh);
  const SimplexScan simplices(data.points, mesh);
  const HullScan hull(data.points, mesh);
  const auto place_of = [&](const Point& query) {
    auto place = simplices.find(query, kSimplexTolerance * data.options.simplex_tolerance);
    if (!place && data.options.extrapolate) place = hull.closest(query).location;
    return place;
  };

  if (data.options.method == GriddataMethod::natural) {
    const Box box = bounding_box(data.points);
    const double extent = largest_difference(box.low, box.high);
    return griddata_by_shares(data, [&](const Point& query) -> std::optional<Shares> {
      const auto place = place_of(query);
      if (!place) return std::nullopt;
      Shares linear(3);
      for (int k = 0; k < 3; ++k)
        linear[k] = {vertex_at(mesh, {place->simplex, k}), place->weights[k]};
      const auto neighbors = natural_neighbors(data.points, mesh, place->simplex, query);
      return sibson_shares(data.points, neighbors, query, extent).value_or(linear);
    });
  }
  if (data.options.method == GriddataMethod::linear) {
    return read_at_queries(data, place_of, [&](const Field& field) {
      return [&](const Location& at) { return linear_in_simplex(mesh, field, at); };
    });
  }
  return read_at_queries(data, place_of, [&](const Field& field) {
    return [&, gradients = estimate_gradients(data.points, mesh, field)](const Location& at) {
      return CloughTocherPatch(data.points, mesh, field, gradients, at.simplex)(at.weights);
    };
  });
}

/// Where a mesh is needed and none is given, it makes one.
[[nodiscard]] inline Grid interpolate_scattered(const Scattered& data, const Mesh* mesh) {
  if (data.points[0].size() == 1) return griddata_on_line(data);
  if (data.options.method == GriddataMethod::nearest) return griddata_nearest(data);
  if (data.points[0].size() > 3) {
    const std::vector<std::int32_t> distinct = distinct_points(data.points);
    return griddata_by_shares(
        data, [&](const Point& query) { return delaunay_shares(data.points, distinct, query); });
  }
  if (mesh != nullptr) return griddata_on_mesh(data, *mesh);
  Grid sites{{data.points.size(), data.points[0].size()}, {}};
  for (const Point& point : data.points)
    sites.values.insert(sites.values.end(), point.begin(), point.end());
  return griddata_on_mesh(data, proven_mesh(sites));
}

}  // namespace detail

/// batten::griddata for real values, with the real part of fill_value. In 2-D and 3-D it works on
/// proven_mesh(), and takes seconds for 100,000 points. From 4-D the linear method tries every
/// simplex, and so suits about a dozen points.
///
/// Hairline cells are interpolated like any other, so on a nearly straight hull this is no oracle
/// for the library, which avoids them. A query in the tolerance band counts as inside, and is not
/// extrapolated. Cubic in 2-D gives NaN wherever a value that is not finite has a weight, except at
/// that value's own point.
[[nodiscard]] inline Grid griddata(const Grid& points, const Grid& values, const Grid& queries,
                                   const GriddataOptions& options = {}) {
  return detail::interpolate_scattered(detail::read_scattered(points, values, queries, options),
                                       nullptr);
}

/// The same on a mesh from proven_mesh(), which spares several calls from proving it again. Nearest
/// and 1-D ignore the mesh. options.rescale is refused, as it changes the mesh.
[[nodiscard]] inline Grid griddata(const Grid& points, const Mesh& mesh, const Grid& values,
                                   const Grid& queries, const GriddataOptions& options = {}) {
  detail::require(!options.rescale, "rescale cannot be used with a given mesh");
  return detail::interpolate_scattered(detail::read_scattered(points, values, queries, options),
                                       &mesh);
}

}  // namespace batten::reference
