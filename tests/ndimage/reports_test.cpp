// Small inputs on which other libraries failed. Each name ends with the public report.
#include <cstdint>
#include <vector>

#include "tests/support/backend.hpp"

namespace batten::testing {
namespace {

using Reports = BackendTest;
using Bytes = std::vector<std::uint8_t>;
using Doubles = std::vector<double>;
using Integers = std::vector<std::int64_t>;

TEST_P(Reports, OvershootSaturatesCupy6535) {
  EXPECT_EQ(values_of(zoom(executor(), Bytes{0, 255, 255, 0}, 1.75)),
            (Bytes{0, 96, 255, 255, 255, 96, 0}));
}

TEST_P(Reports, HalvesRoundAwayFromZeroCupy6535) {
  EXPECT_EQ(values_of(zoom(executor(), Bytes{2, 3, 8}, 5.0 / 3, {.order = 1})),
            (Bytes{2, 3, 3, 6, 8}));
}

TEST_P(Reports, LastPlaneScipy6713) {
  const Doubles nines(30, 9.0);
  EXPECT_TRUE(
      near(values_of(zoom(executor(), nines, 8.0 / 30, {.order = 1})), {9, 9, 9, 9, 9, 9, 9, 0}));
  EXPECT_TRUE(near(values_of(zoom(executor(), nines, 8.0 / 30, {.order = 1, .keep_edge = true})),
                   Doubles(8, 9.0)));
}

TEST_P(Reports, HalfTurnKeepsCornersCupy8400) {
  const Integers image{1, 2, 3, 4, 5, 6};
  EXPECT_EQ(values_of(rotate(executor(), view(image, {2, 3}), 180)), (Integers{6, 5, 4, 3, 2, 1}));
}

TEST_P(Reports, Order0TiesGoUpJax3165) {
  const Doubles at{0.5, 1.5, 2.5};
  EXPECT_EQ(values_of(map_coordinates(executor(), Integers{11, 22, 33, 44}, view(at, {1, 3}),
                                      {.order = 0})),
            (Integers{22, 33, 44}));
}

TEST_P(Reports, JustOutsideJax5687) {
  const Doubles at{1, 1.25};
  const auto sample = [&](Mode mode) {
    return values_of(
        map_coordinates(executor(), Doubles{40, 80}, view(at, {1, 2}), {.order = 1, .mode = mode}));
  };
  EXPECT_EQ(sample(Mode::constant), (Doubles{80, 0}));
  EXPECT_EQ(sample(Mode::grid_constant), (Doubles{80, 60}));
}

TEST_P(Reports, ReflectOnAShortAxisScipy24550) {
  EXPECT_TRUE(
      near(values_of(spline_filter1d(executor(), Doubles{0, 4}, -1, {.mode = Mode::reflect})),
           {-1, 5}, 1e-13));
}

TEST_P(Reports, TwoKindsOfWrapScipy2640) {
  const Integers line{1, 2, 3, 4};
  EXPECT_EQ(values_of(shift(executor(), line, 1, {.order = 1, .mode = Mode::wrap})),
            (Integers{3, 1, 2, 3}));
  EXPECT_EQ(values_of(shift(executor(), line, 1, {.order = 1, .mode = Mode::grid_wrap})),
            (Integers{4, 1, 2, 3}));
}

TEST_P(Reports, AFullMaskStaysFullScipy7382) {
  const std::array mask{true, true, true, true};
  EXPECT_EQ(values_of(zoom(executor(), view(mask, {2, 2}), 4, {.order = 1})),
            std::vector(64, true));
}

BATTEN_ON_EVERY_BACKEND(Reports);

}  // namespace
}  // namespace batten::testing
