// Sense, spreading and interpolation alone, and density.
#include <algorithm>
#include <cstdlib>
#include <limits>
#include <memory>
#include <string>
#include <vector>

#include <batten/reference/gridding.hpp>

#include "tests/support/counting_memory.hpp"
#include "tests/support/waves.hpp"

namespace batten::testing {
namespace {

reference::Sense random_scan(const Shape& shape, Index coils, Index points) {
  return {uniform_points(shape.size(), points, 1), shape,
          random_complex(coils * element_count(shape), 2), uniform_points(1, points, 3, 0, 2)[0]};
}

template <class Real>
Sense<Real> sense_of(const Executor& executor, const reference::Sense& scan, double eps,
                     bool toeplitz) {
  SenseOptions options{.eps = eps, .toeplitz = toeplitz};
  const Index coils = std::ssize(scan.maps) / element_count(scan.shape);
  if (coils > 0) options.maps = view(scan.maps, batch_of(coils, scan.shape));
  if (!scan.weights.empty()) options.weights = scan.weights;
  return {executor, axes_of(scan.points), scan.shape, options};
}

class NufftSense : public BackendTest {
 protected:
  template <class Real>
  void expect_promises(const reference::Sense& scan, double eps) const {
    SCOPED_TRACE(to_string(scan.shape) + ", eps " + std::to_string(eps));
    const ComplexVector image = random_complex(element_count(scan.shape), 4);
    const ComplexVector samples = scan.forward(image);
    const ComplexVector normal = scan.adjoint(samples);
    auto plain = sense_of<Real>(executor(), scan, eps, false);
    auto toeplitz = sense_of<Real>(executor(), scan, eps, true);
    const auto shaped = view(image, scan.shape);
    EXPECT_LE(relative_error(values_of(plain.forward(shaped)), samples), 2 * eps);
    EXPECT_LE(
        relative_error(values_of(plain.adjoint(view(samples, plain.samples_shape()))), normal),
        2 * eps);
    EXPECT_LE(relative_error(values_of(plain.normal(shaped)), normal), 4 * eps);
    EXPECT_LE(relative_error(values_of(toeplitz.normal(shaped)), normal), 4 * eps);
  }

  template <class Real>
  void expect_gridding(const PointLists& points, const Shape& grid,
                       const GriddingOptions& options) const {
    SCOPED_TRACE(to_string(grid) + ", eps " + std::to_string(options.eps));
    const reference::Gridding want(points, grid, options);
    const ComplexVector strengths = random_complex(std::ssize(points[0]), 1);
    const ComplexVector cells = random_complex(element_count(grid), 2);
    GriddingPlan<Real> plan(executor(), grid, options);
    plan.set_points(axes_of(points));
    const double bound = std::max(options.eps, 1e-11);
    EXPECT_LE(relative_error(values_of(plan.spread(strengths)), want.spread(strengths)), bound);
    EXPECT_LE(
        relative_error(values_of(plan.interpolate(view(cells, grid))), want.interpolate(cells)),
        bound);
  }
};

TEST(ReferenceSense, KnownSums) {
  using namespace std::complex_literals;
  const reference::Sense scan{{{0, kPi / 2}}, {2}, {1, 1, 0, 1i}, {1, 3}};
  EXPECT_LT(relative_error(scan.forward({1, 2}), {3, 2.0 + 1i, 2i, 2i}), 1e-15);
  EXPECT_LT(relative_error(scan.adjoint({0, 1, 1, 0}), {-3i, 3.0 - 1i}), 1e-15);
}

/// The numbers are FINUFFT 2.6's. A point on a cell is half a kernel from two others.
TEST(ReferenceSense, KnownKernels) {
  const auto spread = [](double x, Index cells, double eps) {
    std::vector<double> real;
    for (const auto value : reference::Gridding({{x}}, {cells}, {eps}).spread({1}))
      real.push_back(value.real());
    return real;
  };
  EXPECT_TRUE(near(spread(0, 6, 1e-3), {0, 9e-4, 0.318, 1, 0.318, 0}, 1e-4));
  EXPECT_TRUE(near(spread(0.6 * kPi / 7, 7, 1e-6),
                   {1.1e-4, 0.00202, 0.10802, 0.66041, 0.9747, 0.38704, 0.03123}, 1e-5));
}

/// Between them, the padded lengths have every radix.
TEST_P(NufftSense, PromisesAtOddAndEvenSizes) {
  for (const Shape& shape : {Shape{37}, Shape{19, 12}, Shape{4, 11, 7}})
    expect_promises<float>(random_scan(shape, 2, 120), 1e-4);
  expect_promises<double>({uniform_points(2, 60, 1), {1, 33}}, 1e-9);
  if (is_emulated()) return;
  for (const Shape& shape : {Shape{1}, Shape{1000}, Shape{64, 50}, Shape{3, 700}, Shape{135, 2},
                             Shape{2, 5000}, Shape{1, 1, 1}, Shape{12, 15, 9}}) {
    reference::Sense scan = random_scan(shape, 3, 200);
    expect_promises<float>(scan, 1e-2);
    expect_promises<float>(scan, 1e-6);
    scan.points = radial_points(shape.size(), 10, 20);
    expect_promises<double>(scan, shape[shape.size() - 1] < 1000 ? 1e-12 : 1e-10);
  }
}

TEST_P(NufftSense, ABatchGivesTheBitsOfEachImageAlone) {
  const Shape shape{6, 9};
  const ComplexVector numbers = random_complex(5 * element_count(shape), 1);
  const auto images = view(numbers, batch_of(5, shape));
  for (const Index coils : {0, 2}) {
    for (const bool toeplitz : {false, true}) {
      auto sense = sense_of<float>(executor(), random_scan(shape, coils, 40), 1e-2, toeplitz);
      const auto last = [&](const auto& batch) {
        return values_of(download(executor(), batch.view().select(0, 4)));
      };
      const auto samples = sense.forward(images);
      EXPECT_EQ(samples.shape(), batch_of(5, sense.samples_shape()));
      EXPECT_EQ(last(samples), values_of(sense.forward(images.select(0, 4))));
      EXPECT_EQ(last(sense.adjoint(samples)),
                values_of(sense.adjoint(samples.view().select(0, 4))));
      EXPECT_EQ(last(sense.normal(images)), values_of(sense.normal(images.select(0, 4))));
    }
  }
}

TEST_P(NufftSense, MoreCoilsThanAGroupHolds) {
  if (is_emulated()) GTEST_SKIP() << "it is too slow for the host launcher";
  expect_promises<float>(random_scan({5, 6}, 301, 50), 1e-5);
}

TEST_P(NufftSense, RunningAllocatesNothing) {
  const auto memory = std::make_shared<CountingMemory>(executor().memory());
  for (const bool toeplitz : {false, true}) {
    auto sense =
        sense_of<double>(executor().with_memory(memory), random_scan({4, 5}, 2, 9), 1e-2, toeplitz);
    auto image = upload(executor(), view(random_complex(20, 1), {4, 5}));
    Array<std::complex<double>> samples(executor(), {2, 9});
    Array<std::complex<double>> output(executor(), {4, 5});
    const int requests = memory->requests;
    sense.forward(image, samples);
    sense.adjoint(samples, output);
    sense.normal(image, output);
    EXPECT_EQ(memory->requests, requests);
  }
}

TEST_P(NufftSense, NoPointsIsValid) {
  auto sense = sense_of<double>(executor(), random_scan({2, 2}, 2, 0), 1e-2, true);
  const ComplexVector image(4, 1);
  EXPECT_EQ(values_of(sense.adjoint(sense.forward(view(image, {2, 2})))), ComplexVector(4));
  EXPECT_EQ(values_of(sense.normal(view(image, {2, 2}))), ComplexVector(4));
  EXPECT_EQ(density(executor(), {std::vector<float>{}}, {4}).shape(), Shape{0});
}

TEST_P(NufftSense, ErrorsNameTheCauseAndTheOperatorStillWorks) {
  reference::Sense scan = random_scan({3}, 2, 2);
  const CoordinateArrays points = axes_of(scan.points);
  const ComplexVector image{1, 2, 3};
  const std::vector<double> negative{1, -2};
  const std::vector<double> huge{1e300, 1};
  const std::vector<double> nan{1, std::numeric_limits<double>::quiet_NaN()};
  BATTEN_EXPECT_REFUSED(Sense<float>(executor(), points, {3}, {.maps = image}),
                        "maps has shape (3)");
  BATTEN_EXPECT_REFUSED(Sense<float>(executor(), points, {3}, {.weights = negative}),
                        "-2 at index 1");
  BATTEN_EXPECT_REFUSED(Sense<float>(executor(), points, {3, 3}), "has 2 axes");
  BATTEN_EXPECT_REFUSED(Sense<float>(executor(), points, {3}).set_weights(huge), "without weights");
  BATTEN_EXPECT_REFUSED(Sense<float>(executor(), points, {3}).set_maps(image), "without maps");

  auto sense = sense_of<float>(executor(), scan, 1e-5, true);
  BATTEN_EXPECT_REFUSED(sense.set_maps(view(image, {1, 3})), "must have shape (2, 3)");
  BATTEN_EXPECT_REFUSED(sense.set_maps(nan), "must be complex");
  BATTEN_EXPECT_REFUSED(sense.set_weights(std::vector{1.0}), "each of 2 points");
  BATTEN_EXPECT_REFUSED(sense.set_weights(image), "must be real");
  BATTEN_EXPECT_REFUSED(sense.set_weights(nan), "nan at index 1");
  BATTEN_EXPECT_REFUSED(sense.set_weights(huge), "inf at index 0");
  BATTEN_EXPECT_REFUSED(sense.adjoint(image), "the lengths (2, 2)");
  EXPECT_LE(relative_error(values_of(sense.normal(image)), scan.normal(image)), 4e-5);

  const PointLists first_points = scan.points;
  scan.points[0].assign(2, 0);  // The operator has its own copy.
  const reference::Sense other{first_points, {3}, random_complex(6, 9), {0, 5}};
  sense.set_maps(view(other.maps, {2, 3}));
  sense.set_weights(other.weights);
  EXPECT_LE(relative_error(values_of(sense.normal(image)), other.normal(image)), 4e-5);
  EXPECT_LE(relative_error(values_of(sense.adjoint(sense.forward(image))), other.normal(image)),
            4e-5);
}

TEST_P(NufftSense, LargeAdjointAndMemory) {
  if (std::getenv("BATTEN_TEST_LARGE") == nullptr || !executor().is_cuda())
    GTEST_SKIP() << "it needs BATTEN_TEST_LARGE, and a GPU with 20 GB";
  const Shape shape{256, 256, 256};
  const Index size = element_count(shape);
  const PointLists points = radial_points(3, size / 256, 256);

  // Maps of magnitude 1 keep every entry of the matrix at magnitude 1, as the bound assumes.
  auto maps = narrowed<float>(random_complex(8 * size, 1));
  for (auto& value : maps) value /= std::abs(value);
  Sense<float> sense(executor(), axes_of(points), shape, {.maps = view(maps, batch_of(8, shape))});
  const auto u = narrowed<float>(random_complex(size, 2));
  const auto v = narrowed<float>(random_complex(8 * size, 3));
  EXPECT_LE(adjoint_defect(u, v, values_of(sense.forward(view(u, shape))),
                           values_of(sense.adjoint(view(v, {8, size})))),
            5e-6);

  const auto one_map = upload(executor(), view(maps.data(), shape));
  const View many(one_map.data(), batch_of(32, shape), {0, Index{256} * 256, 256, 1},
                  one_map.space());
  const auto memory = std::make_shared<CountingMemory>(executor().memory());
  Sense<float> toeplitz(executor().with_memory(memory), axes_of(points), shape,
                        {.maps = many, .weights = std::vector<float>(size, 1), .toeplitz = true});
  const auto got = values_of(toeplitz.normal(view(u, shape)));
  const auto beside_maps = static_cast<Index>(memory->peak) - 32 * size * 8;
  RecordProperty("bytes_beside_maps", std::to_string(beside_maps));
  EXPECT_LE(beside_maps, Index{4} << 30);

  Sense<double> exact(executor(), axes_of(points), shape,
                      {.maps = view(one_map, batch_of(1, shape)), .eps = 1e-9});
  ComplexVector want = values_of(exact.normal(view(u, shape)));
  for (auto& value : want) value *= 32;
  EXPECT_LE(relative_error(got, want), 4e-6);
}

/// A grid may be narrower than the kernel. The points at 0 are ties for one of odd and even.
TEST_P(NufftSense, GriddingWithEveryKernelWidth) {
  for (const Shape& grid : {Shape{3}, Shape{128}, Shape{9, 34}, Shape{1, 6, 5}}) {
    PointLists points = uniform_points(grid.size(), 30, 1, -9, 9);
    for (auto& axis : points) axis[0] = 0;
    expect_gridding<float>(points, grid, {1e-3});
    expect_gridding<float>(points, grid, {1e-4});
    if (is_emulated() && grid.size() > 1) continue;
    for (int digits = 1; digits <= 15; ++digits) {
      const double eps = std::pow(10.0, -digits);
      expect_gridding<double>(points, grid, {eps});
      if (digits <= 6) expect_gridding<float>(points, grid, {eps, digits % 2 == 0 ? 1.25 : 3});
    }
  }
}

TEST_P(NufftSense, DensityIsPipeAndMenons) {
  for (const Shape& shape : {Shape{15}, Shape{12, 9}, Shape{4, 5, 6}}) {
    const PointLists points = radial_points(shape.size(), 6, 8);
    const auto expect = [&](const auto& got, const DensityOptions& options, double bound) {
      const std::vector<double> want = reference::density(points, shape, options);
      const auto values = values_of(got);
      for (std::size_t j = 0; j < want.size(); ++j) EXPECT_NEAR(values.at(j) / want[j], 1, bound);
    };
    const DensityOptions other{.rounds = 2, .oversampling = 1.5, .normalize = false};
    expect(density(executor(), axes_of(points), shape, other), other, 1e-6);
    if (!is_emulated() || shape.size() < 3)
      expect(density<float>(executor(), axes_of(points), shape), {}, 1e-5);
  }
  const std::vector<double> x{0};
  BATTEN_EXPECT_REFUSED(density(executor(), {x}, {4}, {.rounds = 0}), "rounds is 0");
  BATTEN_EXPECT_REFUSED(density(executor(), {x}, {4}, std::vector<int>(1)), "floating-point");
  BATTEN_EXPECT_REFUSED(GriddingPlan<float>(executor(), {4}, {.oversampling = 1}), "above 1");
}

BATTEN_ON_EVERY_BACKEND(NufftSense);

}  // namespace
}  // namespace batten::testing
