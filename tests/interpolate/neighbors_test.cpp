// KDTree, natural neighbours, and the linear method from 4-D up.
#include <Eigen/SparseCore>
#include <algorithm>
#include <cmath>
#include <memory>
#include <vector>

#include <batten/reference/griddata.hpp>
#include <batten/reference/neighbors.hpp>

#include "tests/support/counting_memory.hpp"
#include "tests/support/scattered.hpp"

namespace batten::testing {
namespace {

using Indices = std::vector<Index>;

/// The points with whole coordinates from 0 to below `side`.
Grid lattice(int dimensions, Index side) {
  const Index count = std::llround(std::pow(side, dimensions));
  return reference::detail::tabulate({count, dimensions}, [&](const Shape& at) {
    return static_cast<double>(at[0] / std::llround(std::pow(side, at[1])) % side);
  });
}

Grid rounded_to(Grid grid, double step) {
  for (double& x : grid.values) x = step * std::floor(x / step);
  return grid;
}

class Tree : public ScatteredTest {
 protected:
  void expect_as_reference(const Grid& points, const Grid& queries, Index k, double radius,
                           double p, const KDTreeOptions& options = {}) const {
    const KDTree tree(executor(), points, options);
    const Neighbors nearest = tree.query(queries, k, {p});
    const auto distances = values_of(nearest.distances);
    Indices want_nearest;
    Indices want_within;
    Indices want_offsets{0};
    for (auto all : reference::neighbors(points, queries, p, options)) {
      Indices within;
      for (const auto& [distance, index] : all) {
        if (distance <= radius) within.push_back(index);
      }
      std::ranges::sort(within);
      want_within.insert(want_within.end(), within.begin(), within.end());
      want_offsets.push_back(std::ssize(want_within));
      all.resize(k, {kInf, points.shape[0]});
      for (const auto& [distance, index] : all) {
        ASSERT_DOUBLE_EQ(distances[want_nearest.size()], distance);
        want_nearest.push_back(index);
      }
    }
    EXPECT_EQ(values_of(nearest.indices), want_nearest);
    const NeighborLists lists = tree.query_radius(queries, radius, {p});
    EXPECT_EQ(values_of(lists.indices), want_within);
    EXPECT_EQ(values_of(lists.offsets), want_offsets);
  }
};

/// The coordinates are coarse enough that their differences are exact.
TEST_P(Tree, RandomSearchesAreTheReferences) {
  for (int seed = 0; seed < sweep_length(60); ++seed) {
    SCOPED_TRACE(seed);
    Random random(seed);
    const int dimensions = random.pick({1, 2, 2, 3, 3, 5, 8});
    const double p = random.pick({1.0, 2.0, 2.0, 4.0, 11.5, kInf});
    const bool has_ties = p != 4 && p != 11.5 && random.chance(0.5);
    const double step = has_ties ? 0.25 : 0x1p-40;
    const Grid points =
        rounded_to(random_grid({random.pick({1, 7, 9, 200}), dimensions}, seed), step);
    const Grid queries = rounded_to(random_grid({12, dimensions}, seed + 1000, -1.5, 2), step);
    expect_as_reference(points, queries, random.pick({1, 3, 8, 9, 64, 65, 150}), 0.5, p,
                        {random.pick({0.0, 0.0, 1.0})});
  }
}

TEST_P(Tree, SortsManyQueriesAndTakesAnyScale) {
  expect_as_reference(random_grid({30, 2}, 1), random_grid({4100, 2}, 2), 2, 0.1, 2);
  for (const double scale : {1e-300, 1e300}) {
    expect_as_reference(scaled(random_grid({50, 3}, 3), scale),
                        scaled(random_grid({9, 3}, 4), scale), 4, 0.3 * scale, 2);
  }
  const KDTree tree(executor(), rows_of(2, {0, 0, 1, 1}));
  EXPECT_DOUBLE_EQ(values_of(tree.query(rows_of(2, {3e200, 4e200})).distances)[0], 5e200);
}

TEST_P(Tree, ABoundIsStrictAndARadiusIsNot) {
  const KDTree tree(executor(), rows_of(2, {3, 4, 0, 0, 3, 4, 9, 9}));
  const Grid queries = rows_of(2, {0, 0, 9, 9});
  EXPECT_EQ(values_of(tree.query(queries, 2, {.distance_upper_bound = 5}).indices),
            (Indices{1, 4, 3, 4}));
  EXPECT_EQ(values_of(tree.count_within(queries, std::vector{5, 0})), (Indices{3, 1}));
  EXPECT_EQ(values_of(tree.query_pairs(5)), (Indices{0, 1, 0, 2, 1, 2}));
  EXPECT_EQ(values_of(tree.query_pairs(0)), (Indices{0, 2}));
}

TEST_P(Tree, MayBeEmpty) {
  const KDTree tree(executor(), rows_of(2, {}));
  const Neighbors found = tree.query(rows_of(2, {1, 2}));
  EXPECT_EQ(values_of(found.distances), std::vector{kInf});
  EXPECT_EQ(values_of(found.indices), Indices{0});
  EXPECT_EQ(values_of(tree.query_radius(rows_of(2, {1, 2}), 9).offsets), (Indices{0, 0}));
  EXPECT_EQ(tree.query_pairs(1).shape(), (Shape{0, 2}));
}

TEST_P(Tree, RefusesBadInput) {
  const Grid points = rows_of(2, {0, 0, 1, 2});
  const KDTree tree(executor(), points);
  BATTEN_EXPECT_REFUSED(tree.query(points, 0), "k is 0");
  BATTEN_EXPECT_REFUSED(tree.query(points, 1, {0.5}), "p is 0.5");
  BATTEN_EXPECT_REFUSED(tree.query(points, 1, {2, kNan}), "distance_upper_bound");
  BATTEN_EXPECT_REFUSED(tree.query(rows_of(2, {0, 0, kInf, 0})), "query 1 is not");
  BATTEN_EXPECT_REFUSED(KDTree(executor(), scaled(points, 1e-200)).query(scaled(points, 1e200)),
                        "query 1 is over 1e300 times");
  BATTEN_EXPECT_REFUSED(tree.query(rows_of(1, {0})), "2 dimensions");
  BATTEN_EXPECT_REFUSED(tree.query_radius(points, std::vector{1, -1}), "that of query 1");
  BATTEN_EXPECT_REFUSED(tree.count_within(points, std::vector{1}), "for each query");
  BATTEN_EXPECT_REFUSED(tree.query_pairs(kNan), "the radius is nan");
  BATTEN_EXPECT_REFUSED(KDTree(executor(), points, {2}), "outside the periodic box: along axis 1");
  BATTEN_EXPECT_REFUSED(KDTree(executor(), points, {{3, 3, 3}}), "3 sides");
  BATTEN_EXPECT_REFUSED(KDTree(executor(), random_grid({2, 9}, 0)), "from 1 to 8");
}

class Natural : public ScatteredTest {
 protected:
  [[nodiscard]] std::vector<double> run(const Grid& points, const Grid& values, const Grid& queries,
                                        GriddataOptions options = {}) const {
    options.method = GriddataMethod::natural;
    return values_of(griddata(executor(), points, values, queries, options));
  }

  void expect_as_reference(const Grid& points, const Grid& queries,
                           GriddataOptions options = {}) const {
    options.method = GriddataMethod::natural;
    const Grid values = random_grid({points.shape[0], 2}, 1);
    const Grid want = reference::griddata(points, reference_mesh(Delaunay(cpu(), points)), values,
                                          queries, options);
    EXPECT_TRUE(near(run(points, values, queries, options), want.values, 1e-10));
  }
};

TEST_P(Natural, GivesSibsonsAreasInEveryLayout) {
  for (const Layout layout : kEveryLayout) {
    SCOPED_TRACE(layout);
    const Grid points = make_points(layout, 2, layout == Layout::sphere ? 50 : 300);
    expect_as_reference(points, queries_around(points, 150));
    const Grid values = random_grid({points.shape[0]}, 2);
    EXPECT_TRUE(near(run(points, values, points),
                     values_of(griddata(cpu(), points, values, points, {GriddataMethod::nearest})),
                     0));
  }
  const Grid points = random_grid({40, 2}, 3);
  expect_as_reference(points, queries_around(points, 100, 0.5),
                      {.fill_value = 7, .extrapolate = true, .max_distance = 0.3});
}

TEST_P(Natural, IsRightOnALatticesEdgesAndCircles) {
  expect_as_reference(lattice(2, 4), scaled(lattice(2, 14), 0.25));
}

/// Doubles would lose eight digits here.
TEST_P(Natural, KeepsItsDigitsBetweenATrackAndFarStations) {
  Grid points = random_grid({30, 2}, 4, 0, 1e-8);
  points.values.insert(points.values.end(), {1, 0.3, -1, 0.7, 0.2, -1});
  points.shape[0] += 3;
  expect_as_reference(points, random_grid({60, 2}, 5, -2e-8, 3e-8));
}

TEST_P(Natural, IsLinearAlongAHullThatIsStraightButForRounding) {
  const Grid points = turned(lattice(2, 9), 0.3);
  Grid values{{81}, {}};
  for (int i = 0; i < 81; ++i) values.values.push_back(i % 2);
  std::vector<double> along;
  for (int i = 0; i < 8; ++i) along.insert(along.end(), {i + 0.5, 0, 8, i + 0.5});
  EXPECT_TRUE(near(run(points, values, turned(rows_of(2, along), 0.3), {.extrapolate = true}),
                   std::vector(16, 0.5), 1e-10));
}

TEST_P(Natural, WeightsGiveGriddatasBitsAndTheirOwnTranspose) {
  const Grid points = random_grid({60, 2}, 6);
  const Grid queries = queries_around(points, 90);
  const GriddataOptions options{GriddataMethod::natural, 0};
  const GriddataWeights weights(executor(), points, queries, options);
  const Grid fields = random_grid({60, 19}, 7);
  EXPECT_EQ(values_of(weights.apply(fields)), run(points, fields, queries, options));
  EXPECT_GE(std::ranges::min(values_of(weights.weights())), 0);
  const Grid back = random_grid({90}, 8);
  const Eigen::VectorXd want = weights.to_sparse<Eigen::SparseMatrix<double>>().transpose() *
                               Eigen::Map<const Eigen::VectorXd>(back.values.data(), 90);
  EXPECT_TRUE(near(values_of(weights.adjoint(back)), std::vector(want.begin(), want.end())));
}

TEST_P(Natural, ScratchDoesNotGrowWithTheNeighbours) {
  const Grid circle = make_points(Layout::sphere, 2, 300);
  const auto memory = std::make_shared<CountingMemory>(executor().memory());
  const GriddataInterpolator surface(executor().with_memory(memory), circle, circle,
                                     {GriddataMethod::natural});
  const Grid queries = random_grid({100, 2}, 9, -0.5, 0.5);
  const auto held = memory->peak = memory->held;
  EXPECT_TRUE(near(values_of(surface(queries)), queries.values, 1e-12));
  EXPECT_LE(memory->peak - held, 100U * 100);
  BATTEN_EXPECT_REFUSED(run(random_grid({9, 3}, 0), random_grid({9}, 0), random_grid({1, 3}, 0)),
                        "natural method takes 2");
}

class WithoutMesh : public ScatteredTest {};

TEST_P(WithoutMesh, FindsTheReferencesSimplex) {
  for (int dimensions = 4; dimensions <= 8; ++dimensions) {
    const Grid points = random_grid({12, dimensions}, dimensions);
    const Grid values = random_grid({12, 2}, 1);
    // Blends of the points, some of them on the hull or beyond.
    const Grid shares = random_grid({20, 12}, 2, -0.15, 1);
    const Grid queries = reference::detail::tabulate({20, dimensions}, [&](const Shape& at) {
      double sum = 0;
      double whole = 0;
      for (Index i = 0; i < (at[0] < 6 ? at[0] + 1 : 12); ++i) {
        sum += shares.view()(at[0], i) * points.view()(i, at[1]);
        whole += shares.view()(at[0], i);
      }
      return sum / whole;
    });
    for (const GriddataOptions& options :
         {GriddataOptions{}, {.fill_value = 3, .rescale = true, .max_distance = 0.6}}) {
      EXPECT_TRUE(near(values_of(griddata(executor(), points, values, queries, options)),
                       reference::griddata(points, values, queries, options).values, 1e-10))
          << dimensions;
    }
  }
}

/// Every Delaunay simplex of a lattice gives one value for |x|^2, and any other simplex a greater.
TEST_P(WithoutMesh, EndsInADelaunaySimplexOnLattices) {
  for (const auto& [dimensions, side] : {std::pair(4, 4), {6, 3}, {8, 2}}) {
    const Grid points = lattice(dimensions, side);
    const auto heights = [&](const Grid& at) {
      Grid sums = list_of(std::vector<double>(at.shape[0]));
      for (std::size_t i = 0; i < at.values.size(); ++i) {
        const double x = at.values[i];
        sums.values[i / at.shape[1]] += x * x + (x - std::floor(x)) * (std::ceil(x) - x);
      }
      return sums;
    };
    for (const double step : {0.5, 0x1p-30}) {
      Grid queries = rounded_to(random_grid({25, dimensions}, 3, -0.3, side - 0.5), step);
      for (double& x : queries.values) x = std::clamp(x, 0.0, side - 1.0);
      for (const double angle : {0.0, 0.3}) {
        const auto moved = [&](const Grid& grid) { return turned(scaled(grid, 0.1), angle); };
        EXPECT_TRUE(
            near(values_of(griddata(executor(), moved(points), heights(points), moved(queries))),
                 heights(queries).values, 1e-10))
            << dimensions << "-D, angle " << angle;
      }
    }
  }
}

TEST_P(WithoutMesh, KeepsItsDigitsBesideAFarOutlier) {
  for (const double far : {1e9, 1e15}) {
    Grid points = random_grid({60, 4}, 4);
    std::fill_n(points.values.begin(), 4, far);
    Grid queries = random_grid({100, 4}, 5, 0, 1.3);
    queries.values[0] = -1;
    const auto got = values_of(griddata(executor(), points, points, queries));
    EXPECT_TRUE(std::isnan(got[0]));
    EXPECT_GT(std::ranges::count_if(got, [](double x) { return !std::isnan(x); }), 100);
    for (std::size_t i = 0; i < got.size(); ++i)
      ASSERT_FALSE(std::abs(got[i] - queries.values[i]) > 1e-10) << far;
  }
}

TEST_P(WithoutMesh, GivesANumberOnTheHullOfAJitteredLattice) {
  for (const double jitter : {1e-11, 1e-12, 1e-13, 1e-14, 1e-15}) {
    Grid points = lattice(4, 3);
    const Grid noise = random_grid(points.shape, 6, -jitter, jitter);
    for (std::size_t i = 0; i < noise.values.size(); ++i) points.values[i] += noise.values[i];
    const Grid midpoints = reference::detail::tabulate({81, 4}, [&](const Shape& at) {
      return (points.view()(at[0], at[1]) + points.view()(at[0] * 40 % 81, at[1])) / 2;
    });
    EXPECT_TRUE(
        near(values_of(griddata(executor(), points, points, midpoints)), midpoints.values, 1e-10))
        << jitter;
  }
}

TEST_P(WithoutMesh, FillsJustOutsideAndRefusesWhatItCannotDo) {
  const Grid points = turned(lattice(4, 3), 0.3);
  const Grid ones = list_of(std::vector(81, 1.0));
  const Grid queries = turned(
      rows_of(4, {1.3, 2, 0.4, 1, 1.3, 2 + 1e-9, 0.4, 1, 1e300, 0, 0, 0, kNan, 1, 1, 1}), 0.3);
  EXPECT_TRUE(near(values_of(griddata(executor(), points, ones, queries, {.fill_value = 0})),
                   {1, 0, 0, 0}));
  EXPECT_TRUE(near(values_of(griddata(executor(), points, ones, queries,
                                      {.fill_value = 0, .simplex_tolerance = 1e6})),
                   {1, 1, 0, 0}));
  BATTEN_EXPECT_REFUSED(griddata(executor(), points, ones, queries, {.extrapolate = true}),
                        "extrapolate in at most 3");
  BATTEN_EXPECT_REFUSED(griddata(executor(), random_grid({4, 4}, 0), random_grid({4}, 0), queries),
                        "a simplex needs 5");
}

BATTEN_ON_EVERY_BACKEND(Tree);
BATTEN_ON_EVERY_BACKEND(Natural);
BATTEN_ON_EVERY_BACKEND(WithoutMesh);

}  // namespace
}  // namespace batten::testing
