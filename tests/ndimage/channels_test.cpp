// Channels, which share a point's stencil and may each have a cval.
#include <complex>
#include <cstdint>
#include <vector>

#include <batten/reference/compare.hpp>
#include <batten/reference/warp.hpp>

#include "tests/support/backend.hpp"
#include "tests/support/random.hpp"

namespace batten::testing {
namespace {

class SampledChannels : public BackendTest {
 protected:
  /// Turns an image whose channels are adjacent. It is stored with `spare` more a pixel, in memory
  /// that ends with its last.
  template <class T>
  void expect_turn_like_reference(Index channels, Index spare, RotateOptions options) const {
    const Index width = is_emulated() ? 21 : 290;
    const Shape shape{7, width, channels + spare};
    const std::vector<T> values = noise<T>(shape);
    const Array<T> image = upload(executor(), view(values, shape));
    const auto last_channels = [&](const auto& whole) {
      return whole.slice(2, spare, spare + channels);
    };
    for (Index c = 0; c < channels; ++c) options.channel_cvals.emplace_back(c);
    options.reshape = false;
    const reference::Grid grid = reference::real_part(last_channels(view(values, shape)));
    // A turn of 0 reads the very last pixel.
    for (const double degrees : {0.0, 1.5}) {
      Array<T> output(executor(), shape);
      rotate(executor(), last_channels(image.view()), degrees, last_channels(output.view()),
             options);
      const auto comparison = reference::compare(
          download(executor(), last_channels(output.view())),
          reference::rotate(grid, degrees, options),
          reference::ndimage_tolerance(255, options.order, 2, options.allow_float32));
      EXPECT_TRUE(comparison.ok()) << comparison << " with " << channels << " channels and "
                                   << spare << " spare, at order " << options.order;
    }
  }
};

TEST_P(SampledChannels, AnyNumberOfAdjacentOnesAgreeWithTheReference) {
  for (const Index channels : {1, 2, 3, 4, 5, 9, 67}) {
    const Mode mode = channels % 2 == 0 ? Mode::grid_constant : Mode::constant;
    for (const Index spare : {0, 1}) {
      expect_turn_like_reference<std::uint8_t>(channels, spare, {.order = 1, .mode = mode});
      expect_turn_like_reference<float>(channels, spare,
                                        {.order = 1, .mode = mode, .allow_float32 = true});
    }
    if (channels > 9) continue;
    expect_turn_like_reference<std::uint8_t>(
        channels, 0, {.order = 1, .mode = Mode::mirror, .allow_float32 = true});
    expect_turn_like_reference<std::int16_t>(channels, 0, {.order = 0, .mode = mode});
    expect_turn_like_reference<double>(channels, 0, {.order = 1, .mode = mode});
    expect_turn_like_reference<BFloat16>(channels, 0, {.order = 3, .mode = mode});
  }
}

TEST_P(SampledChannels, MayBeAnAxisOfTheMatrix) {
  const Shape shape{30, 40, 3};
  const auto bytes = noise<std::uint8_t>(shape);
  const AffineMap map{{{0.9, 0.25, 0}, {-0.25, 0.9, 0}, {0, 0, 1}}, {-2.0, 5.0, 0.0}};
  const auto comparison = reference::compare(
      download(affine_transform(executor(), view(bytes, shape), map, {.order = 1})),
      reference::affine_transform(reference::real_part(view(bytes, shape)), map, {.order = 1}),
      reference::ndimage_tolerance(255, 1, 3, false));
  EXPECT_TRUE(comparison.ok()) << comparison;
}

TEST_P(SampledChannels, EachHasItsOwnCval) {
  const std::vector<std::int64_t> labels{1, 2, 3, 4};
  const SampleOptions options{.order = 0, .axes = {0}, .channel_cvals = {-7.0, 0x1p40}};
  EXPECT_EQ(values_of(shift(executor(), view(labels, {2, 2}), 1, options)),
            (std::vector<std::int64_t>{-7, std::int64_t{1} << 40, 1, 2}));
  const Array<float> empty(executor(), {0, 2});
  const reference::Grid at{{1, 1}, {0}};
  EXPECT_EQ(values_of(map_coordinates(executor(), empty, at, options)),
            (std::vector<float>{-7, 0x1p40}));
}

TEST_P(SampledChannels, CvalsMustMatchThem) {
  const reference::Grid image{{2, 3}, noise({2, 3})};
  const auto shifted = [&](const Axes& axes, const std::vector<std::complex<double>>& cvals) {
    return shift(executor(), image, 1, {.axes = axes, .channel_cvals = cvals});
  };
  BATTEN_EXPECT_REFUSED(shifted({0}, {1, 2}), "has 3 channels along axis 1");
  BATTEN_EXPECT_REFUSED(shifted({}, {1, 2}), "has no channels");
  BATTEN_EXPECT_REFUSED(shifted({1}, {1, {2, 1}}), "must be real");
}

BATTEN_ON_EVERY_BACKEND(SampledChannels);

}  // namespace
}  // namespace batten::testing
