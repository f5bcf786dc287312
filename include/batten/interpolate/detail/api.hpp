// The compiled library's scattered data, with the element types erased. Each function checks its
// arguments. One that takes both an executor and a built object may run on any stream of the
// object's device.
#pragma once

#include <complex>
#include <cstdint>
#include <memory>

#include <batten/core/array.hpp>
#include <batten/interpolate/options.hpp>
#include <batten/interpolate/raster.hpp>

namespace batten::detail::interpolate {

/// Points with what a method needs to search them: a tree, and perhaps a mesh.
struct Geometry;

/// Values on a Geometry.
struct Interpolant;

/// The shape of `queries` without its axis of coordinates.
[[nodiscard]] Shape query_shape(const Shape& points, const Shape& queries);
[[nodiscard]] Shape shape_of_queries(const Shape& points, const AnyQueries& queries);

/// That of griddata's result.
[[nodiscard]] Shape shape_of_result(const Shape& points, const Shape& values,
                                    const AnyQueries& queries);

/// The query shape `queries`, followed by the fields of `values`.
[[nodiscard]] Shape result_shape(Index point_count, const Shape& values, const Shape& queries);

[[nodiscard]] std::shared_ptr<const Geometry> make_geometry(const Executor& executor,
                                                            const AnyView& points,
                                                            const GriddataOptions& options);

/// A Geometry with a mesh.
[[nodiscard]] std::shared_ptr<const Geometry> triangulate(const Executor& executor,
                                                          const AnyView& points);

[[nodiscard]] const Shape& points_shape(const Geometry& geometry);

/// The Python package knows these by their numbers. The last three are float64, and the rest int32.
enum class MeshTable : std::uint8_t {
  simplices,
  neighbors,
  convex_hull,
  duplicates,
  vertex_to_simplex,
  vertex_neighbor_starts,
  vertex_neighbors,
  transform,
  min_bound,
  max_bound,
};

[[nodiscard]] Shape table_shape(const Geometry& mesh, MeshTable table);
void write_table(const Executor& executor, const Geometry& mesh, MeshTable table,
                 const AnyView& output);

void find_simplex(const Executor& executor, const Geometry& mesh, const AnyView& queries,
                  const AnyView& output, double tolerance);
void closest_simplex(const Executor& executor, const Geometry& mesh, const AnyView& queries,
                     const AnyView& simplices, const AnyView& points, const AnyView& distances);

[[nodiscard]] std::shared_ptr<const Interpolant> make_interpolant(
    const Executor& executor, std::shared_ptr<const Geometry> geometry, const AnyView& values,
    const GriddataOptions& options);

/// `options` has the method and the rescale that the interpolant was made with.
void evaluate(const Executor& executor, const Interpolant& interpolant, const AnyQueries& queries,
              const AnyView& output, const GriddataOptions& options);

void griddata(const Executor& executor, const AnyView& points, const AnyView& values,
              const AnyQueries& queries, const AnyView& output, const GriddataOptions& options);

struct WeightTable {
  Index point_count;
  Shape queries;
  Array<std::int32_t> indices;
  Array<double> weights;
  Array<Index>
      offsets;  ///< Empty unless the rows differ in length. The other two then have rank 1.
};

[[nodiscard]] std::shared_ptr<const WeightTable> make_weights(const Executor& executor,
                                                              const Geometry& geometry,
                                                              const AnyQueries& queries,
                                                              const GriddataOptions& options);

void apply(const Executor& executor, const WeightTable& table, const AnyView& values,
           const AnyView& output, std::complex<double> fill_value);

/// The shape of the values that give a result of that shape.
[[nodiscard]] Shape values_shape(const WeightTable& table, const Shape& result);

void apply_adjoint(const Executor& executor, const WeightTable& table, const AnyView& values,
                   const AnyView& output);

}  // namespace batten::detail::interpolate
