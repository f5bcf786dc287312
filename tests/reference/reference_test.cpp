// The oracle against SciPy's stored results, and against values known by other means.
#include <gtest/gtest.h>

#include <bit>
#include <cmath>
#include <complex>
#include <cstdint>
#include <limits>
#include <sstream>
#include <stdexcept>
#include <vector>

#include <batten/reference.hpp>

#include "tests/support/scipy_cases.hpp"

namespace batten::reference {
namespace {

using testing::scipy_cases;
using testing::ScipyCase;
using Values = std::vector<double>;

constexpr double kNaN = std::numeric_limits<double>::quiet_NaN();
constexpr double kInfinity = std::numeric_limits<double>::infinity();

Grid line(const Values& values) { return {{static_cast<Index>(values.size())}, values}; }

/// Values in [-1, 1] with no symmetry.
Grid wavy(const Shape& shape) {
  Grid grid{shape, {}};
  for (Index i = 0; i < element_count(shape); ++i) {
    grid.values.push_back(std::sin(static_cast<double>(i * i + 1)));
  }
  return grid;
}

/// The bits of each value, with one pattern for every NaN.
std::vector<std::uint64_t> bits_of(const Grid& grid) {
  std::vector<std::uint64_t> bits;
  bits.reserve(grid.values.size());
  for (const double value : grid.values) {
    bits.push_back(std::bit_cast<std::uint64_t>(std::isnan(value) ? kNaN : value));
  }
  return bits;
}

Grid run(const ScipyCase& call) {
  const Grid& input = call.array("input");
  const SampleOptions options = call.sample_options();
  if (call.function == "spline_filter") return spline_filter(input, call.filter_options());
  if (call.function == "spline_filter1d") {
    return spline_filter1d(input, static_cast<int>(call.number("axis")), call.filter_options());
  }
  if (call.function == "zoom") return zoom(input, call.array("zoom").values, call.zoom_options());
  if (call.function == "shift") return shift(input, call.array("shift").values, options);
  if (call.function == "affine_transform") {
    return affine_transform(input, call.affine_map(), options);
  }
  if (call.function == "rotate") return rotate(input, call.number("angle"), call.rotate_options());
  if (call.function == "map_coordinates") {
    return map_coordinates(input, call.array("coordinates"), options);
  }
  if (call.function == "geometric_transform") {
    return geometric_transform(input, call.mapping(), call.points(), options);
  }
  throw std::runtime_error(call.description() + ": unknown function");
}

bool is_bit_exact(const ScipyCase& call) {
  const bool rounded_angle = call.function == "rotate" && std::fmod(call.number("angle"), 90) != 0;
  return call.order() <= 1 && !rounded_angle;
}

TEST(ReferenceAgainstScipy, GivesTheSameBitsAtOrders0And1) {
  for (const ScipyCase& call : scipy_cases()) {
    if (!is_bit_exact(call)) continue;
    const Grid got = run(call);
    EXPECT_EQ(got.shape, call.array("result").shape) << call.description();
    EXPECT_EQ(bits_of(got), bits_of(call.array("result"))) << call.description();
  }
}

TEST(ReferenceAgainstScipy, IsWithinTheToleranceElsewhere) {
  for (const ScipyCase& call : scipy_cases()) {
    if (is_bit_exact(call)) continue;
    SCOPED_TRACE(call.description());
    const Comparison comparison = compare(run(call), call.array("result"), call.tolerance());
    EXPECT_TRUE(comparison.ok()) << comparison;
  }
}

TEST(ReferenceAgainstScipy, ConvertsTiesAndOvershootAlike) {
  int ties = 0;
  int saturated = 0;
  for (const ScipyCase& call : scipy_cases()) {
    if (!call.fields.contains("rounded")) continue;
    call.visit_type([&]<class T>(T /*zero*/) {
      std::vector<T> converted;
      for (const double value : call.array("result").values) {
        converted.push_back(convert<T>(value));
        const double moved = std::abs(value - converted.back());
        ties += moved == 0.5 ? 1 : 0;
        saturated += moved > 1 ? 1 : 0;
      }
      EXPECT_EQ(converted, call.elements<T>("rounded")) << call.description();
    });
  }
  EXPECT_GT(ties, 100);
  EXPECT_GT(saturated, 100);
}

TEST(ReferenceGrid, CopiesStridedAndComplexArrays) {
  const std::vector<std::int16_t> integers{1, 2, 3, 4, 5, 6};
  const Grid turned = real_part(view(integers, {2, 3}).transpose({1, 0}).flip(0));
  EXPECT_EQ(turned.shape, (Shape{3, 2}));
  EXPECT_EQ(turned.values, (Values{3, 6, 2, 5, 1, 4}));
  EXPECT_EQ(imag_part(integers).values, Values(6, 0.0));

  const std::vector<std::complex<float>> pairs{{1, 2}, {3, 4}};
  EXPECT_EQ(real_part(pairs).values, (Values{1, 3}));
  EXPECT_EQ(imag_part(pairs).values, (Values{2, 4}));
  EXPECT_EQ(real_part(std::vector{Half(0.25)}).values, Values{0.25});
}

TEST(ReferenceGrid, LargestMagnitudeIgnoresNonFiniteValues) {
  EXPECT_EQ(largest_magnitude(line({2, kNaN, -3, -kInfinity})), 3);
  EXPECT_EQ(largest_magnitude(line({})), 0);
}

TEST(ReferenceConvert, RoundsHalvesAwayFromZero) {
  EXPECT_EQ(convert<std::int8_t>(2.5), 3);
  EXPECT_EQ(convert<std::int8_t>(-2.5), -3);
  EXPECT_EQ(convert<std::int8_t>(2.49), 2);
  EXPECT_EQ(convert<std::uint8_t>(0.49999999999999994), 1);  // Adding 0.5 rounds up to 1.
  EXPECT_TRUE(convert<bool>(0.5));
  EXPECT_FALSE(convert<bool>(0.49999999999999994));
  EXPECT_FALSE(convert<bool>(-1));
}

template <class T>
void expect_saturation(T from_nan) {
  using Limits = std::numeric_limits<T>;
  EXPECT_EQ(convert<T>(static_cast<double>(Limits::max()) + 1), Limits::max());
  EXPECT_EQ(convert<T>(static_cast<double>(Limits::min()) - 1), Limits::min());
  EXPECT_EQ(convert<T>(kInfinity), Limits::max());
  EXPECT_EQ(convert<T>(-kInfinity), Limits::min());
  EXPECT_EQ(convert<T>(kNaN), from_nan);
}

TEST(ReferenceConvert, SaturatesEveryIntegerType) {
  expect_saturation<bool>(false);
  expect_saturation<std::int8_t>(0);
  expect_saturation<std::int16_t>(0);
  expect_saturation(std::numeric_limits<std::int32_t>::min());
  expect_saturation(std::numeric_limits<std::int64_t>::min());
  expect_saturation<std::uint8_t>(0);
  expect_saturation<std::uint16_t>(0);
  expect_saturation<std::uint32_t>(0);
  expect_saturation<std::uint64_t>(0);
  EXPECT_EQ(convert<std::uint64_t>(0x1p63), std::uint64_t{1} << 63U);
}

TEST(ReferenceConvert, RoundsFloatsOnce) {
  // By way of float this would become a tie, and then 1.
  EXPECT_EQ(static_cast<double>(convert<Half>(1 + 0x1p-11 + 0x1p-40)), 1 + 0x1p-10);
  EXPECT_EQ(convert<float>(0.1), 0.1F);
}

TEST(ReferenceTolerance, StatesThePromises) {
  const Tolerance linear = ndimage_tolerance(100, 1, 3, false);
  EXPECT_DOUBLE_EQ(linear.absolute, 1e-10);
  EXPECT_EQ(linear.tie_window, 0);
  EXPECT_EQ(linear.integer_steps, 0);
  EXPECT_DOUBLE_EQ(ndimage_tolerance(100, 2, 1, false).tie_window, 1e-7);
  EXPECT_DOUBLE_EQ(ndimage_tolerance(1, 5, 4, false).absolute, 5e-16 * 3164.0625);
  EXPECT_DOUBLE_EQ(ndimage_tolerance(1, 3, 3, true).absolute, 2e-5);
  EXPECT_DOUBLE_EQ(ndimage_tolerance(1, 3, 5, true).absolute, 2e-7 * 243);
  EXPECT_EQ(ndimage_tolerance(1, 3, 3, true).integer_steps, 1);
}

template <class T>
bool passes(T got, double want, const Tolerance& tolerance = {}) {
  return compare(View<const T>(&got, {1}), line({want}), tolerance).ok();
}

TEST(ReferenceCompare, CountsMismatchesAndTies) {
  const std::vector<std::uint8_t> got{1, 2, 9, 255, 7};
  const Comparison result = compare(got, line({1.2, 2.5, 5, 300, 8}), {.tie_window = 1e-6});
  EXPECT_EQ(result.count, 5);
  EXPECT_EQ(result.mismatches, 2);
  EXPECT_EQ(result.ties, 1);
  EXPECT_EQ(result.max_error, 4);
  EXPECT_EQ(result.first_mismatch, 2);
  std::ostringstream text;
  text << result;
  EXPECT_EQ(text.str(),
            "2 of 5 elements differ, the first at 2; ties rounded the other way: 1; "
            "largest error 4");
}

TEST(ReferenceCompare, IntegersMayOnlyCrossANearbyHalf) {
  EXPECT_FALSE(passes(2, 2.5, {.absolute = 1}));
  EXPECT_TRUE(passes(2, 2.5001, {.tie_window = 1e-3}));
  EXPECT_TRUE(passes(-3, -2.4999, {.tie_window = 1e-3}));
  EXPECT_FALSE(passes(2, 2.51, {.tie_window = 1e-3}));
  EXPECT_FALSE(passes(4, 2.5001, {.tie_window = 2}));
  EXPECT_TRUE(passes(true, 0.4999, {.tie_window = 1e-3}));
  EXPECT_FALSE(passes((std::int64_t{1} << 60) + 1, 0x1p60));
}

TEST(ReferenceCompare, IntegerStepsWidenTheMatch) {
  EXPECT_TRUE(passes(11, 10, {.integer_steps = 1}));
  EXPECT_FALSE(passes(12, 10, {.absolute = 0.9, .integer_steps = 1}));
  EXPECT_TRUE(passes(12, 10, {.absolute = 1, .integer_steps = 1}));
}

TEST(ReferenceCompare, NarrowFloatsGetOneRounding) {
  EXPECT_TRUE(passes(0.1F, 0.1));
  EXPECT_FALSE(passes(std::nextafter(0.1F, 1.0F), 0.1));
  EXPECT_FALSE(passes(static_cast<double>(0.1F), 0.1, {.absolute = 1e-12}));
  EXPECT_TRUE(passes(1.25, 1, {.absolute = 0.25}));
  EXPECT_FALSE(passes(0.74, 1, {.absolute = 0.25}));
}

TEST(ReferenceCompare, NonFiniteValuesMatchOnlyTheirLike) {
  EXPECT_TRUE(passes(kNaN, kNaN));
  EXPECT_FALSE(passes(kNaN, 0, {.absolute = 1e300}));
  EXPECT_FALSE(passes(0.0, kNaN, {.absolute = 1e300}));
  EXPECT_TRUE(passes(kInfinity, kInfinity));
  EXPECT_FALSE(passes(-kInfinity, kInfinity));
  EXPECT_TRUE(passes(Half(kInfinity), 1e5));
  EXPECT_FALSE(passes(Half(kInfinity), 6e4));
  EXPECT_EQ(compare(Values{kNaN}, line({0})).max_error, kInfinity);
}

TEST(ReferenceCompare, RefusesAnotherShape) {
  EXPECT_THROW(static_cast<void>(compare(wavy({2, 3}), wavy({3, 2}))), InvalidArgument);
}

TEST(ReferenceZoomAt, GivesKnownValues) {
  const Grid square{{2, 2}, {0, 4, 8, 12}};
  EXPECT_EQ(zoom_at(square, {3, 5}, {{1, 2}, {0, 1}, {2, 4}}, {.order = 1}), (Values{6, 1, 12}));
  EXPECT_THROW(static_cast<void>(zoom_at(square, {3, 5}, {{3, 0}})), InvalidArgument);
}

TEST(ReferenceZoomAt, AgreesWithTheWholeZoomAcrossABatch) {
  const Grid input = wavy({5, 3, 4});
  const ZoomOptions options{.mode = Mode::nearest, .grid_mode = true, .axes = {2, 0}};
  const Grid whole = zoom_to(input, {7, 6}, options);
  const auto at = whole.view();
  EXPECT_EQ(zoom_at(input, {7, 6}, {{5, 2, 6}, {0, 0, 3}, {1, 2, 0}}, options),
            (Values{at(5, 2, 6), at(0, 0, 3), at(1, 2, 0)}));
}

TEST(ReferenceAxes, TakeParametersInTheListedOrder) {
  const Grid input = wavy({4, 2, 5});
  const Grid all = shift(input, {0.3, -1.2}, {.mode = Mode::mirror, .axes = {-1, 0}});
  for (Index channel = 0; channel < 2; ++channel) {
    const Grid alone =
        shift(real_part(input.view().select(1, channel)), {-1.2, 0.3}, {.mode = Mode::mirror});
    EXPECT_TRUE(compare(all.view().select(1, channel), alone, {.absolute = 1e-14}).ok());
  }
}

TEST(ReferenceAxes, PutPointsOfAnotherRankAtTheLowestAxis) {
  const Grid input = wavy({2, 3, 4, 5});
  const Grid one_point{{2, 1}, {4, 2}};
  const Grid got = map_coordinates(input, one_point, {.order = 0, .axes = {3, 1}});
  EXPECT_EQ(got.shape, (Shape{2, 1, 4}));
  EXPECT_EQ(got.values, real_part(input.view().select(3, 4).select(1, 2)).values);
}

TEST(ReferenceDepartures, NonFiniteCoordinatesGiveCvalAndHugeOnesAreSafe) {
  const Grid flat = line({3, 3, 3, 3});
  for (const Mode mode :
       {Mode::nearest, Mode::mirror, Mode::reflect, Mode::wrap, Mode::grid_wrap}) {
    for (int order = 0; order <= 5; ++order) {
      const Grid got = map_coordinates(flat, {{1, 5}, {kNaN, kInfinity, -kInfinity, 1e300, -1e19}},
                                       {.order = order, .mode = mode, .cval = 7.0});
      EXPECT_TRUE(compare(got, line({7, 7, 7, 3, 3}), {.absolute = 1e-13}).ok());
    }
  }
}

TEST(ReferenceDepartures, ZeroOnTheDiagonalSamplesAtTheOffset) {
  const AffineMap map{.matrix = {0.0}, .offset = 1.5};
  EXPECT_EQ(affine_transform(line({0, 2, 4}), map, {.order = 1}).values, (Values{3, 3, 3}));
}

TEST(ReferenceDepartures, KeepEdgeMendsTheLastPlane) {
  const Grid ones = line(Values(30, 1.0));
  EXPECT_EQ(zoom_to(ones, {8}, {.order = 1}).values.back(), 0);
  EXPECT_EQ(zoom_to(ones, {8}, {.order = 1, .keep_edge = true}).values.back(), 1);
}

TEST(ReferenceDepartures, AnEmptyInputGivesCval) {
  EXPECT_EQ(zoom_to(line({}), {2}, {.mode = Mode::nearest, .cval = 4.0}).values, (Values{4, 4}));
}

TEST(ReferenceZoom, ByOneCopiesOnlyWithThePrefilter) {
  EXPECT_EQ(bits_of(zoom(line({1, kNaN, 3}), 1.0)), bits_of(line({1, kNaN, 3})));
  const Grid smoothed = zoom(line({0, 6, 0}), 1.0, {.prefilter = false});
  EXPECT_TRUE(compare(smoothed, line({2, 4, 2}), {.absolute = 1e-14}).ok());
}

}  // namespace
}  // namespace batten::reference
