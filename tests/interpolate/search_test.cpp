// find_simplex and closest_simplex.
#include <algorithm>
#include <cmath>
#include <ctime>
#include <numbers>
#include <string>
#include <vector>

#include <batten/reference/griddata.hpp>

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

/// A dense track and a few far stations, whose mesh is fans of long thin cells.
struct Fan {
  std::string name;
  int dimensions;
  bool is_circle;  ///< Else the track is the unit segment along the first axis.
  std::vector<double> stations;
  double angle;

  [[nodiscard]] Grid points(int count) const {
    std::vector<double> all;
    for (int i = 0; i < count; ++i) {
      const double t = static_cast<double>(i) / count;
      all.push_back(is_circle ? std::cos(2 * std::numbers::pi * t) : t);
      all.push_back(is_circle ? std::sin(2 * std::numbers::pi * t) : 0);
      if (dimensions == 3) all.push_back(0);
    }
    all.insert(all.end(), stations.begin(), stations.end());
    return turned(rows_of(dimensions, std::move(all)), angle);
  }
};

std::vector<Fan> every_fan() {
  return {{"one station", 2, false, {0.5, 1}, 0},
          {"slanting", 2, false, {0.5, 1}, 0.5},
          {"stations on both sides", 2, false, {0.5, 1, 0.3, -1, 0.9, 0.6}, 2},
          {"wheel", 2, true, {0.1, 0}, 0},
          {"track on the hull", 3, false, {0.5, 1, 0, 0.4, 0, 1}, 0},
          {"track inside", 3, false, {0.5, 1, 0, 0.4, -0.5, 1, 0.6, -0.5, -1}, 0.5}};
}

/// Points on the faces of the hull, which rounding leaves on either side of it.
Grid queries_on_hull(const Grid& points, const Delaunay& mesh, Index count) {
  const int dimensions = mesh.dimensions();
  const std::vector<int> faces = values_of(mesh.convex_hull());
  Random random(5);
  std::vector<double> queries;
  for (Index i = 0; i < count; ++i) {
    // Every other query is on a face at the last point, however few faces those are.
    Index face = i * 7919 % (std::ssize(faces) / dimensions);
    const auto at_last = std::ranges::find(faces, points.shape[0] - 1);
    if (i % 2 == 0 && at_last != faces.end()) face = (at_last - faces.begin()) / dimensions;
    const double s = random.real(0, 1);
    const double t = dimensions == 3 ? random.real(0, 1) : 0;
    for (int axis = 0; axis < dimensions; ++axis) {
      const auto at = [&](int k) { return points.view()(faces[face * dimensions + k], axis); };
      queries.push_back(std::lerp(std::lerp(at(0), at(1), s), at(dimensions - 1), t));
    }
  }
  return rows_of(dimensions, std::move(queries));
}

TEST_P(MeshSearch, AgreesWithBruteForceInFans) {
  for (const Fan& fan : every_fan()) {
    SCOPED_TRACE(fan.name);
    const Grid points = fan.points(fan.dimensions == 3 && is_emulated() ? 120 : 500);
    const Grid values = random_grid({points.shape[0]}, 1);
    const Grid queries = queries_around(points, 60);
    const Delaunay mesh(executor(), points);
    const reference::Mesh tables = reference_mesh(mesh);
    const auto want = reference::closest_point(points, tables, queries);
    const ClosestSimplex got = mesh.closest_simplex(queries);
    EXPECT_TRUE(near(values_of(got.distances), want.distances.values, 1e-13));
    EXPECT_TRUE(near(values_of(got.points), want.points.values, 1e-12));
    EXPECT_TRUE(near(values_of(GriddataInterpolator(mesh, values)(queries)),
                     reference::griddata(points, tables, values, queries, {}).values, 1e-11));
    EXPECT_EQ(values_of(mesh.find_simplex(queries)),
              values_of(Delaunay(cpu(1), points).find_simplex(queries)));
  }
}

/// Checks find_simplex, and the interpolant in the cell that it finds. Beside a straight track many
/// cells tie, since the far station weighs the same in each, so any of the best cells will do.
void expect_best_cells(const Grid& points, const Delaunay& mesh, const Grid& queries,
                       double tolerance) {
  namespace oracle = reference::detail;
  const Grid values = random_grid({points.shape[0]}, 1);
  const GriddataOptions options{.simplex_tolerance = tolerance / kSimplexTolerance};
  const std::vector<double> got = values_of(GriddataInterpolator(mesh, values, options)(queries));
  const std::vector<int> found = values_of(mesh.find_simplex(queries, tolerance));

  const oracle::Points vertices = oracle::read_points(points);
  const oracle::Points wanted = oracle::read_points(queries);
  const reference::Mesh tables = reference_mesh(mesh);
  const oracle::SimplexScan scan(vertices, tables);
  for (Index i = 0; i < std::ssize(wanted); ++i) {
    const auto best = scan.find(wanted[i], tolerance);
    ASSERT_EQ(found[i] >= 0, best.has_value()) << i;
    ASSERT_EQ(std::isnan(got[i]), !best) << i;
    if (!best) continue;
    const auto weights =
        oracle::barycentric(oracle::corners_of(vertices, tables, found[i]), wanted[i]);
    EXPECT_NEAR(std::ranges::min(weights), std::ranges::min(best->weights), 1e-14) << i;
    EXPECT_NEAR(got[i], oracle::linear_in_simplex(tables, values.values, {found[i], weights}),
                1e-11)
        << i;
  }
}

TEST_P(MeshSearch, FindsTheBestCellWithinToleranceOfAFan) {
  for (const Fan& fan : every_fan()) {
    if (fan.angle != 0) continue;  // The reference is no oracle beside hairline cells.
    SCOPED_TRACE(fan.name);
    const Grid points = fan.points(fan.dimensions == 3 && is_emulated() ? 120 : 300);
    const Delaunay mesh(executor(), points);
    for (const double tolerance : {1e-9, 1e-3, 0.05}) {
      Grid queries = queries_on_hull(points, mesh, 40);
      Random random(2);
      for (double& x : queries.values)
        x += tolerance * random.real(-1, 1) * random.pick({1e-3, 2.0});
      SCOPED_TRACE(tolerance);
      expect_best_cells(points, mesh, queries, tolerance);
    }
  }
}

/// The least processor time of a few calls.
template <class Call>
double processor_time(Call call) {
  double least = kInf;
  for (int repeat = 0; repeat < 3; ++repeat) {
    const std::clock_t start = std::clock();
    static_cast<void>(call());
    least = std::min(least, static_cast<double>(std::clock() - start));
  }
  return least;
}

/// With 100 times the points, a search that went through a fan cell by cell would take 100 times as
/// long. These take up to about 5 times, most of it in misses of the cache.
TEST(MeshSearchCost, GrowsSlowlyInFans) {
  for (const Fan& fan : every_fan()) {
    const auto times = [&](int count) {
      const Grid points = fan.points(count);
      const Delaunay mesh(cpu(1), points);
      const GriddataInterpolator surface(mesh, random_grid({points.shape[0]}, 1),
                                         {.extrapolate = true});
      const Grid around = queries_around(points, 2000);
      const Grid on_hull = queries_on_hull(points, mesh, 2000);
      return std::pair{processor_time([&] { return surface(around); }),
                       processor_time([&] { return mesh.find_simplex(on_hull); })};
    };
    const auto small = times(400);
    const auto large = times(40'000);
    EXPECT_LT(large.first, 25 * small.first) << fan.name;
    EXPECT_LT(large.second, 25 * small.second) << fan.name;
  }
}

BATTEN_ON_EVERY_BACKEND(MeshSearch);

}  // namespace
}  // namespace batten::testing
