// The oracle for scattered data against SciPy 1.18.1, and against answers known by other means.
#include <gtest/gtest.h>

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <limits>
#include <string>
#include <utility>
#include <vector>

#include <batten/reference.hpp>

namespace batten::reference {
namespace {

using Values = std::vector<double>;
using Indices = std::vector<std::int32_t>;

constexpr double kNaN = std::numeric_limits<double>::quiet_NaN();
constexpr double kInfinity = std::numeric_limits<double>::infinity();

Grid line(const Values& values) { return {{std::ssize(values)}, values}; }
Grid rows(Index width, const Values& values) {
  return {{std::ssize(values) / width, width}, values};
}
Grid square() { return rows(2, {0, 0, 1, 0, 0, 1, 1, 1}); }
Grid tetrahedron() { return rows(3, {0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0, 1}); }

/// scale * sin(i^2) for i = 1, 2, ...
Grid wavy(const Shape& shape, double scale = 1) {
  double i = 0;
  return detail::tabulate(shape, [&](const Shape&) {
    ++i;
    return scale * std::sin(i * i);
  });
}

/// cos(i) for i = 1 to n.
Grid cosines(Index n) {
  return detail::tabulate(
      {n}, [](const Shape& index) { return std::cos(static_cast<double>(index[0] + 1)); });
}

/// Three points an axis.
Grid lattice(int dimensions, double step) {
  Values values;
  detail::for_each_index(Shape::filled(dimensions, 3), [&](const Shape& index) {
    for (const Index i : index) values.push_back(static_cast<double>(i - 1) * step);
  });
  return rows(dimensions, values);
}

Mesh triangles(Indices vertices) {
  Mesh mesh{2, std::move(vertices), {}};
  detail::link_neighbors(mesh);
  return mesh;
}

::testing::AssertionResult matches(const Grid& got, const Values& want, double tolerance = 1e-14) {
  const Comparison result = compare(got.view(), {got.shape, want}, {.absolute = tolerance});
  if (result.ok()) return ::testing::AssertionSuccess();
  return ::testing::AssertionFailure() << result << ": " << ::testing::PrintToString(got.values);
}

::testing::AssertionResult rejects(const Grid& points, const Mesh& mesh, const char* words) {
  const std::string fault = check_delaunay(points, mesh);
  if (fault.find(words) != std::string::npos) return ::testing::AssertionSuccess();
  return ::testing::AssertionFailure() << "the fault is \"" << fault << '"';
}

TEST(ReferenceExact, SpansEveryExponent) {
  using detail::Exact;
  const Exact huge(std::numeric_limits<double>::max());
  const Exact tiny(std::numeric_limits<double>::denorm_min());
  const Exact rest = (huge + tiny) * (huge - tiny) - huge * huge;
  EXPECT_EQ(rest.sign(), -1);
  EXPECT_EQ(ratio(rest, tiny * tiny), -1);
  EXPECT_EQ((rest + tiny * tiny).sign(), 0);
}

TEST(ReferenceDelaunay, BreaksTiesByCoordinatesAndKeepsTheFirstOfEqualPoints) {
  // (1, 1) sorts last, so it is outside the circle of the others.
  const Mesh mesh = delaunay(rows(2, {1, 1, 0, 0, 1, 1, 1, 0, 0, 1, -0.0, 0}));
  EXPECT_EQ(mesh.simplices, (Indices{4, 1, 3, 4, 3, 0}));
  EXPECT_EQ(mesh.neighbors, (Indices{-1, 1, -1, -1, -1, 0}));
}

TEST(ReferenceDelaunay, GivesALatticeOneMeshAtEveryScale) {
  for (const auto& [dimensions, entries] : {std::pair{2, 8 * 3}, std::pair{3, 48 * 4}}) {
    const Mesh mesh = delaunay(lattice(dimensions, 1));
    EXPECT_EQ(std::ssize(mesh.simplices), entries);
    for (const double step : {5e-324, 1e308}) {
      EXPECT_EQ(delaunay(lattice(dimensions, step)).simplices, mesh.simplices);
      EXPECT_EQ(check_delaunay(lattice(dimensions, step), mesh), "");
    }
  }
}

TEST(ReferenceDelaunay, DecidesDegeneracyExactly) {
  EXPECT_EQ(delaunay(rows(2, {-1e308, 0, 0, 5e-324, 1e308, 0})).simplices.size(), 3U);
  for (const Grid& points :
       {rows(2, {0, 0, 1, 1, 3, 3}), rows(2, {0, 0, 1, 0, 1, 0}), rows(2, {0, 0, 1, 0, 0, kNaN}),
        rows(3, {0, 0, 0, 1, 0, 1, 0, 1, 0, 1, 1, 1}), line({0, 1, 2}), wavy({6, 4})}) {
    EXPECT_THROW((void)delaunay(points), InvalidArgument);
  }
}

TEST(ReferenceCheckDelaunay, RejectsBadTables) {
  const Mesh good = triangles({0, 1, 2, 1, 3, 2});
  ASSERT_EQ(check_delaunay(square(), good), "");
  EXPECT_TRUE(rejects(tetrahedron(), good, "both in 3-D"));
  EXPECT_TRUE(rejects(square(), {2, good.simplices, {}}, "whole row"));
  EXPECT_TRUE(rejects(square(), triangles({0, 1, 2, 1, 4, 2}), "vertex out of range"));
  EXPECT_TRUE(rejects(square(), {2, good.simplices, {2, -1, -1, -1, 0, -1}}, "neighbour out of"));
  EXPECT_TRUE(rejects(square(), {2, good.simplices, {1, -1, -1, -1, -1, -1}}, "name each other"));
  EXPECT_TRUE(rejects(square(), {2, good.simplices, {1, -1, -1, 0, -1, -1}}, "share the face"));
}

TEST(ReferenceCheckDelaunay, RejectsBadSimplices) {
  EXPECT_TRUE(rejects(square(), triangles({0, 1, 2, 1, 2, 3}), "1 is inverted"));
  EXPECT_TRUE(rejects(rows(2, {0, 0, 1, 1, 2, 2}), triangles({0, 1, 2}), "0 is flat"));
  EXPECT_TRUE(rejects(square(), triangles({0, 1, 2, 0, 1, 3}), "same side"));
  EXPECT_TRUE(rejects(square(), triangles({0, 1, 2}), "3 is not used"));
  EXPECT_TRUE(rejects(rows(2, {0, 0, 1, 0, 0, 1, 1, 1, 1, 0}), triangles({0, 1, 2, 4, 3, 2}),
                      "4 is used, but repeats"));
}

TEST(ReferenceCheckDelaunay, RejectsBadHulls) {
  EXPECT_TRUE(rejects(square(), {2, {0, 1, 2, 1, 3, 2}, Indices(6, -1)}, "not a closed surface"));
  EXPECT_TRUE(rejects(rows(2, {0, 0, 4, 0, 0, 4, 1, 1}), triangles({0, 1, 3, 0, 3, 2}),
                      "not convex at point 3"));
  EXPECT_TRUE(rejects(rows(2, {0, 0, 1, 0, 0, 1, 5, 0, 6, 0, 5, 1}), triangles({0, 1, 2, 3, 4, 5}),
                      "not one convex surface"));
  // A five-pointed star, whose fan goes twice around the middle.
  EXPECT_TRUE(rejects(rows(2, {0, 0, 0, 10, -6, -8, 9, 3, -9, 3, 6, -8}),
                      triangles({0, 1, 2, 0, 2, 3, 0, 3, 4, 0, 4, 5, 0, 5, 1}), "more than once"));
}

TEST(ReferenceCheckDelaunay, RejectsFullCircumspheres) {
  EXPECT_TRUE(rejects(rows(2, {0, 0, 1, 0, 0, 1, 0.9, 0.9}), triangles({0, 1, 2, 1, 3, 2}),
                      "holds point 3"));
  EXPECT_TRUE(rejects(square(), triangles({0, 1, 3, 0, 3, 2}), "holds point 2"));

  Grid points = wavy({15, 3});
  const Mesh mesh = delaunay(points);
  ASSERT_EQ(check_delaunay(points, mesh), "");
  for (std::size_t i = 0; i < points.values.size(); i += 3) points.values[i] *= 8;
  EXPECT_TRUE(rejects(points, mesh, "circumsphere"));
}

TEST(ReferenceGriddata, MatchesSciPyAtEveryScale) {
  for (const double scale : {1.0, 1e-100, 1e100}) {
    const auto run = [&](const Shape& points, const Shape& queries, GriddataMethod method) {
      return griddata(wavy(points, scale), cosines(points[0]), wavy(queries, 0.3 * scale),
                      {.method = method});
    };
    EXPECT_TRUE(matches(run({12, 2}, {3, 2}, GriddataMethod::linear),
                        {-0.4367548345382681, -0.31170553802769696, -0.755793175613597}));
    EXPECT_TRUE(matches(run({12, 3}, {3, 3}, GriddataMethod::linear),
                        {-0.22210831728436897, -0.7108646707732885, -0.5747424774504779}));
    EXPECT_TRUE(matches(run({7}, {3}, GriddataMethod::cubic),
                        {-0.2990622737230608, -0.27426890153072464, 0.24764854347053322}));
    // CloughTocher2DInterpolator with tol=1e-13.
    EXPECT_TRUE(matches(run({12, 2}, {3, 2}, GriddataMethod::cubic),
                        {-0.6243231256245443, -0.6121618939346714, -0.8689240796190392}, 1e-12));
  }
}

TEST(ReferenceGriddata, KeepsTheAxesOfQueriesAndFields) {
  const Grid fields{{4, 1, 2}, {0, 1, 1, 1, 2, 1, 3, 1}};
  const Grid result = griddata(square(), delaunay(square()), fields, {{2, 1, 2}, {0.5, 0, 1, 1}});
  EXPECT_EQ(result.shape, (Shape{2, 1, 1, 2}));
  EXPECT_TRUE(matches(result, {0.5, 1, 3, 1}));
  EXPECT_EQ(griddata(square(), cosines(4), line({0, 0})).shape, Shape{});
  EXPECT_EQ(griddata(wavy({4}), cosines(4), wavy({3, 1})).shape, (Shape{3, 1}));
  EXPECT_EQ(griddata(wavy({4, 1}), cosines(4), wavy({3, 1})).shape, Shape{3});
  EXPECT_THROW((void)griddata(square(), cosines(3), square()), InvalidArgument);
  EXPECT_THROW((void)griddata(square(), cosines(4), tetrahedron()), InvalidArgument);
}

TEST(ReferenceGriddata, FindsTheNearestPointInAnyNorm) {
  for (const double scale : {1.0, 0x1p-600, 0x1p600}) {
    const auto nearest = [&](double p, double max_distance = kInfinity) {
      return griddata(rows(2, {3 * scale, 4 * scale, 5 * scale, 0}), line({0, 1}), line({0, 0}),
                      {.method = GriddataMethod::nearest,
                       .fill_value = -1,
                       .max_distance = max_distance * scale,
                       .p = p})
          .values[0];
    };
    EXPECT_EQ((Values{nearest(1), nearest(2), nearest(3), nearest(1e4), nearest(kInfinity)}),
              (Values{1, 0, 0, 0, 0}));
    EXPECT_EQ((Values{nearest(2, 5), nearest(2, 4.999), nearest(kInfinity, 4)}),
              (Values{0, -1, 0}));
  }
}

TEST(ReferenceGriddata, InterpolatesOnALine) {
  const Grid x = line({2, 1, 0, 1});
  const Grid y = line({kNaN, 10, 4, 20});
  const Grid at = line({0.5, 1, -5e-324, kNaN});
  EXPECT_TRUE(matches(griddata(x, y, at, {.fill_value = -1}), {7, 10, -1, -1}));
  EXPECT_TRUE(matches(griddata(x, y, at, {.extrapolate = true}), {7, 10, 4, kNaN}));
  EXPECT_TRUE(matches(griddata(x, y, at, {.method = GriddataMethod::nearest}), {4, 10, 4, kNaN}));

  const GriddataOptions cubic{.method = GriddataMethod::cubic};
  EXPECT_THROW((void)griddata(x, y, at, cubic), InvalidArgument);
  const Grid cubes = rows(2, {27, 1, 0, 1, 1, kInfinity, 125, 1});
  EXPECT_TRUE(matches(griddata(line({3, 0, 1, 5}), cubes, line({2, 5}), cubic),
                      {8, kNaN, 125, kNaN}, 1e-13));
}

TEST(ReferenceGriddata, AnswersOutsideTheHullOnlyInTheBandOrOnRequest) {
  const Grid plane = line({0, 1, 2, 3});
  const Grid at = rows(2, {0.5, -2e-14, 0.5, -3e-14, 3, 0.25, kInfinity, 0});
  for (const GriddataMethod method : {GriddataMethod::linear, GriddataMethod::cubic}) {
    const auto run = [&](GriddataOptions options) {
      options.method = method;
      return griddata(square(), plane, at, options);
    };
    EXPECT_TRUE(matches(run({}), {0.5 - 4e-14, kNaN, kNaN, kNaN}));
    EXPECT_TRUE(matches(run({.simplex_tolerance = 2}), {0.5 - 4e-14, 0.5 - 6e-14, kNaN, kNaN}));
    EXPECT_TRUE(matches(run({.extrapolate = true}), {0.5 - 4e-14, 0.5, 1.5, kNaN}));
    EXPECT_TRUE(
        matches(run({.extrapolate = true, .max_distance = 1}), {0.5 - 4e-14, 0.5, kNaN, kNaN}));
  }
}

TEST(ReferenceGriddata, ConfinesAValueThatIsNotFinite) {
  const Grid at = rows(2, {0.25, 0.25, 0.5, 0.5, 0.75, 0.75, 0.5, 0, 0, 0});
  for (const GriddataMethod method : {GriddataMethod::linear, GriddataMethod::cubic}) {
    EXPECT_TRUE(matches(griddata(square(), line({0, 1, 2, kNaN}), at, {.method = method}),
                        {0.75, 1.5, kNaN, 0.5, 0}));
    // One edge is left, which fixes no gradient.
    EXPECT_TRUE(matches(griddata(square(), line({0, 1, kNaN, kNaN}), at, {.method = method}),
                        {kNaN, kNaN, kNaN, 0.5, 0}));
  }
}

TEST(ReferenceGriddata, RescalesEachAxis) {
  const Grid points = rows(3, {0, 0, 7, 1, 100, 7});
  const auto run = [&](bool rescale) {
    return griddata(points, line({0, 1}), line({1, 40, 7}),
                    {.method = GriddataMethod::nearest, .rescale = rescale});
  };
  EXPECT_TRUE(matches(run(false), {0}));
  EXPECT_TRUE(matches(run(true), {1}));
  EXPECT_THROW(
      (void)griddata(square(), delaunay(square()), cosines(4), square(), {.rescale = true}),
      InvalidArgument);
}

TEST(ReferenceClosestPoint, ReachesFacesEdgesAndVertices) {
  const ClosestPoints found = closest_point(
      tetrahedron(), delaunay(tetrahedron()),
      rows(3, {0.1, 0.2, 0.3, 0.25, 0.5, -1e200, 0.5, -3, -4, 3, 0, 0, 0, kInfinity, 0}));
  EXPECT_TRUE(
      matches(found.points, {0.1, 0.2, 0.3, 0.25, 0.5, 0, 0.5, 0, 0, 1, 0, 0, kNaN, kNaN, kNaN}));
  EXPECT_TRUE(matches(found.distances, {0, 1e200, 5, 2, kNaN}));
}

TEST(ProvenMesh, IsTheMeshOfTheDefinitionOrAnError) {
  const Grid square{{5, 2}, {0, 0, 4, 0, 4, 4, 0, 4, 1, 2}};
  const auto sorted_corners = [](Mesh mesh) {
    std::ranges::sort(mesh.simplices);
    return mesh.simplices;
  };
  EXPECT_EQ(sorted_corners(reference::proven_mesh(square)),
            sorted_corners(reference::delaunay(square)));

  Grid moved = square;
  moved.values[8] = -1;
  EXPECT_THROW(static_cast<void>(reference::proven_mesh(moved, Delaunay(cpu(), square))),
               std::logic_error);
}

}  // namespace
}  // namespace batten::reference
