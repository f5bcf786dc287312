// The typed call forms, and the promises that relate one call to another.
#include <complex>
#include <numeric>
#include <span>
#include <stdexcept>
#include <thread>
#include <type_traits>
#include <vector>

#include "tests/support/backend.hpp"
#include "tests/support/random.hpp"

namespace batten::testing {
namespace {

using Api = BackendTest;
using Doubles = std::vector<double>;

TEST(Shapes, ZoomRoundsHalvesToEven) {
  EXPECT_EQ(zoom_shape({1, 3, 5, 7}, 0.5), (Shape{0, 2, 2, 4}));
  EXPECT_EQ(zoom_shape({208, 208, 224, 21}, {0.97212501, 1.37501857, 1.15326139, 1}),
            (Shape{202, 286, 258, 21}));
  EXPECT_EQ(zoom_shape({10, 20, 3}, {2, 3}, {.axes = {1, 0}}), (Shape{30, 40, 3}));
}

TEST(Shapes, RotateHoldsTheTurnedInput) {
  EXPECT_EQ(rotate_shape({10, 20, 3}, 90), (Shape{20, 10, 3}));
  EXPECT_EQ(rotate_shape({10, 20, 3}, 30), (Shape{19, 22, 3}));
  EXPECT_EQ(rotate_shape({10, 20, 3}, 30, {.reshape = false}), (Shape{10, 20, 3}));
}

TEST(Modes, NamesRoundTrip) {
  for (const Mode mode : kEveryMode) EXPECT_EQ(parse_mode(to_string(mode)), mode);
  EXPECT_EQ(parse_mode("grid-wrap"), Mode::grid_wrap);
}

TEST_P(Api, ResultsHaveSciPysTypesUnlessAskedOtherwise) {
  const std::vector<std::uint8_t> bytes{1, 2, 3};
  const std::vector<std::complex<float>> waves{{1, 2}, {3, 4}};
  static_assert(std::is_same_v<decltype(zoom(executor(), bytes, 2)), Array<std::uint8_t>>);
  static_assert(std::is_same_v<decltype(spline_filter(executor(), bytes)), Array<double>>);
  static_assert(
      std::is_same_v<decltype(spline_filter(executor(), waves)), Array<std::complex<double>>>);
  const Array<Half> halves = zoom_to<Half>(executor(), bytes, {5}, {.order = 1});
  EXPECT_EQ(halves.space(), executor().space());
  EXPECT_EQ(static_cast<float>(values_of(halves)[1]), 1.5F);
  EXPECT_EQ(values_of(shift(executor(), waves, 0.5, {.order = 1, .cval = {7, 8}})),
            (std::vector<std::complex<float>>{{7, 8}, {2, 3}}));
}

TEST_P(Api, PointsTakeThePlaceOfTheInterpolatedAxes) {
  const Doubles values = noise({2, 5, 6, 3});
  const auto input = view(values, {2, 5, 6, 3});
  const auto shape_for = [&](const Shape& coordinates, const Axes& axes) {
    return map_coordinates(executor(), input, view(values.data(), coordinates), {.axes = axes})
        .shape();
  };
  EXPECT_EQ(shape_for({2, 7}, {1, 2}), (Shape{2, 7, 3}));
  EXPECT_EQ(shape_for({2, 7, 4}, {3, 1}), (Shape{2, 4, 6, 7}));
  EXPECT_EQ(shape_for({1, 7, 4}, {2}), (Shape{2, 5, 7, 4, 3}));
}

TEST_P(Api, AHomogeneousMatrixReplacesTheOffset) {
  const Doubles values = noise({6, 7});
  const auto transform = [&](const AffineMap& map) {
    return values_of(affine_transform(executor(), view(values, {6, 7}), map));
  };
  const Doubles want = transform({{{0.9, 0.1}, {-0.2, 1}}, {1, 2}});
  EXPECT_EQ(transform({{{0.9, 0.1, 1}, {-0.2, 1, 2}}, 50}), want);
  EXPECT_EQ(transform({{{0.9, 0.1, 1}, {-0.2, 1, 2}, {0, 0, 1}}}), want);
}

TEST_P(Api, ASplineOwnsItsDataAndEqualsTheDirectCall) {
  const Doubles values = noise({9, 11});
  Doubles at = noise({2, 50}, 1);
  for (double& x : at) x = x / 6 - 16;
  for (int order = 0; order <= 5; ++order) {
    for (const Mode mode : kEveryMode) {
      const SampleOptions options{.order = order, .mode = mode, .cval = 4};
      Array<double> input = upload(executor(), view(values, {9, 11}));
      const Spline spline(executor(), input, options);
      const Doubles want =
          values_of(map_coordinates(executor(), input, view(at, {2, 50}), options));
      copy(executor(), input.view().flip(0), input);
      EXPECT_EQ(values_of(spline.sample(view(at, {2, 50}))), want) << order << to_string(mode);
    }
  }
}

TEST_P(Api, AnOutputMayOverlapTheInputs) {
  const Doubles values = noise({2, 40, 40});
  const auto check = [&](auto call) {
    Array<double> shared = upload(executor(), view(values, {2, 40, 40}));
    Array<double> apart(executor(), shared.shape());
    call(shared.view(), apart.view().flip(1));
    call(shared.view(), shared.view().flip(1));
    EXPECT_EQ(values_of(shared), values_of(apart));
  };
  for (const int order : {0, 1, 3}) {
    check([&](auto in, auto out) { shift(executor(), in, {0.1, 1, 2.5}, out, {.order = order}); });
    check([&](auto in, auto out) {
      rotate(executor(), in, 10, out,
             {.order = order, .prefilter = false, .reshape = false, .axes = {1, 2}});
    });
    check([&](auto in, auto out) { spline_filter1d(executor(), in, 1, out, {.order = order}); });
    check([&](auto in, auto out) {
      map_coordinates(executor(), in, in, out,
                      {.order = order, .mode = Mode::mirror, .axes = {1, 2}});
    });
  }
}

TEST_P(Api, AMappingSeesEachPointOnceInOrderAcrossBlocks) {
  const Shape points{3, 270001};
  const Doubles ramp{0, 1};
  Index next = 0;
  bool in_order = true;
  const auto mapping = [&](std::span<const Index> index, std::span<double> position) {
    in_order = in_order && index[0] * points[1] + index[1] == next;
    position[0] = static_cast<double>(next++) * 0x1p-20;
  };
  const Doubles got =
      values_of(geometric_transform(executor(), ramp, mapping, points, {.order = 1}));
  EXPECT_TRUE(in_order);
  ASSERT_EQ(next, element_count(points));
  for (Index i = 0; i < next; ++i) ASSERT_EQ(got[i], static_cast<double>(i) * 0x1p-20);
}

TEST_P(Api, AMappingsExceptionReachesTheCaller) {
  const auto mapping = [](std::span<const Index>, std::span<double>) {
    throw std::range_error("mine");
  };
  EXPECT_TRUE(throws<std::range_error>(
      [&] { return geometric_transform(executor(), Doubles{1, 2}, mapping, {4}); }, "mine"));
}

Doubles several_results(const Executor& executor) {
  const Doubles values = noise({20, 30, 40});
  const auto input = view(values, {20, 30, 40});
  Doubles all;
  for (const Doubles& one :
       {values_of(spline_filter(executor, input)), values_of(zoom(executor, input, 1.2)),
        values_of(zoom(executor, input, 1.2, {.order = 1})),
        values_of(rotate(executor, input, 25))}) {
    all.insert(all.end(), one.begin(), one.end());
  }
  return all;
}

TEST_P(Api, ConcurrentCallersGetTheSameBits) {
  std::vector<Doubles> results(3);
  {
    std::vector<std::jthread> callers;
    callers.reserve(results.size());
    for (Doubles& result : results)
      callers.emplace_back([&] { result = several_results(executor()); });
  }
  for (const Doubles& result : results) EXPECT_TRUE(result == several_results(executor()));
}

TEST(Threads, TheirNumberDoesNotChangeTheBits) {
  EXPECT_TRUE(several_results(cpu(1)) == several_results(cpu(7)));
}

BATTEN_ON_EVERY_BACKEND(Api);

}  // namespace
}  // namespace batten::testing
