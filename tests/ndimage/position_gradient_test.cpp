// Gradients and tangents in the positions, against finite differences of the reference.
#include <complex>
#include <limits>
#include <vector>

#include <batten/reference/derivatives.hpp>
#include <batten/reference/physical.hpp>
#include <batten/reference/warp.hpp>
#include <batten/reference/zoom.hpp>

#include "tests/ndimage/float_warp.hpp"
#include "tests/support/backend.hpp"
#include "tests/support/grids.hpp"

namespace batten::testing {
namespace {

using detail::ndimage::Task;
using reference::Grid;

class PositionGradients : public BackendTest {
 protected:
  Grid grid(const Shape& shape, double low = -1, double high = 1) {
    return random_grid(shape, low, high, ++seed_);
  }

  /// Near the identity, for each item along the first axis.
  Grid matrices(const Shape& shape, double spread) {
    const Grid changes = grid(shape, -spread, spread);
    const int last = shape.size() - 1;
    return reference::detail::tabulate(shape, [&](const Shape& at) {
      return (at[last] == at[last - 1] ? 1 : 0) + reference::detail::element(changes.view(), at);
    });
  }

  template <class F>
  static void expect_differences(const Array<double>& got, F f, const Grid& parameters,
                                 const Grid& upstream, double tolerance = 1e-6) {
    const Grid want = reference::finite_differences(f, parameters, upstream, 1e-7);
    EXPECT_EQ(got.shape(), want.shape);
    EXPECT_TRUE(
        near(values_of(got), want.values, tolerance * std::max(1.0, largest_magnitude(want))));
  }

 private:
  int seed_ = 0;
};

TEST_P(PositionGradients, OfCoordinatesInEveryOrderModeAndRank) {
  for (const int rank : {1, 2, 3, 4}) {
    for (int order = 0; order <= (rank < 4 ? 5 : 2); ++order) {
      for (const Mode mode : kEveryMode) {
        const bool pads = order > 1 && (mode == Mode::nearest || mode == Mode::grid_constant);
        const SampleOptions options{
            .order = order, .mode = mode, .cval = 0.5, .prefilter = !pads || rank < 3};
        SCOPED_TRACE(::testing::Message()
                     << rank << " axes, order " << order << ", " << to_string(mode));
        const Grid input = grid(Shape::filled(rank, rank < 3 ? 7 : 5));
        Grid points = grid({rank, 4}, -6, 10);
        for (std::size_t i = 0; i < points.values.size(); i += 2)
          points.values[i] = 2 + points.values[i] / 10;
        const Grid upstream = grid({4});
        expect_differences(
            map_coordinates_gradient(executor(), input.view(), points.view(), upstream.view(),
                                     options),
            [&](const Grid& at) { return reference::map_coordinates(input, at, options); }, points,
            upstream);
      }
    }
  }
}

TEST_P(PositionGradients, InFloat32AreNearThoseInFloat64) {
  for (const int order : {1, 2, 3, 5}) {
    const Array<float> input = zoom<float>(executor(), grid({9, 8, 7}).view(), 1);
    const Grid points = grid({3, 6, 50}, -1, 9);
    const Grid upstream = grid({6, 50});
    const auto in = [&](bool float32) {
      return values_of(map_coordinates_gradient(
          executor(), input, points.view(), upstream.view(),
          {.order = order, .mode = Mode::reflect, .allow_float32 = float32}));
    };
    EXPECT_TRUE(near(in(true), in(false), 1e-4));
  }
}

/// A GPU has kernels of its own for these.
TEST_P(PositionGradients, OfLinearFloatWarpsAreNearThoseInFloat64) {
  for (const Shape& points : {Shape{21, 18, 23}, Shape{90, 77}}) {
    for (const Index channels : {1, 2}) {
      const FloatWarp warp(executor(), points, channels);
      const Array<float> input = zoom<float>(executor(), grid(warp.shape).view(), 1);
      const Array<float> upstream = zoom<float>(executor(), grid(warp.shape).view(), 1);
      Array<float> got(executor(), warp.coordinates.shape());
      const auto expect_near = [&](auto differentiate) {
        differentiate(warp.options(false));
        const Grid want = grid_of(got);
        differentiate(warp.options(true));
        EXPECT_TRUE(near(grid_of(got).values, want.values, 2e-5));
      };
      expect_near([&](const SampleOptions& options) {
        map_coordinates_gradient(executor(), input, warp.coordinates, upstream, got, options);
      });
      expect_near([&](const SampleOptions& options) {
        warp_gradient(executor(), input, warp.displacement, {}, {}, upstream, got, options);
      });
    }
  }
}

TEST_P(PositionGradients, SumOverChannelsWithTheirOwnCvals) {
  SampleOptions options{.order = 1, .mode = Mode::grid_constant, .axes = {2, 1}, .batched = true};
  for (const Index channels : {3, 11}) {
    options.channel_cvals.clear();
    for (Index c = 0; c < channels; ++c) options.channel_cvals.emplace_back(c);
    const Grid input = grid({2, 4, 3, channels});
    const Grid points = grid({2, 2, 3, 4}, -1.5, 4);
    const Grid upstream = grid({2, 4, 3, channels});
    expect_differences(
        map_coordinates_gradient(executor(), input.view(), points.view(), upstream.view(), options),
        [&](const Grid& at) { return reference::map_coordinates(input, at, options); }, points,
        upstream);
  }
}

TEST_P(PositionGradients, OfComplexArraysAddThoseOfTheirParts) {
  const Grid input = grid({6, 2});
  const Grid upstream = grid({5, 2});
  const Grid points = grid({1, 5}, 0, 5);
  const auto joined = [](const Grid& parts) {
    return View(reinterpret_cast<const std::complex<double>*>(parts.values.data()),
                {parts.shape[0]});
  };
  expect_differences(
      map_coordinates_gradient(executor(), joined(input), points.view(), joined(upstream)),
      [&](const Grid& at) { return reference::map_coordinates(input, at, {.axes = {0}}); }, points,
      upstream);
}

TEST_P(PositionGradients, OfADisplacementInPhysicalUnits) {
  const Placement from{.spacing = {2, 0.5}, .direction = {{0.8, -0.6}, {0.6, 0.8}}};
  const SampleOptions options{.mode = Mode::mirror, .keys = -0.75};
  const Grid input = grid({5, 6});
  const Grid field = grid({2, 3, 4});
  const Grid upstream = grid({3, 4});
  expect_differences(
      warp_gradient(executor(), input.view(), field.view(), from, {}, upstream.view(), options),
      [&](const Grid& by) { return reference::warp(input, by, from, {}, options); }, field,
      upstream);
}

TEST_P(PositionGradients, OfEachFormOfMatrix) {
  const SampleOptions options{.mode = Mode::reflect, .axes = {2, 3}, .batched = true};
  const Grid input = grid({2, 2, 5, 6});
  const Grid upstream = grid({2, 2, 9, 8});
  const Grid offsets = grid({2, 2});
  for (const Grid& matrix :
       {grid({2, 2}, 0.5, 1), matrices({2, 2, 2}, 0.3), matrices({2, 2, 3}, 0.3)}) {
    const auto transform = [&](const Grid& linear, const Grid& moves) {
      return reference::affine_transform(input, {linear.view(), 0.0, {9, 8}, moves.view()},
                                         options);
    };
    const Array<double> resident = upload(executor(), matrix.view());
    const auto got = affine_transform_gradient(executor(), input.view(),
                                               {.matrix = resident, .offsets = offsets.view()},
                                               upstream.view(), options);
    expect_differences(
        got.matrix, [&](const Grid& m) { return transform(m, offsets); }, matrix, upstream);
    expect_differences(
        got.offsets, [&](const Grid& o) { return transform(matrix, o); }, offsets, upstream);
  }
}

TEST_P(PositionGradients, OfOneMatrixOverManyPoints) {
  const Grid input = grid({6, 7, 8});
  const Grid upstream = grid({70, 65});
  const Grid matrix = grid({3, 2}, 0, 0.05);
  const auto got = affine_transform_gradient(executor(), input.view(), {matrix.view(), 0.5},
                                             upstream.view(), {.order = 2, .mode = Mode::mirror});
  expect_differences(
      got.matrix,
      [&](const Grid& m) {
        return reference::affine_transform(input, {m.view(), 0.5, upstream.shape},
                                           {.order = 2, .mode = Mode::mirror});
      },
      matrix, upstream);
}

TEST_P(PositionGradients, AreZeroForAHomogeneousBottomRow) {
  const Grid input = grid({5});
  const auto square =
      affine_transform_gradient(executor(), input.view(), {{{0.7, 0.2}, {0, 1}}}, input.view());
  const Grid row{{1, 2}, {0.7, 0.2}};
  auto want = values_of(
      affine_transform_gradient(executor(), input.view(), {row.view()}, input.view()).matrix);
  want.resize(4);
  EXPECT_EQ(values_of(square.matrix), want);
  EXPECT_EQ(values_of(square.offsets), std::vector{0.0});
}

TEST_P(PositionGradients, OfShiftsAndProjectiveMaps) {
  const SampleOptions options{.mode = Mode::grid_wrap};
  const Grid input = grid({5, 6});
  const Grid upstream = grid({5, 6});
  const Grid shifts = grid({2});
  expect_differences(
      shift_gradient(executor(), input.view(), shifts.view(), upstream.view(), options),
      [&](const Grid& by) { return reference::shift(input, by, options); }, shifts, upstream);
  const Grid matrix = matrices({3, 3}, 0.05);
  expect_differences(
      projective_transform_gradient(executor(), input.view(), {matrix.view()}, upstream.view(),
                                    options),
      [&](const Grid& m) { return reference::projective_transform(input, {m.view()}, options); },
      matrix, upstream);
}

TEST_P(PositionGradients, AreTheTransposesOfTangents) {
  const SampleOptions options{.mode = Mode::mirror, .axes = {1, 2}, .batched = true};
  const Grid input = grid({2, 5, 6, 3});
  const Grid upstream = grid(input.shape);
  const auto expect_transposed = [&](const Array<double>& gradient, auto run_tangent) {
    const Grid change = grid(gradient.shape());
    Grid tangent = upstream;
    run_tangent(detail::as_output(view(tangent.values, tangent.shape)),
                Task{Task::Kind::position_tangent, detail::as_input(change.view())});
    EXPECT_NEAR(dot(tangent, upstream), dot(change, grid_of(gradient)), 1e-10);
  };
  const Grid matrix = matrices({2, 3, 3}, 0.05);
  expect_transposed(projective_transform_gradient(executor(), input.view(), {matrix.view()},
                                                  upstream.view(), options),
                    [&](const detail::AnyView& output, const Task& task) {
                      detail::ndimage::projective_transform(executor(),
                                                            detail::as_input(input.view()),
                                                            {matrix.view()}, output, options, task);
                    });
  const Grid field = grid({2, 2, 5, 6});
  const Placement from{.direction = {{1, 0.5}, {0, 2}}};
  expect_transposed(
      warp_gradient(executor(), input.view(), field.view(), from, {}, upstream.view(), options),
      [&](const detail::AnyView& output, const Task& task) {
        detail::ndimage::warp(executor(), detail::as_input(input.view()),
                              detail::as_input(field.view()), from, {}, output, options, task);
      });
}

TEST_P(PositionGradients, IgnoreWhatIsUpstreamOfCval) {
  constexpr double kNan = std::numeric_limits<double>::quiet_NaN();
  const std::vector<double> input{0, 2, 6};
  const std::vector<double> points{-3, kNan, 1.5};
  const std::vector<double> upstream{kNan, kNan, 2};
  EXPECT_EQ(values_of(map_coordinates_gradient(executor(), input, view(points, {1, 3}), upstream,
                                               {.order = 1, .cval = kNan})),
            (std::vector{0.0, 0.0, 8.0}));
}

TEST_P(PositionGradients, RefuseArraysThatDoNotFit) {
  const Grid input = grid({5, 6});
  const Grid points = grid({2, 7});
  Array<double> wrong(executor(), {7, 2});
  BATTEN_EXPECT_REFUSED(
      map_coordinates_gradient(executor(), input.view(), points.view(), input.view()),
      "upstream has shape (5, 6), but an input of shape (5, 6) gives shape (7");
  BATTEN_EXPECT_REFUSED(
      (map_coordinates_gradient(executor(), input.view(), points.view(), grid({7}).view(), wrong),
       0),
      "the gradient of coordinates has shape (7, 2), but must have shape (2, 7)");
  BATTEN_EXPECT_REFUSED(
      (shift_gradient(executor(), input.view(), {0.5, 1}, input.view(), wrong), 0),
      "the gradient of shift has shape (7, 2)");
}

BATTEN_ON_EVERY_BACKEND(PositionGradients);

}  // namespace
}  // namespace batten::testing
