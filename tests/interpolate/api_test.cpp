// Shapes, types, objects and errors.
#include <Eigen/SparseCore>
#include <complex>
#include <thread>
#include <vector>

#include "tests/support/scattered.hpp"

namespace batten::testing {
namespace {

class ScatteredApi : public ScatteredTest {
 protected:
  const Grid triangle = rows_of(2, {0, 0, 2, 0, 0, 2});
  const Grid heights = list_of({1, 3, 5});
  const Grid pair = rows_of(2, {0.5, 0.5, 2, 2});
};

TEST_P(ScatteredApi, ResultHasTheQueriesAxesAndThenTheFields) {
  const auto shape = [&](const Shape& values, const Shape& queries) {
    return griddata(executor(), triangle, random_grid(values, 1), random_grid(queries, 2),
                    {GriddataMethod::cubic})
        .shape();
  };
  EXPECT_EQ(shape({3}, {2}), Shape{});
  EXPECT_EQ(shape({3, 4, 5}, {6, 7, 2}), (Shape{6, 7, 4, 5}));
  EXPECT_EQ(shape({3, 4}, {0, 2}), (Shape{0, 4}));
  EXPECT_EQ(shape({3, 0}, {5, 2}), (Shape{5, 0}));
  EXPECT_EQ(griddata_shape({9}, {9, 2}, {4, 1}), (Shape{4, 1, 2}));
  EXPECT_EQ(griddata_shape({9, 1}, {9, 2}, {4, 1}), (Shape{4, 2}));
}

TEST_P(ScatteredApi, TakesAnyTypeLayoutAndMemory) {
  const std::vector<std::int16_t> columns{0, 2, 0, 0, 0, 2};
  const auto points = upload(executor(), view(columns, {2, 3}));
  const std::vector<std::uint8_t> values{50, 30, 10};
  std::vector<std::int32_t> output(4, 7);
  griddata(executor(), points.view().transpose({1, 0}), view(values).flip(0), pair,
           view(output).slice(0, 0, 4, 2), {.fill_value = -1});
  EXPECT_EQ(output, (std::vector{25, 7, -1, 7}));
}

TEST_P(ScatteredApi, ComplexValues) {
  using Complex = std::complex<double>;
  const std::vector<std::complex<float>> values{{1, 8}, {3, 0}, {5, 0}};
  for (const GriddataMethod method : {GriddataMethod::linear, GriddataMethod::cubic}) {
    const auto got =
        values_of(griddata(executor(), triangle, values, pair, {method, Complex(6, 7)}));
    EXPECT_NEAR(std::abs(got[0] - Complex(2.5, 4)), 0, 1e-13);
    EXPECT_EQ(got[1], Complex(6, 7));
  }
  const Complex fill = values_of(griddata(executor(), triangle, values, pair))[1];
  EXPECT_TRUE(std::isnan(fill.real()) && fill.imag() == 0);
}

TEST_P(ScatteredApi, OutputMayOverlapTheInputs) {
  const Grid values = random_grid({3, 2}, 1);
  auto queries = upload(executor(), random_grid({500, 2}, 2));
  const auto want = values_of(griddata(executor(), triangle, values, queries));
  griddata(executor(), triangle, values, queries, queries);
  EXPECT_EQ(values_of(queries), want);

  auto field = upload(executor(), heights);
  GriddataWeights(executor(), triangle, triangle.view().flip(0)).apply(field, field);
  EXPECT_EQ(values_of(field), (std::vector<double>{5, 3, 1}));
}

TEST_P(ScatteredApi, ObjectsGiveTheBitsOfGriddataOnOneThread) {
  const Grid points = make_points(Layout::uniform, 2, point_count(2));
  const Grid values = random_grid({points.shape[0], 2}, 1);
  const Grid queries = queries_around(points, 1500);
  const Delaunay mesh(executor(), points);
  for (const GriddataMethod method :
       {GriddataMethod::nearest, GriddataMethod::linear, GriddataMethod::cubic}) {
    const GriddataOptions options{.method = method, .fill_value = -1, .max_distance = 0.05};
    const auto want = values_of(griddata(cpu(1), points, values, queries, options));
    EXPECT_EQ(values_of(GriddataInterpolator(executor(), points, values, options)(queries)), want);
    EXPECT_EQ(values_of(GriddataInterpolator(mesh, values, options)(queries)), want);
    if (method == GriddataMethod::cubic) continue;
    EXPECT_EQ(values_of(GriddataWeights(executor(), points, queries, options).apply(values)), want);
    if (method == GriddataMethod::nearest) continue;
    EXPECT_EQ(values_of(mesh.linear_weights(queries, options).apply(values)), want);
  }
}

TEST_P(ScatteredApi, LargeQueriesGoInBatches) {
  const Index count = (Index{1} << 22) + 5;
  const Grid queries = random_grid({count}, 1);
  EXPECT_TRUE(near(values_of(griddata(executor(), list_of({0, 1}), list_of({0, 1}), queries)),
                   queries.values, 0));
}

TEST_P(ScatteredApi, AnInterpolatorOwnsItsDataAndServesSeveralThreads) {
  Grid points = triangle;
  Grid values = heights;
  const GriddataInterpolator plane(executor(), points, values);
  points.values.assign(6, kNan);
  values.values.assign(3, kNan);
  std::vector<std::jthread> threads;
  threads.reserve(4);
  for (int i = 0; i < 4; ++i)
    threads.emplace_back([&] { EXPECT_TRUE(near(values_of(plane(pair)), {2.5, kNan})); });
}

TEST_P(ScatteredApi, WeightsAsASparseMatrix) {
  const GriddataWeights weights(executor(), triangle, rows_of(2, {0.5, 0.5, 2, 2, 1, 0}));
  EXPECT_EQ(weights.shape(), Shape{3});
  EXPECT_EQ(values_of(weights.indices())[4], -1);
  const auto matrix = weights.to_sparse<Eigen::SparseMatrix<double>>();
  EXPECT_EQ(matrix.nonZeros(), 5);
  EXPECT_EQ(Eigen::Matrix3d(matrix),
            (Eigen::Matrix3d{{0.5, 0.25, 0.25}, {0, 0, 0}, {0.5, 0.5, 0}}));
  const GriddataWeights nearest(executor(), triangle, rows_of(2, {kNan, 0, 3, 0}),
                                {GriddataMethod::nearest});
  EXPECT_EQ(values_of(nearest.indices()), (std::vector{-1, 1}));
  EXPECT_EQ(values_of(nearest.weights()), (std::vector<double>{0, 1}));
}

TEST_P(ScatteredApi, RefusesPointsThatSpanNothing) {
  const auto mesh = [&](int width, const std::vector<double>& points) {
    return Delaunay(executor(), rows_of(width, points));
  };
  BATTEN_EXPECT_REFUSED(mesh(2, {}), "too few");
  BATTEN_EXPECT_REFUSED(mesh(2, {0, 0, 1, 1, 0, 0}), "too few distinct points: 2");
  BATTEN_EXPECT_REFUSED(mesh(3, {0, 0, 0, 1, 0, 0, 0, 1, 0}), "too few distinct points: 3");
  BATTEN_EXPECT_REFUSED(mesh(2, {0, 0, 1, 3, 2, 6, 5, 15}), "collinear");
  BATTEN_EXPECT_REFUSED(mesh(3, {0, 0, 0, 1, 2, 3, 2, 4, 6, 3, 6, 9}), "collinear");
  BATTEN_EXPECT_REFUSED(mesh(3, {0, 0, 0, 1, 0, 1, 0, 1, 1, 3, 4, 7, 1, 1, 2}), "coplanar");
  BATTEN_EXPECT_REFUSED(mesh(2, {0, 0, 1, kNan, 0, 1}), "not finite, in row 1");
  BATTEN_EXPECT_REFUSED(mesh(2, {0, 0, 1, 0, -kInf, 1}), "not finite, in row 2");
  BATTEN_EXPECT_REFUSED(mesh(1, {0, 1, 2}), "(n, 2) or (n, 3)");
  const auto on_line = [&](const std::vector<double>& x, GriddataMethod method) {
    return griddata(executor(), x, x, x, {method});
  };
  BATTEN_EXPECT_REFUSED(on_line({1, 1}, GriddataMethod::linear), "a line needs 2");
  BATTEN_EXPECT_REFUSED(on_line({0, 1, 2}, GriddataMethod::cubic), "needs 4");
  BATTEN_EXPECT_REFUSED(on_line({0, 1, 2, 3, 1}, GriddataMethod::cubic), "duplicates");
}

TEST_P(ScatteredApi, RefusesBadArguments) {
  const auto with = [&](const GriddataOptions& options) {
    return griddata(executor(), triangle, heights, pair, options);
  };
  const auto in = [&](Index dimensions, GriddataMethod method) {
    const Grid points = random_grid({20, dimensions}, 1);
    return griddata(executor(), points, points, points, {method});
  };
  BATTEN_EXPECT_REFUSED(griddata(executor(), triangle, list_of({1, 2}), pair),
                        "number of points, 3");
  BATTEN_EXPECT_REFUSED(griddata(executor(), triangle, heights, heights), "points' 2 dimensions");
  BATTEN_EXPECT_REFUSED(in(9, GriddataMethod::linear), "from 1 to 8");
  BATTEN_EXPECT_REFUSED(in(3, GriddataMethod::cubic), "cubic method takes at most 2");
  BATTEN_EXPECT_REFUSED(in(9, GriddataMethod::nearest), "from 1 to 8");
  BATTEN_EXPECT_REFUSED(with({.fill_value = {0, 1}}), "fill_value");
  BATTEN_EXPECT_REFUSED(with({.max_distance = kNan}), "max_distance");
  BATTEN_EXPECT_REFUSED(with({.p = 0.5}), "p is 0.5");
  BATTEN_EXPECT_REFUSED(with({.simplex_tolerance = 0}), "simplex_tolerance");
  BATTEN_EXPECT_REFUSED(parse_griddata_method("quintic"), "nearest, linear, cubic and natural");
  BATTEN_EXPECT_REFUSED(GriddataWeights(executor(), triangle, pair, {GriddataMethod::cubic}),
                        "cubic");
  const Delaunay mesh(executor(), triangle);
  BATTEN_EXPECT_REFUSED(GriddataInterpolator(mesh, heights, {.rescale = true}), "rescale");
  BATTEN_EXPECT_REFUSED(mesh.find_simplex(pair, -1.0), "tolerance");
  BATTEN_EXPECT_REFUSED(mesh.linear_weights(pair).apply(pair), "number of points, 3");
}

BATTEN_ON_EVERY_BACKEND(ScatteredApi);

}  // namespace
}  // namespace batten::testing
