#include "src/interpolate/geometry.hpp"

#include <limits>
#include <memory>

#include <batten/core/detail/message.hpp>
#include <batten/interpolate/detail/line.hpp>
#include <batten/interpolate/detail/locate.hpp>
#include <batten/interpolate/detail/nearest.hpp>
#include <batten/interpolate/detail/simplex_search.hpp>

#include "src/core/algorithms.hpp"
#include "src/core/entry_scope.hpp"
#include "src/interpolate/arguments.hpp"
#include "src/interpolate/growth.hpp"

namespace batten::detail::interpolate {
namespace {

/// The relative rounding error that coordinates of a type bring with them.
double epsilon_of(ElementType type) {
  if (type == ElementType::bfloat16) return 0x1p-7;
  if (type == ElementType::float16) return 0x1p-10;
  if (type == ElementType::float32) return std::numeric_limits<float>::epsilon();
  return std::numeric_limits<double>::epsilon();
}

}  // namespace

std::shared_ptr<const Geometry> make_geometry(const Executor& executor, const AnyView& points,
                                              const GriddataOptions& options) {
  const EntryScope scope(options.method == GriddataMethod::nearest ? "griddata: sort the points"
                                                                   : "Delaunay");
  refuse_scattered_capture(executor);
  check_points(executor, points);
  check_options(options, points.shape);
  auto geometry = std::make_shared<Geometry>(
      Geometry{points.shape, PointSet(executor, points, options.rescale), {}, {}});
  const PointTree& tree = geometry->tree();
  if (options.method == GriddataMethod::linear && geometry->dimensions() == 1) {
    require(tree.count > 1, "too few distinct points: 1, where a line needs 2");
  } else if (options.method == GriddataMethod::linear && geometry->dimensions() > 3) {
    require(tree.count > geometry->dimensions(), "too few distinct points: ", tree.count,
            ", where a simplex needs ", geometry->dimensions() + 1);
  } else if (options.method != GriddataMethod::nearest) {
    const double epsilon = epsilon_of(points.type);
    if (geometry->dimensions() == 2) geometry->triangles.emplace(executor, tree, epsilon);
    if (geometry->dimensions() == 3) geometry->tetrahedra.emplace(executor, tree, epsilon);
  }
  executor.synchronize();
  return geometry;
}

void Geometry::check_serves(const GriddataOptions& options) const {
  check_options(options, shape);
  require(!options.rescale || tree().frame.rescale || dimensions() == 1,
          "rescale is set, but a mesh that is already built cannot be rescaled");
  if (options.method == GriddataMethod::nearest) return;
  visit_mesh([]<int D>(const MeshStorage<D>& mesh) {
    require(mesh.spanned_dimensions() == D, "points are ",
            mesh.spanned_dimensions() == 1 ? "collinear" : "coplanar",
            " to within rounding, so they span no ", D == 2 ? "area" : "volume",
            " to interpolate in. Use fewer coordinates, or the nearest method");
  });
}

const Shape& points_shape(const Geometry& geometry) { return geometry.shape; }

void Strays::check(const Executor& executor) const {
  if (fetch(executor, count()) > 0) report_stray_walk();
}

QueryLocator::QueryLocator(const Executor& executor, const Geometry& geometry,
                           const GriddataOptions& options, Index most)
    : executor_(executor),
      geometry_(geometry),
      options_(options),
      max_distance_(options.max_distance * geometry.tree().frame.scale),
      strays_(executor) {
  if (width() > 2 && max_distance_ < kInfinity) nearest_ = {executor, most};
}

void QueryLocator::finish() const {
  if (geometry_.dimensions() <= 3) return strays_.check(executor_);
  const int count = fetch(executor_, strays_.count());
  require(count == 0, "float64 cannot settle the simplices of ", count,
          " queries, probably because the ",
          "points' coordinates differ by too many orders of magnitude. Remove outliers, or set "
          "rescale");
}

int QueryLocator::width() const {
  return options_.method == GriddataMethod::nearest ? 1 : geometry_.dimensions() + 1;
}

void QueryLocator::locate(const double* queries, Index count, const Located& located) const {
  if (geometry_.dimensions() == 1) {
    return for_each(
        executor_, count,
        LocateOnLine{geometry_.tree(), queries, options_.extrapolate, max_distance_, located});
  }
  if (options_.method == GriddataMethod::nearest)
    return find_nearest(queries, count, located.indices);
  if (nearest_.size() > 0) find_nearest(queries, count, nearest_.data());
  const double tolerance = kSimplexTolerance * options_.simplex_tolerance;
  if (geometry_.dimensions() > 3) {
    return for_each(executor_, count,
                    LocateWithoutMesh{geometry_.tree(), queries, tolerance, nearest_.data(),
                                      strays_.count(), located},
                    16);
  }
  geometry_.visit_mesh([&]<int D>(const MeshStorage<D>& mesh) {
    const Locator<D> locator{mesh.view(), queries, tolerance, strays_.count()};
    for_each(executor_, count,
             LocateInMesh<D>{locator, options_.extrapolate, nearest_.data(), located}, kQueryGrain);
  });
}

RowStorage::RowStorage(const Executor& executor, GriddataMethod method, int width, Index queries)
    : indices_(executor, queries * width),
      weights_(executor, method == GriddataMethod::nearest ? 0 : indices_.size()),
      pieces_(executor, method >= GriddataMethod::cubic ? queries : 0),
      located_{width, indices_.data(), weights_.data(), pieces_.data()} {}

// NOLINTNEXTLINE(readability-non-const-parameter): the step writes through it.
void QueryLocator::find_nearest(const double* queries, Index count, int* nearest) const {
  const auto run = [&]<int D>() {
    for_each(executor_, count,
             FindNearest<D>{geometry_.tree(), queries, options_.p, max_distance_, nearest},
             kQueryGrain);
  };
  if (options_.p == 2 && geometry_.dimensions() == 2) return run.operator()<2>();
  if (options_.p == 2 && geometry_.dimensions() == 3) return run.operator()<3>();
  run.operator()<0>();
}

}  // namespace batten::detail::interpolate
