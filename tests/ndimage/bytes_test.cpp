// A GPU resamples 8-bit data in fixed point or in float, and redoes what that leaves near a half.
// The CPU's float64 results, which other tests hold to the reference, are the right answers here.
#include <algorithm>
#include <cmath>
#include <cstdint>
#include <memory>
#include <numeric>
#include <vector>

#include <batten/core/detail/message.hpp>
#include <batten/reference/compare.hpp>
#include <batten/reference/zoom.hpp>

#include "kernels/ndimage/fixed_point.hpp"
#include "tests/support/counting_memory.hpp"
#include "tests/support/random.hpp"
#include "tests/support/small_card.hpp"

namespace batten::testing {
namespace {

using DeviceBytes = SmallCardTest;
using Bytes = std::vector<std::uint8_t>;

/// Resamples with call(executor, input, output). Only a value within 1e-9 of a half, which
/// is far less than the promise allows, may round the other way.
template <class T, class Call>
void expect_rounded(const View<const T>& input, const Shape& shape, Call call) {
  Array<double> want(cpu(), shape);
  call(cpu(), input, want.view());
  Array<T> got(cuda(), shape);
  call(cuda(), upload(cuda(), input), got.view());
  const auto comparison =
      reference::compare(download(got), {shape, values_of(want)}, {.tie_window = 1e-9});
  EXPECT_TRUE(comparison.ok()) << comparison;
}

template <class T>
void expect_zoom_rounded(const std::vector<T>& samples, const Shape& shape,
                         const PerAxis<double>& factors, const ZoomOptions& options = {}) {
  const auto input = view(samples, shape);
  expect_rounded(input, zoom(cpu(), input, factors, {.order = 0}).shape(),
                 [&](const Executor& on, const auto& from, const auto& to) {
                   zoom(on, from, factors, to, options);
                 });
}

template <class T>
void expect_shift_rounded(const std::vector<T>& samples, const Shape& shape,
                          const PerAxis<double>& by, const SampleOptions& options) {
  expect_rounded(view(samples, shape), shape,
                 [&](const Executor& on, const auto& from, const auto& to) {
                   shift(on, from, by, to, options);
                 });
}

/// At order 1 every byte is promised, ties included.
void expect_linear_shift_identical(const Bytes& samples, const Shape& shape,
                                   const PerAxis<double>& by, Mode mode) {
  const SampleOptions options{.order = 1, .mode = mode};
  const auto comparison =
      reference::compare(download(shift(cuda(), view(samples, shape), by, options)),
                         reference::shift(reference::real_part(view(samples, shape)), by, options));
  EXPECT_TRUE(comparison.ok()) << comparison;
}

TEST_F(DeviceBytes, ZoomsOfAnyRankAndLayout) {
  const auto check = [](const Shape& shape, const PerAxis<double>& factors, int order) {
    SCOPED_TRACE(detail::message(shape, ", order ", order));
    expect_zoom_rounded(noise<std::uint8_t>(shape), shape, factors, {.order = order});
  };
  for (const int order : {2, 3}) {
    check({30, 29, 33}, {0.97, 1.38, 1.15}, order);
    check({12, 13, 14, 21}, {0.9, 1.3, 1.2, 1}, order);
  }
  check({2, 3, 70, 90}, {1, 1, 0.61, 2.3}, 3);
  check({420, 40, 3}, {1.1, 0.7, 1}, 3);
  check({40, 700}, {1, 1.7}, 3);
  check({700, 40}, {1.7, 1}, 3);
  check({3, 2, 5}, {11, 17, 9}, 3);
  check({900, 330}, {0.2, 0.7}, 3);
}

TEST_F(DeviceBytes, ShiftsOfSignedAndUnsignedBytesInEveryMode) {
  const Shape shape{36, 35, 37};
  const Bytes bytes = noise<std::uint8_t>(shape);
  const std::vector<std::int8_t> signed_bytes(bytes.begin(), bytes.end());
  for (const Mode mode : kEveryMode) {
    SCOPED_TRACE(to_string(mode));
    expect_shift_rounded(bytes, shape, {1.3, -2.6, 0.45}, {.mode = mode, .cval = 77.3});
  }
  expect_shift_rounded(signed_bytes, shape, {-0.3, 1.7, 0.1},
                       {.mode = Mode::grid_constant, .cval = -100.5});
  expect_shift_rounded(bytes, shape, {20.3, -30.6, 0.45}, {.order = 2, .mode = Mode::reflect});
  expect_shift_rounded(bytes, shape, {20.3, 0, 0.45}, {.mode = Mode::grid_constant, .cval = 1e6});
}

/// A checkerboard has the largest coefficients, and blocks of two the largest overshoot.
TEST_F(DeviceBytes, FlatAndSaturatedVolumes) {
  const Shape shape{32, 32, 34};
  const auto pattern = [&](auto is_high) {
    Bytes bytes(element_count(shape));
    for (int i = 0; i < std::ssize(bytes); ++i)
      bytes[i] = is_high(i / (32 * 34)) ^ is_high(i / 34 % 32) ^ is_high(i % 34) ? 255 : 0;
    return bytes;
  };
  for (const Bytes& bytes :
       {pattern([](int) { return false; }), pattern([](int) { return true; }),
        pattern([](int i) { return i % 2 == 1; }), pattern([](int i) { return i % 4 >= 2; }),
        pattern([](int i) { return std::abs(2 * i - 31) % 4 == 1; })}) {
    for (const int order : {2, 3})
      expect_shift_rounded(bytes, shape, {0.5, 0.5, 0.49}, {.order = order, .mode = Mode::mirror});
  }
}

/// Most outputs of a ramp are exact halves, so the list of ties overflows.
TEST_F(DeviceBytes, ExactHalves) {
  const Shape shape{200, 13, 14};
  Bytes ramp(element_count(shape));
  for (int i = 0; i < std::ssize(ramp); ++i) ramp[i] = i / (13 * 14);
  expect_shift_rounded(ramp, shape, {0.5, 0.377, 0.219}, {.mode = Mode::nearest});
  expect_linear_shift_identical(ramp, shape, {0.5, 0.377, 0.219}, Mode::nearest);
}

/// Channels of noise, in each of which one line of samples is adjusted so that the output at the
/// centre lies from 1e-8 to 2e-5 above or below a half.
class NearHalves {
 public:
  NearHalves(Index channels, int order)
      : shape_{channels, kSide, kSide, kLength},
        options_{.order = order, .mode = Mode::mirror, .axes = {1, 2, 3}},
        samples_(noise<std::uint8_t>(shape_)) {
    const std::vector<double> values = shifted(samples_);
    const std::vector<double> weights = weights_of_line();
    std::vector<int> by_weight(kLength);
    std::iota(by_weight.begin(), by_weight.end(), 0);
    std::ranges::sort(by_weight, {}, [&](int k) { return -std::fabs(weights[k]); });
    Random random(5);
    for (Index channel = 0; channel < channels; ++channel) {
      const double hair = std::pow(10, random.real(-8, -4.7)) * (channel % 2 == 0 ? 1 : -1);
      const double value = values[centre_of(channel)];
      double missing = std::floor(value) + 0.5 + hair - value;
      for (const int k : by_weight) {
        std::uint8_t& sample = samples_[centre_of(channel) - kLength / 2 + k];
        const double moved = std::clamp(sample + std::round(missing / weights[k]), 0.0, 255.0);
        missing -= (moved - sample) * weights[k];
        sample = static_cast<std::uint8_t>(moved);
      }
    }
  }

  void check() const {
    const std::vector<double> values = shifted(samples_);
    for (Index channel = 0; channel < shape_[0]; ++channel) {
      const double value = values[centre_of(channel)];
      ASSERT_LT(std::fabs(value - std::floor(value) - 0.5), 3e-5);
    }
    expect_shift_rounded(samples_, shape_, by_, options_);
  }

 private:
  static constexpr int kSide = 5;
  static constexpr int kLength = 32;
  static constexpr int kVolume = kSide * kSide * kLength;

  static Index centre_of(Index channel) { return channel * kVolume + kVolume / 2; }

  [[nodiscard]] std::vector<double> shifted(const Bytes& bytes) const {
    const Shape shape{std::ssize(bytes) / kVolume, kSide, kSide, kLength};
    Array<double> values(cpu(), shape);
    shift(cpu(), view(bytes, shape), by_, values, options_);
    return values_of(values);
  }

  [[nodiscard]] std::vector<double> weights_of_line() const {
    Bytes impulses(std::size_t{kLength} * kVolume);
    for (int k = 0; k < kLength; ++k) impulses[centre_of(k) - kLength / 2 + k] = 1;
    const std::vector<double> responses = shifted(impulses);
    std::vector<double> weights(kLength);
    for (int k = 0; k < kLength; ++k) weights[k] = responses[centre_of(k)];
    return weights;
  }

  PerAxis<double> by_{0.37, -0.21, 0.43};
  Shape shape_;
  SampleOptions options_;
  Bytes samples_;
};

TEST_F(DeviceBytes, AFewValuesAHairFromAHalf) {
  for (const int order : {2, 3}) NearHalves(56, order).check();
}

TEST_F(DeviceBytes, MoreValuesAHairFromAHalfThanCanBeRedone) { NearHalves(160, 3).check(); }

TEST_F(DeviceBytes, TheListOfTiesCountsAgainstABudget) {
  const Shape shape{256, 256};
  const Bytes bytes = noise<std::uint8_t>(shape);
  const Array<std::uint8_t> input = upload(cuda(), view(bytes, shape));
  Array<std::uint8_t> output(cuda(), shape);
  const Index budget = 4 * element_count(shape);
  const auto memory = std::make_shared<CountingMemory>(cuda().memory());
  shift(cuda().with_memory(memory).with_streaming({.memory_budget = budget}), input, 0.3, output,
        {.mode = Mode::mirror});
  EXPECT_LE(static_cast<Index>(memory->peak), budget);
}

TEST_F(DeviceBytes, FixedPointLeavesFewTies) {
  using detail::ndimage::gpu::FixedPoint;
  const FixedPoint format(detail::ElementType::uint8, {3, Mode::mirror, false, 0, {}}, 3);
  EXPECT_LT(2 * format.error_bound(), 0x1p-16);
}

/// 0.31 times a difference of 50 is a half, which float and float64 round in their own ways.
TEST_F(DeviceBytes, LinearTiesRoundInSciPysOrder) {
  for (const Shape& shape : {Shape{900, 20}, Shape{40, 21, 23}, Shape{9, 8, 7, 11}}) {
    Bytes bytes = noise<std::uint8_t>(shape);
    const auto each = [&](double value) { return PerAxis<double>::filled(shape.size(), value); };
    expect_linear_shift_identical(bytes, shape, each(0.31), Mode::nearest);
    for (int i = 0; i < std::ssize(bytes); ++i)
      bytes[i] = i / (std::ssize(bytes) / shape[0]) % 5 * 50;
    expect_linear_shift_identical(bytes, shape, each(0.31), Mode::reflect);
  }
}

}  // namespace
}  // namespace batten::testing
