// Images with any number of channels, and with their channels first.
#include <cstdint>
#include <vector>

#include <batten/reference/resize.hpp>

#include "tests/support/backend.hpp"
#include "tests/support/random.hpp"

namespace batten::testing {
namespace {

class ImageChannels : public BackendTest {
 protected:
  template <class T>
  void expect_the_references_bytes(Index channels, const ImageSize& size, ResizeOptions options) {
    const reference::Image<T> image{10, 14, channels, noise<T>({10, 14, channels})};
    const std::vector<T> want = reference::resize(image, size, options).values;
    EXPECT_TRUE(values_of(resize(executor(), image.view(), size, options)) == want);

    options.channels_first = true;
    const Array<T> planes =
        resize(executor(), upload(executor(), image.view().transpose({2, 0, 1})), size, options);
    ASSERT_EQ(planes.shape(), (Shape{channels, size.height, size.width}));
    EXPECT_TRUE(values_of(upload(executor(), planes.view().transpose({1, 2, 0}))) == want);
  }
};

TEST_P(ImageChannels, AnyNumberGivesTheReferencesBytes) {
  using enum ResizeFilter;
  for (const ResizeFilter filter :
       {nearest, bicubic, linear, linear_exact, cubic, area, lanczos4}) {
    const ResizeLike like = filter == bicubic ? ResizeLike::pillow : ResizeLike::opencv;
    for (const Index channels : {1, 2, 3, 5, 11}) {
      for (const ImageSize size : {ImageSize{5, 7}, {7, 9}, {13, 17}}) {
        SCOPED_TRACE(::testing::Message() << "filter " << static_cast<int>(filter) << ", "
                                          << channels << " channels, height " << size.height);
        expect_the_references_bytes<std::uint8_t>(channels, size, {like, filter});
        expect_the_references_bytes<std::uint16_t>(channels, size, {like, filter});
        expect_the_references_bytes<float>(channels, size, {like, filter});
      }
    }
  }
}

TEST_P(ImageChannels, PillowsOptionsWorkOnPlanes) {
  expect_the_references_bytes<std::uint8_t>(4, {4, 5}, {.alpha = true});
  expect_the_references_bytes<std::uint8_t>(6, {2, 3}, {.reducing_gap = 1.5});
}

TEST_P(ImageChannels, PreprocessTakesPlanes) {
  const auto pixels = noise<std::uint8_t>({2, 3, 20, 30});
  const auto planes = view(pixels, {2, 3, 20, 30});
  PreprocessOptions options{.crop = ImageSize{8, 9}, .swap_rb = true, .mean = {0.1, 0.2, 0.3}};
  const auto want =
      values_of(preprocess(executor(), planes.transpose({0, 2, 3, 1}), ShorterEdge{10}, options));
  options.channels_first = true;
  EXPECT_EQ(values_of(preprocess(executor(), planes, ShorterEdge{10}, options)), want);
  const std::vector list{planes.select(0, 0), planes.select(0, 1)};
  EXPECT_EQ(values_of(preprocess(executor(), list, ShorterEdge{10}, options)), want);
}

TEST_P(ImageChannels, AShapeThatLooksPlanarMustBeDeclared) {
  const auto pixels = noise<std::uint8_t>({3, 8, 9});
  const auto image = view(pixels, {3, 8, 9});
  BATTEN_EXPECT_REFUSED(resize(executor(), image, {4, 4}), "planar layout");
  EXPECT_EQ(resize(executor(), image, {4, 4}, {.channels_first = false}).shape(), (Shape{4, 4, 9}));
  EXPECT_EQ(resize_shape(image.shape(), {4, 4}, {.channels_first = true}), (Shape{3, 4, 4}));
  BATTEN_EXPECT_REFUSED(preprocess(executor(), image, {4, 4}, {.channels_first = false}),
                        "1 to 4 channels");
  BATTEN_EXPECT_REFUSED(resize(executor(), view(pixels, {6, 6, 6}), {4, 4}, {.alpha = true}),
                        "2 or 4 channels");
}

BATTEN_ON_EVERY_BACKEND(ImageChannels);

}  // namespace
}  // namespace batten::testing
