// Regions and streamed calls keep the promises of a whole call.
#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <functional>
#include <memory>
#include <stdexcept>
#include <string>
#include <thread>
#include <vector>

#include <batten/reference/compare.hpp>
#include <batten/reference/filter.hpp>
#include <batten/reference/warp.hpp>
#include <batten/reference/zoom.hpp>

#include "tests/support/backend.hpp"
#include "tests/support/counting_memory.hpp"
#include "tests/support/random.hpp"

namespace batten::testing {
namespace {

using reference::Grid;

/// One random call, in the three forms that must agree.
struct Case {
  Resampling plan;
  std::function<void(const Executor&, View<const std::uint8_t>, View<double>)> call;
  Grid want;
  double tolerance;
};

/// One axis is long next to the prefilter's halo.
Shape random_shape(Random& random) {
  const int rank = random.integer(1, 3);
  Shape shape;
  for (int axis = 0; axis < rank; ++axis)
    shape.push_back(random.integer<Index>(1, rank == 2 ? 110 : 5));
  shape[random.integer(0, rank - 1)] = random.integer<Index>(100, 260);
  return shape;
}

AffineMap random_map(Random& random, const Shape& extents) {
  const Index rank = extents.size();
  const bool is_diagonal = random.chance(0.4);
  std::vector<double> matrix;
  for (Index i = 0; i < rank * rank; ++i) {
    if (i % (rank + 1) == 0) matrix.push_back(random.pick({1.0, -1.0, 0.5, random.real(-2, 2)}));
    if (i % (rank + 1) != 0 && !is_diagonal) matrix.push_back(random.real(-0.4, 0.4));
  }
  AffineMap map{view(matrix, is_diagonal ? Shape{rank} : Shape{rank, rank}), {}, {}};
  for (const Index extent : extents) {
    map.offset.push_back(random.pick({0.0, 0.5, random.real(-3, 3) * static_cast<double>(extent)}));
    map.output_shape.push_back(random.integer<Index>(1, extent + 5));
  }
  return map;
}

Case random_case(Random& random, const Grid& input) {
  const int rank = input.shape.size();
  SampleOptions o{random.integer(0, 5), kEveryMode.at(random.integer(0, 7)), 7.5,
                  random.chance(0.9)};
  Shape extents;
  PerAxis<double> factors;
  PerAxis<double> shifts;
  for (const int axis : random.permutation(rank)) {
    if (!o.axes.empty() && random.chance(0.2)) continue;
    o.axes.push_back(axis);
    extents.push_back(input.shape[axis]);
    factors.push_back(random.pick({1.0, 2.0, random.real(0.55, 1.5)}));
    shifts.push_back(random.pick({0.0, -0.5, random.real(-40, 40), random.real(-900, 900), 1e15}));
  }
  const double tolerance = 255 * (o.order < 2 ? 1e-14 : 2e-12);
  switch (random.integer(0, 3)) {
    case 0: {
      const ZoomOptions z{o.order, o.mode, o.cval, o.prefilter, random.chance(0.3),
                          false,   false,  o.axes};
      return {Resampling::zoom(input.shape, factors, z),
              [=](const auto& e, auto in, auto out) { zoom(e, in, factors, out, z); },
              reference::zoom(input, factors, z), tolerance};
    }
    case 1:
      return {Resampling::shift(input.shape, shifts, o),
              [=](const auto& e, auto in, auto out) { shift(e, in, shifts, out, o); },
              reference::shift(input, shifts, o), tolerance};
    case 2: {
      const AffineMap map = random_map(random, extents);
      return {Resampling::affine_transform(input.shape, map, o),
              [=](const auto& e, auto in, auto out) { affine_transform(e, in, map, out, o); },
              reference::affine_transform(input, map, o), tolerance};
    }
    default: {
      const SplineFilterOptions f{random.integer(2, 5), o.mode, false, o.axes};
      return {Resampling::spline_filter(input.shape, f),
              [=](const auto& e, auto in, auto out) { spline_filter(e, in, out, f); },
              reference::spline_filter(input, f), 255 * 1e-11};
    }
  }
}

/// It often lies at an end, where modes differ.
Region random_region(Random& random, const Shape& whole) {
  Region region;
  for (const Index extent : whole) {
    const auto length = random.integer<Index>(1, std::min<Index>(extent, 30));
    region.shape.push_back(length);
    region.origin.push_back(
        random.pick({Index{0}, extent - length, random.integer<Index>(0, extent - length)}));
  }
  return region;
}

template <class T>
View<T> part_of(View<T> array, const Region& region) {
  for (int a = 0; a < array.rank(); ++a)
    array = array.slice(a, region.origin[a], region.origin[a] + region.shape[a]);
  return array;
}

/// The least budget that a call's error names.
template <class Call>
Index least_budget(const Executor& executor, Call call) {
  try {
    call(executor.with_streaming({.memory_budget = 0}));
  } catch (const InvalidArgument& error) {
    const std::string text = error.what();
    return std::stoll(text.substr(text.find("at least ") + 9));
  }
  return 0;
}

class Regions : public BackendTest {
 protected:
  [[nodiscard]] int cases(int usual) const {
    return sweep_length(is_emulated() ? usual / 5 : usual);
  }
};

TEST_P(Regions, RandomOnesMatchTheReference) {
  for (int seed = 0; seed < cases(400) && !HasFailure(); ++seed) {
    Random random(seed);
    const Shape shape = random_shape(random);
    const auto bytes = noise<std::uint8_t>(shape, seed);
    const Case own = random_case(random, reference::real_part(view(bytes, shape)));
    for (int i = 0; i < 3; ++i) {
      const Region region = random_region(random, own.want.shape);
      Array<double> got(executor(), region.shape);
      own.plan.compute(executor(), own.plan.take(executor(), view(bytes, shape), region), region,
                       got);
      EXPECT_TRUE(near(values_of(got),
                       reference::real_part(part_of(own.want.view(), region)).values,
                       own.tolerance))
          << "seed " << seed;
    }
  }
}

TEST_P(Regions, RoundTiesAsTheWholeCallDoes) {
  const auto bytes = noise<std::uint8_t>({300, 40});
  const auto image = view(bytes, {300, 40});
  for (const Mode mode : kEveryMode) {
    const AffineMap map{{0.1, 0.5}, {-13.0, 0.0}, {400, 80}};
    const auto whole =
        download(affine_transform(executor(), image, map, {.order = 1, .mode = mode}));
    const auto plan = Resampling::affine_transform(image.shape(), map, {.order = 1, .mode = mode});
    for (const Region& region : {Region{{100, 0}, {60, 80}}, Region{{333, 7}, {67, 50}}}) {
      Array<std::uint8_t> got(executor(), region.shape);
      plan.compute(executor(), plan.take(executor(), image, region), region, got);
      EXPECT_EQ(values_of(got), values_of(download(cpu(), part_of(whole.view(), region))));
    }
  }
}

TEST(RegionPlans, NeedLittleEvenAcrossAWrap) {
  const auto needs = [](Mode mode, Index origin) {
    return Resampling::shift({1000, 3}, {0.5, 0.0}, {.mode = mode})
        .input_region({{origin, 1}, {10, 2}})
        .axes;
  };
  EXPECT_EQ(needs(Mode::mirror, 500)[0], (AxisRange{468, 541, 541, 541}));
  EXPECT_EQ(needs(Mode::mirror, 0)[0], (AxisRange{0, 41, 41, 41}));
  EXPECT_EQ(needs(Mode::grid_wrap, 0)[0], (AxisRange{0, 41, 968, 1000}));
  EXPECT_EQ(needs(Mode::grid_wrap, 0)[1], (AxisRange{1, 3, 3, 3}));
}

TEST_P(Regions, RefuseWhatDoesNotFit) {
  const auto plan = Resampling::zoom({100}, 2.0, {.order = 1});
  BATTEN_EXPECT_REFUSED(plan.input_region({{195}, {6}}),
                        "outside the output, which has shape (200)");
  BATTEN_EXPECT_REFUSED(plan.input_region({{-1}, {6}}), "outside the output");
  BATTEN_EXPECT_REFUSED(plan.input_region({{0, 0}, {1, 1}}), "outside the output");
  std::vector<double> block(3);
  std::vector<double> output(5);
  BATTEN_EXPECT_REFUSED(plan.compute(executor(), block, {{50}, {5}}, output),
                        "that region needs shape (8)");
  BATTEN_EXPECT_REFUSED(plan.take(executor(), block, {{50}, {5}}), "must have shape (100)");
}

BATTEN_ON_EVERY_BACKEND(Regions);

using Streams = Regions;

TEST_P(Streams, RandomCallsMatchTheReferenceWithinTheirBudget) {
  for (int seed = 0; seed < cases(150) && !HasFailure(); ++seed) {
    Random random(seed);
    const Shape shape = random_shape(random);
    const auto bytes = noise<std::uint8_t>(shape, seed);
    const Case own = random_case(random, reference::real_part(view(bytes, shape)));
    const auto resident = upload(executor(), view(bytes, shape));
    const View input = random.chance(0.3) ? resident.view() : view(bytes, shape);
    Array<double> got(random.chance(0.3) ? executor() : cpu(), own.want.shape);
    const auto call = [&](const Executor& limited) { own.call(limited, input, got.view()); };
    const auto budget = static_cast<Index>(static_cast<double>(least_budget(executor(), call)) *
                                           random.pick({1.0, 1.5, 3.0, 9.0}));
    const auto memory = std::make_shared<CountingMemory>(executor().memory());
    call(executor().with_memory(memory).with_streaming({.memory_budget = budget}));
    EXPECT_TRUE(near(values_of(got), own.want.values, own.tolerance)) << "seed " << seed;
    EXPECT_LE(static_cast<Index>(memory->peak), budget) << "seed " << seed;
  }
}

TEST_P(Streams, ReportProgressOnTheCallingThread) {
  const auto values = noise({700, 130});
  const auto want = values_of(zoom(executor(), view(values, {700, 130}), 1.1));
  std::vector<Index> reports;
  const auto progress = [&, caller = std::this_thread::get_id()](Index done, Index total) {
    EXPECT_EQ(std::this_thread::get_id(), caller);
    EXPECT_EQ(total, std::ssize(want));
    reports.push_back(done);
    return true;
  };
  std::vector<double> got(want.size());
  zoom(executor().with_streaming({1'500'000, progress}), view(values, {700, 130}), 1.1,
       view(got, {770, 143}));
  EXPECT_TRUE(near(got, want, 255e-12));
  EXPECT_TRUE(std::ranges::is_sorted(reports));
  EXPECT_EQ(reports.front(), 0);
  EXPECT_EQ(reports.back(), std::ssize(want));
}

TEST_P(Streams, LeaveTheInputAloneUnlessTheyEnd) {
  const auto values = noise({400, 30});
  auto array = values;
  const auto in_place = [&](const Executor& limited) {
    shift(limited, view(array, {400, 30}), 3.5, view(array, {400, 30}));
  };
  const Index budget = least_budget(executor(), in_place);
  const auto stop = [](Index done, Index /*total*/) { return done == 0; };
  EXPECT_TRUE(
      throws<Cancelled>([&] { in_place(executor().with_streaming({budget, stop})); }, "cancelled"));
  const auto fail = [](Index done, Index /*total*/) {
    return done == 0 ? true : throw std::range_error("mine");
  };
  EXPECT_TRUE(throws<std::range_error>([&] { in_place(executor().with_streaming({budget, fail})); },
                                       "mine"));

  const auto memory = std::make_shared<CountingMemory>(executor().memory());
  memory->failing_request = 2;
  EXPECT_THROW(in_place(executor().with_memory(memory).with_streaming({budget})), OutOfMemory);
  EXPECT_EQ(memory->held, 0);
  EXPECT_EQ(array, values);

  in_place(executor().with_streaming({budget}));
  EXPECT_TRUE(near(array, values_of(shift(executor(), view(values, {400, 30}), 3.5)), 255e-12));
}

TEST_P(Streams, KeepTheBudgetInALastBlockOfFewLines) {
  const std::vector<std::uint8_t> input(element_count({31, 8000}));
  std::vector<std::uint8_t> output(input.size());
  const auto memory = std::make_shared<CountingMemory>(executor().memory());
  shift(executor().with_memory(memory).with_streaming({520'000}), view(input, {31, 8000}),
        {0.0, 0.5}, view(output, {31, 8000}));
  EXPECT_LE(memory->peak, 520'000);
}

TEST(StreamedReductions, CanBeCancelledPartWay) {
  const std::uint8_t one = 1;
  int reports = 0;
  const auto count = [&](Index /*done*/, Index /*total*/) { return ++reports > 0; };
  const auto small =
      zoom(cpu(1).with_streaming({.progress = count}), View(&one, {400, 400, 400}, {0, 0, 0}), 0.1,
           {.order = 1, .mode = Mode::nearest});
  EXPECT_EQ(values_of(small), std::vector<std::uint8_t>(64'000, 1));
  EXPECT_GT(reports, 3);
}

TEST_P(Streams, NameTheLeastBudget) {
  const auto values = noise({200, 200});
  const auto call = [&](const Executor& limited) {
    return zoom(limited, view(values, {200, 200}), 0.1);
  };
  const Index least = least_budget(executor(), call);
  BATTEN_EXPECT_REFUSED(call(executor().with_streaming({least - 1})), "memory_budget is");
  EXPECT_EQ(call(executor().with_streaming({least})).shape(), (Shape{20, 20}));
}

TEST_P(Streams, LargeVolumesKeepTheirBudget) {
  if (std::getenv("BATTEN_TEST_LARGE") == nullptr) GTEST_SKIP() << "BATTEN_TEST_LARGE is not set";
  const Index side = executor().is_cuda() ? 2048 : 600;
  const Index budget = side * side * side / 2;
  const auto period = noise<std::uint8_t>({side * 1000 + 10 * side * side});
  // Each plane starts a prime number of samples after the last, so none repeats another.
  const auto volume = upload(cpu(), View(period.data(), {side, side, side}, {997, side, 1}));
  const auto plan = Resampling::zoom(volume.shape(), 1.01);
  Array<std::uint8_t> got(cpu(), plan.output_shape());
  const auto memory = std::make_shared<CountingMemory>(executor().memory());
  zoom(executor().with_memory(memory).with_streaming({budget}), volume, 1.01, got);
  EXPECT_LE(static_cast<Index>(memory->peak), budget);

  Random random(0);
  for (int i = 0; i < 12; ++i) {
    const Region region = random_region(random, got.shape());
    const InputRegion needed = plan.input_region(region);
    AffineMap map{
        std::vector(3, static_cast<double>(side - 1) / static_cast<double>(got.shape()[0] - 1)),
        {},
        region.shape};
    for (int a = 0; a < 3; ++a)
      map.offset.push_back(static_cast<double>(region.origin[a]) * map.matrix.values()[a] -
                           static_cast<double>(needed.axes[a].begin));
    const Grid block = reference::real_part(plan.take(cpu(), volume, region));
    const auto verdict =
        reference::compare(part_of(got.view(), region),
                           reference::affine_transform(block, map, {.mode = Mode::mirror}),
                           reference::ndimage_tolerance(300, 3, 3, false));
    EXPECT_TRUE(verdict.ok()) << verdict;
  }
}

BATTEN_ON_EVERY_BACKEND(Streams);

}  // namespace
}  // namespace batten::testing
