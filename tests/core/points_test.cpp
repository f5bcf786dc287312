// Every call that takes points gives the same bits for each of their forms.
#include <array>
#include <complex>
#include <vector>

#include "tests/support/backend.hpp"

namespace batten::testing {
namespace {

class PointForms : public BackendTest {
 protected:
  const std::vector<std::array<double, 2>> list{{0, 0}, {2, 0.5}, {0.25, 2}, {1.5, 1.75}, {1, 1}};
  const std::vector<double> x{0, 2, 0.25, 1.5, 1};
  const std::vector<float> y{0, 0.5, 2, 1.75, 1};
  const std::vector<double> flat{0, 0, 2, 0.5, 0.25, 2, 1.5, 1.75, 1, 1};
  const View<const double> rows = view(flat, {5, 2});
  const View<const double> columns = rows.transpose({1, 0});
  const std::vector<double> values{3, 1, 4, 1, 5};
  const std::vector<double> axis{0, 1, 2};
  const std::vector<double> samples{2, 7, 1, 8, 2, 8, 1, 8, 3};
  const View<const double> image = view(samples, {3, 3});
};

TEST_P(PointForms, ScatteredData) {
  const Executor& on = executor();
  const auto check = [&](const auto& result) {
    EXPECT_TRUE(near(values_of(result), values, 1e-9));
  };
  check(griddata(on, list, values, {x, y}));
  check(griddata(on, {x, y}, values, list, {.method = GriddataMethod::cubic}));
  check(GriddataInterpolator(on, {x, y}, values)({x, y}));
  check(GriddataInterpolator(on, list, values)(list));
  check(GriddataWeights(on, {x, y}, {x, y}).apply(values));
  check(Delaunay(on, {x, y}).linear_weights({x, y}).apply(values));
  check(RbfInterpolator(on, {x, y}, values)(list));
  check(RbfInterpolator(on, list, values)({x, y}));

  Array<double> output(on, {5});
  griddata(on, {x, y}, values, {x, y}, output);
  check(output);
}

TEST_P(PointForms, MeshesAndTrees) {
  const Delaunay mesh(executor(), list);
  EXPECT_EQ(values_of(mesh.find_simplex({x, y})), values_of(mesh.find_simplex(rows)));
  EXPECT_EQ(values_of(mesh.closest_simplex({x, y}).points), flat);

  const KDTree tree(executor(), {x, y});
  const std::vector<Index> each_its_own{0, 1, 2, 3, 4};
  EXPECT_EQ(values_of(tree.query(list).indices), each_its_own);
  EXPECT_EQ(values_of(tree.query({x, y}).indices), each_its_own);
  EXPECT_EQ(values_of(tree.query_radius({x, y}, 0.0).indices), each_its_own);
  EXPECT_EQ(values_of(tree.count_within({x, y}, 9.0)), std::vector<Index>(5, 5));
}

TEST_P(PointForms, RegularGrids) {
  const Executor& on = executor();
  const auto want = values_of(interpn(on, {axis, axis}, image, rows));
  EXPECT_EQ(values_of(interpn(on, {axis, axis}, image, list)), want);
  EXPECT_EQ(values_of(interpn(on, {axis, axis}, image, {x, y})), want);
  EXPECT_EQ(values_of(RegularGridInterpolator(on, {axis, axis}, image)({x, y})), want);
  EXPECT_TRUE(near(values_of(Surface(on, {axis, axis}, image, {{1, 1}})(list)), want));
  EXPECT_EQ(values_of(interpn_adjoint(on, {axis, axis}, values, {x, y})),
            values_of(interpn_adjoint(on, {axis, axis}, values, rows)));
}

TEST_P(PointForms, Ndimage) {
  const Executor& on = executor();
  const auto want = values_of(map_coordinates(on, image, columns));
  EXPECT_EQ(values_of(map_coordinates(on, image, list)), want);
  EXPECT_EQ(values_of(map_coordinates(on, image, {x, y})), want);
  EXPECT_EQ(values_of(map_coordinates_adjoint(on, values, list, {3, 3})),
            values_of(map_coordinates_adjoint(on, values, columns, {3, 3})));
  EXPECT_EQ(values_of(map_coordinates_gradient(on, image, {x, y}, values)),
            values_of(map_coordinates_gradient(on, image, columns, values)));

  const Spline spline(on, image);
  EXPECT_EQ(values_of(spline.sample(list)), want);
  EXPECT_EQ(values_of(spline.gradient({x, y})), values_of(spline.gradient(columns)));
  EXPECT_TRUE(near(values_of(spline.sample_with_gradient(list).first), want));

  // Two points of two coordinates would be a valid table either way round.
  const std::vector<std::array<int, 2>> two{{0, 1}, {2, 0}};
  EXPECT_EQ(values_of(map_coordinates(on, image, two, {.order = 0})), (std::vector<double>{7, 1}));

  std::vector<std::array<double, 2>> slopes(5);
  map_coordinates_gradient(on, image, list, values, slopes);
  EXPECT_EQ(slopes[3][1], download(map_coordinates_gradient(on, image, columns, values))(1, 3));

  const auto items = map_coordinates(on, view(samples, {1, 3, 3}),
                                     {view(x, {1, 5}), view(y, {1, 5})}, {.batched = true});
  EXPECT_EQ(items.shape(), (Shape{1, 5}));
  EXPECT_TRUE(near(values_of(items), want));
}

TEST_P(PointForms, Nufft) {
  const Executor& on = executor();
  const std::vector<std::complex<double>> strengths(values.begin(), values.end());
  const auto want = values_of(nufft1(on, {x, y}, strengths, {4, 3}));
  EXPECT_EQ(values_of(nufft1(on, list, strengths, {4, 3})), want);
  NufftPlan<double> plan(on, {4, 3});
  plan.set_points(list);
  EXPECT_EQ(values_of(plan.type1(strengths)), want);
  EXPECT_EQ(values_of(density(on, list, {4, 3})), values_of(density(on, {x, y}, {4, 3})));
}

TEST_P(PointForms, MistakesAreNamed) {
  const std::vector<std::complex<double>> complex(5);
  BATTEN_EXPECT_REFUSED(Delaunay(executor(), {x, axis}), "the shapes (5) and (3)");
  BATTEN_EXPECT_REFUSED(KDTree(executor(), {x, complex}), "complex128, but must be real");
  BATTEN_EXPECT_REFUSED(griddata(executor(), list, values, {x, y, y}), "points' 2 dimensions");
  BATTEN_EXPECT_REFUSED(Surface(executor(), {axis}, image), "a Surface takes 2");
  BATTEN_EXPECT_REFUSED(interpn(executor(), list, image, list), "axes are a list of points");
  BATTEN_EXPECT_REFUSED(griddata(executor(), list, values, Raster(list)),
                        "axes are a list of points");
}

BATTEN_ON_EVERY_BACKEND(PointForms);

}  // namespace
}  // namespace batten::testing
