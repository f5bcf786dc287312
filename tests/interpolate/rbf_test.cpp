// Radial basis functions, fitted to all the points and to each query's neighbours.
#include <algorithm>
#include <cmath>
#include <complex>
#include <memory>
#include <optional>
#include <vector>

#include <batten/interpolate/detail/rbf_steps.hpp>

#include <batten/reference/compare.hpp>
#include <batten/reference/rbf.hpp>

#include "tests/support/counting_memory.hpp"
#include "tests/support/scattered.hpp"

namespace batten::testing {
namespace {

class Rbf : public ScatteredTest {
 protected:
  /// The result's last field is held to the promise.
  void expect_as_reference(const Grid& points, Index fields, const Grid& queries,
                           RbfOptions options, const std::vector<double>& smoothing = {}) const {
    const Grid values = random_grid({points.shape[0], fields}, 1, -1, 1);
    const auto last = [&](const auto& array) {
      return values_of(download(executor(), view(array).select(1, fields - 1)));
    };
    const auto want = reference::rbf(points, last(values), queries, options, smoothing);
    if (!smoothing.empty()) options.smoothing = smoothing;
    const auto got = RbfInterpolator(executor(), points, values, options)(queries);
    EXPECT_TRUE(
        near(last(got), want.values.values,
             reference::rbf_tolerance(std::max(1.0, largest_magnitude(want.values)), want.condition)
                 .absolute));
  }
};

TEST_P(Rbf, RandomFitsAreTheReferences) {
  for (int seed = 0; seed < sweep_length(48); ++seed) {
    SCOPED_TRACE(seed);
    Random random(seed);
    const int dimensions = random.pick({1, 2, 2, 3, 4});
    RbfOptions options{.kernel = static_cast<RbfKernel>(seed % 8),
                       .smoothing = random.pick({0.0, 0.01}),
                       .epsilon = random.real(8, 20)};
    if (random.chance(0.6)) options.neighbors = random.pick({15, 16, 29, 33, 99});
    if (random.chance(0.3)) options.degree = random.pick({-1, 2});
    const Grid smoothing = random_grid({random.pick({0, 0, 41})}, seed, 0, 0.1);
    expect_as_reference(random_grid({41, dimensions}, seed), random.pick({1, 2, 9}),
                        random_grid({4, dimensions}, seed + 500, -0.1, 1.1), options,
                        smoothing.values);
  }
}

TEST_P(Rbf, TakesSystemsOfOnePointAndBeyondSharedMemory) {
  const Grid points = random_grid({180, 2}, 2);
  expect_as_reference(points, 1, random_grid({3, 2}, 3),
                      {.kernel = RbfKernel::linear, .neighbors = 1});
  expect_as_reference(points, 1, random_grid({2, 2}, 3), {.neighbors = 175});
}

TEST_P(Rbf, ReproducesAComplexPlaneOnARasterAndInManyDimensions) {
  using Complex = std::complex<double>;
  const Grid points = random_grid({25, 2}, 4);
  std::vector<Complex> plane(25);
  for (Index i = 0; i < 25; ++i) plane[i] = {points.view()(i, 0), points.view()(i, 1)};
  const std::vector x{0.25, 2.0};
  for (const std::optional<Index> neighbors : {std::optional<Index>(), {9}}) {
    const auto got = values_of(
        RbfInterpolator(executor(), points, plane, {.neighbors = neighbors})(Raster(x, x)));
    for (int i = 0; i < 4; ++i) EXPECT_LT(std::abs(got[i] - Complex(x[i / 2], x[i % 2])), 1e-10);
  }
  const Grid wide = random_grid({30, 11}, 5);
  const Grid queries = random_grid({3, 11}, 6);
  EXPECT_TRUE(
      near(values_of(RbfInterpolator(executor(), wide, wide)(queries)), queries.values, 1e-10));
}

TEST_P(Rbf, ASingularSystemNamesItsCauseAndLeavesTheOutput) {
  const Grid points =
      rows_of(2, {0, 0, 1, 0, 2, 0, 3, 0, 9, 9, 8, 9, 9, 8, 8, 9, 0, 20, 1, 20, 0, 21, 1, 22});
  const Grid values = random_grid({12}, 7);
  EXPECT_TRUE(throws<SingularSystem>([&] { RbfInterpolator(executor(), points, values); },
                                     "point 7 repeats point 5"));
  const RbfInterpolator local(executor(), points, values, {.neighbors = 4});
  std::vector<double> output(3, 5);
  EXPECT_TRUE(throws<SingularSystem>([&] { local(rows_of(2, {0, 20, 9, 9, 1, 1}), output); },
                                     "query 1 is singular, since its neighbours repeat"));
  EXPECT_TRUE(throws<SingularSystem>([&] { local(rows_of(2, {0, 20, 0, 20, 1, 1}), output); },
                                     "query 2 is singular: the matrix of monomials"));
  EXPECT_EQ(output, std::vector<double>(3, 5));
  const auto on_line = view(points).slice(0, 0, 4);
  EXPECT_TRUE(throws<SingularSystem>([&] { RbfInterpolator(executor(), on_line, on_line); },
                                     "full column rank"));
  expect_as_reference(points, 1, rows_of(2, {9, 9}), {.neighbors = 4, .smoothing = 0.1});
}

TEST_P(Rbf, RefusesBadInput) {
  const Grid points = random_grid({5, 2}, 8);
  const auto fit = [&](const RbfOptions& options) {
    return RbfInterpolator(executor(), points, points, options);
  };
  BATTEN_EXPECT_REFUSED(fit({.degree = 2}), "needs at least 6, but each fit has 5");
  BATTEN_EXPECT_REFUSED(fit({.neighbors = 2}), "needs at least 3, but each fit has 2");
  BATTEN_EXPECT_REFUSED(fit({.neighbors = 0}), "neighbors is 0");
  BATTEN_EXPECT_REFUSED(fit({.degree = -2}), "degree is -2");
  BATTEN_EXPECT_REFUSED(fit({RbfKernel::gaussian}), "epsilon must be specified");
  BATTEN_EXPECT_REFUSED(fit({.smoothing = kNan}), "smoothing must be finite");
  BATTEN_EXPECT_REFUSED(fit({.smoothing = points}), "for each point");
  BATTEN_EXPECT_REFUSED(fit({.neighbors = 4})(rows_of(2, {kNan, 0})), "query 0 is not");
  BATTEN_EXPECT_REFUSED(RbfInterpolator(executor(), list_of({0, kInf}), list_of({0, 1})),
                        "in row 1");
  BATTEN_EXPECT_REFUSED(parse_rbf_kernel("spline"), "must be one of");
}

TEST_P(Rbf, TooLargeASystemIsRefusedAtOnce) {
  if (is_emulated()) GTEST_SKIP() << "the host launcher is slow over a million points";
  const Grid points = random_grid({1'000'000}, 9);
  EXPECT_TRUE(
      throws<OutOfMemory>([&] { RbfInterpolator(executor(), points, points); }, "set neighbors"));
}

TEST_P(Rbf, ACallNeverFormsTheQueriesByThePoints) {
  const auto memory = std::make_shared<CountingMemory>(executor().memory());
  const RbfInterpolator fit(executor().with_memory(memory), random_grid({100, 2}, 10),
                            random_grid({100}, 11));
  const auto held = memory->peak = memory->held;
  EXPECT_EQ(fit(random_grid({500, 2}, 12)).size(), 500);
  EXPECT_LE(memory->peak - held, 500U * 3 * 8);
}

TEST(HalfLog, IsWithinAFewUlp) {
  Random random(13);
  for (int i = 0; i < 10000; ++i) {
    const double x = std::ldexp(random.real(0.5, 2), i % 2 == 0 ? 0 : random.integer(-1000, 1000));
    ASSERT_DOUBLE_EQ(detail::interpolate::half_log(x), std::log(x) / 2) << x;
  }
  EXPECT_TRUE(std::isfinite(detail::interpolate::half_log(0)));
}

BATTEN_ON_EVERY_BACKEND(Rbf);

}  // namespace
}  // namespace batten::testing
