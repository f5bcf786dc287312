// The transposes of scattered weights and of regular grids.
#include <complex>
#include <limits>
#include <vector>

#include <batten/reference/derivatives.hpp>
#include <batten/reference/griddata.hpp>
#include <batten/reference/regular_grid.hpp>

#include "tests/support/backend.hpp"
#include "tests/support/grids.hpp"

namespace batten::testing {
namespace {

using reference::Grid;

constexpr double kNan = std::numeric_limits<double>::quiet_NaN();

using InterpolationAdjoints = BackendTest;

TEST_P(InterpolationAdjoints, OfWeightsAreTheReferencesTranspose) {
  for (const Index dimensions : {2, 3}) {
    for (const GriddataMethod method : {GriddataMethod::linear, GriddataMethod::nearest}) {
      const Grid points = random_grid({10, dimensions}, 0, 1);
      const Grid queries = random_grid({40, dimensions}, 0, 1, 1);
      const Grid values = random_grid({40}, -1, 1, 2);
      const GriddataOptions options{.method = method, .fill_value = 0};
      const Grid want = reference::adjoint(
          [&](const Grid& x) { return reference::griddata(points, x, queries, options); }, values,
          {10});
      const GriddataWeights weights(executor(), points.view(), queries.view(), {.method = method});
      EXPECT_TRUE(near(values_of(weights.adjoint(values.view())), want.values, 1e-11));
    }
  }
}

TEST_P(InterpolationAdjoints, OfWeightsScaleEachFieldApartAndSpoilOnlyWhatIsReached) {
  const std::vector<double> points{0, 1, 2, 3};
  const std::vector<double> queries{0.25, 9, 3, 0.5};
  const GriddataWeights weights(executor(), points, queries);
  const std::vector<std::complex<double>> values{
      {4e-300, 4e300}, {kNan, kNan}, {kNan, 1e300}, {2e-300, 0}};
  const auto sums = download(weights.adjoint(values));
  Grid real = reference::real_part(sums);
  Grid imaginary = reference::imag_part(sums);
  for (double& value : real.values) value *= 1e300;
  for (double& value : imaginary.values) value *= 1e-300;
  EXPECT_TRUE(near(real.values, {4, 2, 0, kNan}));
  EXPECT_TRUE(near(imaginary.values, {3, 1, 0, 1}));
  BATTEN_EXPECT_REFUSED(weights.adjoint(std::vector{1.0}), "must start with the queries' shape");
}

TEST_P(InterpolationAdjoints, OfAGridAreTheReferencesTranspose) {
  const std::vector<std::vector<double>> axes{{0, 0.5, 2}, {3, 1, 0.5, -1}, {1}};
  Grid queries = random_grid({30, 3}, -1.5, 3.5);
  for (std::size_t i = 2; i < queries.values.size(); i += 3) queries.values[i] = 1;
  const Grid values = random_grid({30}, -1, 1, 1);
  constexpr auto kNearest = RegularGridMethod::nearest;
  for (const RegularGridOptions& options : std::vector<RegularGridOptions>{
           {.bounds_error = false, .fill_value = 0},
           {.bounds_error = false, .fill_value = {}},
           {.bounds_error = false, .fill_value = 0, .derivatives = {0, 1, 0}},
           {.method = kNearest, .bounds_error = false, .fill_value = 0},
           {.method = kNearest, .bounds_error = false, .fill_value = {}}}) {
    const Grid want = reference::adjoint(
        [&](const Grid& x) { return reference::interpn(axes, x, queries, options); }, values,
        {3, 4, 1});
    const auto got = interpn_adjoint(executor(), {axes[0], axes[1], axes[2]}, values.view(),
                                     queries.view(), options);
    EXPECT_EQ(got.shape(), want.shape);
    EXPECT_TRUE(near(values_of(got), want.values, 1e-11));
  }
}

TEST_P(InterpolationAdjoints, OfAGridPassTheDotProductTestWithFieldsAndCrowdedQueries) {
  const Index count = is_emulated() ? 300 : 1 << 18;
  const std::vector<double> rows{4, 2, 1};
  const std::vector<double> columns{0, 1};
  const Grid queries = random_grid({count / 3, 3, 2}, 1, 1);
  const Grid x = random_grid({3, 2, 5}, -1, 1);
  const Grid y = random_grid({count / 3, 3, 5}, 0, 1);
  const Grid there = grid_of(interpn(executor(), {rows, columns}, x.view(), queries.view()));
  const Grid back = grid_of(interpn_adjoint(executor(), {rows, columns}, y.view(), queries.view()));
  EXPECT_NEAR(dot(there, y), dot(x, back), 1e-13 * largest_magnitude(back));
}

TEST_P(InterpolationAdjoints, OfAGridRefuseWhatInterpnDoesAndOtherMethods) {
  const std::vector<double> axis{0, 1, 2, 3};
  const std::vector<double> values{1};
  const Grid outside{{1, 1}, {7}};
  BATTEN_EXPECT_REFUSED(interpn_adjoint(executor(), {axis}, values, outside.view()),
                        "out of bounds");
  BATTEN_EXPECT_REFUSED(
      interpn_adjoint(executor(), {axis}, values, outside.view(), {RegularGridMethod::cubic}),
      "only the linear and nearest methods");
}

BATTEN_ON_EVERY_BACKEND(InterpolationAdjoints);

}  // namespace
}  // namespace batten::testing
