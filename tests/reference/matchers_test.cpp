// Each matcher must accept an error just within its promise, and refuse one just beyond it.
#include <batten/testing.hpp>

#include <complex>
#include <vector>

#include "tests/support/backend.hpp"

namespace batten::testing {
namespace {

using namespace matchers;
using Doubles = std::vector<double>;
using ::testing::HasSubstr;
using ::testing::Not;

template <class Matcher, class Got>
std::string explain(const Got& got, const Matcher& matcher) {
  ::testing::StringMatchResultListener listener;
  ::testing::ExplainMatchResult(matcher, got, &listener);
  return listener.str();
}

/// For a matcher that wants {1, 100}.
template <class Matcher>
void expect_tolerance(const Matcher& matcher, double tolerance) {
  EXPECT_THAT((Doubles{1 + 0.9 * tolerance, 100}), matcher) << tolerance;
  EXPECT_THAT((Doubles{1 + 1.1 * tolerance, 100}), Not(matcher)) << tolerance;
}

TEST(Matchers, ApplyThePromisedTolerances) {
  const Doubles want{1, 100};
  const Doubles input{-1000, 0, 0, 0};
  const auto in_4d = view(input, {1, 4});
  expect_tolerance(matches_ndimage(want, input), 1e-9);
  expect_tolerance(matches_ndimage(want, input, ZoomOptions{.allow_float32 = true}), 2e-2);
  expect_tolerance(matches_ndimage(want, view(input, {1, 1, 1, 4}), {.order = 5}),
                   5e-13 * 3164.0625);
  expect_tolerance(matches_ndimage(want, view(input, {1, 1, 1, 4}), {.order = 5, .axes = {3}}),
                   1e-9);
  expect_tolerance(matches_ndimage(want, input, {.cval = 1e4}), 1e-9);
  expect_tolerance(matches_ndimage(want, input, {.mode = Mode::grid_constant, .cval = 1e4}), 1e-8);
  expect_tolerance(matches_ndimage(want, input, GaussianOptions{.cval = 1e4}), 1e-9);
  expect_tolerance(
      matches_ndimage(want, input, GaussianOptions{.mode = Mode::constant, .cval = 1e4}), 1e-8);
  expect_tolerance(matches_ndimage(want, input, RescaleOptions{}), 1e-8);
  expect_tolerance(matches_ndimage(want, std::vector{30000}, RescaleOptions{.unit_range = true}),
                   1e-9);
  expect_tolerance(matches_ndimage(want, input, {.like = SampleLike::itk}), 1e-5);
  expect_tolerance(matches_griddata(want, {input, input, input, input}, input), 1e-7);
  expect_tolerance(matches_adjoint(want, input), 1e-8);
  expect_tolerance(matches_griddata(want, input, input), 1e-8);
  expect_tolerance(matches_griddata(want, in_4d, input), 1e-7);
  expect_tolerance(matches_griddata(want, input, input, {GriddataMethod::natural}), 1e-7);
  expect_tolerance(matches_griddata(want, input, input, {GriddataMethod::cubic}), 1e-6);
  expect_tolerance(matches_spline(want, input), 1e-7);
  expect_tolerance(matches_rbf(want, input), 1e-5);
  expect_tolerance(matches_rbf(want, input, 1e9), 1e-3);
  expect_tolerance(matches_nufft(want, 1e-6), 2e-4);
  EXPECT_THAT((Doubles{1 + 0x1p-50, 100}), matches_distances(want));
  EXPECT_THAT((Doubles{1 + 0x1p-49, 100}), Not(matches_distances(want)));
  EXPECT_THAT((Doubles{1, 100 + 5 * 0x1p-46}), Not(matches_distances(want)));
  BATTEN_EXPECT_REFUSED(matches_rbf(want, input, HUGE_VAL), "singular");
}

TEST(Matchers, IdenticalMeansEveryBitButANans) {
  const std::vector big{(Index{1} << 60) + 1};
  EXPECT_THAT(big, is_identical_to(big));
  EXPECT_THAT(std::vector{Index{1} << 60}, Not(is_identical_to(big)));
  EXPECT_THAT(std::vector{0.0F}, Not(is_identical_to(std::vector{-0.0F})));
  EXPECT_THAT(std::vector{NAN}, is_identical_to(std::vector{-NAN}));
  EXPECT_THAT((std::vector{0, 255}), is_identical_to(Doubles{-0.0, 255}));
  EXPECT_EQ(explain(std::vector<std::uint8_t>{1, 255}, is_identical_to(Doubles{1, 300})),
            "where 1 elements differ, the first at (1): 255 in place of 300");
}

TEST(Matchers, AnIntegerMayRoundATieEitherWayOnlyFromOrder2) {
  const Doubles want{2.5};
  EXPECT_THAT(std::vector{2}, matches_ndimage(want, want, {.order = 3}));
  EXPECT_THAT(std::vector{2}, Not(matches_ndimage(want, want, {.order = 1})));
}

class MatchersOfArrays : public BackendTest {};

TEST_P(MatchersOfArrays, SayWhereTheWorstDifferenceIs) {
  const std::vector<float> pixels{0, 1, 2, 3, 4, 5};
  const Array<float> got = upload(executor(), view(pixels, {2, 3}));
  const reference::Grid want{{2, 3}, {0, 1.5, 2, 6, 4, 5}};
  EXPECT_EQ(explain(got, is_within(want, {0.1})),
            "where 2 of 6 elements differ, the first at 1; largest error 3; "
            "the worst is at (1, 0): 3 in place of 6");
  EXPECT_THAT(got, is_within(want.values, {3}));
  EXPECT_THAT(want, is_within(got, {3}));
  EXPECT_EQ(explain(got, is_identical_to(view(pixels, {3, 2}))), "whose shape is not (3, 2)");
  EXPECT_EQ(::testing::PrintToString(got), "an array of float32 with shape (2, 3)");
}

TEST_P(MatchersOfArrays, TakeComplexArrays) {
  const std::vector<std::complex<float>> waves{{3, 0}, {0, 4}};
  const auto got = upload(executor(), waves);
  const reference::ComplexVector want{{3, 0}, {0, 0}};
  EXPECT_DOUBLE_EQ(reference::relative_error(got, want), 4.0 / 3);
  EXPECT_EQ(reference::relative_error(got, got), 0);
  EXPECT_EQ(reference::compare(got, want).mismatches, 1);
  EXPECT_THAT(explain(got, matches_nufft(want, 1e-6)),
              HasSubstr("at (1): (0,4) in place of (0,0)"));
  BATTEN_EXPECT_REFUSED(reference::relative_error(got, std::vector{1}), "one length");
}

BATTEN_ON_EVERY_BACKEND(MatchersOfArrays);

}  // namespace
}  // namespace batten::testing
