// find_simplex and closest_simplex.
#include <algorithm>
#include <cmath>
#include <vector>

#include "tests/support/scattered.hpp"

namespace batten::testing {
namespace {

class MeshSearch : public ScatteredTest {};

double distance_to_simplex(const Grid& points, const reference::Mesh& mesh, int simplex,
                           const double* point) {
  const int width = mesh.dimensions + 1;
  const auto row = mesh.simplices.begin() + Index{simplex} * width;
  const reference::Mesh alone{mesh.dimensions, {row, row + width}, std::vector(width, -1)};
  const Grid query = rows_of(mesh.dimensions, {point, point + mesh.dimensions});
  return reference::closest_point(points, alone, query).distances.values[0];
}

TEST_P(MeshSearch, AgreesWithBruteForce) {
  for (const int dimensions : {2, 3}) {
    for (const Layout layout :
         {Layout::uniform, Layout::clustered, Layout::lattice, Layout::tracks}) {
      SCOPED_TRACE(::testing::Message() << dimensions << "-D " << layout);
      const Grid points = make_points(layout, dimensions, point_count(dimensions) / 2);
      const Grid queries = queries_around(points, 150, 0.2);
      const Delaunay mesh(executor(), points);
      const reference::Mesh tables = reference_mesh(mesh);
      const auto want = reference::closest_point(points, tables, queries);
      const ClosestSimplex got = mesh.closest_simplex(queries);
      EXPECT_TRUE(near(values_of(got.distances), want.distances.values, 1e-13));
      EXPECT_TRUE(near(values_of(got.points), want.points.values, 1e-12));

      const std::vector<int> found = values_of(mesh.find_simplex(queries));
      const std::vector<int> closest = values_of(got.simplices);
      for (Index i = 0; i < queries.shape[0]; ++i) {
        EXPECT_EQ(found[i], want.distances.values[i] == 0 ? closest[i] : -1);
        const double* const point = &want.points.values[i * dimensions];
        EXPECT_LT(distance_to_simplex(points, tables, closest[i], point), 1e-13);
      }
    }
  }
}

/// Queries a short step apart that pass through each point and each midpoint, where answers tie.
Grid path_through(const Grid& points, Index count) {
  constexpr int kSteps = 8;
  const auto dimensions = static_cast<int>(points.shape[1]);
  std::vector<double> path;
  for (Index i = 0; i < count * kSteps; ++i) {
    for (int axis = 0; axis < dimensions; ++axis) {
      const double from = points.view()(i / kSteps, axis);
      const double to = points.view()(i / kSteps + 1, axis);
      path.push_back(from + (to - from) * static_cast<double>(i % kSteps) / kSteps);
    }
  }
  return rows_of(dimensions, std::move(path));
}

TEST_P(MeshSearch, DoesNotDependOnTheQueryBefore) {
  for (const int dimensions : {2, 3}) {
    for (const Layout layout : {Layout::uniform, Layout::lattice, Layout::tracks}) {
      SCOPED_TRACE(::testing::Message() << dimensions << "-D " << layout);
      const Grid points = make_points(layout, dimensions, 100);
      const Grid values = random_grid({points.shape[0]}, 1);
      const Grid path = path_through(points, 50);
      const Delaunay mesh(executor(), points);
      const GriddataInterpolator nearest(executor(), points, values,
                                         {.method = GriddataMethod::nearest});
      const std::vector<int> simplices = values_of(mesh.find_simplex(path));
      const std::vector<double> picked = values_of(nearest(path));
      for (Index i = 0; i < path.shape[0]; ++i) {
        const auto alone = path.view().slice(0, i, i + 1);
        ASSERT_EQ(values_of(mesh.find_simplex(alone))[0], simplices[i]) << i;
        ASSERT_EQ(values_of(nearest(alone))[0], picked[i]) << i;
      }
    }
  }
}

TEST_P(MeshSearch, FindsEveryOwnPointWithNoTolerance) {
  for (const int dimensions : {2, 3}) {
    for (const Layout layout : kEveryLayout) {
      const Grid points = make_points(layout, dimensions, point_count(dimensions) / 2);
      const Delaunay mesh(executor(), points);
      const std::vector<int> found = values_of(mesh.find_simplex(points, 0.0));
      const std::vector<int> simplices = values_of(mesh.simplices());
      for (int i = 0; i < points.shape[0]; ++i) {
        ASSERT_GE(found[i], 0) << layout;
        const auto cell = simplices.begin() + Index{found[i]} * (dimensions + 1);
        EXPECT_EQ(std::count(cell, cell + dimensions + 1, i), 1) << layout;
      }
      std::vector<int> backwards = values_of(mesh.find_simplex(points.view().flip(0), 0.0));
      std::ranges::reverse(backwards);
      EXPECT_EQ(backwards, found);
    }
  }
}

TEST_P(MeshSearch, OneTriangle) {
  const Delaunay mesh(executor(), rows_of(2, {0, 0, 1, 0, 0, 1}));
  const Grid queries = rows_of(2, {0.25, 0.25, 0.9, 0.9, 1, 2, 0.3, -1e200, kNan, 0, 0, kInf});
  EXPECT_EQ(values_of(mesh.find_simplex(queries)), (std::vector{0, -1, -1, -1, -1, -1}));
  const ClosestSimplex closest = mesh.closest_simplex(queries);
  EXPECT_EQ(values_of(closest.simplices), (std::vector{0, 0, 0, 0, -1, -1}));
  EXPECT_TRUE(near(values_of(closest.points),
                   {0.25, 0.25, 0.5, 0.5, 0, 1, 0.3, 0, kNan, kNan, kNan, kNan}));
  EXPECT_TRUE(
      near(values_of(closest.distances), {0, std::sqrt(0.32), std::sqrt(2.0), 1e200, kNan, kNan}));
}

TEST_P(MeshSearch, ToleranceIsABarycentricWeight) {
  for (const double scale : {1e-100, 1.0, 1e6}) {
    const Delaunay mesh(executor(), scaled(rows_of(2, {0, 0, 1, 0, 0, 1}), scale));
    const Grid queries =
        scaled(rows_of(2, {0.5, -2e-14, 0.5, -3e-14, 0.54, 0.55, 0.56, 0.55}), scale);
    EXPECT_EQ(values_of(mesh.find_simplex(queries)), (std::vector{0, -1, -1, -1}));
    EXPECT_EQ(values_of(mesh.find_simplex(queries, 0.0)), (std::vector{-1, -1, -1, -1}));
    EXPECT_EQ(values_of(mesh.find_simplex(queries, 0.1)), (std::vector{0, 0, 0, -1}));
  }
}

TEST_P(MeshSearch, NoToleranceRefusesAWeightTooSmallForADouble) {
  const Delaunay mesh(executor(), rows_of(2, {-3, 0, 3, -2, 1e-323, -3}));
  const Grid queries = rows_of(2, {0, -3, 1e-323, -3});
  EXPECT_EQ(values_of(mesh.find_simplex(queries, 0.0)), (std::vector{-1, 0}));
}

TEST_P(MeshSearch, HostileQueriesStayInBounds) {
  for (const int dimensions : {2, 3}) {
    for (const double scale : {1e-300, 1.0, 1e300}) {
      const Delaunay mesh(executor(), scaled(make_points(Layout::uniform, dimensions, 20), scale));
      Random random(1);
      Grid queries = random_grid({100, dimensions}, 2, -1, 1);
      for (double& x : queries.values) x *= random.pick({0.0, 5e-324, scale, 1e154, 1.7e308});
      for (const int simplex : values_of(mesh.closest_simplex(queries).simplices))
        EXPECT_TRUE(simplex >= 0 && simplex < mesh.simplex_count());
      for (const double x : values_of(mesh.closest_simplex(queries).points))
        EXPECT_TRUE(x >= 0 && x <= scale) << x;
      for (const int simplex : values_of(mesh.find_simplex(queries, 1e300)))
        EXPECT_TRUE(simplex >= -1 && simplex < mesh.simplex_count());
    }
  }
}

BATTEN_ON_EVERY_BACKEND(MeshSearch);

}  // namespace
}  // namespace batten::testing
