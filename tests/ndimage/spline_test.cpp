// A Spline's gradient and its view.
#include <complex>
#include <cstdint>
#include <limits>
#include <vector>

#include <batten/ndimage/detail/bspline.hpp>
#include <batten/reference/warp.hpp>

#include "tests/support/backend.hpp"
#include "tests/support/random.hpp"

namespace batten::testing {
namespace {

using reference::Grid;
using SplineGradient = BackendTest;

/// Up to twice the extents beyond each end.
Grid random_points(const Shape& extents, Index count) {
  Random random(3);
  Grid points{{extents.size(), count}, {}};
  for (const Index extent : extents) {
    const auto n = static_cast<double>(extent);
    for (Index i = 0; i < count; ++i)
      points.values.push_back(i % 2 == 0 ? random.real(0, n - 1) : random.real(-2 * n, 3 * n));
  }
  return points;
}

std::vector<double> finite_differences(const Grid& input, const Grid& points,
                                       const SampleOptions& options) {
  constexpr double kStep = 1e-6;
  std::vector<double> slopes;
  for (Index r = 0; r < points.shape[0]; ++r) {
    const auto moved_by = [&](double step) {
      Grid moved = points;
      for (Index i = 0; i < points.shape[1]; ++i) moved.values[r * points.shape[1] + i] += step;
      return reference::map_coordinates(input, moved, options).values;
    };
    const std::vector<double> ahead = moved_by(kStep);
    const std::vector<double> behind = moved_by(-kStep);
    for (std::size_t i = 0; i < ahead.size(); ++i)
      slopes.push_back((ahead[i] - behind[i]) / (2 * kStep));
  }
  return slopes;
}

/// Every order, and then Keys' cubic.
std::vector<SampleOptions> every_kernel() {
  std::vector<SampleOptions> kernels;
  for (int order = 0; order <= 5; ++order) kernels.push_back({.order = order, .cval = 9.0});
  kernels.push_back({.cval = 9.0, .keys = -0.75});
  return kernels;
}

TEST(ReferenceGradient, AgreesWithFiniteDifferences) {
  for (SampleOptions options : every_kernel()) {
    for (const Mode mode : kEveryMode) {
      options.mode = mode;
      // Half of the points lie on the only sample of an axis, so the spline must be smooth there.
      const bool has_corners = options.order == 1 && mode == Mode::grid_constant;
      const Shape shape{5, 3, has_corners ? 2 : 1};
      const Grid input{shape, noise(shape)};
      const Grid points = random_points(shape, 20);
      EXPECT_TRUE(near(reference::gradient(input, points, options).values,
                       finite_differences(input, points, options), 1e-5))
          << "order " << options.order << ", " << to_string(mode);
    }
  }
}

TEST_P(SplineGradient, ComesWithTheValuesInOnePass) {
  for (const Shape& shape : {Shape{40}, Shape{21, 30}, Shape{9, 12, 11}}) {
    const std::vector<float> samples = noise<float>(shape);
    const Grid input = reference::real_part(view(samples, shape));
    const Grid points = random_points(shape, 50);
    for (SampleOptions options : every_kernel()) {
      options.mode = kEveryMode.at((options.order + shape.size()) % kEveryMode.size());
      options.allow_float32 = shape.size() == 2;
      const double tolerance = options.allow_float32 ? 1e-2 : 1e-9;
      const auto [values, gradient] =
          Spline(executor(), view(samples, shape), options).sample_with_gradient(points);
      EXPECT_TRUE(near(values_of(values), reference::map_coordinates(input, points, options).values,
                       tolerance));
      EXPECT_TRUE(
          near(values_of(gradient), reference::gradient(input, points, options).values, tolerance))
          << "rank " << shape.size() << ", order " << options.order;
    }
  }
}

TEST_P(SplineGradient, AndValuesMayDifferInTypeAndLayout) {
  const Spline spline(executor(), std::vector<double>{0, 2, 6}, {.order = 1});
  const Grid points{{1, 2}, {0.5, 1.5}};
  Array<std::int16_t> values(executor(), {2});
  Array<float> gradient(executor(), {1, 2});
  spline.sample_with_gradient(points, values.view().flip(0), gradient);
  EXPECT_EQ(values_of(values), (std::vector<std::int16_t>{4, 1}));
  EXPECT_EQ(values_of(gradient), (std::vector<float>{2, 4}));
}

TEST_P(SplineGradient, AgreesWithFiniteDifferences) {
  const Grid input{{5, 3, 6, 4}, noise({5, 3, 6, 4})};
  for (const Axes& axes : {Axes{2}, Axes{3, 0}, Axes{0, 1, 2, 3}}) {
    Shape extents;
    for (const int axis : axes) extents.push_back(input.shape[axis]);
    const Grid points = random_points(extents, 10);
    for (int order = 0; order <= 5; ++order) {
      for (const Mode mode : kEveryMode) {
        if (axes.size() == 4 && order > 2 && mode != Mode::reflect) continue;
        const SampleOptions options{.order = order, .mode = mode, .cval = 9.0, .axes = axes};
        EXPECT_TRUE(near(values_of(Spline(executor(), input, options).gradient(points)),
                         finite_differences(input, points, options), 1e-5))
            << "order " << order << ", " << to_string(mode) << ", " << axes.size() << " axes";
      }
    }
  }
}

TEST_P(SplineGradient, TakesEndsComplexValuesAndNans) {
  const std::vector<std::complex<float>> line{{0, 1}, {2, 0}, {6, 5}};
  const std::vector<double> points{0, 2, std::numeric_limits<double>::quiet_NaN()};
  EXPECT_EQ(values_of(Spline(executor(), line, {.order = 1}).gradient(view(points, {1, 3}))),
            (std::vector<std::complex<double>>{{2, -1}, {4, 5}, 0}));
}

BATTEN_ON_EVERY_BACKEND(SplineGradient);

TEST(SplineViews, GiveTheSplinesValuesAndGradients) {
  const auto bytes = noise<std::uint8_t>({7, 6});
  const Grid points = random_points({7, 6}, 40);
  for (int order = 0; order <= 5; ++order) {
    for (const Mode mode : kEveryMode) {
      const Spline spline(cpu(), view(bytes, {7, 6}), {.order = order, .mode = mode, .cval = 9.0});
      std::vector<double> values;
      std::vector<double> slopes(80);
      detail::ndimage::visit_constant<0, 5>(order, [&](auto constant) {
        const auto probe = spline.view<2, constant>();
        for (int i = 0; i < 40; ++i) {
          typename decltype(probe)::Gradient gradient;
          values.push_back(probe.value({points.values[i], points.values[40 + i]}, gradient));
          slopes[i] = gradient[0];
          slopes[40 + i] = gradient[1];
        }
      });
      EXPECT_TRUE(near(values, values_of(spline.sample<double>(points)), 255e-13));
      EXPECT_TRUE(near(slopes, values_of(spline.gradient(points)), 255e-13));
    }
  }
}

TEST(SplineViews, MustMatchTheirSpline) {
  const auto values = noise<float>({7, 6});
  const Spline narrow(cpu(), view(values, {7, 6}), {.allow_float32 = true});
  EXPECT_NEAR((narrow.view<2, 3, float>().value({2, 3})), values[15], 1e-3);
  BATTEN_EXPECT_REFUSED((narrow.view<2, 3>()), "the spline holds float32");
  BATTEN_EXPECT_REFUSED((narrow.view<2, 5, float>()), "the spline has order 3");
  BATTEN_EXPECT_REFUSED((narrow.view<3, 3, float>()), "the view has rank 3");
  BATTEN_EXPECT_REFUSED((Spline(cpu(), view(values, {7, 6}), {.axes = {1}}).view<1, 3>()),
                        "needs all of them");
}

}  // namespace
}  // namespace batten::testing
