// A map for each item, maps in device memory, projective maps and Keys' cubic.
#include <algorithm>
#include <cstdint>
#include <limits>
#include <memory>
#include <utility>
#include <vector>

#include <batten/reference/warp.hpp>

#include "tests/support/backend.hpp"
#include "tests/support/counting_memory.hpp"
#include "tests/support/random.hpp"

namespace batten::testing {
namespace {

using reference::Grid;
using Values = std::vector<double>;

constexpr double kNan = std::numeric_limits<double>::quiet_NaN();
constexpr double kInfinity = std::numeric_limits<double>::infinity();

class Batches : public BackendTest {
 protected:
  template <class T = double>
  [[nodiscard]] Array<T> resident(const std::vector<T>& values, const Shape& shape) const {
    return upload(executor(), view(values, shape));
  }

  const Grid pair{{2, 2, 3}, {1, 2, 3, 4, 5, 6, 10, 20, 30, 40, 50, 60}};
  const SampleOptions linear{.order = 1, .cval = -1.0, .batched = true};
  /// Flips the rows of the first item, and moves the second by half a column.
  const Values maps{-1, 0, 1, 0, 1, 0, 0, 0, 1, 1, 0, 0, 0, 1, 0.5, 0, 0, 1};
  const Values mapped{4, 5, 6, 1, 2, 3, 15, 25, -1, 45, 55, -1};
};

TEST_P(Batches, EachItemTakesItsOwnMap) {
  const Array<double> matrices = resident(maps, {2, 3, 3});
  EXPECT_EQ(values_of(affine_transform(executor(), pair, {matrices}, linear)), mapped);
  EXPECT_EQ(values_of(projective_transform(executor(), pair, {matrices}, linear)), mapped);
  EXPECT_EQ(reference::affine_transform(pair, {view(maps, {2, 3, 3})}, linear).values, mapped);

  const Array<double> diagonals = resident({-1, 1, 1, 1}, {2, 2});
  const Array<float> offsets = resident<float>({1, 0, 0, 0.5}, {2, 2});
  EXPECT_EQ(values_of(affine_transform(executor(), pair, {.matrix = diagonals, .offsets = offsets},
                                       linear)),
            mapped);
  EXPECT_EQ(values_of(shift(executor(), pair, offsets, linear)),
            (Values{-1, -1, -1, 1, 2, 3, -1, 15, 25, -1, 45, 55}));
}

TEST_P(Batches, EachItemTakesItsOwnTable) {
  const Grid table{{2, 2, 1}, {1, 2, 0.5, 0}};
  EXPECT_EQ(values_of(map_coordinates(executor(), pair, table, linear)), (Values{6, 25}));
  const Grid field{{2, 2, 1, 1}, table.values};
  EXPECT_EQ(values_of(warp(executor(), pair, field, {}, {}, linear)), (Values{6, 25}));
}

TEST_P(Batches, ManyItemsAgreeWithALoop) {
  const Index items = is_emulated() ? 40 : 70'000;  // A grid's second axis ends at 65,535.
  const Shape shape{items, 2, 5, 6};
  const Array<std::uint8_t> images = resident(noise<std::uint8_t>(shape), shape);
  Values entries = noise({items, 2, 3}, 1);
  for (double& entry : entries) entry = entry / 128 - 0.5;
  const auto matrices = view(entries, {items, 2, 3});
  const auto all = affine_transform(executor(), images, {matrices},
                                    {.order = 1, .axes = {2, 3}, .batched = true});
  for (const Index i : {Index{0}, items / 2, items - 1}) {
    EXPECT_EQ(values_of(upload(executor(), all.view().select(0, i))),
              values_of(affine_transform(executor(), images.view().select(0, i),
                                         {matrices.select(0, i)}, {.order = 1, .axes = {1, 2}})));
  }
}

TEST_P(Batches, MayHaveNoItems) {
  const Array<double> none(executor(), {0, 2, 3});
  EXPECT_EQ(affine_transform(executor(), none, {none}, linear).shape(), none.shape());
  EXPECT_EQ(map_coordinates(executor(), none, none, linear).shape(), (Shape{0, 3}));
}

TEST_P(Batches, TakeNoScratchAtOrders0And1) {
  const auto memory = std::make_shared<CountingMemory>(executor().memory());
  const Executor counted = executor().with_memory(memory);
  const Shape shape{2, 20, 30};
  const Array<double> input = resident(noise(shape), shape);
  const Array<double> matrices = resident(maps, {2, 3, 3});
  const Array<double> table = resident(noise({2, 2, 20, 30}), {2, 2, 20, 30});
  Array<double> output(executor(), shape);
  for (const int order : {0, 1}) {
    const SampleOptions options{.order = order, .batched = true};
    affine_transform(counted, input, {matrices}, output, options);
    projective_transform(counted, input, {matrices}, output, options);
    map_coordinates(counted, input, table, output, options);
    warp(counted, input, table, {}, {}, output, options);
    EXPECT_EQ(memory->peak, 0) << "order " << order;
  }
}

TEST_P(Batches, LargeOnesTakeOneCopyOfTheCoefficients) {
  const auto memory = std::make_shared<CountingMemory>(executor().memory());
  const Shape shape{32, 64, 64, 128};
  const Array<double> input = resident(noise(shape), shape);
  const Array<double> table = resident(Values(std::size_t{32} * 3, 7.0), {32, 3, 1});
  const auto samples =
      map_coordinates(executor().with_memory(memory), input, table, {.batched = true});
  const std::size_t copy = sizeof(double) * element_count(shape);
  EXPECT_LE(memory->peak, copy + copy / 16 + sizeof(double) * samples.size());
  EXPECT_TRUE(near(
      values_of(samples),
      values_of(map_coordinates(executor(), input, table, {.order = 0, .batched = true})), 1e-9));
}

TEST_P(Batches, BadShapesNameTheirCause) {
  const auto transform = [&](const AffineMap& map) {
    return affine_transform(executor(), pair, map, linear);
  };
  const Values ones(36, 1.0);
  const auto array = [&](const Shape& shape) { return View(ones.data(), shape); };
  BATTEN_EXPECT_REFUSED(transform({array({3, 2, 2})}), "match the input's 2 items");
  BATTEN_EXPECT_REFUSED(transform({array({2, 4, 2})}), "each item's matrix has shape (4, 2)");
  BATTEN_EXPECT_REFUSED(transform({array({2, 3, 3})}), "bottom row");
  BATTEN_EXPECT_REFUSED(transform({.matrix = array({2, 2}), .offsets = array({3, 2})}),
                        "offset has shape (3, 2)");
  BATTEN_EXPECT_REFUSED(transform({.matrix = array({2, 2}), .offsets = array({2, 3})}),
                        "one for each of 2 axes");
  BATTEN_EXPECT_REFUSED(affine_transform(executor(), pair, {array({2, 3, 3})}), "set batched");
  BATTEN_EXPECT_REFUSED(projective_transform(executor(), pair, {array({2, 2, 3})}, linear),
                        "needs shape (3, 3)");
  BATTEN_EXPECT_REFUSED(map_coordinates(executor(), pair, array({3, 2, 4}), linear), "2 items");
  BATTEN_EXPECT_REFUSED(warp(executor(), pair, array({2, 2, 3}), {}, {}, linear),
                        "an axis of items");
  BATTEN_EXPECT_REFUSED(
      map_coordinates(executor(), pair, array({2, 1, 4}), {.axes = {0}, .batched = true}),
      "holds the items");
  BATTEN_EXPECT_REFUSED(Spline(executor(), pair, linear), "batched is set");
  BATTEN_EXPECT_REFUSED(resample(executor(), pair, {}, {}, {2, 2, 3}, linear), "batched is set");
}

/// Only the host's numbers can be checked without a wait.
TEST_P(Batches, ABadEntryIsRefusedOnTheHostAndGivesCvalOnTheDevice) {
  Values expected = mapped;
  std::fill_n(expected.begin(), 6, -1);
  for (const double bad : {kNan, kInfinity, -kInfinity}) {
    for (int entry = 0; entry < 9; ++entry) {
      Values spoilt = maps;
      spoilt[entry] = bad;
      BATTEN_EXPECT_REFUSED(affine_transform(executor(), pair, {view(spoilt, {2, 3, 3})}, linear),
                            "not finite");
      if (executor().space() == MemorySpace::host) continue;
      const Array<double> matrices = resident(spoilt, {2, 3, 3});
      for (const Mode mode : {Mode::constant, Mode::mirror}) {
        SampleOptions options = linear;
        options.mode = mode;
        expected[8] = mode == Mode::mirror ? 25 : -1;
        expected[11] = mode == Mode::mirror ? 55 : -1;
        EXPECT_EQ(values_of(affine_transform(executor(), pair, {matrices}, options)), expected);
        EXPECT_EQ(values_of(projective_transform(executor(), pair, {matrices}, options)), expected);
      }
    }
  }
}

/// With 6^4 taps a point, this input is large enough for a GPU's call to fetch its shifts.
TEST_P(Batches, AFetchedShiftGivesTheHostsResultOrCval) {
  const Shape shape{13, 13, 13, 13};
  const Array<double> input = resident(noise(shape), shape);
  const SampleOptions options{.order = 5, .cval = -1.0};
  EXPECT_TRUE(values_of(shift(executor(), input, resident({0.5, -1, 2.25, 0}, {4}), options)) ==
              values_of(shift(executor(), input, {0.5, -1, 2.25, 0}, options)));
  if (executor().space() == MemorySpace::host) return;
  EXPECT_TRUE(values_of(shift(executor(), input, resident({0.5, kNan, 2.25, 0}, {4}), options)) ==
              Values(element_count(shape), -1));
}

TEST_P(Batches, AMatrixMayLieInTheOutput) {
  Array<double> output = resident({1, 0, 0, 0, 1, 1, 1, 0, 1, 0, 1, 0}, {2, 2, 3});
  affine_transform(executor(), pair, {output}, output, linear);
  EXPECT_EQ(values_of(output), (Values{2, 3, -1, 5, 6, -1, 40, 50, 60, -1, -1, -1}));
}

BATTEN_ON_EVERY_BACKEND(Batches);

using Projective = BackendTest;

TEST_P(Projective, DividesByTheLastRowAndGivesCvalWhereThatIs0) {
  const Values line{0, 10, 20, 30, 40};
  // The position is i / (1 - i / 2).
  const ProjectiveMap map{.matrix = {{1, 0}, {-0.5, 1}}, .output_shape = {4}};
  const SampleOptions options{.order = 1, .mode = Mode::nearest, .cval = 7.0};
  EXPECT_EQ(values_of(projective_transform(executor(), line, map, options)), (Values{0, 20, 7, 0}));
  EXPECT_EQ(reference::projective_transform({{5}, line}, map, options).values,
            (Values{0, 20, 7, 0}));
}

BATTEN_ON_EVERY_BACKEND(Projective);

using Keys = BackendTest;

TEST_P(Keys, HasThePublishedWeightsAtAHalf) {
  const Grid spike{{6}, {0, 0, 0, 32, 0, 0}};
  const Grid at{{1, 5}, {1.5, 2.5, 3, 3.5, 4.5}};
  for (const auto& [a, expected] : {std::pair(-0.5, Values{-2, 18, 32, 18, -2}),
                                    std::pair(-0.75, Values{-3, 19, 32, 19, -3})}) {
    const SampleOptions options{.mode = Mode::nearest, .keys = a};
    EXPECT_TRUE(near(values_of(map_coordinates(executor(), spike, at, options)), expected));
    EXPECT_TRUE(near(reference::map_coordinates(spike, at, options).values, expected));
  }
}

TEST_P(Keys, NeedsOrder3AndAFiniteParameter) {
  const Values line{1, 2, 3};
  BATTEN_EXPECT_REFUSED(shift(executor(), line, 0.5, {.order = 1, .keys = -0.5}), "needs order 3");
  BATTEN_EXPECT_REFUSED(zoom(executor(), line, 2, {.order = 5, .keys = -0.5}), "needs order 3");
  BATTEN_EXPECT_REFUSED(Spline(executor(), line, {.keys = kNan}), "not finite");
}

BATTEN_ON_EVERY_BACKEND(Keys);

}  // namespace
}  // namespace batten::testing
