// Conventions, batches, repeatability, memory and errors.
#include <algorithm>
#include <limits>
#include <memory>
#include <string>
#include <vector>

#include "tests/support/counting_memory.hpp"
#include "tests/support/waves.hpp"

namespace batten::testing {
namespace {

using namespace std::complex_literals;

class NufftApi : public BackendTest {
 protected:
  const std::vector<double> quarter{kPi / 2};
  const std::vector<double> zero{0};
  const ComplexVector one{1};
};

TEST(ReferenceNufft, KnownSums) {
  EXPECT_EQ(reference::frequencies({4})[0], (std::vector<double>{-2, -1, 0, 1}));
  EXPECT_EQ(reference::frequencies({5}, ModeOrder::fft)[0], (std::vector<double>{0, 1, 2, -2, -1}));
  EXPECT_LT(relative_error(reference::nufft1({{kPi / 2}}, {2}, {3}), {-2i, 2, 2i}), 1e-15);
  EXPECT_LT(relative_error(reference::nufft2({{kPi / 2}}, {0, 0, 1}, {3}), {-1i}), 1e-15);
}

TEST_P(NufftApi, SignsOrdersAndAxes) {
  const auto expect = [](const auto& got, const ComplexVector& want) {
    EXPECT_LT(relative_error(values_of(got), want), 1e-5);
  };
  expect(nufft1(executor(), {quarter}, one, {4}), {-1, -1i, 1, 1i});
  expect(nufft1(executor(), {quarter}, one, {3}, {.sign = -1, .mode_order = ModeOrder::fft}),
         {1, -1i, 1i});
  expect(nufft1(executor(), {quarter, zero}, one, {2, 3}), {-1i, -1i, -1i, 1, 1, 1});
  expect(nufft2(executor(), {quarter}, ComplexVector{0, 0, 1}), {-1i});
  expect(nufft2(executor(), {quarter}, ComplexVector{0, 0, 1}, {.sign = 1}), {1i});
  expect(nufft3(executor(), {quarter}, one, {std::vector{1, 2, -1}}), {1i, -1, -1i});
}

TEST_P(NufftApi, OutputsMayHaveAnyLayoutAndOverlapTheInput) {
  std::vector<std::complex<float>> modes(6, 7);
  nufft1(executor(), {quarter}, one, view(modes).slice(0, 0, 6, 2).flip(0));
  EXPECT_LT(relative_error(modes, {1i, 7, 1, 7, -1i, 7}), 1e-6);

  const PointLists points = uniform_points(1, 30, 1);
  auto data = upload(executor(), view(random_complex(60, 1), {2, 30}));
  const auto want =
      values_of(nufft3(executor(), axes_of(points), data.view().flip(0), axes_of(points)));
  nufft3(executor(), axes_of(points), data.view().flip(0), axes_of(points), data);
  EXPECT_EQ(values_of(data), want);
  const auto next = values_of(nufft2(executor(), axes_of(points), data));
  nufft2(executor(), axes_of(points), data, data);
  EXPECT_EQ(values_of(data), next);
}

TEST_P(NufftApi, ABatchGivesTheBitsOfEachVectorAlone) {
  const PointLists points = radial_points(3, 30, 20);
  const auto strengths = narrowed<float>(random_complex(Index{3} * 600, 1));
  const auto batch = view(strengths, {3, 1, 600});
  NufftPlan<float> plan(executor(), {6, 5, 4}, {1e-4});
  plan.set_points(points[0], points[1], points[2]);
  const auto modes = plan.type1(batch);
  const auto values = plan.type2(modes);
  EXPECT_EQ(plan.modes(), (Shape{6, 5, 4}));
  EXPECT_EQ(modes.shape(), (Shape{3, 1, 6, 5, 4}));
  EXPECT_EQ(values.shape(), batch.shape());
  const auto last_modes = plan.type1(batch.select(0, 2));
  EXPECT_EQ(values_of(last_modes), values_of(download(executor(), modes.view().select(0, 2))));
  EXPECT_EQ(values_of(plan.type2(last_modes)),
            values_of(download(executor(), values.view().select(0, 2))));
}

/// Whether each of a batch's vectors gets the bits that it gets alone, in both directions.
template <class Real>
void expect_own_bits(const Executor& executor, const PointLists& points, const Shape& modes,
                     Index vectors, const NufftOptions& options) {
  SCOPED_TRACE(to_string(modes) + ", eps " + std::to_string(options.eps));
  NufftPlan<Real> plan(executor, modes, options);
  NufftPlan<Real> single(executor, modes, {.eps = options.eps, .batch = 1});
  plan.set_points(axes_of(points));
  single.set_points(axes_of(points));
  const auto numbers = narrowed<Real>(random_complex(vectors * element_count(modes), 1));
  const auto data = view(numbers, batch_of(vectors, modes));
  const auto values = plan.type2(data);
  const auto back = plan.type1(values);
  for (Index i = 0; i < vectors; ++i) {
    const auto own = single.type2(data.select(0, i));
    EXPECT_TRUE(values_of(own) == values_of(download(executor, values.view().select(0, i))));
    EXPECT_TRUE(values_of(single.type1(own)) ==
                values_of(download(executor, back.view().select(0, i))));
  }
}

/// Vectors are taken in groups, of which the last is short. The points crowd, so that some sums are
/// made in parts.
TEST_P(NufftApi, EveryVectorOfALongBatchHasItsOwnBits) {
  for (const Shape& modes : {Shape{70}, Shape{9, 11}, Shape{6, 5, 4}}) {
    const Index few = modes.size() < 3 ? 600 : 60;
    const PointLists points = uniform_points(modes.size(), is_emulated() ? few : 9000, 1, 0, 0.4);
    expect_own_bits<float>(executor(), points, modes, 6, {.eps = 1e-2, .batch = 5});
    if (is_emulated()) continue;
    expect_own_bits<float>(executor(), points, modes, 6, {.eps = 1e-4});
    expect_own_bits<float>(executor(), points, modes, 11, {.eps = 1e-6, .batch = 11});
    expect_own_bits<double>(executor(), points, modes, 3, {.eps = 1e-2, .batch = 300});
    for (const double eps : {1e-5, 1e-9, 1e-14}) {
      expect_own_bits<double>(executor(), uniform_points(modes.size(), few, 1), modes, 5,
                              {.eps = eps, .batch = 300});
    }
  }
}

TEST_P(NufftApi, TheSameBitsOnEveryRunAndForAnyThreads) {
  for (const Shape& modes : {Shape{2000}, Shape{100, 90}, Shape{20, 24, 40}}) {
    const PointLists points = radial_points(modes.size(), 100, 90);
    const auto strengths = narrowed<float>(random_complex(9000, 1));
    const auto there_and_back = [&](const Executor& on) {
      return values_of(nufft2(on, axes_of(points),
                              nufft1(on, axes_of(points), strengths, modes, {1e-2}), {1e-2}));
    };
    EXPECT_TRUE(there_and_back(executor()) ==
                there_and_back(executor().is_cuda() ? executor() : cpu(1)));
  }
}

TEST_P(NufftApi, RunningAllocatesNothing) {
  const auto memory = std::make_shared<CountingMemory>(executor().memory());
  const PointLists points = uniform_points(2, 50, 1);
  NufftPlan<double> plan(executor().with_memory(memory), {8, 8});
  NufftType3Plan<double> type3(executor().with_memory(memory));
  plan.set_points(axes_of(points));
  type3.set_points(axes_of(points), axes_of(points));
  auto strengths = upload(executor(), random_complex(50, 1));
  Array<std::complex<double>> modes(executor(), {8, 8});
  Array<std::complex<double>> values(executor(), {50});
  const int requests = memory->requests;
  plan.type1(strengths, modes);
  plan.type2(modes, values);
  type3.type3(strengths, values);
  type3.adjoint(values, strengths);
  EXPECT_EQ(memory->requests, requests);
}

TEST_P(NufftApi, NoPointsIsValid) {
  const std::vector<float> none;
  EXPECT_EQ(values_of(nufft1(executor(), {none, none, none}, ComplexVector{}, {2, 1, 2})),
            ComplexVector(4));
  EXPECT_EQ(nufft2(executor(), {none}, one).shape(), Shape{0});
  EXPECT_EQ(values_of(nufft3(executor(), {none}, ComplexVector{}, {quarter})), ComplexVector(1));
  EXPECT_EQ(nufft3(executor(), {quarter}, one, {none}).shape(), Shape{0});
}

TEST_P(NufftApi, TheToleranceIsClamped) {
  EXPECT_EQ(NufftPlan<float>(executor(), {4}, {1e-9}).eps(), 1e-6);
  EXPECT_EQ(NufftPlan<double>(executor(), {4}, {1e-9}).eps(), 1e-9);
  EXPECT_EQ(NufftType3Plan<double>(executor(), {1e-20}).eps(), 1e-14);
}

TEST_P(NufftApi, ErrorsNameTheCauseAndThePlanStillWorks) {
  constexpr double kNan = std::numeric_limits<double>::quiet_NaN();
  BATTEN_EXPECT_REFUSED(NufftPlan<float>(executor(), {4}, {0}), "must be positive");
  BATTEN_EXPECT_REFUSED(NufftPlan<float>(executor(), {4}, {kNan}), "must be positive");
  BATTEN_EXPECT_REFUSED(NufftPlan<float>(executor(), {4, 0}), "positive extents");
  BATTEN_EXPECT_REFUSED(NufftPlan<float>(executor(), {4}, {.sign = 2}), "sign is 2");
  BATTEN_EXPECT_REFUSED(NufftPlan<float>(executor(), {4}, {.batch = 0}), "batch is 0");
  BATTEN_EXPECT_REFUSED(nufft1(executor(), {zero, zero, zero, zero}, one, {4}), "4 coordinates");
  NufftPlan<double> plan(executor(), {1, 3});
  BATTEN_EXPECT_REFUSED(plan.type1(one), "no points");
  plan.set_points(zero, quarter);
  const std::vector<double> bad{1, kNan};
  BATTEN_EXPECT_REFUSED(plan.set_points(bad, bad), "not finite, at index 1");
  BATTEN_EXPECT_REFUSED(plan.set_points(zero, bad), "lengths 1 and 2");
  BATTEN_EXPECT_REFUSED(plan.set_points(zero), "but the modes have 2");
  BATTEN_EXPECT_REFUSED(plan.set_points(one, one), "must be real");
  BATTEN_EXPECT_REFUSED(plan.type1(ComplexVector(2)), "the lengths (1)");
  BATTEN_EXPECT_REFUSED(plan.type1(zero), "must be complex");
  BATTEN_EXPECT_REFUSED(plan.type2(ComplexVector(3)), "the lengths (1, 3)");
  EXPECT_LT(relative_error(values_of(plan.type1(one)), {-1i, 1, 1i}), 1e-5);
}

TEST_P(NufftApi, Type3TooLargeForMemory) {
  NufftType3Plan<double> plan(executor());
  plan.set_points({quarter}, {std::vector{1}});
  const std::vector<double> wide{0, 1e5};
  const std::vector<double> endless{0, std::numeric_limits<double>::infinity()};
  EXPECT_TRUE(throws<OutOfMemory>([&] { plan.set_points({wide, wide}, {wide, wide}); },
                                  "extent of the points times"));
  BATTEN_EXPECT_REFUSED(plan.set_points({wide}, {endless}),
                        "targets has a coordinate that is not finite");
  BATTEN_EXPECT_REFUSED(plan.set_points({std::vector{1e200}}, {std::vector{1e200}}), "overflows");
  EXPECT_LT(relative_error(values_of(plan.type3(one)), {1i}), 1e-5);
}

TEST_P(NufftApi, EveryFailedAllocationKeepsTheEarlierPoints) {
  const auto memory = std::make_shared<CountingMemory>(executor().memory());
  NufftPlan<double> plan(executor().with_memory(memory), {3});
  plan.set_points(quarter);
  const std::size_t held = memory->held;
  for (int request = 0;; ++request) {
    memory->failing_request = memory->requests + request;
    if (!throws<OutOfMemory>([&] { plan.set_points(zero); }, "refused")) break;
    EXPECT_EQ(memory->held, held);
    EXPECT_LT(relative_error(values_of(plan.type1(one)), {-1i, 1, 1i}), 1e-5);
  }
  memory->failing_request = -1;
  EXPECT_LT(relative_error(values_of(plan.type1(one)), {1, 1, 1}), 1e-5);
}

/// The last vector lies more than 2^31 elements into the batch.
TEST_P(NufftApi, LargeBatch) {
  if (std::getenv("BATTEN_TEST_LARGE") == nullptr || !executor().is_cuda())
    GTEST_SKIP() << "it needs BATTEN_TEST_LARGE, and a GPU with 20 GB";
  const std::vector<std::complex<float>> strengths(130, 1);
  const auto modes =
      nufft1(executor(), {quarter, zero}, view(strengths, {130, 1}), {4096, 4096}, {1e-3});
  const auto column = modes.view().select(0, 129).select(1, 0).slice(0, 2048, 2051);
  EXPECT_LT(relative_error(values_of(download(executor(), column)), {1, 1i, -1}), 1e-2);
}

BATTEN_ON_EVERY_BACKEND(NufftApi);

}  // namespace
}  // namespace batten::testing
