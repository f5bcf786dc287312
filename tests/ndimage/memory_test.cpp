// How much scratch a call takes, and what happens when there is too little.
#include <complex>
#include <functional>
#include <span>
#include <vector>

#include "tests/support/backend.hpp"
#include "tests/support/counting_memory.hpp"
#include "tests/support/random.hpp"

namespace batten::testing {
namespace {

class Scratch : public BackendTest {
 protected:
  void SetUp() override {
    BackendTest::SetUp();
    memory = std::make_shared<CountingMemory>(executor().memory());
  }

  [[nodiscard]] Executor counted() const { return executor().with_memory(memory); }

  /// The call's peak scratch, in float64 copies of `shape`.
  double copies_of(const Shape& shape, const std::function<void()>& call) {
    memory->peak = 0;
    call();
    EXPECT_EQ(memory->held, 0U);
    return static_cast<double>(memory->peak) / static_cast<double>(8 * element_count(shape));
  }

  std::shared_ptr<CountingMemory> memory;
};

TEST_P(Scratch, IsAtMostTwoWorkingCopies) {
  const Shape shape{6, 7, 8, 9};
  const auto values = noise(shape);
  Array<double> in = upload(executor(), view(values, shape));
  Array<float> same(executor(), shape);
  Array<float> mixed(executor(), {12, 3, 16, 9});
  const AffineMap turn{{{1, 0.1, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}, {0, 0, 0, 1}}};
  EXPECT_LE(copies_of(shape, [&] { spline_filter(counted(), in, same); }), 2);
  EXPECT_LE(copies_of(shape, [&] { spline_filter(counted(), in, in); }), 2);
  EXPECT_LE(copies_of(shape, [&] { shift(counted(), in, 0.5, in, {.mode = Mode::nearest}); }), 2);
  EXPECT_LE(copies_of(mixed.shape(), [&] { zoom_to(counted(), in, mixed); }), 2);
  EXPECT_LE(copies_of(shape, [&] { affine_transform(counted(), in, turn, in); }), 2);
  EXPECT_LE(
      copies_of({30, 31, 8, 9},
                [&] { rotate(counted(), in, 5, same, {.mode = Mode::nearest, .reshape = false}); }),
      2);
  EXPECT_LE(copies_of(shape, [&] { shift(counted(), same, 0.5, same, {.allow_float32 = true}); }),
            1);
}

TEST_P(Scratch, IsAtMostFourCopiesForAnAdjoint) {
  const Shape shape{9, 8, 7, 6};
  const auto values = noise(shape);
  Array<double> in = upload(executor(), view(values, shape));
  Array<Half> narrow(executor(), shape);
  Array<double> small(executor(), {5, 12, 3, 6});
  const AffineMap turn{{{1, 0.1, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}, {0, 0, 0, 1}}};
  EXPECT_LE(copies_of(shape, [&] { spline_filter_adjoint(counted(), in, narrow); }), 4);
  EXPECT_LE(copies_of(shape, [&] { zoom_to_adjoint(counted(), in, small); }), 4);
  EXPECT_LE(copies_of(shape, [&] { shift_adjoint(counted(), in, 0.5, in, {.order = 1}); }), 4);
  EXPECT_LE(copies_of(shape,
                      [&] { affine_transform_adjoint(counted(), in, turn, narrow, {.order = 2}); }),
            4);
  EXPECT_LE(
      copies_of(shape, [&] { affine_transform_adjoint(counted(), in, turn, in, {.order = 1}); }),
      4);
  EXPECT_LE(
      copies_of(
          {33, 32, 7, 6},
          [&] { rotate_adjoint(counted(), in, 5, in, {.mode = Mode::nearest, .reshape = false}); }),
      4);
}

/// On a device with a small cache, these points are sorted.
TEST_P(Scratch, IsAtMostTwoWorkingCopiesForScatteredPoints) {
  const Shape shape{32, 16, 32};
  const Shape table{3, element_count(shape)};
  const auto values = noise<float>(shape);
  std::vector<double> x = noise(table, 1);
  for (double& each : x) each /= 17;
  const Array<float> in = upload(executor(), view(values, shape));
  const Array<double> at = upload(executor(), view(x, table));
  Array<float> out(executor(), {table[1]});
  const SampleOptions options{.order = 2, .allow_float32 = true};
  EXPECT_LE(copies_of(shape, [&] { map_coordinates(counted(), in, at, out, options); }), 1);
}

TEST_P(Scratch, IsNotNeededBelowOrder2OrForOneAxis) {
  const Shape shape{20, 21, 22};
  const auto values = noise(shape);
  const Array<double> in = upload(executor(), view(values, shape));
  Array<double> out(executor(), shape);
  EXPECT_EQ(copies_of(shape, [&] { shift(counted(), in, 0.5, out, {.order = 1}); }), 0);
  EXPECT_EQ(
      copies_of(shape, [&] { rotate(counted(), in, 5, out, {.order = 1, .reshape = false}); }), 0);
  EXPECT_EQ(copies_of(shape, [&] { shift(counted(), in, {0, 0.5, 0}, out); }), 0);
}

TEST_P(Scratch, EachFailedAllocationLeavesTheOutputUntouchedAndNothingHeld) {
  using Complex = std::complex<float>;
  const Shape shape{5, 6, 7};
  const auto values = noise<Complex>(shape);
  const auto at = noise({3, 5, 6, 7});
  const auto in = view(values, shape);
  const auto still = [](std::span<const Index>, std::span<double> position) {
    std::ranges::fill(position, 1);
  };
  const std::vector<std::function<void(Array<Complex>&)>> calls{
      [&](auto& out) { spline_filter(counted(), in, out); },
      [&](auto& out) { shift(counted(), in, 1.5, out); },
      [&](auto& out) {
        map_coordinates(counted(), in, view(at, {3, 5, 6, 7}), out, {.mode = Mode::mirror});
      },
      [&](auto& out) { geometric_transform(counted(), in, still, out); }};
  for (const auto& call : calls) {
    Array<Complex> out = upload(executor(), in);
    memory->requests = 0;
    call(out);
    const auto want = values_of(out);
    const int requests = memory->requests;
    EXPECT_GT(requests, 0);
    copy(executor(), in, out);
    for (memory->failing_request = 0; memory->failing_request < requests;
         ++memory->failing_request) {
      memory->requests = 0;
      EXPECT_THROW(call(out), OutOfMemory);
      EXPECT_EQ(memory->held, 0U);
      EXPECT_EQ(values_of(out), values);
    }
    memory->failing_request = -1;
    call(out);
    EXPECT_EQ(values_of(out), want);
  }
}

BATTEN_ON_EVERY_BACKEND(Scratch);

}  // namespace
}  // namespace batten::testing
