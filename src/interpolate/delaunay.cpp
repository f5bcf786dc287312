// What a Delaunay tells of its mesh.
#include <cmath>
#include <cstdint>

#include <batten/core/detail/message.hpp>
#include <batten/interpolate/detail/locate.hpp>
#include <batten/interpolate/detail/mesh_tables.hpp>

#include "src/core/algorithms.hpp"
#include "src/core/entry_scope.hpp"
#include "src/core/staging.hpp"
#include "src/interpolate/arguments.hpp"
#include "src/interpolate/geometry.hpp"

namespace batten::detail::interpolate {
namespace {

template <int D>
// NOLINTNEXTLINE(readability-non-const-parameter): the step writes through it.
void write_hull(const Executor& executor, const Mesh<D>& mesh, int* table) {
  const Buffer<std::uint32_t> places(executor, mesh.cell_count);
  for_each(executor, mesh.cell_count, ListHull<D>{mesh, places.data(), nullptr});
  exclusive_sum(executor, places.data(), mesh.cell_count);
  for_each(executor, mesh.cell_count, ListHull<D>{mesh, places.data(), table});
}

// NOLINTNEXTLINE(readability-non-const-parameter): the steps write through it.
void write_homes(const Executor& executor, const PointSet& points, const int* homes, int* table) {
  for_each(executor, points.tree().count, IndexHomes{points.tree().indices, homes, table});
  for_each(executor, points.firsts().size(),
           ShareHomes{points.duplicates().data(), points.firsts().data(), table});
}

void write_duplicates(const Executor& executor, const Geometry& geometry, const int* homes,
                      int* table) {
  const PointSet& points = geometry.points;
  const Buffer<int> by_index(executor, geometry.shape[0]);
  write_homes(executor, points, homes, by_index.data());
  for_each(
      executor, points.firsts().size(),
      ListDuplicates{points.duplicates().data(), points.firsts().data(), by_index.data(), table});
}

/// Where the neighbours of each of the caller's points start, and where the last point's end.
template <int D>
Buffer<std::uint32_t> neighbor_starts(const Executor& executor, const Mesh<D>& mesh, Index points) {
  Buffer<std::uint32_t> starts = filled<std::uint32_t>(executor, points + 1, 0);
  for_each(executor, mesh.cell_count,
           ListVertexNeighbors<D>{mesh, starts.data(), 0, nullptr, nullptr});
  exclusive_sum(executor, starts.data(), starts.size());
  return starts;
}

template <int D>
Buffer<int> vertex_neighbors(const Executor& executor, const MeshStorage<D>& storage,
                             Index points) {
  const Mesh<D>& mesh = storage.view();
  const int bits = bits_below(points);
  const Buffer<std::uint32_t> places = neighbor_starts(executor, mesh, points);
  Buffer<std::uint64_t> keys(executor, 2 * storage.edge_count());
  Buffer<int> ends(executor, keys.size());
  for_each(executor, mesh.cell_count,
           ListVertexNeighbors<D>{mesh, places.data(), bits, keys.data(), ends.data()});
  sort_by_key(executor, keys, ends, 2 * bits);
  return ends;
}

template <class T>
void write_buffer(const Executor& executor, const Buffer<T>& buffer, int* table) {
  static_assert(sizeof(T) == sizeof(int));
  copy_bytes(executor, buffer.data(), table, buffer.size() * sizeof(T));
}

template <int D>
Shape shape_of(const Geometry& geometry, const MeshStorage<D>& storage, MeshTable table) {
  switch (table) {
    case MeshTable::simplices:
    case MeshTable::neighbors: return {storage.view().cell_count, D + 1};
    case MeshTable::convex_hull: return {storage.view().hull.count, D};
    case MeshTable::duplicates: return {geometry.points.firsts().size(), 3};
    case MeshTable::vertex_to_simplex: return {geometry.shape[0]};
    case MeshTable::vertex_neighbor_starts: return {geometry.shape[0] + 1};
    case MeshTable::vertex_neighbors: return {2 * storage.edge_count()};
    case MeshTable::transform: return {storage.view().cell_count, D + 1, D};
    case MeshTable::min_bound:
    case MeshTable::max_bound: return {D};
  }
  throw InvalidArgument(message("table is ", static_cast<int>(table), ", which no mesh has"));
}

template <int D>
void write_entries(const Executor& executor, const Geometry& geometry,
                   const MeshStorage<D>& storage, MeshTable table, const DenseOutput& target) {
  const Mesh<D>& mesh = storage.view();
  const Index points = geometry.shape[0];
  const auto write_bound = [&](const double* corner) {
    for_each(executor, D, ListBound{corner, mesh.tree.frame.scale, target.data<double>()});
  };
  switch (table) {
    case MeshTable::simplices:
    case MeshTable::neighbors:
      return for_each(executor, Index{mesh.cell_count} * (D + 1),
                      ListCells<D>{mesh, table == MeshTable::neighbors, target.data<int>()});
    case MeshTable::convex_hull: return write_hull(executor, mesh, target.data<int>());
    case MeshTable::duplicates:
      return write_duplicates(executor, geometry, mesh.homes, target.data<int>());
    case MeshTable::vertex_to_simplex:
      return write_homes(executor, geometry.points, mesh.homes, target.data<int>());
    case MeshTable::vertex_neighbor_starts:
      return write_buffer(executor, neighbor_starts(executor, mesh, points), target.data<int>());
    case MeshTable::vertex_neighbors:
      return write_buffer(executor, vertex_neighbors(executor, storage, points),
                          target.data<int>());
    case MeshTable::transform:
      return for_each(executor, mesh.cell_count, ListTransforms<D>{mesh, target.data<double>()});
    case MeshTable::min_bound: return write_bound(mesh.tree.boxes.low(1));
    case MeshTable::max_bound: return write_bound(mesh.tree.boxes.high(1));
  }
}

}  // namespace

std::shared_ptr<const Geometry> triangulate(const Executor& executor, const AnyView& points) {
  require(points.rank() == 2 && (points.shape[1] == 2 || points.shape[1] == 3), "points has shape ",
          points.shape, ", but a Delaunay mesh takes the shape (n, 2) or (n, 3)");
  return make_geometry(executor, points, {});
}

Shape table_shape(const Geometry& mesh, MeshTable table) {
  Shape shape;
  mesh.visit_mesh([&](const auto& storage) { shape = shape_of(mesh, storage, table); });
  return shape;
}

void write_table(const Executor& executor, const Geometry& mesh, MeshTable table,
                 const AnyView& output) {
  const EntryScope scope("Delaunay: copy a table");
  refuse_scattered_capture(executor);
  const ElementType type = table < MeshTable::transform ? ElementType::int32 : ElementType::float64;
  check_output(executor, output, table_shape(mesh, table), type);
  const DenseOutput target(executor, output, type);
  mesh.visit_mesh(
      [&](const auto& storage) { write_entries(executor, mesh, storage, table, target); });
  target.finish(executor);
  executor.synchronize();
}

void find_simplex(const Executor& executor, const Geometry& mesh, const AnyView& queries,
                  const AnyView& output, double tolerance) {
  const EntryScope scope("Delaunay::find_simplex");
  refuse_scattered_capture(executor);
  check_output(executor, output, check_queries(executor, mesh.shape, {queries}),
               ElementType::int32);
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
  const EntryScope scope("Delaunay::closest_simplex");
  refuse_scattered_capture(executor);
  const Shape shape = check_queries(executor, mesh.shape, {queries});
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

}  // namespace batten::detail::interpolate
