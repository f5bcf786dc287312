// The promises: the distance from the direct sum, and the adjoint.
#include <algorithm>
#include <cmath>
#include <limits>
#include <vector>

#include "tests/support/waves.hpp"

namespace batten::testing {
namespace {

class NufftAccuracy : public BackendTest {
 protected:
  template <class Real>
  void expect_types_1_and_2(const PointLists& points, const Shape& modes,
                            const NufftOptions& options, double slack = 0) const {
    SCOPED_TRACE(::testing::Message()
                 << to_string(modes) << ", " << 8 * sizeof(Real) << " bits, eps " << options.eps);
    const ComplexVector strengths = random_complex(std::ssize(points[0]), 1);
    const ComplexVector values = random_complex(element_count(modes), 2);
    NufftPlan<Real> plan(executor(), modes, options);
    plan.set_points(axes_of(points));
    EXPECT_LE(relative_error(values_of(plan.type1(narrowed<Real>(strengths))),
                             reference::nufft1(points, strengths, modes, options)),
              2 * options.eps + slack);
    const NufftOptions opposite{options.eps, -options.sign.value_or(1), options.mode_order};
    EXPECT_LE(relative_error(values_of(plan.type2(view(narrowed<Real>(values), modes))),
                             reference::nufft2(points, values, modes, opposite)),
              2 * options.eps + slack);
  }

  template <class Real>
  void expect_type_3(const PointLists& x, const PointLists& t, const NufftOptions& options,
                     double slack = 0) const {
    SCOPED_TRACE(::testing::Message()
                 << x.size() << "-D, " << 8 * sizeof(Real) << " bits, eps " << options.eps);
    const ComplexVector strengths = random_complex(std::ssize(x[0]), 1);
    const ComplexVector values = random_complex(std::ssize(t[0]), 2);
    NufftType3Plan<Real> plan(executor(), options);
    plan.set_points(axes_of(x), axes_of(t));
    EXPECT_LE(relative_error(values_of(plan.type3(narrowed<Real>(strengths))),
                             reference::nufft3(x, strengths, t, options)),
              2 * options.eps + slack);
    EXPECT_LE(relative_error(values_of(plan.adjoint(narrowed<Real>(values))),
                             reference::nufft3(t, values, x, {.sign = -options.sign.value_or(1)})),
              2 * options.eps + slack);
  }

  template <class Real>
  void expect_adjoint(const PointLists& points, const Shape& modes, double eps) const {
    const ComplexVector u = random_complex(element_count(modes), 1);
    const ComplexVector v = random_complex(std::ssize(points[0]), 2);
    NufftPlan<Real> plan(executor(), modes, {eps});
    plan.set_points(axes_of(points));
    EXPECT_LE(adjoint_defect(u, v, values_of(plan.type2(view(narrowed<Real>(u), modes))),
                             values_of(plan.type1(narrowed<Real>(v)))),
              sizeof(Real) == 4 ? 5e-6 : 2e-13)
        << to_string(modes) << ", " << 8 * sizeof(Real) << " bits, eps " << eps << ", " << v.size()
        << " points";
  }

  void expect_adjoints(Index side) const {
    const Shape modes{side, side, side};
    std::vector<double> diagonal;
    diagonal.reserve(10);
    for (int i = 0; i < 10; ++i) diagonal.push_back(static_cast<float>(kPi * (i / 4.5 - 1)));
    expect_adjoint<float>({diagonal, diagonal, diagonal}, modes, 1e-7);
    for (const PointLists& points :
         {uniform_points(3, side * side * side, 1), radial_points(3, side * side, side)}) {
      for (const double eps : {1e-3, 1e-5}) expect_adjoint<float>(points, modes, eps);
      for (const double eps : {1e-7, 1e-12}) expect_adjoint<double>(points, modes, eps);
    }
  }
};

Shape random_modes(Random& random, int rank) {
  Shape modes;
  const Index most = std::array{300, 40, 13}.at(rank - 1);
  for (int axis = 0; axis < rank; ++axis) modes.push_back(random.integer(most / 3, most));
  return modes;
}

TEST_P(NufftAccuracy, Types1And2AtEveryTolerance) {
  for (int seed = 0; seed < sweep_length(36); ++seed) {
    Random random(seed);
    const int rank = 1 + seed % 3;
    const int digits = 1 + seed / 3 % 12;
    const NufftOptions options{std::pow(10, -digits) * (seed < 36 ? 1 : random.real(1, 10)),
                               random.pick({1, -1}),
                               random.pick({ModeOrder::ascending, ModeOrder::fft})};
    const PointLists points = uniform_points(rank, random.pick({40, 300}), seed);
    expect_types_1_and_2<double>(points, random_modes(random, rank), options);
    if (digits <= 6) expect_types_1_and_2<float>(points, random_modes(random, rank), options);
  }
  expect_types_1_and_2<double>(uniform_points(3, 60, 1), {6, 7, 8}, {1e-14});
}

TEST_P(NufftAccuracy, Type3AtEveryTolerance) {
  for (int seed = 0; seed < sweep_length(18); ++seed) {
    Random random(seed);
    const int rank = 1 + seed % 3;
    const int digits = 2 + 2 * (seed / 3 % 6);
    const NufftOptions options{std::pow(10, -digits) * (seed < 18 ? 1 : random.real(1, 100)),
                               random.pick({1, -1})};
    const double unit = random.pick({1e-30, 1.0, 1e3});
    const double width = std::array{200, 12, 2}.at(rank - 1);
    const PointLists points = uniform_points(rank, 150, seed, 5 * unit, 9 * unit);
    const PointLists targets = uniform_points(rank, 120, seed + 99, -1 / unit, width / unit);
    expect_type_3<double>(points, targets, options, 2e-16 * 9 * width * rank);
    if (digits <= 6) expect_type_3<float>(points, targets, options);
  }
}

TEST_P(NufftAccuracy, Type3WithEveryTargetAtACorner) {
  for (int rank = 1; rank <= 3; ++rank) {
    PointLists corners(rank);
    for (int i = 0; i < 1 << rank; ++i) {
      for (int axis = 0; axis < rank; ++axis)
        corners[axis].push_back((i >> axis & 1) == 0 ? -2 : 2);
    }
    expect_type_3<float>(uniform_points(rank, 300, 1), corners, {1e-6});
    expect_type_3<double>(uniform_points(rank, 300, 1), corners, {1e-9});
  }
}

/// From 1e-2 down to 1e-12, each `ratio` times the next.
std::vector<double> tolerances(double ratio) {
  std::vector<double> all{1e-2};
  while (all.back() / ratio > 1e-12) all.push_back(all.back() / ratio);
  return all;
}

/// Between them, the tolerances bring in every width and every fineness of both grids.
TEST_P(NufftAccuracy, Type3WithPointsAtBothEndsOfTheirRange) {
  PointLists points = uniform_points(1, 200, 1, 0.97, 1);
  for (std::size_t i = 0; i < points[0].size(); i += 2) points[0][i] *= -1;
  const PointLists targets = uniform_points(1, 300, 2, -600, 600);
  for (const double eps : tolerances(is_emulated() ? 7 : 1.5)) {
    expect_type_3<double>(points, targets, {eps}, 2e-16 * 600);
    if (eps >= 1e-6) expect_type_3<float>(points, targets, {eps});
  }
}

TEST_P(NufftAccuracy, Type3WithNoExtent) {
  const PointLists spread = uniform_points(2, 40, 1);
  const PointLists line{spread[0], std::vector(40, 2.5)};
  const PointLists heap{std::vector(40, -1.0), std::vector(40, 0.0)};
  for (const PointLists& points : {spread, line, heap}) {
    for (const PointLists& targets : {spread, line, heap})
      expect_type_3<double>(points, targets, {1e-9});
  }
  for (const double eps : tolerances(is_emulated() ? 9 : 1.3))
    expect_type_3<double>(heap, spread, {eps}, 2e-15);
}

TEST_P(NufftAccuracy, ShortAxes) {
  for (const Shape& modes :
       {Shape{1}, Shape{2}, Shape{1, 9}, Shape{9, 1}, Shape{1, 1, 1}, Shape{2, 1, 3}}) {
    expect_types_1_and_2<float>(uniform_points(modes.size(), 50, 1), modes, {1e-5});
    expect_types_1_and_2<double>(uniform_points(modes.size(), 50, 1), modes, {1e-12});
  }
}

/// Some tiles and segments are whole, and some are cut short by the grid's end.
TEST_P(NufftAccuracy, GridsOfManyTiles) {
  for (const Shape& modes : {Shape{3000}, Shape{70, 75}, Shape{27, 13, 18}})
    expect_types_1_and_2<float>(uniform_points(modes.size(), 200, 1), modes, {1e-6});
}

TEST_P(NufftAccuracy, CrowdedPoints) {
  for (const Shape& modes : {Shape{40}, Shape{6, 7}, Shape{3, 4, 5}}) {
    PointLists points = radial_points(modes.size(), 250, 40);
    for (auto& axis : points) {
      for (double& x : axis) x = x * std::pow(x / kPi, 6);
    }
    expect_types_1_and_2<float>(points, modes, {1e-6});
    expect_types_1_and_2<double>(points, modes, {1e-8});
  }
}

TEST_P(NufftAccuracy, PointsAtPiAndOnNodes) {
  std::vector<double> x;
  for (const double centre : {-kPi, 0.0, kPi, 2 * kPi}) {
    const auto narrow = static_cast<float>(centre);
    x.insert(x.end(), {centre, std::nextafter(centre, -9.0), std::nextafter(centre, 9.0), narrow,
                       std::nextafter(narrow, -9.0F), std::nextafter(narrow, 9.0F)});
  }
  // Every node and midpoint of the grids of 24 and of 32 cells.
  for (int i = -96; i < 96; ++i) x.push_back(kPi * i / 96);
  for (int rank = 1; rank <= 3; ++rank) {
    PointLists points(rank, x);
    if (rank > 1) std::ranges::reverse(points[1]);
    expect_types_1_and_2<float>(points, Shape::filled(rank, 9), {1e-6});
    expect_types_1_and_2<double>(points, Shape::filled(rank, 9), {1e-12});
  }
}

TEST_P(NufftAccuracy, PointsManyPeriodsAway) {
  expect_types_1_and_2<float>(uniform_points(2, 50, 1, -1e6, 1e6), {8, 9}, {1e-6});
  expect_types_1_and_2<double>(uniform_points(1, 50, 1, -1e3, 1e3), {20}, {1e-12}, 2e-16 * 1e4);
  const std::vector<double> huge{1e18, -1e100, std::numeric_limits<double>::max(), -5e-324};
  for (const auto value : values_of(nufft2(executor(), {huge}, ComplexVector{0, 1, 0}, {1e-9})))
    EXPECT_NEAR(std::abs(value - 1.0), 0, 1e-8);
}

TEST_P(NufftAccuracy, FloatErrorDoesNotGrowWithTheGrid) {
  expect_types_1_and_2<float>(uniform_points(1, 8, 1), {is_emulated() ? 8192 : 65536}, {1e-6});
}

TEST_P(NufftAccuracy, AHeapOfEqualPointsSumsWell) {
  const Index count = is_emulated() ? 16384 : 1 << 20;
  const std::vector<float> zeros(count);
  const std::vector<std::complex<float>> strengths(count, 0.1F);
  for (const auto mode : values_of(nufft1(executor(), {zeros, zeros, zeros}, strengths, {4, 4, 4})))
    EXPECT_LT(std::abs(mode / (0.1F * static_cast<float>(count)) - 1.0F), 1e-5);
}

TEST_P(NufftAccuracy, Adjoint) { expect_adjoints(is_emulated() ? 8 : 32); }

TEST_P(NufftAccuracy, AdjointOnLargeGrids) {
  if (std::getenv("BATTEN_TEST_LARGE") == nullptr) GTEST_SKIP() << "BATTEN_TEST_LARGE is not set";
  for (const Index side : {64, 128, 256}) {
    if (executor().is_cuda() || side == 64) expect_adjoints(side);
  }
}

BATTEN_ON_EVERY_BACKEND(NufftAccuracy);

}  // namespace
}  // namespace batten::testing
