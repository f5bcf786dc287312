// The Gaussian filter and scikit-image's resizes, which are all tables of taps along lines.
#include <cmath>
#include <functional>
#include <limits>
#include <numeric>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include <batten/core/detail/message.hpp>
#include <batten/reference/derivatives.hpp>
#include <batten/reference/gaussian.hpp>
#include <batten/reference/rescale.hpp>

#include "tests/support/backend.hpp"
#include "tests/support/grids.hpp"
#include "tests/support/test_array.hpp"

namespace batten::testing {
namespace {

using detail::AnyView;
using detail::ElementType;
using detail::ndimage::Task;
using reference::Grid;

constexpr double kNan = std::numeric_limits<double>::quiet_NaN();

/// A random call: the library's, the reference's, and the reference's with neither cval nor a clip.
struct Call {
  std::function<void(const Executor&, const AnyView&, const AnyView&, const Task&)> run;
  std::function<Grid(const Grid&)> want;
  std::function<Grid(const Grid&)> linear;
  bool float32;
};

Shape random_shape(Random& random) {
  const int rank = random.pick({1, 2, 2, 3, 3, 3, 4});
  Index room = 6000;
  Shape shape = Shape::filled(rank, 1);
  for (const int axis : random.permutation(rank)) {
    shape[axis] = std::min(room, random.integer<Index>(1, random.pick<Index>({4, 20, 70, 1200})));
    room /= shape[axis];
  }
  return shape;
}

Axes random_axes(Random& random, int rank, int most) {
  Axes axes;
  for (const int axis : random.permutation(rank)) {
    if (axes.empty() || (axes.size() < most && random.chance(0.8))) axes.push_back(axis);
  }
  return axes;
}

Shape random_extents(Random& random, const Shape& shape, const Axes& axes) {
  Shape extents;
  for (const int axis : axes) {
    const double factor = random.pick({1.0, 0.5, 0.04, random.real(0.1, 1), random.real(1, 2)});
    extents.push_back(std::max<Index>(1, std::llround(factor * static_cast<double>(shape[axis]))));
  }
  return extents;
}

Call random_gaussian(Random& random, const Shape& shape) {
  GaussianOptions options{.cval = random.pick({0.0, 7.5}),
                          .truncate = random.pick({4.0, 1.5}),
                          .allow_float32 = random.chance(0.3),
                          .axes = random_axes(random, shape.size(), kMaxRank)};
  PerAxis<double> sigma;
  for (int i = 0; i < options.axes.size(); ++i) {
    sigma.push_back(random.pick({0.0, 0.7, 1.3, 1.3, 4.0, 25.0}));
    options.order.push_back(random.pick({0, 0, 0, 0, 1, 2}));
    options.radius.push_back(random.chance(0.2) ? std::optional(random.integer<Index>(0, 9))
                                                : std::nullopt);
    options.axis_modes.push_back(
        random.pick({Mode::constant, Mode::nearest, Mode::mirror, Mode::reflect, Mode::wrap}));
  }
  GaussianOptions linear = options;
  linear.cval = 0;
  return {[=](const Executor& on, const AnyView& from, const AnyView& to, const Task& task) {
            detail::ndimage::gaussian_filter(on, from, sigma, to, options, task);
          },
          [=](const Grid& x) { return reference::gaussian_filter(x, sigma, options); },
          [=](const Grid& x) { return reference::gaussian_filter(x, sigma, linear); },
          options.allow_float32};
}

Call random_rescale(Random& random, const Shape& shape) {
  RescaleOptions options{
      .order = random.pick({0, 1, 1, 1, 2, 3, 5}),
      .mode = random.pick({Mode::constant, Mode::nearest, Mode::mirror, Mode::reflect, Mode::wrap}),
      .cval = random.pick({0.0, 50.0, 300.0}),
      .clip = random.chance(0.7),
      .anti_aliasing = random.chance(0.85),
      .allow_float32 = random.chance(0.3)};
  options.axes = random_axes(random, shape.size(), options.order > 1 ? 2 : kMaxRank);
  if (random.chance(0.2)) options.sigma = random.real(0, 3);
  if (options.mode == Mode::mirror && random.chance(0.5)) options.smoothing_mode = Mode::reflect;
  // Where a result only just reaches cval, rounding decides how it is clipped.
  if (options.mode == Mode::constant && options.order > 1) options.cval = 50;
  const Shape extents = random_extents(random, shape, options.axes);
  RescaleOptions linear = options;
  linear.cval = 0;
  linear.clip = false;
  return {[=](const Executor& on, const AnyView& from, const AnyView& to, const Task& task) {
            detail::ndimage::rescale_to(on, from, to, options, task);
          },
          [=](const Grid& x) { return reference::rescale_to(x, extents, options); },
          [=](const Grid& x) { return reference::rescale_to(x, extents, linear); },
          options.allow_float32};
}

Call random_local_mean(Random& random, const Shape& shape) {
  const LocalMeanOptions options{.grid_mode = random.chance(0.6),
                                 .allow_float32 = random.chance(0.3),
                                 .axes = random_axes(random, shape.size(), kMaxRank)};
  const Shape extents = random_extents(random, shape, options.axes);
  const auto want = [=](const Grid& x) { return reference::local_mean_to(x, extents, options); };
  return {[=](const Executor& on, const AnyView& from, const AnyView& to, const Task& task) {
            detail::ndimage::local_mean_to(on, from, to, options, task);
          },
          want, want, options.allow_float32};
}

Call random_block_mean(Random& random, const Shape& shape) {
  const BlockMeanOptions options{9, random.chance(0.3),
                                 random_axes(random, shape.size(), kMaxRank)};
  Shape block;
  for (int i = 0; i < options.axes.size(); ++i)
    block.push_back(random.pick<Index>({1, 2, 2, 3, 7, 150}));
  return {[=](const Executor& on, const AnyView& from, const AnyView& to, const Task& task) {
            detail::ndimage::block_mean(on, from, block, to, options, task);
          },
          [=](const Grid& x) { return reference::block_mean(x, block, options); },
          [=](const Grid& x) { return reference::block_mean(x, block, {.axes = options.axes}); },
          options.allow_float32};
}

class LineFilters : public BackendTest {
 protected:
  /// Each call is made whole or within a tight budget, and then transposed.
  void sweep(Call (*make)(Random&, const Shape&), int count) const {
    using enum ElementType;
    for (int seed = 0; seed < sweep_length(is_emulated() ? count / 3 : count); ++seed) {
      Random random(seed);
      const Shape shape = random_shape(random);
      const Call call = make(random, shape);
      TestArray input(executor(), shape,
                      random.pick({float32, float32, float64, uint8, int16, float16}), random);
      input.set(0, random_grid(shape, 1, 200, seed).values);
      const Grid want = call.want({shape, input.get(0)});
      TestArray output(executor(), want.shape, float64, random);
      SCOPED_TRACE(
          detail::message("seed ", seed, ": ", input.description(), " to ", output.description()));
      const double each = call.float32 ? 2e-5 : 1e-12;
      call.run(random.chance(0.3) ? tightest(call, input, output) : executor(), input.view(),
               output.view(), {});
      ASSERT_TRUE(near(output.get(0), want.values, 300 * each));
      ASSERT_TRUE(output.gaps_are_untouched());

      const Grid probe = random_grid(shape, -1, 1, seed + 1);
      const Grid values = random_grid(want.shape, -1, 1, seed + 2);
      TestArray given(executor(), want.shape, call.float32 ? float32 : float64, random);
      const TestArray back(executor(), shape, float64, random);
      given.set(0, values.values);
      call.run(executor(), back.view(), given.view(), {Task::Kind::adjoint});
      ASSERT_NEAR(dot(probe, {shape, back.get(0)}),
                  dot(call.linear(probe), {want.shape, given.get(0)}), 100 * each);
    }
  }

  /// The executor with about the least budget that the call accepts.
  [[nodiscard]] Executor tightest(const Call& call, const TestArray& input,
                                  const TestArray& output) const {
    for (Index budget = 8192;; budget *= 2) {
      const auto stop = [](Index, Index) { return false; };
      if (throws<Cancelled>(
              [&] {
                try {
                  call.run(executor().with_streaming({budget, stop}), input.view(), output.view(),
                           {});
                } catch (const InvalidArgument& error) {
                  if (!std::string_view(error.what()).starts_with("memory_budget")) throw;
                }
              },
              "cancelled"))
        return executor().with_streaming({budget});
    }
  }
};

TEST_P(LineFilters, RandomGaussians) { sweep(random_gaussian, 150); }
TEST_P(LineFilters, RandomRescales) { sweep(random_rescale, 210); }
TEST_P(LineFilters, RandomLocalMeans) { sweep(random_local_mean, 60); }
TEST_P(LineFilters, RandomBlockMeans) { sweep(random_block_mean, 60); }

TEST_P(LineFilters, AGaussianRoundsIntegersOnceAndTakesComplexParts) {
  const std::vector<std::uint8_t> flat(35, 100);
  EXPECT_EQ(values_of(gaussian_filter(executor(), view(flat, {5, 7}), 1.7)), flat);
  const std::vector<std::complex<double>> waves{{1, 2}, {3, -1}, {0, 5}};
  const GaussianOptions options{.mode = Mode::constant, .cval = {4, 6}};
  const auto got = download(gaussian_filter(executor(), waves, 1, options));
  EXPECT_TRUE(
      near(reference::imag_part(got).values,
           reference::gaussian_filter({{3}, {2, -1, 5}}, 1, {.mode = Mode::constant, .cval = 6})
               .values));
}

TEST_P(LineFilters, ABlockOfWholeNumbersIsSummedExactlyAndDividedOnce) {
  std::vector<std::uint8_t> ramp(24);
  std::iota(ramp.begin(), ramp.end(), 0);
  const auto image = view(ramp, {4, 6});
  EXPECT_EQ(values_of(block_mean(executor(), image, {2, 3})), (std::vector<double>{4, 7, 16, 19}));
  EXPECT_EQ(values_of(block_mean(executor(), image, {3, 5}, {.cval = 7})),
            (std::vector{8.0, 117.0 / 15, 170.0 / 15, 121.0 / 15}));
  const std::vector<double> huge(3, std::numeric_limits<double>::max() / 2);
  EXPECT_TRUE(std::isfinite(values_of(block_mean(executor(), huge, {3}))[0]));
}

TEST_P(LineFilters, ANanReachesOnlyTheOutputsWhoseTapsHoldIt) {
  Grid grid = random_grid({20, 40, 37}, 0, 1);
  grid.values[(9 * 40 + 20) * 37 + 18] = kNan;
  EXPECT_TRUE(near(values_of(gaussian_filter(executor(), grid.view(), 0.6)),
                   reference::gaussian_filter(grid, 0.6).values));
  EXPECT_TRUE(near(values_of(rescale_to(executor(), grid.view(), {9, 15, 16})),
                   reference::rescale_to(grid, {9, 15, 16}).values));
}

TEST_P(LineFilters, AHugeSigmaGivesTheMeanOrIsRefusedAtOnce) {
  const std::vector<double> line{1, 2, 3, 6};
  EXPECT_TRUE(near(values_of(gaussian_filter(executor(), line, 1e5)), {3, 3, 3, 3}, 1e-8));
  BATTEN_EXPECT_REFUSED(gaussian_filter(executor(), line, 1e12), "sigma is 1e+12");
}

TEST_P(LineFilters, ALongLineIsResizedInSlabs) {
  if (is_emulated())
    GTEST_SKIP() << "a line that needs two tables is too long for the host launcher";
  const Grid line = random_grid({600'000}, 0, 1);
  EXPECT_TRUE(near(values_of(rescale_to(executor(), line.view(), {210'001})),
                   reference::rescale_to(line, {210'001}).values));
}

TEST_P(LineFilters, ALineWhoseTableWouldDwarfItIsSmoothedAndThenSampled) {
  const Grid line = random_grid({5000}, 0, 1);
  const Grid values = random_grid({1801}, -1, 1);
  const auto dot = [](const std::vector<double>& a, const Grid& b) {
    return std::inner_product(a.begin(), a.end(), b.values.begin(), 0.0);
  };
  for (const Mode mode : {Mode::mirror, Mode::nearest, Mode::grid_wrap, Mode::grid_constant}) {
    const RescaleOptions options{.order = 3, .mode = mode, .clip = false};
    const auto got = values_of(rescale_to(executor(), line.view(), values.shape, options));
    EXPECT_TRUE(near(got, reference::rescale_to(line, values.shape, options).values));
    const auto back = values_of(rescale_to_adjoint(executor(), values.view(), line.shape, options));
    EXPECT_NEAR(dot(got, values), dot(back, line), 1e-10) << to_string(mode);
  }
}

TEST_P(LineFilters, TheUnitRangeEndsAtMinusOne) {
  const std::vector<std::int8_t> bytes{-128, -128, 127, 127, 0, 0};
  const Grid scaled{{6}, {-1, -1, 1, 1, 0, 0}};
  for (const Index extent : {2, 6, 9}) {
    const RescaleOptions options{
        .order = 3, .mode = Mode::constant, .cval = 0.25, .unit_range = true};
    EXPECT_TRUE(near(values_of(rescale_to(executor(), bytes, {extent}, options)),
                     reference::rescale_to(scaled, {extent}, options).values));
  }
  const std::vector<std::uint8_t> white(12, 255);
  EXPECT_EQ(values_of(rescale_to(executor(), white, {5}, {.unit_range = true})),
            std::vector(5, 1.0));
  EXPECT_TRUE(
      near(values_of(local_mean_to(executor(), bytes, {3}, {.unit_range = true})), {-1, 1, 0}));
}

TEST_P(LineFilters, RegionsGiveTheWholeResult) {
  const Grid grid = random_grid({90, 70}, 0, 1);
  const RescaleOptions wrapping{.order = 3, .mode = Mode::wrap, .clip = false};
  const std::vector<std::pair<Resampling, Grid>> cases{
      {Resampling::gaussian_filter(grid.shape, 2), reference::gaussian_filter(grid, 2)},
      {Resampling::rescale_to(grid.shape, {31, 40}, wrapping),
       reference::rescale_to(grid, {31, 40}, wrapping)},
      {Resampling::local_mean_to(grid.shape, {31, 40}), reference::local_mean_to(grid, {31, 40})},
      {Resampling::block_mean(grid.shape, {4}), reference::block_mean(grid, {4})}};
  for (const auto& [plan, want] : cases) {
    const Region region{{0, want.shape[1] - 6}, {5, 6}};
    Array<double> got(executor(), region.shape);
    plan.compute(executor(), plan.take(executor(), grid.view(), region), region, got);
    const auto corner = want.view().slice(0, 0, 5).slice(1, region.origin[1], want.shape[1]);
    EXPECT_TRUE(near(values_of(got), reference::real_part(corner).values));
  }
}

TEST_P(LineFilters, TheOutputMayBeTheInput) {
  const Grid grid = random_grid({30, 40}, 0, 1);
  Array<double> both = upload(executor(), grid.view());
  gaussian_filter(executor(), both, 2, both);
  EXPECT_TRUE(near(values_of(both), reference::gaussian_filter(grid, 2).values));
}

TEST_P(LineFilters, EmptyArraysGiveEmptyResults) {
  const View<const float> none(nullptr, {0, 4});
  EXPECT_EQ(gaussian_filter(executor(), none, 1).size(), 0);
  EXPECT_EQ(block_mean(executor(), none, {2}).shape(), (Shape{0, 2}));
  EXPECT_EQ(rescale_to(executor(), none, {2}, {.axes = {1}}).size(), 0);
  EXPECT_EQ(rescale_to(executor(), std::vector{1.0, 2.0}, {0}).size(), 0);
}

TEST_P(LineFilters, RandomArgmaxes) {
  for (int seed = 0; seed < sweep_length(is_emulated() ? 15 : 60); ++seed) {
    Random random(seed);
    Shape from{random.integer<Index>(1, 7)};
    Shape to;
    for (int axis = random.integer(1, 4), rank = axis; axis > 0; --axis) {
      from.push_back(random.integer<Index>(1, 90 / rank / rank + 1));
      to.push_back(random.integer<Index>(1, 200 / rank / rank));
    }
    TestArray logits(executor(), from, random.pick({ElementType::float32, ElementType::float64}),
                     random);
    logits.set(0, random_grid(from, -5, 5, seed).values);
    const TestArray got(executor(), to, random.pick({ElementType::uint8, ElementType::int64}),
                        random);
    const Executor on = seed % 3 == 0 ? executor().with_streaming({Index{1} << 20}) : executor();
    detail::ndimage::resize_argmax(on, logits.view(), got.view(), {});
    ASSERT_EQ(got.get(0), reference::resize_argmax({from, logits.get(0)}, to).values)
        << "seed " << seed;
    ASSERT_TRUE(got.gaps_are_untouched());
  }
}

TEST_P(LineFilters, AnArgmaxTakesTheLowestInATieAndNeverANan) {
  const std::vector<float> logits{std::nanf(""), std::nanf(""), 2, 0, 2, 0, 0, 3};
  EXPECT_EQ(
      values_of(resize_argmax(executor(), view(logits, {4, 2}), {4}, {.allow_float32 = true})),
      (std::vector<std::uint8_t>{1, 1, 3, 3}));
}

TEST_P(LineFilters, AnArgmaxReadsNothingWithAWeightOfZero) {
  const double infinity = std::numeric_limits<double>::infinity();
  const Grid logits{{2, 4}, {5, 5, 5, 5, 9, -infinity, infinity, kNan}};
  EXPECT_EQ(values_of(resize_argmax(executor(), logits.view(), {4})),
            (std::vector<std::uint8_t>{1, 0, 1, 0}));
  EXPECT_EQ(reference::real_part(download(resize_argmax(executor(), logits.view(), {12}))).values,
            reference::resize_argmax(logits, {12}).values);
}

TEST_P(LineFilters, RefuseBadInput) {
  const Grid grid = random_grid({4, 5}, 0, 1);
  const auto x = grid.view();
  const std::vector<std::uint8_t> bytes(300);
  BATTEN_EXPECT_REFUSED(gaussian_filter(executor(), x, {1, -1}), "must not be negative");
  BATTEN_EXPECT_REFUSED(gaussian_filter(executor(), x, kNan), "sigma");
  BATTEN_EXPECT_REFUSED(gaussian_filter(executor(), x, 1, {.order = {-1}}), "order is -1");
  BATTEN_EXPECT_REFUSED(gaussian_filter(executor(), x, 1, {.truncate = -1}), "truncate");
  BATTEN_EXPECT_REFUSED(gaussian_filter(executor(), x, 1, {.order = {0, 1, 2}}),
                        "order has 3 values");
  BATTEN_EXPECT_REFUSED(rescale_to(executor(), x, {2, 2}, {.order = 6}), "order is 6");
  BATTEN_EXPECT_REFUSED(rescale_to(executor(), x, {2, 2}, {.smoothing_mode = Mode::wrap}),
                        "smoothing_mode");
  BATTEN_EXPECT_REFUSED(rescale_to(executor(), View<const float>(nullptr, {0}), {2}), "is empty");
  BATTEN_EXPECT_REFUSED(rescale_to<int>(executor(), bytes, {2}, {.unit_range = true}),
                        "float32 or float64");
  BATTEN_EXPECT_REFUSED(block_mean(executor(), x, {0}), "from 1 to");
  BATTEN_EXPECT_REFUSED(resize_argmax(executor(), view(bytes, {300, 1}), {2}), "300 classes");
  BATTEN_EXPECT_REFUSED(resize_argmax(executor(), x, {2, 2}), "axes after its classes");
  BATTEN_EXPECT_REFUSED(Resampling::rescale_to({4}, {2}, {}), "clip is set");
}

BATTEN_ON_EVERY_BACKEND(LineFilters);

}  // namespace
}  // namespace batten::testing
