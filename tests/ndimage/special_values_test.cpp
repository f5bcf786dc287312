// Non-finite and huge numbers, ties, saturation, and arrays with few or no elements.
#include <algorithm>
#include <cmath>
#include <complex>
#include <limits>
#include <vector>

#include <batten/reference/compare.hpp>
#include <batten/reference/zoom.hpp>

#include "tests/support/backend.hpp"
#include "tests/support/random.hpp"

namespace batten::testing {
namespace {

using SpecialValues = BackendTest;
using Doubles = std::vector<double>;

constexpr double kNan = std::numeric_limits<double>::quiet_NaN();
constexpr double kInfinity = std::numeric_limits<double>::infinity();
constexpr double kLargest = std::numeric_limits<double>::max();

template <class F>
void for_every_order_and_mode(F f) {
  for (int order = 0; order <= 5; ++order) {
    for (const Mode mode : kEveryMode) {
      SCOPED_TRACE("order " + std::to_string(order) + ", " + std::string(to_string(mode)));
      f(SampleOptions{.order = order, .mode = mode, .cval = -3});
    }
  }
}

TEST_P(SpecialValues, ANonFiniteCoordinateGivesCval) {
  const Doubles image = noise({4, 5});
  const Doubles at{kNan, kInfinity, -kInfinity, 1, 1, 1, 1, 1, 1, kNan, kInfinity, -kInfinity};
  for_every_order_and_mode([&](const SampleOptions& options) {
    EXPECT_EQ(
        values_of(map_coordinates(executor(), view(image, {4, 5}), view(at, {2, 6}), options)),
        Doubles(6, -3));
  });
}

TEST_P(SpecialValues, AHugeCoordinateIsSafe) {
  const Doubles level(7, -3);
  const Doubles at{3e9,  -3e9,   1e16,  -1e16,    9.3e18,   -9.3e18,
                   1e19, -1e100, 1e300, kLargest, -kLargest};
  for_every_order_and_mode([&](const SampleOptions& options) {
    EXPECT_TRUE(near(values_of(map_coordinates(executor(), level, view(at, {1, 11}), options)),
                     Doubles(11, -3)));
  });
}

TEST_P(SpecialValues, AHugeShiftOrMatrixIsSafe) {
  const Doubles level(std::size_t{18} * 17, -3);
  const auto image = view(level, {18, 17});
  for_every_order_and_mode([&](const SampleOptions& options) {
    for (const double huge : {1e19, -kLargest}) {
      EXPECT_TRUE(near(values_of(shift(executor(), image, {huge, 0.5}, options)), level));
      EXPECT_TRUE(near(values_of(affine_transform(executor(), image, {{huge, 1e-320}, 1}, options)),
                       level));
      EXPECT_TRUE(
          near(values_of(affine_transform(executor(), image, {{{huge, -huge}, {0, 1}}}, options)),
               level));
    }
  });
}

TEST_P(SpecialValues, ANanSpreadsThroughZeroWeightsAtOrder1AsInSciPy) {
  EXPECT_TRUE(near(values_of(shift(executor(), Doubles{1, 2, 3, kNan, 5}, 0, {.order = 1})),
                   {1, 2, kNan, kNan, kNan}));
  reference::Grid image{{20, 30}, noise({20, 30})};
  image.values[95] = kNan;
  image.values[400] = kInfinity;
  const SampleOptions options{.order = 1, .mode = Mode::grid_constant, .cval = kNan};
  EXPECT_TRUE(near(values_of(shift(executor(), image, {0.25, 0}, options)),
                   reference::shift(image, {0.25, 0}, options).values));
}

TEST_P(SpecialValues, ANonFiniteSampleSpoilsItsTapsAndEveryFiniteOutputIsRight) {
  const reference::Grid clean{{700, 20}, noise({700, 20})};
  const Doubles want = reference::shift(clean, 0.5, {.mode = Mode::mirror}).values;
  for (const double bad : {kNan, kInfinity}) {
    reference::Grid spoilt = clean;
    spoilt.values[100 * 20 + 10] = bad;
    const Doubles got = values_of(shift(executor(), spoilt, 0.5, {.mode = Mode::mirror}));
    for (int i = 0; i < std::ssize(got); ++i) {
      const bool touches = i / 20 >= 99 && i / 20 <= 102 && i % 20 >= 9 && i % 20 <= 12;
      ASSERT_TRUE(!std::isfinite(got[i]) || (!touches && std::abs(got[i] - want[i]) < 255e-12))
          << i;
    }
  }
}

TEST_P(SpecialValues, OutsideIsExactlyCvalAndDoesNotLeakIn) {
  const Doubles image = noise({20, 20});
  for (const double cval : {-1.0, kInfinity, 1e300}) {
    const Doubles got =
        values_of(shift(executor(), view(image, {20, 20}), {2.5, -3.5}, {.cval = cval}));
    EXPECT_EQ(std::ranges::count(got, cval), 20 * 20 - 17 * 16);
  }
}

TEST_P(SpecialValues, IntegersRoundAwayFromZeroAndSaturate) {
  const Doubles values{0.5, -0.5, 2.5, 0.49999999999999994, 1e19, -1e19, kInfinity, kNan};
  using Long = std::numeric_limits<std::int64_t>;
  EXPECT_EQ(values_of(shift<std::int8_t>(executor(), values, 0, {.order = 0})),
            (std::vector<std::int8_t>{1, -1, 3, 1, 127, -128, 127, 0}));
  EXPECT_EQ(
      values_of(zoom<std::int64_t>(executor(), values, 1)),
      (std::vector<std::int64_t>{1, -1, 3, 1, Long::max(), Long::min(), Long::max(), Long::min()}));
  EXPECT_EQ(
      values_of(zoom<std::uint64_t>(executor(), values, 1)),
      (std::vector<std::uint64_t>{1, 0, 3, 1, 10000000000000000000U, 0, ~std::uint64_t{0}, 0}));
  EXPECT_EQ(values_of(zoom<bool>(executor(), values, 1)),
            (std::vector{true, false, true, false, true, false, true, false}));
}

TEST_P(SpecialValues, TiesAtOrder1FollowSciPysOrderOfOperations) {
  const auto bytes = noise<std::uint8_t>({40, 40, 40});
  const auto check = [&](const Shape& from, const Shape& to, bool grid_mode) {
    const auto input = view(bytes.data(), from);
    const ZoomOptions options{.order = 1, .mode = Mode::nearest, .grid_mode = grid_mode};
    const auto want = reference::zoom_to(reference::real_part(input), to, options);
    const auto is_tie = [](double value) {
      return std::abs(value - std::floor(value) - 0.5) < 1e-9;
    };
    EXPECT_GT(std::ranges::count_if(want.values, is_tie), 1000);
    const auto comparison =
        reference::compare(download(zoom_to(executor(), input, to, options)), want);
    EXPECT_TRUE(comparison.ok()) << comparison;
  };
  check({101, 101}, {601, 601}, false);
  check({128, 128}, {256, 256}, true);
  check({40, 40, 40}, {60, 60, 60}, true);
}

TEST_P(SpecialValues, ACheckerboardKeepsThePromiseAtThePrefiltersGreatestGain) {
  reference::Grid board{{9, 10, 140}, {}};
  for (int i = 0; i < 9 * 10 * 140; ++i)
    board.values.push_back((i / 1400 + i / 140 + i) % 2 == 0 ? 1 : -1);
  const std::vector<float> narrow(board.values.begin(), board.values.end());
  for (int order = 2; order <= 5; ++order) {
    const auto want = reference::shift(board, 0.1, {.order = order, .mode = Mode::mirror});
    for (const bool float32 : {false, true}) {
      const auto got =
          shift<double>(executor(), view(narrow, board.shape), 0.1,
                        {.order = order, .mode = Mode::mirror, .allow_float32 = float32});
      const auto comparison = reference::compare(
          download(got), want, reference::ndimage_tolerance(1, order, 3, float32));
      EXPECT_TRUE(comparison.ok()) << "order " << order << ": " << comparison;
    }
  }
}

TEST_P(SpecialValues, AllowFloat32DoesNotOverflowFloat64Data) {
  const Doubles huge(6, 1e200);
  EXPECT_TRUE(
      near(values_of(zoom(executor(), huge, 1.5, {.mode = Mode::mirror, .allow_float32 = true})),
           Doubles(9, 1e200), 1e188));
}

TEST_P(SpecialValues, EmptyArraysWork) {
  const Doubles none;
  const Doubles some{1, 2, 3};
  EXPECT_EQ(zoom(executor(), view(none, {0, 4}), 2).shape(), (Shape{0, 8}));
  EXPECT_EQ(zoom(executor(), some, 0.1).shape(), Shape{0});
  EXPECT_EQ(spline_filter(executor(), view(none, {3, 0})).shape(), (Shape{3, 0}));
  EXPECT_EQ(map_coordinates(executor(), some, view(none, {1, 0})).shape(), Shape{0});
  for_every_order_and_mode([&](const SampleOptions& options) {
    EXPECT_EQ(values_of(map_coordinates(executor(), none, view(some, {1, 3}), options)),
              Doubles(3, -3));
    EXPECT_EQ(values_of(affine_transform(executor(), none, {.matrix = {1.0}, .output_shape = {2}},
                                         options)),
              Doubles(2, -3));
  });
}

TEST_P(SpecialValues, SplineFilterCopiesRank0) {
  const float value = 2.5F;
  EXPECT_EQ(values_of(spline_filter(executor(), view(&value, {}))), Doubles{2.5});
}

TEST_P(SpecialValues, ABroadcastInputActsLikeItsCopy) {
  const Doubles row = noise({30});
  const View<const double> repeated(row.data(), {20, 30}, {0, 1});
  const Array<double> on_device = upload(executor(), row);
  const View<const double> there(on_device.data(), {20, 30}, {0, 1}, executor().space());
  const Array<double> dense = upload(executor(), repeated);
  for (const int order : {0, 1, 3}) {
    EXPECT_TRUE(near(values_of(zoom(executor(), there, 1.3, {.order = order})),
                     values_of(zoom(executor(), dense, 1.3, {.order = order})), 255e-12));
    EXPECT_TRUE(near(values_of(rotate(executor(), there, 20, {.order = order})),
                     values_of(rotate(executor(), dense, 20, {.order = order})), 255e-12));
  }
}

BATTEN_ON_EVERY_BACKEND(SpecialValues);

}  // namespace
}  // namespace batten::testing
