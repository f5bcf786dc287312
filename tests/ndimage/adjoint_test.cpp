// What random_test.cpp does not reach of the adjoints: their public forms, and the weak spots of
// sums in fixed point.
#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>
#include <vector>

#include <batten/reference/derivatives.hpp>
#include <batten/reference/filter.hpp>
#include <batten/reference/physical.hpp>
#include <batten/reference/warp.hpp>
#include <batten/reference/zoom.hpp>

#include "tests/ndimage/float_warp.hpp"
#include "tests/support/backend.hpp"
#include "tests/support/grids.hpp"

namespace batten::testing {
namespace {

using reference::Grid;

constexpr double kNan = std::numeric_limits<double>::quiet_NaN();

/// A cube's indices, moved by smooth waves.
Grid wavy_points(Index side) {
  return reference::detail::tabulate({3, side, side, side}, [](const Shape& at) {
    const auto axis = static_cast<int>(at[0]);
    return static_cast<double>(at[1 + axis]) +
           3 * std::sin(static_cast<double>(at[1 + (axis + 1) % 3]) / 10);
  });
}

class Adjoints : public BackendTest {
 protected:
  template <class Linear>
  static void expect_transpose(const Array<double>& got, Linear linear, const Grid& values) {
    EXPECT_TRUE(
        near(values_of(got), reference::adjoint(linear, values, got.shape()).values, 1e-11));
  }

  /// sum(forward(x) * y) is sum(x * adjoint(y)), to the promise of each element of the adjoint.
  void expect_dot_products_agree(Index side, const Grid& points,
                                 const SampleOptions& options) const {
    const Shape shape{side, side, side};
    const Array<float> x = zoom<float>(executor(), random_grid(shape, -1, 1, 1).view(), 1);
    const Array<float> y = zoom<float>(executor(), random_grid(shape, -1, 1, 2).view(), 1);
    const Array<double> at = upload(executor(), points.view());
    SampleOptions precise = options;
    precise.allow_float32 = false;
    const Grid there = grid_of(map_coordinates<double>(executor(), x, at, precise));
    const Grid back = grid_of(map_coordinates_adjoint<double>(executor(), y, at, shape, options));
    const double each =
        (options.allow_float32 ? 2e-5 : 1e-11) * std::max(1.0, largest_magnitude(back));
    const auto reached =
        std::ranges::count_if(back.values, [&](double v) { return std::abs(v) > each; });
    EXPECT_NEAR(dot(there, grid_of(y)), dot(grid_of(x), back),
                each * std::sqrt(static_cast<double>(reached)))
        << "order " << options.order << ", float32 " << options.allow_float32;
    EXPECT_EQ(values_of(map_coordinates_adjoint<double>(executor(), y, at, shape, options)),
              back.values);
  }

  /// Short sweeps also take a smaller cube on a GPU, so that racecheck can finish.
  [[nodiscard]] Index side() const {
    if (!executor().is_cuda()) return 40;
    return is_emulated() ? 10 : std::clamp(sweep_length(256), 40, 256);
  }
};

TEST_P(Adjoints, OfSeparableCallsAreTheReferencesTransposes) {
  const Grid values = random_grid({6, 5}, -1, 1);
  const auto v = values.view();
  expect_transpose(
      spline_filter_adjoint(executor(), v),
      [](const Grid& x) { return reference::spline_filter(x); }, values);
  expect_transpose(
      spline_filter1d_adjoint(executor(), v, 0, {.order = 5}),
      [](const Grid& x) { return reference::spline_filter1d(x, 0, {.order = 5}); }, values);
  expect_transpose(
      zoom_adjoint(executor(), v, {1.5, 0.7}, {4, 7}),
      [](const Grid& x) { return reference::zoom(x, {1.5, 0.7}); }, values);
  expect_transpose(
      zoom_to_adjoint(executor(), v, {3, 9}, {.mode = Mode::nearest, .grid_mode = true}),
      [](const Grid& x) {
        return reference::zoom_to(x, {6, 5}, {.mode = Mode::nearest, .grid_mode = true});
      },
      values);
  expect_transpose(
      shift_adjoint(executor(), v, {0.3, -1.6}, {.cval = 7}),
      [](const Grid& x) { return reference::shift(x, {0.3, -1.6}); }, values);
  const Grid shifts = random_grid({6}, -2, 2);
  expect_transpose(
      shift_adjoint(executor(), v, shifts.view(), {.batched = true}),
      [&](const Grid& x) { return reference::shift(x, shifts, {.batched = true}); }, values);
}

TEST_P(Adjoints, OfGathersAreTheReferencesTransposes) {
  const Grid values = random_grid({6, 5}, -1, 1);
  const auto v = values.view();
  const Grid table = random_grid({2, 6, 5}, -1, 4);
  const AffineMap affine{{{0.7, 0.2}, {-0.1, 0.9}}, {0.3, 0.1}, {6, 5}};
  const ProjectiveMap tilt{{{0.7, 0.2, 0}, {-0.1, 0.9, 0.4}, {0.01, 0.02, 1}}, {6, 5}};
  const Placement from{.spacing = {2, 1.5}, .origin = -0.25};
  expect_transpose(
      rotate_adjoint(executor(), v, 80, {4, 5}),
      [](const Grid& x) { return reference::rotate(x, 80); }, values);
  expect_transpose(
      affine_transform_adjoint(executor(), v, affine, {4, 7}),
      [&](const Grid& x) { return reference::affine_transform(x, affine); }, values);
  expect_transpose(
      projective_transform_adjoint(executor(), v, tilt, {4, 7}),
      [&](const Grid& x) { return reference::projective_transform(x, tilt); }, values);
  expect_transpose(
      map_coordinates_adjoint(executor(), v, table.view(), {4, 7}),
      [&](const Grid& x) { return reference::map_coordinates(x, table); }, values);
  expect_transpose(
      resample_adjoint(executor(), v, from, {}, {4, 7}),
      [&](const Grid& x) { return reference::resample(x, from, {}, {6, 5}); }, values);
  expect_transpose(
      warp_adjoint(executor(), v, table.view(), from, {}, {4, 7}),
      [&](const Grid& x) { return reference::warp(x, table, from, {}); }, values);
}

TEST_P(Adjoints, PassTheDotProductTestOnASmoothField) {
  const Grid points = wavy_points(side());
  for (const int order : {1, 3}) {
    for (const bool float32 : {false, true})
      expect_dot_products_agree(side(), points,
                                {.order = order, .mode = Mode::mirror, .allow_float32 = float32});
  }
}

TEST_P(Adjoints, PassTheDotProductTestOnScatteredPoints) {
  const Grid points = random_grid({3, side(), side(), side()}, -2, static_cast<double>(side()));
  expect_dot_products_agree(side(), points, {.order = 1, .allow_float32 = true});
  expect_dot_products_agree(side(), points, {.order = 2, .mode = Mode::grid_constant});
}

TEST_P(Adjoints, PassTheDotProductTestWithAllPointsOnOneSpot) {
  const Grid points = random_grid({3, side(), side(), side()}, 4.3, 4.3);
  for (const int order : {0, 1, 3}) {
    for (const bool float32 : {false, true})
      expect_dot_products_agree(side(), points, {.order = order, .allow_float32 = float32});
  }
}

/// A GPU has kernels of its own for these, whose tiles take several points from each thread.
TEST_P(Adjoints, OfLinearFloatWarpsAreNearThoseInFloat64) {
  for (const Shape& points : {Shape{41, 18, 23}, Shape{150, 117}}) {
    for (const Index channels : {1, 2}) {
      const FloatWarp warp(executor(), points, channels);
      Grid noise = random_grid(warp.shape, -1, 1);
      noise.values[noise.values.size() / 2] = kNan;
      const Array<float> values = zoom<float>(executor(), noise.view(), 1);
      const auto in = [&](bool float32) {
        const SampleOptions options = warp.options(float32);
        return std::pair(values_of(map_coordinates_adjoint<double>(
                             executor(), values, warp.coordinates, warp.shape, options)),
                         values_of(warp_adjoint<double>(executor(), values, warp.displacement, {},
                                                        {}, warp.shape, options)));
      };
      const auto [mapped, displaced] = in(true);
      const auto [exactly_mapped, exactly_displaced] = in(false);
      EXPECT_TRUE(near(mapped, exactly_mapped, 2e-5));
      EXPECT_TRUE(near(displaced, exactly_displaced, 2e-5));
    }
  }
}

/// Equal terms round alike, and the largest fill every bit that a tile or a word has to spare.
TEST_P(Adjoints, SumEqualValuesOnOneSampleWithoutOverflowOrDrift) {
  const Index count = side() * side() * side();
  const float largest = std::nextafter(2.0F, 0.0F);
  const float spot = 2;
  const View<const float> points(&spot, {2, count}, {0, 0});
  for (const float value : {largest, -largest, 0.1F}) {
    for (const bool float32 : {false, true}) {
      const auto sums =
          map_coordinates_adjoint<double>(executor(), View<const float>(&value, {count}, {0}),
                                          points, {4, 4}, {.order = 1, .allow_float32 = float32});
      const double want = static_cast<double>(count) * value;
      EXPECT_NEAR(values_of(sums)[10], want, (float32 ? 1e-7 : 1e-14) * std::abs(want));
    }
  }
}

TEST_P(Adjoints, KeepManyTinyValuesBesideALargeOne) {
  const Index count = side() * side() * side();
  std::vector<double> values(count, 1e-14);
  std::vector<double> points(count, 0);
  values[0] = 1;
  points[0] = 1;
  const auto sums =
      map_coordinates_adjoint(executor(), values, view(points, {1, count}), {2}, {.order = 1});
  EXPECT_TRUE(near(values_of(sums), {static_cast<double>(count - 1) * 1e-14, 1}, 1e-15));
}

TEST_P(Adjoints, ScaleEachItemAndChannelApart) {
  const std::vector<int> exponents{0, -1000, 1000, -40};
  const Grid one = random_grid({7, 9}, -1, 1);
  const Grid points = random_grid({2, 7, 9}, -1, 5);
  const SampleOptions options{.order = 1, .axes = {-2, -1}};
  const auto want =
      values_of(map_coordinates_adjoint(executor(), one.view(), points.view(), {5, 6}, options));
  std::vector<double> values;
  for (const int exponent : exponents) {
    for (const double value : one.values) values.push_back(std::ldexp(value, exponent));
  }
  const View<const double> each(points.values.data(), {2, 2, 7, 9}, {0, 63, 9, 1});
  const auto got =
      values_of(map_coordinates_adjoint(executor(), view(values, {2, 2, 7, 9}), each, {2, 2, 5, 6},
                                        {.order = 1, .axes = {2, 3}, .batched = true}));
  for (std::size_t i = 0; i < got.size(); ++i)
    EXPECT_NEAR(std::ldexp(got[i], -exponents[i / want.size()]), want[i % want.size()], 1e-15);
}

TEST_P(Adjoints, KeepSubnormalValues) {
  const double least = std::numeric_limits<double>::denorm_min();
  const std::vector<double> values{4 * least, 8 * least};
  const std::vector<double> points{0.5, 1};
  EXPECT_EQ(values_of(map_coordinates_adjoint(executor(), values, view(points, {1, 2}), {2},
                                              {.order = 1})),
            (std::vector{2 * least, 10 * least}));
}

TEST_P(Adjoints, HoldTheGainOfAnyKeysParameter) {
  const Grid values = random_grid({40}, 1, 2);
  const Grid points = random_grid({2, 40}, 1.4, 1.6);
  const SampleOptions options{.keys = -3e4};
  const Grid want = reference::adjoint(
      [&](const Grid& x) { return reference::map_coordinates(x, points, options); }, values,
      {4, 4});
  EXPECT_TRUE(near(
      values_of(map_coordinates_adjoint(executor(), values.view(), points.view(), {4, 4}, options)),
      want.values, 1e-11 * largest_magnitude(want)));
}

TEST_P(Adjoints, SpoilOnlyWhatAValueThatIsNotFiniteReaches) {
  const std::vector<double> points{0.5, 2.5, 2.25, -9, 5, 0, 0, 0, 0, 0};
  for (const float bad :
       {std::numeric_limits<float>::quiet_NaN(), -std::numeric_limits<float>::infinity()}) {
    for (const bool float32 : {false, true}) {
      const std::vector<float> values{2, bad, 1, bad, 3};
      const auto sums = map_coordinates_adjoint<double>(
          executor(), values, view(points, {2, 5}), {6, 1}, {.order = 1, .allow_float32 = float32});
      EXPECT_TRUE(near(values_of(sums), {1, 1, kNan, kNan, 0, 3}));
    }
  }
  Grid rows = random_grid({64, 8}, 0, 1);
  rows.values[3] = kNan;
  const auto zoomed = values_of(zoom_to_adjoint(executor(), rows.view(), {64, 4}, {.axes = {1}}));
  EXPECT_TRUE(std::isnan(zoomed[1]) && std::isfinite(zoomed[4]));
}

TEST_P(Adjoints, OfNoValuesAreZero) {
  const View<const double> none(nullptr, {0});
  EXPECT_EQ(values_of(map_coordinates_adjoint(executor(), none, View<const double>(nullptr, {1, 0}),
                                              {3})),
            (std::vector{0.0, 0.0, 0.0}));
  EXPECT_EQ(values_of(zoom_to_adjoint(executor(), none, {2})), (std::vector{0.0, 0.0}));
  EXPECT_EQ(zoom_to_adjoint(executor(), std::vector{1.0, 2.0}, {0}).size(), 0);
}

TEST_P(Adjoints, MayOverwriteTheirValuesOrCoordinates) {
  const Grid values = random_grid({1, 40}, 0, 39);
  for (const int order : {1, 3}) {
    const SampleOptions options{.order = order};
    const auto want =
        values_of(map_coordinates_adjoint(executor(), values.values, values.view(), {40}, options));
    Array<double> both = upload(executor(), values.view());
    const View<double> line = both.view().select(0, 0);
    map_coordinates_adjoint(executor(), line, both, line, options);
    EXPECT_EQ(values_of(both), want);
  }
}

TEST_P(Adjoints, RefuseArraysThatDoNotFit) {
  const Grid values = random_grid({6, 5}, -1, 1);
  BATTEN_EXPECT_REFUSED(zoom_adjoint(executor(), values.view(), 2, {4, 4}),
                        "values has shape (6, 5), but an input of shape (4, 4) gives shape (8, 8)");
  BATTEN_EXPECT_REFUSED(map_coordinates_adjoint(executor(), values.view(), values.view(), {4, 4}),
                        "coordinates has shape (6, 5)");
  BATTEN_EXPECT_REFUSED(shift_adjoint<std::complex<double>>(executor(), values.view(), 1),
                        "both must be real or both complex");
}

BATTEN_ON_EVERY_BACKEND(Adjoints);

TEST(AdjointsOnThreads, GiveTheSameBitsForAnyCount) {
  const Shape shape{30, 30, 30};
  const Grid values = random_grid(shape, -1, 1);
  for (const Grid& points : {wavy_points(30), random_grid({3, 30, 30, 30}, -40, 70)}) {
    for (const Mode mode : {Mode::grid_wrap, Mode::nearest}) {
      const auto on = [&](int threads) {
        return values_of(map_coordinates_adjoint(cpu(threads), values.view(), points.view(), shape,
                                                 {.order = 2, .mode = mode}));
      };
      const auto want = on(1);
      EXPECT_EQ(on(2), want);
      EXPECT_EQ(on(7), want);
    }
  }
}

}  // namespace
}  // namespace batten::testing
