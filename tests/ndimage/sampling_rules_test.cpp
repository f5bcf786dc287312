// The options that change what a sample means: labels, holes that stay local, and ITK's edges.
#include <cmath>
#include <cstdint>
#include <limits>
#include <vector>

#include <batten/core/detail/message.hpp>
#include <batten/reference/derivatives.hpp>
#include <batten/reference/physical.hpp>
#include <batten/reference/warp.hpp>
#include <batten/reference/zoom.hpp>

#include "tests/support/backend.hpp"
#include "tests/support/grids.hpp"
#include "tests/support/test_array.hpp"

namespace batten::testing {
namespace {

using detail::ElementType;
using reference::Grid;

constexpr double kNan = std::numeric_limits<double>::quiet_NaN();

Grid rounded(Grid grid, double step = 1) {
  for (double& value : grid.values) value = step * std::round(value / step);
  return grid;
}

class SamplingRules : public BackendTest {};

TEST_P(SamplingRules, RandomLabelsAreTheReferences) {
  using enum ElementType;
  for (int seed = 0; seed < sweep_length(is_emulated() ? 40 : 150); ++seed) {
    Random random(seed);
    const int rank = random.pick({1, 2, 2, 3, 3, 4});
    SampleOptions options{
        .order = 1,
        .mode = kEveryMode.at(seed % kEveryMode.size()),
        .cval = 2,
        .labels = random.pick({Labels::nearest, Labels::lowest, Labels::majority})};
    Shape shape{random.integer<Index>(1, 2)};
    for (int axis = 1; axis <= rank; ++axis) {
      shape.push_back(random.integer<Index>(1, 12 / rank + 1));
      options.axes.push_back(axis);
    }
    TestArray input(executor(), shape, random.pick({boolean, uint8, int8, int16, uint32, int64}),
                    random);
    input.set(0, rounded(random_grid(shape, -2, 3, seed)).values);
    if (input.view().type == boolean) options.cval = 1;
    const Grid labels{shape, input.get(0)};
    SCOPED_TRACE(detail::message("seed ", seed, ": ", input.description()));

    const Grid points = rounded(random_grid({rank, 60}, -2, 8, seed), seed % 2 == 0 ? 0.5 : 1e-3);
    const TestArray mapped(executor(), {shape[0], 60},
                           random.chance(0.7) ? input.view().type : float32, random);
    detail::ndimage::map_coordinates(executor(), input.view(), detail::as_input(points.view()),
                                     mapped.view(), options);
    ASSERT_EQ(mapped.get(0), reference::map_coordinates(labels, points, options).values);

    const ZoomOptions zoom{.order = 1,
                           .mode = options.mode,
                           .cval = options.cval,
                           .grid_mode = true,
                           .axes = options.axes,
                           .labels = options.labels};
    const Grid want = reference::zoom(labels, 1.5, zoom);
    const TestArray zoomed(executor(), want.shape, input.view().type, random);
    detail::ndimage::zoom(executor(), input.view(), 1.5, zoomed.view(), zoom);
    ASSERT_EQ(zoomed.get(0), want.values);
  }
}

TEST_P(SamplingRules, EachRuleBreaksATieInItsOwnWay) {
  const std::vector<int> labels{3, 7, 5, 9};
  const std::vector<double> points{0.5, 0.5, 0, 0.5};  // An edge's middle, and the square's.
  const auto under = [&](Labels rule) {
    return values_of(map_coordinates(executor(), view(labels, {2, 2}), view(points, {2, 2}),
                                     {.order = 1, .labels = rule}));
  };
  EXPECT_EQ(under(Labels::nearest), (std::vector{5, 9}));
  EXPECT_EQ(under(Labels::lowest), (std::vector{3, 3}));
  EXPECT_EQ(under(Labels::majority), (std::vector{5, 0}));
}

TEST_P(SamplingRules, LabelsOf64BitsStayWhole) {
  const std::uint64_t high = std::numeric_limits<std::uint64_t>::max();
  const std::vector<std::uint64_t> labels{high, high - 1};
  EXPECT_EQ(values_of(zoom_to(executor(), labels, {3}, {.order = 1, .labels = Labels::lowest})),
            (std::vector{high, high - 1, high - 1}));
}

TEST_P(SamplingRules, LabelsStreamAndTakeAMatrixForEachItem) {
  const Grid grid = rounded(random_grid({2, 40, 50}, 0, 4));
  const Array<std::uint8_t> labels = zoom<std::uint8_t>(executor(), grid.view(), 1);
  const ZoomOptions options{
      .order = 1, .mode = Mode::grid_wrap, .axes = {1, 2}, .labels = Labels::nearest};
  EXPECT_EQ(grid_of(zoom(executor().with_streaming({20'000}), labels, 2, options)).values,
            reference::zoom(grid, 2, options).values);
  const std::vector<double> entries{1, 0.5, 0, 1, 0.75, 0, 0.25, 1};
  const AffineMap maps{view(entries, {2, 2, 2})};
  const SampleOptions each{.order = 1, .batched = true, .labels = Labels::lowest};
  EXPECT_EQ(grid_of(affine_transform(executor(), labels, maps, each)).values,
            reference::affine_transform(grid, maps, each).values);
}

TEST_P(SamplingRules, AConstantFieldStaysConstantUpToItsHoles) {
  Grid field = random_grid({14, 130}, 7, 7);
  for (Index row = 4; row < 9; ++row) std::fill_n(field.values.begin() + row * 130, 110, kNan);
  field.values.back() = std::numeric_limits<double>::infinity();
  for (const Mode mode : kEveryMode) {
    for (const int order : {0, 1, 3, 5}) {
      const SampleOptions options{
          .order = order, .mode = mode, .cval = 7, .nan_policy = NanPolicy::local};
      EXPECT_TRUE(near(values_of(shift(executor(), field.view(), {1.3, -2.4}, options)),
                       reference::shift(field, {1.3, -2.4}, options).values, 1e-11))
          << to_string(mode) << ", order " << order;
    }
  }
}

TEST_P(SamplingRules, AWideHoleLeavesThePadBesideItConstant) {
  Grid line = random_grid({130}, 5, 5);
  std::fill_n(line.values.begin(), 60, kNan);
  const SampleOptions options{
      .mode = Mode::grid_constant, .cval = 5, .nan_policy = NanPolicy::local};
  EXPECT_NEAR(values_of(shift(executor(), line.view(), 4.3, options))[2], 5, 1e-12);
}

TEST_P(SamplingRules, AHoleChangesNothingFarFromIt) {
  const Grid whole = random_grid({200}, 0, 1);
  Grid holed = whole;
  holed.values[100] = kNan;
  const auto got =
      values_of(shift(executor(), holed.view(), 0.5, {.order = 5, .nan_policy = NanPolicy::local}));
  const Grid want = reference::shift(whole, 0.5, {.order = 5});
  for (int i = 0; i < 200; ++i) {
    EXPECT_EQ(std::isnan(got[i]), i >= 98 && i <= 103) << i;
    EXPECT_TRUE(std::abs(i - 100) < 48 || std::abs(got[i] - want.values[i]) < 1e-12) << i;
  }
}

TEST_P(SamplingRules, ACvalThatIsNanIsAHole) {
  const std::vector<double> flat(9, 2);
  EXPECT_TRUE(near(
      values_of(shift(executor(), flat, 0.5,
                      {.mode = Mode::grid_constant, .cval = kNan, .nan_policy = NanPolicy::local})),
      {kNan, kNan, 2, 2, 2, 2, 2, 2, kNan}));
}

TEST_P(SamplingRules, ItksEdgesAndTruncationAreTheReferences) {
  const Grid scan = rounded(random_grid({9, 40, 36}, -500, 900));
  const Array<std::int16_t> input = zoom<std::int16_t>(executor(), scan.view(), 1);
  const Placement from{.spacing = {2, 1, 1}};
  const Shape extents{16, 37, 33};
  for (const Placement& to : {Placement{1.31, -1.63},
                              Placement{1.31, -1.63, {{1, 0, 0}, {0, 0.8, -0.6}, {0, 0.6, 0.8}}}}) {
    for (const int order : {0, 1, 3}) {
      const SampleOptions options{.order = order, .cval = -1000, .like = SampleLike::itk};
      const Grid want = reference::resample(scan, from, to, extents, options);
      EXPECT_TRUE(near(values_of(resample<double>(executor(), input, from, to, extents, options)),
                       want.values, 1e-8));
      const Grid got = grid_of(
          resample(executor().with_streaming({400'000}), input, from, to, extents, options));
      for (std::size_t i = 0; i < got.values.size(); ++i) {
        const double value = want.values[i];
        ASSERT_EQ(got.values[i], std::abs(value - std::round(value)) < 1e-10 &&
                                         std::abs(got.values[i] - value) < 1.1
                                     ? got.values[i]
                                     : std::trunc(value));
      }
      const Grid probe = random_grid(extents, -1, 1);
      const SampleOptions linear{.order = order, .like = SampleLike::itk};
      EXPECT_NEAR(
          dot(grid_of(resample_adjoint(executor(), probe.view(), from, to, scan.shape, options)),
              scan),
          dot(probe, reference::resample(scan, from, to, extents, linear)), 1e-6);
    }
  }
}

TEST_P(SamplingRules, ItksTruncationLeavesAFlatRegionAsItIs) {
  const std::vector<std::int16_t> air(125, -1024);
  for (const int order : {1, 3}) {
    EXPECT_EQ(values_of(resample(executor(), view(air, {5, 5, 5}), {}, {0.37, 0.11}, {9, 9, 9},
                                 {.order = order, .like = SampleLike::itk})),
              std::vector<std::int16_t>(729, -1024));
  }
}

TEST_P(SamplingRules, RefuseBadInput) {
  const std::vector<float> floats(4);
  const std::vector<int> labels(4);
  const SampleOptions votes{.order = 1, .labels = Labels::lowest};
  const SampleOptions local{.nan_policy = NanPolicy::local};
  BATTEN_EXPECT_REFUSED(shift(executor(), floats, 1, votes), "labels must be integers");
  BATTEN_EXPECT_REFUSED(shift(executor(), labels, 1, {.labels = Labels::lowest}),
                        "labels need order 1");
  BATTEN_EXPECT_REFUSED(shift_adjoint(executor(), labels, 1, votes), "no gradient or adjoint");
  BATTEN_EXPECT_REFUSED(Spline(executor(), labels, votes).gradient(view(floats, {1, 4})),
                        "no gradient");
  BATTEN_EXPECT_REFUSED(
      shift(executor(), labels, 1, {.order = 1, .cval = kNan, .labels = Labels::lowest}),
      "a label must be finite");
  BATTEN_EXPECT_REFUSED(parse_labels("highest"), "labels is 'highest'");
  BATTEN_EXPECT_REFUSED(shift_adjoint(executor(), floats, 1, local), "no gradient or adjoint");
  BATTEN_EXPECT_REFUSED(shift(executor().with_streaming({1 << 20}), floats, 1, local),
                        "a block at a time");
  BATTEN_EXPECT_REFUSED(
      resample(executor(), floats, {}, {}, {4}, {.mode = Mode::wrap, .like = SampleLike::itk}),
      "mode is wrap");
}

BATTEN_ON_EVERY_BACKEND(SamplingRules);

TEST(Placements, ComeFromAnAffine) {
  const Placement placement = Placement::from_affine({{0, -2, 5}, {3, 0, 7}, {0, 0, 1}});
  EXPECT_EQ(placement.spacing, (PerAxis<double>{3, 2}));
  EXPECT_EQ(placement.origin, (PerAxis<double>{5, 7}));
  EXPECT_EQ(placement.direction.values(), (std::vector<double>{0, -1, 1, 0}));
  BATTEN_EXPECT_REFUSED(Placement::from_affine({{1, 2, 0}, {2, 4, 0}}), "affine is singular");
  BATTEN_EXPECT_REFUSED(Placement::from_affine({{1, 0, 0}, {0, 0, 0}}), "affine is singular");
  BATTEN_EXPECT_REFUSED(Placement::from_affine({{1, 0}, {0.5, 1}}), "last row");
  BATTEN_EXPECT_REFUSED(Placement::from_affine({{kNan, 0}, {0, 1}}), "not finite");
  BATTEN_EXPECT_REFUSED(Placement::from_affine({1, 2}), "affine has shape");
}

TEST(Placements, AnUprightGridCoversAScanAndSharesItsCentre) {
  const PlacedShape turned =
      upright_grid(Placement::from_affine({{0, -2, 5}, {3, 0, 7}}), {4, 5}, 1);
  EXPECT_EQ(turned.shape, (Shape{10, 12}));
  EXPECT_EQ(turned.placement.origin, (PerAxis<double>{-3.5, 6}));
  EXPECT_EQ(upright_grid({.direction = {{0.8, -0.6}, {0.6, 0.8}}}, {10, 20}, {1, 4}).shape,
            (Shape{20, 6}));
  BATTEN_EXPECT_REFUSED(upright_grid({}, {4}, 0), "spacing");
}

}  // namespace
}  // namespace batten::testing
