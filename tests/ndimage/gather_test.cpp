// The ways in which a GPU shares out a call's points, each at a size that brings it into play.
#include <Eigen/Geometry>
#include <cmath>
#include <complex>
#include <cstdint>
#include <limits>
#include <vector>

#include <batten/core/detail/message.hpp>
#include <batten/reference/compare.hpp>
#include <batten/reference/warp.hpp>
#include <batten/reference/zoom.hpp>

#include "tests/support/backend.hpp"
#include "tests/support/random.hpp"

namespace batten::testing {
namespace {

using Gathers = BackendTest;
using reference::Grid;

/// Float32 noise on the executor, and the same numbers for the reference.
struct Floats {
  Floats(const Executor& executor, const std::vector<float>& values, const Shape& shape)
      : array(upload(executor, view(values, shape))),
        grid(reference::real_part(view(values, shape))) {}

  Array<float> array;
  Grid grid;
};

void expect_like_reference(const Array<float>& got, const Grid& want, const SampleOptions& options,
                           int rank) {
  const auto comparison = reference::compare(
      download(got), want,
      reference::ndimage_tolerance(255, options.order, rank, options.allow_float32));
  EXPECT_TRUE(comparison.ok()) << comparison
                               << detail::message(" at rank ", rank, ", order ", options.order,
                                                  ", ", to_string(options.mode), ", float32 ",
                                                  options.allow_float32);
}

/// Anywhere in the input or just outside, with a few that are not finite.
Floats scattered_points(const Executor& executor, const Shape& input, Index count) {
  Random random(7);
  std::vector<float> x;
  for (const Index length : input) {
    for (Index i = 0; i < count; ++i)
      x.push_back(static_cast<float>(random.real(-1, static_cast<double>(length))));
  }
  x[3] = std::numeric_limits<float>::quiet_NaN();
  x[5] = std::numeric_limits<float>::infinity();
  x[7] = -1e30F;
  return {executor, x, {input.size(), count}};
}

/// The host launcher's cache is so small that these inputs outgrow it.
TEST_P(Gathers, ScatteredPointsAreTakenInAnotherOrder) {
  for (const Shape& shape : {Shape{10, 9, 9}, Shape{28, 19}}) {
    const Floats input(executor(), noise<float>(shape), shape);
    const Floats at = scattered_points(executor(), shape, shape.size() == 3 ? 4500 : 700);
    for (int order = 1; order <= 5; ++order) {
      const SampleOptions options{.order = order,
                                  .mode = order % 2 == 0 ? Mode::mirror : Mode::constant,
                                  .cval = 3,
                                  .allow_float32 = order == 3};
      expect_like_reference(map_coordinates(executor(), input.array, at.array, options),
                            reference::map_coordinates(input.grid, at.grid, options), options,
                            shape.size());
    }
  }
}

TEST_P(Gathers, SortedPointsKeepEveryBitOfTheirCoordinates) {
  const Shape shape{20, 9, 18};
  const Grid input{shape, noise(shape)};
  Grid at{{3, 1000}, noise({3, 1000}, 1)};
  for (double& x : at.values) x = x / 255 * 19;
  const SampleOptions options{.order = 2, .mode = Mode::reflect};
  EXPECT_TRUE(near(values_of(map_coordinates(executor(), input, at, options)),
                   reference::map_coordinates(input, at, options).values, 255e-12));
  const std::vector<std::int16_t> whole(at.values.begin(), at.values.end());
  const auto narrow = view(whole, at.shape);
  EXPECT_TRUE(near(values_of(map_coordinates(executor(), input, narrow, options)),
                   reference::map_coordinates(input, reference::real_part(narrow), options).values,
                   255e-12));
}

TEST_P(Gathers, ScatteredPointsThatCrowdOneBinAreLeftUnsorted) {
  const Shape shape{60, 20, 3};
  const Grid input{shape, noise(shape)};
  Grid at{{3, 1000}, noise({3, 1000}, 1)};
  for (std::size_t i = 0; i < 1000; ++i) {
    const double scale = i % 2 == 0 ? 1 : 0.01;
    for (int r = 0; r < 3; ++r)
      at.values[r * 1000UL + i] *= scale * static_cast<double>(shape[r] - 1) / 255;
  }
  EXPECT_TRUE(near(values_of(map_coordinates(executor(), input, at, {.order = 2})),
                   reference::map_coordinates(input, at, {.order = 2}).values, 255e-12));
}

TEST_P(Gathers, ScatteredPointsAreLeftUnsortedInAnInputOfTooManyBins) {
  const Grid plane{{32, 32}, noise({32, 32})};
  const Array<double> samples = upload(executor(), view(plane.values, plane.shape));
  const View<const double> stack(samples.data(), {Index{1} << 32, 32, 32}, {0, 32, 1},
                                 executor().space());
  Grid at{{3, 1000}, noise({3, 1000}, 1)};
  for (double& x : at.values) x = x / 255 * 31;
  const Grid in_plane{{2, 1000}, {at.values.begin() + 1000, at.values.end()}};
  const SampleOptions options{.order = 3, .prefilter = false};
  EXPECT_TRUE(near(values_of(map_coordinates(executor(), stack, at, options)),
                   reference::map_coordinates(plane, in_plane, options).values, 255e-12));
}

/// Linear gathers of float32 have kernels of their own, which split a position by its bits.
TEST_P(Gathers, LinearFloatsReadTheTapsOfTheirModeOnAndBesideEverySample) {
  const Shape shape{3, 4};
  std::vector<float> x;
  for (const int axis : {0, 1}) {
    for (int i = 0; i < 29 * 29; ++i)
      x.push_back(static_cast<float>(axis == 0 ? i / 29 : i % 29) / 4 - 2);
  }
  const Floats at(executor(), x, {2, std::ssize(x) / 2});
  for (const Mode mode : kEveryMode) {
    for (const std::size_t spoilt : {0, 6, 11}) {
      std::vector<float> values = noise<float>(shape);
      values[spoilt] = std::numeric_limits<float>::quiet_NaN();
      const Floats input(executor(), values, shape);
      const SampleOptions options{
          .order = 1, .mode = mode, .cval = 3, .allow_float32 = spoilt == 6};
      const auto got = values_of(map_coordinates(executor(), input.array, at.array, options));
      EXPECT_TRUE(near({got.begin(), got.end()},
                       reference::map_coordinates(input.grid, at.grid, options).values, 1e-4))
          << to_string(mode) << ", NaN at " << spoilt;
    }
  }
}

TEST_P(Gathers, LinearFloatsAreRightOnEitherSideOfTheirLongestAxis) {
  for (const Index length : {Index{1} << 20, (Index{1} << 20) + 2}) {
    const std::vector<float> values = noise<float>({2, length});
    const Floats input(executor(), values, {2, length});
    const auto last = static_cast<float>(length - 1);
    const Floats at(executor(), {0, 0.5, 1, 0.25, last, last - 0.125F, last - 1, 0}, {2, 4});
    for (const bool allow_float32 : {false, true}) {
      const SampleOptions options{.order = 1, .allow_float32 = allow_float32};
      expect_like_reference(map_coordinates(executor(), input.array, at.array, options),
                            reference::map_coordinates(input.grid, at.grid, options), options, 2);
    }
  }
}

TEST_P(Gathers, SlabsFollowTheSlowestAxisOfAFlippedAndTransposedInput) {
  const Floats input(executor(), noise<float>({10, 9, 9}), {10, 9, 9});
  const auto turned = [](const auto& whole) { return whole.flip(0).transpose({2, 0, 1}); };
  const Floats at = scattered_points(executor(), {9, 10, 9}, 900);
  const SampleOptions options{.order = 1};
  expect_like_reference(
      map_coordinates(executor(), turned(input.array.view()), at.array, options),
      reference::map_coordinates(reference::real_part(turned(input.grid.view())), at.grid, options),
      options, 3);
}

/// Taps of weight 0 carry a NaN, so the result shows exactly which samples were read.
TEST_P(Gathers, APositionOnTheLastSampleReadsTheTapsOfItsMode) {
  const Grid at{{2, 6}, {2, 2, 2, 0.5, 0, 1, 3, 0, 1.5, 3, 3, 2}};
  for (const Mode mode : kEveryMode) {
    for (std::size_t spoilt = 0; spoilt < 12; ++spoilt) {
      Grid input{{3, 4}, noise({3, 4})};
      input.values[spoilt] = std::numeric_limits<double>::quiet_NaN();
      const SampleOptions options{.order = 1, .mode = mode};
      EXPECT_TRUE(near(values_of(map_coordinates(executor(), input, at, options)),
                       reference::map_coordinates(input, at, options).values, 0))
          << to_string(mode) << ", NaN at " << spoilt;
    }
  }
}

/// An infinity times a weight of 0 is NaN, so it shows that the one sample is every tap.
TEST_P(Gathers, AnAxisOfOneSampleStillHasAllItsTaps) {
  Grid input{{1, 5}, noise({1, 5})};
  input.values[4] = std::numeric_limits<double>::infinity();
  const Grid at{{2, 6}, {0, 0, 0, 0, 0.25, -1, 0.5, 1, 3.5, 4, 1.5, 2}};
  for (const Mode mode : kEveryMode) {
    for (const int order : {0, 1, 2}) {
      const SampleOptions options{.order = order, .mode = mode, .cval = 3, .prefilter = false};
      EXPECT_TRUE(near(values_of(map_coordinates(executor(), input, at, options)),
                       reference::map_coordinates(input, at, options).values))
          << to_string(mode) << ", order " << order;
    }
  }
}

/// Ranks 4 and 5 have kernels of their own up to order 1, and at order 0 a block takes 1024 points.
TEST_P(Gathers, EveryRankAgreesInsideAndAtTheEdges) {
  for (int rank = 1; rank <= 6; ++rank) {
    const Shape shape = Shape::filled(rank, rank < 4 ? 9 : 4);
    const Floats input(executor(), noise<float>(shape), shape);
    for (const int order : {0, 1, 2}) {
      const Floats at = scattered_points(executor(), shape, order == 0 ? 1100 : 70);
      for (const Mode mode : {Mode::constant, Mode::grid_constant, Mode::mirror}) {
        if (order == 2 && rank > 3 && mode == Mode::grid_constant) continue;  // Its pad is vast.
        const SampleOptions options{.order = order, .mode = mode, .cval = 3};
        expect_like_reference(map_coordinates(executor(), input.array, at.array, options),
                              reference::map_coordinates(input.grid, at.grid, options), options,
                              rank);
      }
    }
  }
}

TEST_P(Gathers, MatricesOfRanks4And5GiveSciPysIntegers) {
  for (const int rank : {4, 5}) {
    const Shape shape = Shape::filled(rank, 4);
    const std::vector<std::uint8_t> bytes = noise<std::uint8_t>(shape);
    Eigen::MatrixXd shear = Eigen::MatrixXd::Identity(rank, rank);
    shear.diagonal(1).setConstant(0.25);
    const AffineMap map{shear, -0.5};
    for (const int order : {0, 1}) {
      const SampleOptions options{.order = order, .mode = Mode::nearest};
      const auto comparison = reference::compare(
          download(affine_transform(executor(), view(bytes, shape), map, options)),
          reference::affine_transform(reference::real_part(view(bytes, shape)), map, options),
          reference::ndimage_tolerance(255, order, rank, false));
      EXPECT_TRUE(comparison.ok()) << comparison << " at rank " << rank << ", order " << order;
    }
  }
}

/// With equal parts in cval, one job takes both parts.
TEST_P(Gathers, ThePartsOfComplexDataKeepTheirOwnCval) {
  using Complex = std::complex<float>;
  const std::vector<Complex> input{{1, 10}, {2, 20}, {4, 40}};
  const Grid at{{1, 3}, {0.25, 2, 5}};
  for (const Complex cval : {Complex{7, 7}, Complex{7, -8}}) {
    EXPECT_EQ(values_of(map_coordinates(executor(), input, at, {.order = 0, .cval = cval})),
              (std::vector<Complex>{{1, 10}, {4, 40}, cval}));
    EXPECT_EQ(values_of(map_coordinates(executor(), input, at, {.order = 1, .cval = cval})),
              (std::vector<Complex>{{1.25, 12.5}, {4, 40}, cval}));
  }
  const Complex zero = values_of(map_coordinates(executor(), input, at, {.cval = -0.0})).back();
  EXPECT_TRUE(std::signbit(zero.real()));
  EXPECT_FALSE(std::signbit(zero.imag()));
}

TEST_P(Gathers, BricksThatLeanCoverEveryPoint) {
  const Shape shape{32, 33, 37};
  const Floats input(executor(), noise<float>(shape), shape);
  Random random(11);
  for (int trial = 0; trial < 6; ++trial) {
    const Eigen::Vector3d axis{random.real(-1, 1), random.real(-1, 1), random.real(-1, 1)};
    const Eigen::Matrix3d turn = Eigen::AngleAxisd(0.2, axis.normalized()).toRotationMatrix();
    const AffineMap map{turn, {1.5, -0.25, 2}};
    const SampleOptions options{.order = trial % 3,
                                .mode = trial < 3 ? Mode::constant : Mode::reflect,
                                .cval = 3,
                                .allow_float32 = trial == 4};
    expect_like_reference(affine_transform(executor(), input.array, map, options),
                          reference::affine_transform(input.grid, map, options), options, 3);
  }
}

TEST_P(Gathers, PlanesLeanEitherWayAndNotWhereTheTurnIsSteep) {
  const Shape shape{150, 45};
  const Floats input(executor(), noise<float>(shape), shape);
  for (const double degrees : {-47, -8, 30, 80, 170, 215}) {
    for (const int order : {1, 3}) {
      const RotateOptions options{.order = order, .cval = 3};
      expect_like_reference(rotate(executor(), input.array, degrees, options),
                            reference::rotate(input.grid, degrees, options), {.order = order}, 2);
    }
  }
}

/// Only the device knows these maps, which lean a little, steeply, or too steeply to follow.
TEST_P(Gathers, BricksFindTheLeansOfStoredMaps) {
  for (const Shape& shape : {Shape{3, 2, 70, 45}, Shape{3, 1, 66, 68, 33}}) {
    const int rank = shape.size() - 2;
    const Floats input(executor(), noise<float>(shape), shape);
    std::vector<double> entries;
    for (const double angle : {-0.1, 0.55, 1.3}) {
      const Eigen::Vector3d axis =
          rank == 2 ? Eigen::Vector3d{1, 0, 0} : Eigen::Vector3d{0.8, -0.6, 0};
      const Eigen::Matrix3d turn = Eigen::AngleAxisd(angle, axis).toRotationMatrix();
      for (int row = 3 - rank; row < 3; ++row) {
        for (int column = 3 - rank; column < 3; ++column) entries.push_back(turn(row, column));
        entries.push_back(9 * angle * (row - 1));
      }
    }
    const auto maps = view(entries, {3, rank, rank + 1});
    for (const bool allow_float32 : {false, true}) {
      if (rank == 3 && is_emulated() && !allow_float32) continue;
      const SampleOptions options{.order = 1,
                                  .cval = 3,
                                  .allow_float32 = allow_float32,
                                  .axes = rank == 2 ? Axes{2, 3} : Axes{2, 3, 4},
                                  .batched = true};
      expect_like_reference(
          affine_transform(executor(), input.array, {upload(executor(), maps)}, options),
          reference::affine_transform(input.grid, {maps}, options), options, rank);
    }
  }
}

/// Sums of tenths land within an ulp of whole samples, on either side. That decides where cval
/// begins, and which taps a NaN spreads through.
TEST_P(Gathers, SteppedPositionsTakeSciPysTaps) {
  const Shape shape{33, 40};
  std::vector<float> samples = noise<float>(shape);
  for (std::size_t i = 0; i < samples.size(); i += 23)
    samples[i] = std::numeric_limits<float>::quiet_NaN();
  const Floats input(executor(), samples, shape);
  for (const Mode mode : {Mode::constant, Mode::grid_constant, Mode::nearest}) {
    for (const AffineMap& map : {AffineMap{{{0.1, 0.3}, {-0.7, 0.9}}, {-2.1, 6.3}, {260, 70}},
                                 AffineMap{{{0, 1}, {-1, 0}}, {0, 39}, {260, 70}},
                                 AffineMap{{{0.5, 1e15}, {0.1, 1}}, {-3e15, 0}, {260, 70}}}) {
      const SampleOptions options{.order = 1, .mode = mode, .cval = 3, .allow_float32 = true};
      const Array<double> matrix = upload(executor(), view(map.matrix.values(), {2, 2}));
      expect_like_reference(affine_transform(executor(), input.array,
                                             {matrix, map.offset, map.output_shape}, options),
                            reference::affine_transform(input.grid, map, options), options, 2);
    }
  }
}

/// These have rows enough for bands, the last of which ends at several places in a run.
TEST_P(Gathers, TallZoomsAreSweptInBands) {
  for (const Index more : {0, 7, 100}) {
    const Shape shape{(is_emulated() ? 440 : 60'000) + more, 4};
    const Floats input(executor(), noise<float>(shape), shape);
    const ZoomOptions options{.order = more == 7 ? 0 : 1};
    expect_like_reference(zoom(executor(), input.array, {1.7, 1.3}, options),
                          reference::zoom(input.grid, {1.7, 1.3}, options),
                          {.order = options.order}, 2);
  }
}

BATTEN_ON_EVERY_BACKEND(Gathers);

}  // namespace
}  // namespace batten::testing
