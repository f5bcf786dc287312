// The values that griddata gives.
#include <algorithm>
#include <array>
#include <cmath>
#include <complex>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include <batten/reference/griddata.hpp>

#include "tests/support/scattered.hpp"

namespace batten::testing {
namespace {

class Griddata : public ScatteredTest {
 protected:
  [[nodiscard]] std::vector<double> run(const Grid& points, const Grid& values, const Grid& queries,
                                        const GriddataOptions& options = {}) const {
    return values_of(griddata(executor(), points, values, queries, options));
  }

  /// Holds the promise: a tolerance times the largest value.
  void expect_as_reference(const Grid& points, const Grid& values, const Grid& queries,
                           const GriddataOptions& options) const {
    const bool has_mesh =
        options.method != GriddataMethod::nearest && points.shape[1] > 1 && !options.rescale;
    const Grid want = has_mesh
                          ? reference::griddata(points, reference_mesh(Delaunay(cpu(), points)),
                                                values, queries, options)
                          : reference::griddata(points, values, queries, options);
    const double tolerance = options.method == GriddataMethod::cubic ? 1e-9 : 1e-11;
    const double scale = std::max(largest_magnitude(values), largest_magnitude(want));
    EXPECT_TRUE(near(run(points, values, queries, options), want.values, tolerance * scale))
        << points.shape[1] << "-D, method " << static_cast<int>(options.method);
  }
};

std::vector<GriddataMethod> methods_in(int dimensions) {
  std::vector methods{GriddataMethod::nearest, GriddataMethod::linear, GriddataMethod::cubic};
  methods.resize(std::clamp(5 - dimensions, 1, 3));
  return methods;
}

TEST_P(Griddata, EveryMethodAndLayout) {
  for (const int dimensions : {2, 3}) {
    for (const Layout layout :
         {Layout::uniform, Layout::clustered, Layout::lattice, Layout::map_offset}) {
      SCOPED_TRACE(layout);
      const Grid points = make_points(layout, dimensions, point_count(dimensions) / 2);
      const Grid values = random_grid({points.shape[0], 3}, 1);
      for (const GriddataMethod method : methods_in(dimensions))
        expect_as_reference(points, values, queries_around(points, 200), {method, -7});
    }
  }
}

/// It has several batches on one thread, and its axes differ in type and in stride.
TEST_P(Griddata, ARasterGivesTheBitsOfItsPoints) {
  const Executor on = executor().is_cuda() ? executor() : cpu(1);
  const Grid x = random_grid({executor().is_cuda() ? 11 : 1300}, 2, -0.1, 1.1);
  const std::vector<float> y{0.9F, 0.25F, std::nanf(""), 0.5F, -3, 0.125F, 0.7F};
  const std::vector<std::uint8_t> z{0, 1, 0, 2};
  for (const int dimensions : {1, 2, 3}) {
    const Grid points = random_grid({40, dimensions}, 3, -0.2, 1.2);
    const Grid values = random_grid({40, 2}, 1);
    const std::array rasters{Raster(x), Raster(x, view(y).flip(0)), Raster(x, view(y).flip(0), z)};
    const Raster& raster = rasters.at(dimensions - 1);
    const std::array shapes{Shape{x.shape[0], 1}, Shape{x.shape[0], 7, 2},
                            Shape{x.shape[0], 7, 4, 3}};
    const Grid queries =
        reference::detail::tabulate(shapes.at(dimensions - 1), [&](const Shape& at) -> double {
          if (at[dimensions] == 0) return x.values[at[0]];
          return at[dimensions] == 1 ? y[6 - at[1]] : static_cast<float>(z[at[2]]);
        });
    for (const GriddataMethod method : methods_in(dimensions)) {
      const auto want = griddata(on, points, values, queries, {method});
      const auto got = griddata(on, points, values, raster, {method});
      EXPECT_EQ(got.shape(), want.shape());
      EXPECT_TRUE(near(values_of(got), values_of(want), 0));
      EXPECT_TRUE(near(values_of(GriddataInterpolator(on, points, values, {method})(raster)),
                       values_of(want), 0));
      if (method == GriddataMethod::cubic) continue;
      EXPECT_TRUE(near(values_of(GriddataWeights(on, points, raster, {method}).apply(values)),
                       values_of(want), 0));
    }
  }
}

TEST_P(Griddata, ARasterMustSuitThePoints) {
  const Grid points = random_grid({9, 2}, 0);
  const Grid values = random_grid({9}, 1);
  const std::vector<double> none;
  const auto at = [&](const auto&... axes) {
    return griddata(executor(), points, values, Raster(axes...));
  };
  EXPECT_EQ(at(values, none).shape(), (Shape{9, 0}));
  BATTEN_EXPECT_REFUSED(at(values), "the raster has 1 axes, but the points have 2");
  BATTEN_EXPECT_REFUSED(at(values, points), "along axis 1 have shape");
  BATTEN_EXPECT_REFUSED(at(values, std::vector<std::complex<float>>(2)), "must be real");
}

TEST_P(Griddata, WeightsGiveEachOfManyFieldsItsOwnBits) {
  const Grid points = random_grid({30, 2}, 0);
  const GriddataWeights weights(executor(), points, queries_around(points, 50));
  for (const Index fields : {2, 5, 16, 37}) {
    const Grid values = random_grid({30, fields}, 1);
    const Array<double> all = download(weights.apply(values));
    for (const Index field : {Index{0}, fields - 1}) {
      EXPECT_TRUE(near(values_of(download(cpu(), all.view().select(1, field))),
                       values_of(weights.apply(view(values).select(1, field))), 0));
    }
  }
}

TEST_P(Griddata, OnALine) {
  for (const int count : {4, 5, 255, 256, 257, 700}) {
    const Grid points = random_grid({count, 1}, count);
    for (const GriddataMethod method : methods_in(1)) {
      expect_as_reference(points, random_grid({count, 2}, 1), queries_around(points, 300),
                          {method});
      expect_as_reference(points, random_grid({count}, 2), points, {method});
    }
  }
  const Grid x = list_of({2, 0, 1, 1});
  const Grid y = list_of({0, 5, 10, 20});
  const Grid at = list_of({0.5, 1, 1.5, std::nextafter(2.0, 3.0), kNan});
  EXPECT_TRUE(near(run(x, y, at, {GriddataMethod::linear, -1}), {7.5, 10, 5, -1, -1}));
  EXPECT_TRUE(near(run(x, y, at, {GriddataMethod::nearest}), {5, 10, 10, 0, kNan}));
}

/// The data are one cubic, without rounding, and two points beside an end nearly coincide.
TEST_P(Griddata, ASplineKeepsItsDigitsBesideClosePoints) {
  const auto cubic = [](std::vector<double> x) {
    for (double& value : x) value = (value - 1) * (value + 2) * (value - 0x1p-16) * 0x1p16;
    return list_of(x);
  };
  const std::vector<double> at{-0.7, -0.3, 0.4};
  for (const auto& x :
       {std::vector<double>{-1, 0, 0x1p-16, 1}, std::vector<double>{-1, 0, 0x1p-16, 1, 2}}) {
    const Grid want = cubic(at);
    const double tolerance = 4e-15 * largest_magnitude(want);
    EXPECT_TRUE(near(run(list_of(x), cubic(x), list_of(at), {GriddataMethod::cubic}), want.values,
                     tolerance));
    EXPECT_TRUE(near(
        run(scaled(list_of(x), -1), cubic(x), scaled(list_of(at), -1), {GriddataMethod::cubic}),
        want.values, tolerance));
  }
}

TEST_P(Griddata, EveryOption) {
  for (const int dimensions : {1, 2, 3}) {
    Grid points = random_grid({24, dimensions}, 4);
    for (Index i = 0; i < 24; ++i) points.values[i * dimensions] *= 3;
    const Grid values = random_grid({24}, 5);
    const Grid queries = queries_around(points, 200, 0.5);
    for (const GriddataMethod method : methods_in(dimensions)) {
      const auto check = [&](GriddataOptions options) {
        options.method = method;
        expect_as_reference(points, values, queries, options);
      };
      check({.rescale = true});
      check({.extrapolate = true});
      check({.fill_value = 9, .max_distance = 0.15});
      check({.rescale = true, .extrapolate = true, .max_distance = 0.3, .p = 1});
      check({.simplex_tolerance = 0.2 / kSimplexTolerance});
    }
  }
}

TEST_P(Griddata, NearestInEveryDimensionAndNorm) {
  for (int dimensions = 2; dimensions <= 8; ++dimensions) {
    for (const double p : {1.0, 2.0, 3.5, kInf}) {
      for (const int count : {1, 9, 300}) {
        expect_as_reference(random_grid({count, dimensions}, 1), random_grid({count}, 2),
                            random_grid({40, dimensions}, 3, -0.3, 1.3),
                            {.method = GriddataMethod::nearest, .p = p});
      }
    }
  }
}

TEST_P(Griddata, NearestTiesTakeTheLowestIndex) {
  for (const int dimensions : {2, 3, 4}) {
    Grid points = random_grid({300, dimensions}, 1, 0, 7);
    Grid queries = random_grid({300, dimensions}, 2, -2, 16);
    for (double& x : points.values) x = std::floor(x);
    for (double& x : queries.values) x = std::floor(x) / 2;
    for (const double p : {1.0, 2.0, kInf}) {
      expect_as_reference(points, random_grid({300}, 3), queries,
                          {.method = GriddataMethod::nearest, .p = p});
      expect_as_reference(points, random_grid({300}, 3), queries,
                          {.method = GriddataMethod::nearest, .max_distance = 1, .p = p});
    }
  }
}

TEST_P(Griddata, NearestToADistantQuery) {
  const Grid queries = rows_of(2, {1e200, 0, 0.1, 1e200, -1e20, -1e20, kInf, 0});
  EXPECT_TRUE(near(run(rows_of(2, {0.4, 0.4, 1, 0, 0, 1, 0, 0}), list_of({1, 2, 3, 4}), queries,
                       {GriddataMethod::nearest}),
                   {2, 3, 4, kNan}));
  const Grid diagonal = rows_of(4, {1, 1, 1, 1, 0, 0, 0, 0, 2, 2, 2, 2});
  const Grid far = rows_of(4, {1e200, 1e200, 1e200, 1e200, -1e200, -1e200, -1e200, -1e200});
  for (const double p : {1.0, 2.0})
    EXPECT_TRUE(
        near(run(diagonal, list_of({1, 0, 2}), far, {.method = GriddataMethod::nearest, .p = p}),
             {2, 0}));
}

TEST_P(Griddata, RescalingMergesNoPointsBesideAnOutlier) {
  Grid points = random_grid({50, 2}, 1);
  points.values[0] = points.values[1] = 1e20;
  const Grid values = random_grid({50}, 2);
  for (const GriddataMethod method : {GriddataMethod::nearest, GriddataMethod::linear})
    EXPECT_EQ(run(points, values, points, {.method = method, .rescale = true}), values.values);
}

TEST_P(Griddata, ATurnedLatticeThatWasCentredIsRightAlongItsHull) {
  Grid points = scaled(make_points(Layout::turned_lattice, 2, 900), 29);
  for (double& x : points.values) x = (x + 1000) - 1000;
  const Grid values = random_grid({900}, 1);
  std::vector<double> midpoints;
  std::vector<double> means;
  for (Index i = 0; i < 29; ++i) {
    for (int axis = 0; axis < 2; ++axis)
      midpoints.push_back((points.view()(i, axis) + points.view()(i + 1, axis)) / 2);
    means.push_back((values.values[i] + values.values[i + 1]) / 2);
  }
  EXPECT_TRUE(
      near(run(points, values, rows_of(2, midpoints), {.simplex_tolerance = 100}), means, 1e-11));
}

TEST_P(Griddata, UnitsDoNotMatter) {
  for (const int dimensions : {1, 2, 3}) {
    const Grid points = random_grid({30, dimensions}, 1);
    const Grid values = random_grid({30}, 2);
    const Grid queries = queries_around(points, 100);
    for (const GriddataMethod method : methods_in(dimensions)) {
      const GriddataOptions options{.method = method, .extrapolate = true};
      for (const double scale : {0x1p-900, 0x1p900}) {
        const double unit = std::sqrt(scale);
        EXPECT_EQ(run(scaled(points, scale), scaled(values, unit), scaled(queries, scale), options),
                  scaled(list_of(run(points, values, queries, options)), unit).values);
      }
    }
  }
}

TEST_P(Griddata, GivesEachPointItsOwnValueExactly) {
  for (const int dimensions : {2, 3}) {
    for (const Layout layout : kEveryLayout) {
      const Grid points = make_points(layout, dimensions, point_count(dimensions) / 3);
      const Grid values = random_grid({points.shape[0]}, 1);
      for (const GriddataMethod method : methods_in(dimensions))
        EXPECT_EQ(run(points, values, points, {method}), values.values) << layout;
    }
  }
}

TEST_P(Griddata, ANanSpoilsOnlyWhatItHasAShareIn) {
  const Grid points = make_points(Layout::lattice, 2, 81);
  Grid values = random_grid({81, 2}, 1);
  values.values[Index{2} * 40] = kNan;
  values.values[1] = kInf;
  for (const GriddataMethod method : {GriddataMethod::linear, GriddataMethod::cubic}) {
    EXPECT_TRUE(near(run(points, values, points, {method}), values.values, 0));
    const std::vector<double> between =
        run(points, values, rows_of(2, {0.51, 0.52, 0.8, 0.9, 0.625, 0.55}), {method});
    for (int i = 0; i < 6; ++i) EXPECT_EQ(std::isnan(between[i]), i == 0);
  }
  values.values[1] = kNan;
  expect_as_reference(points, values, queries_around(points, 200), {GriddataMethod::cubic});
  EXPECT_TRUE(near(run(list_of({0, 1, 2, 3}), rows_of(2, {0, kNan, 1, 1, 8, 1, 27, 1}),
                       list_of({2.5}), {GriddataMethod::cubic}),
                   {15.625, kNan}));
}

/// Hairline cells along the hull join points that are far apart, and must not be interpolated in.
TEST_P(Griddata, ATurnedLatticeIsRightAlongItsRaggedHull) {
  for (const int dimensions : {2, 3}) {
    const Grid points = make_points(Layout::turned_lattice, dimensions, point_count(dimensions));
    const Grid values = random_grid({points.shape[0]}, 1);
    const Index side = std::llround(std::pow(points.shape[0], 1.0 / dimensions));
    std::vector<double> midpoints;
    std::vector<double> means;
    for (Index i = 0; i < points.shape[0]; ++i) {
      for (Index step = 1; step < points.shape[0]; step *= side) {
        if (i / step % side == side - 1) continue;
        for (int axis = 0; axis < dimensions; ++axis)
          midpoints.push_back((points.view()(i, axis) + points.view()(i + step, axis)) / 2);
        means.push_back((values.values[i] + values.values[i + step]) / 2);
      }
    }
    EXPECT_TRUE(near(run(points, values, rows_of(dimensions, midpoints)), means, 1e-11));
  }
}

TEST_P(Griddata, CubicOnATurnedLatticeKeepsAPlane) {
  const Grid points = make_points(Layout::turned_lattice, 2, 400);
  const Grid queries = queries_around(points, 500);
  const auto plane = [](const std::vector<double>& xy) {
    std::vector<double> heights;
    for (std::size_t i = 0; i < xy.size(); i += 2) heights.push_back(1 + 2 * xy[i] - 3 * xy[i + 1]);
    return heights;
  };
  const auto closest = values_of(Delaunay(executor(), points).closest_simplex(queries).points);
  EXPECT_TRUE(near(run(points, list_of(plane(points.values)), queries,
                       {.method = GriddataMethod::cubic, .extrapolate = true}),
                   plane(closest), 1e-11));
}

TEST_P(Griddata, ThinMeshesAndOutliersAreNotTakenForHairlines) {
  const Grid values = random_grid({30}, 2);
  Grid thin = random_grid({30, 2}, 1);
  for (Index i = 0; i < 30; ++i) thin.values[2 * i] *= 1e15;
  Grid outlier = random_grid({30, 2}, 1);
  const Grid queries = queries_around(outlier, 200, 0);
  outlier.values[0] = outlier.values[1] = 1e40;
  expect_as_reference(thin, values, queries_around(thin, 200, 0), {});

  // A plane through the origin is small wherever the queries are, however large at the outlier.
  std::vector<double> heights(30);
  for (Index i = 0; i < 30; ++i) heights[i] = outlier.values[2 * i];
  const std::vector<double> got = run(outlier, list_of(heights), queries);
  EXPECT_LT(std::ranges::count_if(got, [](double x) { return std::isnan(x); }), 60);
  for (Index i = 0; i < 200; ++i) EXPECT_FALSE(std::abs(got[i] - queries.values[2 * i]) > 1e-11);
}

/// The points are a few ulps apart, so rounding could account for any cell, but they fill a square.
TEST_P(Griddata, AMeshOfOnlyHairlinesStillInterpolates) {
  constexpr double kFar = 0x1p52;
  const Grid points = rows_of(2, {kFar, kFar, kFar + 4, kFar, kFar, kFar + 4});
  EXPECT_TRUE(near(run(points, list_of({0, 4, 8}), rows_of(2, {kFar + 1, kFar + 1})), {3}));
}

/// Random points that fill the first `span` axes, turned and then moved by `offset`.
Grid slanting_points(int dimensions, int span, Index count, double offset) {
  Grid points = random_grid({count, dimensions}, count, -1, 1);
  for (Index i = 0; i < count * dimensions; ++i) {
    if (i % dimensions >= span) points.values[i] = 0;
  }
  points = turned(points, 0.7);
  for (double& x : points.values) x += offset;
  return points;
}

TEST_P(Griddata, RefusesPointsThatSpanNothingButForRounding) {
  for (const auto& [dimensions, span] : {std::pair{2, 1}, std::pair{3, 1}, std::pair{3, 2}}) {
    const std::string cause =
        std::string(span == 1 ? "collinear" : "coplanar") + " to within rounding";
    for (const double offset : {0.0, 3.0, 5e6}) {
      SCOPED_TRACE(::testing::Message() << dimensions << "-D, " << cause << ", at " << offset);
      const Grid points = slanting_points(dimensions, span, 40, offset);
      const Grid values = random_grid({40}, 1);
      const Delaunay mesh(executor(), points);
      EXPECT_EQ(reference::check_delaunay(points, reference_mesh(mesh)), "");
      EXPECT_GE(std::ranges::min(values_of(mesh.find_simplex(points))), 0);
      EXPECT_EQ(run(points, values, points, {GriddataMethod::nearest}), values.values);
      BATTEN_EXPECT_REFUSED(run(points, values, points), cause);
      BATTEN_EXPECT_REFUSED(run(points, values, points, {.rescale = true}), cause);
      BATTEN_EXPECT_REFUSED(GriddataInterpolator(mesh, values), cause);
      BATTEN_EXPECT_REFUSED(GriddataWeights(executor(), points, points), cause);
      BATTEN_EXPECT_REFUSED(mesh.linear_weights(points), cause);
      if (dimensions == 3) continue;
      BATTEN_EXPECT_REFUSED(run(points, values, points, {GriddataMethod::cubic}), cause);
    }
  }
}

TEST_P(Griddata, RefusesALineThatWasCentredOrRoundedToFloat) {
  Grid points = slanting_points(2, 1, point_count(2), 1000);
  const Grid values = random_grid({points.shape[0]}, 1);
  for (double& x : points.values) x -= 1000;
  BATTEN_EXPECT_REFUSED(run(points, values, points), "collinear to within rounding");

  const std::vector<float> narrow(points.values.begin(), points.values.end());
  BATTEN_EXPECT_REFUSED(griddata(executor(), view(narrow, points.shape), values, points),
                        "collinear to within rounding");
}

TEST_P(Griddata, ASlantingStripIsNotTakenForALine) {
  for (const int dimensions : {2, 3}) {
    Grid points = random_grid({40, dimensions}, 1);
    for (Index i = 0; i < 40; ++i) points.values[i * dimensions] *= 1e-9;
    points = turned(points, 0.7);
    const Grid values = random_grid({40}, 2);
    EXPECT_EQ(run(points, values, points), values.values);
  }
}

BATTEN_ON_EVERY_BACKEND(Griddata);

}  // namespace
}  // namespace batten::testing
