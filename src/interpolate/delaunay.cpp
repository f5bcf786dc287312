// What a Delaunay tells of its mesh.
#include <cmath>
#include <cstdint>

#include <batten/interpolate/detail/locate.hpp>
#include <batten/interpolate/detail/mesh_tables.hpp>

#include "src/core/algorithms.hpp"
#include "src/core/message.hpp"
#include "src/core/staging.hpp"
#include "src/interpolate/arguments.hpp"
#include "src/interpolate/geometry.hpp"

namespace batten::detail {
namespace {

template <int D>
// NOLINTNEXTLINE(readability-non-const-parameter): the step writes through it.
void write_hull(const Executor& executor, const Mesh<D>& mesh, int* table) {
  const Buffer<std::uint32_t> places(executor, mesh.cell_count);
  for_each(executor, mesh.cell_count, ListHull<D>{mesh, places.data(), nullptr});
  exclusive_sum(executor, places.data(), mesh.cell_count);
  for_each(executor, mesh.cell_count, ListHull<D>{mesh, places.data(), table});
}

void write_duplicates(const Executor& executor, const Geometry& geometry, const int* homes,
                      int* table) {
  const PointSet& points = geometry.points;
  const Buffer<int> by_index(executor, geometry.shape[0]);
  for_each(executor, points.tree().count,
           IndexHomes{points.tree().indices, homes, by_index.data()});
  for_each(
      executor, points.firsts().size(),
      ListDuplicates{points.duplicates().data(), points.firsts().data(), by_index.data(), table});
}

}  // namespace

std::shared_ptr<const Geometry> triangulate(const Executor& executor, const AnyView& points) {
  require(points.rank() == 2 && (points.shape[1] == 2 || points.shape[1] == 3), "points has shape ",
          points.shape, ", but a Delaunay mesh takes the shape (n, 2) or (n, 3)");
  return make_geometry(executor, points, {});
}

Shape table_shape(const Geometry& mesh, MeshTable table) {
  Shape shape{mesh.points.firsts().size(), 3};
  mesh.visit_mesh([&]<int D>(const MeshStorage<D>& storage) {
    if (table == MeshTable::convex_hull) {
      shape = {storage.view().hull.count, D};
    } else if (table != MeshTable::duplicates) {
      shape = {storage.view().cell_count, D + 1};
    }
  });
  return shape;
}

void write_table(const Executor& executor, const Geometry& mesh, MeshTable table,
                 const AnyView& output) {
  check_output(executor, output, table_shape(mesh, table), ElementType::int32);
  const DenseOutput target(executor, output, ElementType::int32);
  mesh.visit_mesh([&]<int D>(const MeshStorage<D>& storage) {
    const Mesh<D>& view = storage.view();
    int* const entries = target.data<int>();
    if (table == MeshTable::convex_hull) return write_hull(executor, view, entries);
    if (table == MeshTable::duplicates)
      return write_duplicates(executor, mesh, view.homes, entries);
    for_each(executor, output.size(), ListCells<D>{view, table == MeshTable::neighbors, entries});
  });
  target.finish(executor);
  executor.synchronize();
}

void find_simplex(const Executor& executor, const Geometry& mesh, const AnyView& queries,
                  const AnyView& output, double tolerance) {
  check_output(executor, output, check_queries(executor, mesh.shape, queries), ElementType::int32);
  require(tolerance >= 0 && std::isfinite(tolerance), "tolerance is ", tolerance,
          ", but must be finite and 0 or more");
  const DenseInput dense(executor, queries, ElementType::float64);
  const DenseOutput target(executor, output, ElementType::int32, {dense.view()});
  const Strays strays(executor);
  mesh.visit_mesh([&]<int D>(const MeshStorage<D>& storage) {
    const Locator<D> locator{storage.view(), dense.data<double>(), tolerance, strays.count()};
    for_each(executor, output.size(), FindSimplices<D>{locator, target.data<int>()}, kQueryGrain);
  });
  target.finish(executor);
  strays.check(executor);
}

void closest_simplex(const Executor& executor, const Geometry& mesh, const AnyView& queries,
                     const AnyView& simplices, const AnyView& points, const AnyView& distances) {
  const Shape shape = check_queries(executor, mesh.shape, queries);
  check_output(executor, simplices, shape, ElementType::int32);
  check_output(executor, points, queries.shape, ElementType::float64);
  check_output(executor, distances, shape, ElementType::float64);
  const DenseInput dense(executor, queries, ElementType::float64);
  const DenseOutput to_simplices(executor, simplices, ElementType::int32, {dense.view()});
  const DenseOutput to_points(executor, points, ElementType::float64, {dense.view()});
  const DenseOutput to_distances(executor, distances, ElementType::float64, {dense.view()});
  const Strays strays(executor);
  mesh.visit_mesh([&]<int D>(const MeshStorage<D>& storage) {
    const Locator<D> locator{storage.view(), dense.data<double>(), 0, strays.count()};
    for_each(executor, simplices.size(),
             FindClosest<D>{locator, to_simplices.data<int>(), to_points.data<double>(),
                            to_distances.data<double>()},
             kQueryGrain);
  });
  to_simplices.finish(executor);
  to_points.finish(executor);
  to_distances.finish(executor);
  strays.check(executor);
}

}  // namespace batten::detail
