#pragma once

#include <cstdint>
#include <memory>

#include <batten/core/array.hpp>
#include <batten/core/detail/point_arrays.hpp>
#include <batten/interpolate/detail/api.hpp>
#include <batten/interpolate/weights.hpp>

namespace batten {

/// For each query, the closest point of a mesh. A query inside it is its own, at distance 0. One
/// that is not finite gets -1 and NaNs.
struct ClosestSimplex {
  Array<std::int32_t> simplices;  ///< A simplex that holds the closest point.
  Array<double> points;           ///< The closest points, in the shape of the queries.
  Array<double> distances;        ///< The Euclidean distance to each.
};

/// The points that share an edge with point k are indices[starts[k]] up to indices[starts[k + 1]].
struct VertexNeighbors {
  Array<std::int32_t> starts;   ///< Where each point's list starts, and where the last one ends.
  Array<std::int32_t> indices;  ///< The lists, one after another.
};

/// The exact Delaunay mesh of points in 2-D or 3-D. Where several are possible, the coordinates
/// alone choose one, and every executor gives the same arrays. It owns what it keeps, which its
/// copies share. Its calls are thread-safe.
class Delaunay {
 public:
  /// Triangulates points of the shape (n, 2) or (n, 3). Throws InvalidArgument if a coordinate is
  /// not finite, or the points span no simplex.
  template <PointsLike Points = CoordinateArrays>
  Delaunay(const Executor& executor, const Points& points)
      : executor_(executor),
        geometry_(detail::interpolate::triangulate(
            executor, detail::as_input(detail::as_rows(executor, points)))) {}

  /// The number of coordinates of a point: 2 or 3.
  [[nodiscard]] int dimensions() const { return static_cast<int>(points_shape()[1]); }
  /// The number of points, with any repeats.
  [[nodiscard]] Index point_count() const { return points_shape()[0]; }
  /// The number of triangles or tetrahedra.
  [[nodiscard]] Index simplex_count() const {
    return detail::interpolate::table_shape(*geometry_,
                                            detail::interpolate::MeshTable::simplices)[0];
  }

  /// The points' indices, a row for each simplex. Its area or volume is positive in that order.
  [[nodiscard]] Array<std::int32_t> simplices() const {
    return table(detail::interpolate::MeshTable::simplices);
  }

  /// For each vertex of each simplex, the simplex opposite, or -1 at the hull.
  [[nodiscard]] Array<std::int32_t> neighbors() const {
    return table(detail::interpolate::MeshTable::neighbors);
  }

  /// The points' indices, a row for each edge or triangle of the hull.
  [[nodiscard]] Array<std::int32_t> convex_hull() const {
    return table(detail::interpolate::MeshTable::convex_hull);
  }

  /// A row for each point that repeats an earlier one, in order: its index, a simplex that touches
  /// it, and the index of the first. These are the only points that the mesh leaves out.
  [[nodiscard]] Array<std::int32_t> duplicates() const {
    return table(detail::interpolate::MeshTable::duplicates);
  }

  /// For each point, the first simplex that has it. A repeated point gets that of the first.
  [[nodiscard]] Array<std::int32_t> vertex_to_simplex() const {
    return table(detail::interpolate::MeshTable::vertex_to_simplex);
  }

  /// Each point's neighbours, in ascending order. A repeated point has none.
  [[nodiscard]] VertexNeighbors vertex_neighbor_vertices() const {
    return {table(detail::interpolate::MeshTable::vertex_neighbor_starts),
            table(detail::interpolate::MeshTable::vertex_neighbors)};
  }

  /// For each simplex, a square matrix M and then a row r, its last vertex. M (x - r) gives the
  /// barycentric weights of x for the other vertices. If M's condition number is above
  /// 1 / (1000 eps), the simplex has only NaNs.
  [[nodiscard]] Array<double> transform() const {
    return table<double>(detail::interpolate::MeshTable::transform);
  }

  /// The points' least coordinate along each axis.
  [[nodiscard]] Array<double> min_bound() const {
    return table<double>(detail::interpolate::MeshTable::min_bound);
  }

  /// The points' greatest coordinate along each axis.
  [[nodiscard]] Array<double> max_bound() const {
    return table<double>(detail::interpolate::MeshTable::max_bound);
  }

  /// For each query, a simplex that holds it exactly. If there is none, one in which no barycentric
  /// weight is below -tolerance, and else -1.
  template <PointsLike Queries = CoordinateArrays, ArrayLike Output>
  void find_simplex(const Queries& queries, Output&& output,
                    double tolerance = kSimplexTolerance) const {
    detail::interpolate::find_simplex(executor_, *geometry_,
                                      detail::as_input(detail::as_rows(executor_, queries)),
                                      detail::as_output(output), tolerance);
  }

  template <PointsLike Queries = CoordinateArrays>
  [[nodiscard]] Array<std::int32_t> find_simplex(const Queries& queries,
                                                 double tolerance = kSimplexTolerance) const {
    const auto& places = detail::as_rows(executor_, queries);
    Array<std::int32_t> output(executor_, query_shape(places));
    find_simplex(places, output, tolerance);
    return output;
  }

  /// For each query, the closest point of the mesh, with its simplex and its distance.
  template <PointsLike Queries = CoordinateArrays>
  [[nodiscard]] ClosestSimplex closest_simplex(const Queries& queries) const {
    const auto& places = detail::as_rows(executor_, queries);
    const Shape shape = query_shape(places);
    ClosestSimplex closest{
        {executor_, shape}, {executor_, batten::view(places).shape()}, {executor_, shape}};
    detail::interpolate::closest_simplex(
        executor_, *geometry_, detail::as_input(places), detail::as_output(closest.simplices),
        detail::as_output(closest.points), detail::as_output(closest.distances));
    return closest;
  }

  /// The weights of GriddataMethod::linear, whatever options.method is. options.rescale is refused,
  /// and so are points that are collinear or coplanar to within rounding.
  template <detail::QueriesLike Queries = CoordinateArrays>
  [[nodiscard]] GriddataWeights linear_weights(const Queries& queries,
                                               GriddataOptions options = {}) const {
    options.method = GriddataMethod::linear;
    return GriddataWeights(executor_, *geometry_,
                           detail::as_queries(detail::as_rows(executor_, queries)), options);
  }

 private:
  template <detail::Element T>
  friend class GriddataInterpolator;

  [[nodiscard]] const Shape& points_shape() const {
    return detail::interpolate::points_shape(*geometry_);
  }

  template <ArrayLike Queries>
  [[nodiscard]] Shape query_shape(const Queries& queries) const {
    return detail::interpolate::query_shape(points_shape(), batten::view(queries).shape());
  }

  template <class T = std::int32_t>
  [[nodiscard]] Array<T> table(detail::interpolate::MeshTable which) const {
    Array<T> output(executor_, detail::interpolate::table_shape(*geometry_, which));
    detail::interpolate::write_table(executor_, *geometry_, which, detail::as_output(output));
    return output;
  }

  Executor executor_;
  std::shared_ptr<const detail::interpolate::Geometry> geometry_;
};

}  // namespace batten
