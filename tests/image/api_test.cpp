// The forms of a call, its memory, and what it refuses.
#include <array>
#include <cstdint>
#include <cstdlib>
#include <memory>
#include <thread>
#include <vector>

#include "tests/support/counting_memory.hpp"
#include "tests/support/images.hpp"

namespace batten::testing {
namespace {

using Bytes = std::vector<std::uint8_t>;
using enum ResizeFilter;

class ImageApi : public BackendTest {
 protected:
  [[nodiscard]] Bytes resized(const Bytes& pixels, const Shape& shape, const ImageSize& size,
                              const ResizeOptions& options) const {
    return values_of(resize(executor(), view(pixels, shape), size, options));
  }

  Image<std::uint8_t> picture(const ImageSize& size, Index channels = 3) {
    return random_image<std::uint8_t>(random_, size, channels);
  }

 private:
  Random random_{1};
};

TEST_P(ImageApi, GivesTheBytesThatOtherGpuLibrariesMissed) {
  EXPECT_EQ(resized({0, 1, 0, 0}, {2, 2}, {1, 1}, {}), Bytes{1});
  EXPECT_EQ(resized({100, 101}, {1, 2}, {3, 3}, {ResizeLike::opencv}),
            (Bytes{100, 100, 101, 100, 101, 101, 100, 100, 101}));
  const Bytes spike{0, 0, 240, 0, 0, 0};
  EXPECT_EQ(resized(spike, {1, 6}, {1, 2}, {}), (Bytes{60, 30}));
  EXPECT_EQ(resized(spike, {1, 6}, {1, 2}, {ResizeLike::opencv}), (Bytes{0, 0}));
  EXPECT_EQ(resized(spike, {1, 6}, {1, 2}, {ResizeLike::opencv, area}), (Bytes{80, 0}));
  const Bytes faint{200, 100, 50, 3, 9, 9, 9, 0};
  EXPECT_EQ(resized(faint, {1, 2, 4}, {1, 1}, {.alpha = true}), (Bytes{127, 127, 127, 2}));
  EXPECT_EQ(resized(faint, {1, 2, 4}, {1, 1}, {}), (Bytes{105, 55, 30, 2}));
}

TEST(ImageSizes, FollowTorchvision) {
  EXPECT_EQ(resize_shape({480, 640, 3}, ShorterEdge{256}), (Shape{256, 341, 3}));
  EXPECT_EQ(resize_shape({5, 640, 480, 1}, ShorterEdge{256, 300}), (Shape{5, 300, 225, 1}));
  EXPECT_EQ(preprocess_shape({480, 640}, {10, 20}), (Shape{1, 10, 20}));
  EXPECT_EQ(preprocess_shape({2, 480, 640, 3}, ShorterEdge{256}, {.crop = {{224, 200}}}),
            (Shape{2, 3, 224, 200}));
  for (Index side = 225; side < 2000; ++side) {
    const ShorterEdge edge{224, 1333};
    ASSERT_EQ(TargetSize(edge).of({side, 777}), reference::resized_size({side, 777}, edge));
  }
}

TEST_P(ImageApi, ABatchAndAListGiveWhatEachImageGivesAlone) {
  const auto tall = picture({111, 50});
  const auto batch = upload(executor(), view(tall.values, {3, 37, 50, 3}));
  const std::array list{batch.view().select(0, 0), batch.view().select(0, 1),
                        batch.view().select(0, 2)};
  for (const ResizeOptions& options : {ResizeOptions{},
                                       ResizeOptions{.reducing_gap = 1},
                                       {ResizeLike::opencv, area},
                                       {ResizeLike::opencv, cubic}}) {
    Bytes want;
    for (const auto& image : list) {
      const Bytes alone = values_of(resize(executor(), image, {11, 13}, options));
      want.insert(want.end(), alone.begin(), alone.end());
    }
    EXPECT_EQ(values_of(resize(executor(), batch, {11, 13}, options)), want);
    EXPECT_EQ(values_of(resize(executor(), list, {11, 13}, options)), want);
  }
  EXPECT_EQ(resize(executor(), batch.view().slice(0, 0, 0), {2, 2}).shape(), (Shape{0, 2, 2, 3}));
}

TEST_P(ImageApi, AListCanGiveAListOfSizes) {
  const std::vector images{picture({30, 50}), picture({64, 20}), picture({10, 10})};
  std::vector<Array<std::uint8_t>> outputs;
  outputs.reserve(images.size());
  for (const auto& image : images)
    outputs.emplace_back(executor(), resize_shape(image.view().shape(), ShorterEdge{16}));
  resize(executor(), images, ShorterEdge{16}, outputs);
  for (std::size_t i = 0; i < images.size(); ++i) {
    const ImageSize size{outputs[i].shape()[0], outputs[i].shape()[1]};
    EXPECT_EQ(values_of(outputs[i]), reference::resize(images[i], size).values);
  }
  BATTEN_EXPECT_REFUSED(resize(executor(), images, ShorterEdge{16}), "no one array can hold");
}

TEST_P(ImageApi, HalfAndBFloat16AreFloatRoundedOnce) {
  const auto image = picture({20, 30});
  const PreprocessOptions options{.mean = 0.4, .std = {0.2, 0.3, 0.25}};
  const std::vector<float> wide = reference::preprocess(image, {9, 11}, options);
  const std::vector<Half> got = values_of(preprocess<Half>(executor(), image, {9, 11}, options));
  const auto coarse = values_of(preprocess<BFloat16>(executor(), image, {9, 11}, options));
  for (std::size_t i = 0; i < wide.size(); ++i) {
    ASSERT_EQ(static_cast<float>(got[i]), static_cast<float>(Half(wide[i])));
    ASSERT_EQ(static_cast<float>(coarse[i]), static_cast<float>(BFloat16(wide[i])));
  }
}

TEST_P(ImageApi, AnOutputMayOverlapItsInput) {
  const auto image = picture({40, 40});
  auto memory = upload(executor(), image);
  const auto corner = memory.view().slice(0, 10, 40).slice(1, 15, 40);
  resize(executor(), memory, {30, 25}, corner);
  EXPECT_EQ(values_of(download(executor(), corner)), reference::resize(image, {30, 25}).values);
}

TEST_P(ImageApi, TakesVeryLongSpans) {
  for (const ImageSize from : {ImageSize{3, 300'000}, {30'000, 2}}) {
    const auto image = picture(from, 1);
    for (const ResizeOptions& options :
         {ResizeOptions{ResizeLike::pillow13, lanczos}, {ResizeLike::opencv, area}}) {
      EXPECT_EQ(values_of(resize(executor(), image, {1, 1}, options)),
                reference::resize(image, {1, 1}, options).values);
    }
  }
}

TEST_P(ImageApi, ScratchStaysWithinTheSizeOfTheInput) {
  const auto image = upload(executor(), picture({120, 40}, 4));
  for (const ImageSize size : {ImageSize{200, 300}, {10, 300}, {119, 40}, {7, 5}}) {
    for (const ResizeOptions& options : {ResizeOptions{ResizeLike::pillow13, lanczos, true, {}, 1},
                                         {ResizeLike::pillow, bicubic, true},
                                         {ResizeLike::opencv, lanczos4}}) {
      const auto memory = std::make_shared<CountingMemory>(executor().memory());
      Array<std::uint8_t> output(executor(), resize_shape(image.shape(), size));
      resize(executor().with_memory(memory), image, size, output, options);
      EXPECT_LE(memory->peak, options.like == ResizeLike::pillow13 ? image.size() : 0);
    }
  }
}

TEST_P(ImageApi, PaddingTakesNoScratch) {
  const auto image = upload(executor(), picture({60, 100}));
  const auto memory = std::make_shared<CountingMemory>(executor().memory());
  Array<float> output(executor(), {3, 500, 8});
  preprocess(executor().with_memory(memory), image, {20, 99}, output,
             {.like = ResizeLike::pillow13, .crop = {{500, 8}}});
  EXPECT_EQ(memory->peak, 20 * 100 * 3);
}

TEST_P(ImageApi, ThreadsShareTheTablesWhileTheCacheTurnsOver) {
  Random random(2);
  const auto line = random_image<float>(random, {1, 150'000}, 1);
  const auto image = picture({20, 30});
  const Bytes want = reference::resize(image, {7, 9}).values;
  std::jthread crowd([&] {
    // Each table takes 6 MB, so the cache must start again.
    for (Index width = 3; width < 10; ++width)
      static_cast<void>(resize(executor(), line, {1, width}, {.filter = lanczos}));
  });
  for (int i = 0; i < 30; ++i) ASSERT_EQ(values_of(resize(executor(), image, {7, 9})), want);
  crowd.join();
  EXPECT_EQ(values_of(resize(executor(), image, {7, 9})), want);
}

TEST_P(ImageApi, RefusesBadImagesAndSizes) {
  const Bytes pixels(60);
  const auto call = [&](const Shape& shape, const TargetSize& size) {
    return resize(executor(), View(pixels.data(), shape), size);
  };
  BATTEN_EXPECT_REFUSED(call({0, 4, 3}, {2, 2}), "(0, 4, 3) is empty");
  BATTEN_EXPECT_REFUSED(call({60}, {2, 2}), "must have shape (height, width)");
  BATTEN_EXPECT_REFUSED(call({3, 4, 5}, {2, 2}), "1 to 4 channels");
  BATTEN_EXPECT_REFUSED(call({4, 5}, {2, 0}), "size is (2, 0), but must be positive");
  BATTEN_EXPECT_REFUSED(call({4, 5}, {2, Index{1} << 40}), "no side may exceed");
  BATTEN_EXPECT_REFUSED(call({4, 5}, ShorterEdge{-1}), "size is -1");
  BATTEN_EXPECT_REFUSED(call({4, 5}, ShorterEdge{8, 8}), "max_size is 8");
  BATTEN_EXPECT_REFUSED(call({1, 60}, ShorterEdge{2, 3}), "shorter edge is (0, 3)");

  const std::vector<double> doubles(4);
  BATTEN_EXPECT_REFUSED(resize(executor(), view(doubles, {2, 2}), {1, 1}), "images are float64");
  std::vector<View<const std::uint8_t>> list;
  BATTEN_EXPECT_REFUSED(resize(executor(), list, {1, 1}), "list of images is empty");
  list = {view(pixels, {4, 5, 3}), view(pixels, {3, 5, 4})};
  BATTEN_EXPECT_REFUSED(resize(executor(), list, {1, 1}), "same channels");
  Array<float> output(executor(), {1, 1, 3});
  BATTEN_EXPECT_REFUSED(resize(executor(), list[0], {1, 1}, output), "must be uint8");
  BATTEN_EXPECT_REFUSED(preprocess(executor(), list[0], {1, 1}, output),
                        "must have shape (3, 1, 1)");
}

TEST_P(ImageApi, RefusesBadOptions) {
  const auto image = picture({4, 5});
  const auto call = [&](const ResizeOptions& options) {
    return resize(executor(), image, {2, 2}, options);
  };
  BATTEN_EXPECT_REFUSED(call({.filter = linear}),
                        "nearest, box, bilinear, hamming, bicubic, lanczos");
  BATTEN_EXPECT_REFUSED(call({.filter = mks2013}), "filter is 'mks2013'");
  BATTEN_EXPECT_REFUSED(call({ResizeLike::opencv, bicubic}), "nearest, nearest_exact, linear,");
  BATTEN_EXPECT_REFUSED(call({.box = {{0, 0, 5.1, 4}}}), "outside the image");
  BATTEN_EXPECT_REFUSED(call({.box = {{-1, 0, 5, 4}}}), "outside the image");
  BATTEN_EXPECT_REFUSED(call({.box = {{0, std::nan(""), 5, 4}}}), "outside the image");
  BATTEN_EXPECT_REFUSED(call({.box = {{2, 0, 2, 4}}}), "is empty");
  BATTEN_EXPECT_REFUSED(call({.like = ResizeLike::opencv, .box = {{0, 0, 5, 4}}}),
                        "OpenCV has none");
  BATTEN_EXPECT_REFUSED(resize(executor(), image, ShorterEdge{2}, {.box = {{0, 0, 2, 4}}}),
                        "not a shorter edge");
  BATTEN_EXPECT_REFUSED(call({.alpha = true}), "2 or 4 channels");
  BATTEN_EXPECT_REFUSED(call({.reducing_gap = 0.5}), "at least 1");

  const auto prepare = [&](const PreprocessOptions& options) {
    return preprocess(executor(), image, {2, 2}, options);
  };
  BATTEN_EXPECT_REFUSED(prepare({.mean = {0.1, 0.2}}), "mean has 2 values");
  BATTEN_EXPECT_REFUSED(prepare({.std = {1.0, 1.0, 1.0, 1.0}}), "std has 4 values");
  BATTEN_EXPECT_REFUSED(prepare({.std = {1.0, 0.0, 1.0}}), "must not be zero");
  BATTEN_EXPECT_REFUSED(prepare({.mean = std::nan("")}), "must be finite");
  BATTEN_EXPECT_REFUSED(prepare({.scale = 0}), "scale is 0");
  BATTEN_EXPECT_REFUSED(prepare({.crop = {{0, 3}}}), "crop is (0, 3)");
}

TEST_P(ImageApi, LargeBatchesPassTwoToThe32) {
  if (std::getenv("BATTEN_TEST_LARGE") == nullptr) GTEST_SKIP() << "BATTEN_TEST_LARGE is not set";
  const auto image = picture({1080, 1920});
  Array<std::uint8_t> batch(executor(), {700, 1080, 1920, 3});
  const auto one = upload(executor(), image);
  copy(executor(), View(one.data(), batch.shape(), {0, Index{1920} * 3, 3, 1}, one.space()), batch);
  for (const ResizeOptions& options :
       {ResizeOptions{}, {ResizeLike::opencv}, {ResizeLike::opencv, area}}) {
    const auto output = resize(executor(), batch, {100, 99}, options);
    EXPECT_EQ(values_of(download(executor(), output.view().select(0, 699))),
              reference::resize(image, {100, 99}, options).values);
  }
  // These rows span more than an int can count.
  const auto turned = batch.view().select(1, 0).transpose({1, 0, 2});
  EXPECT_EQ(values_of(resize(executor(), turned, {9, 9})),
            values_of(resize(executor(), upload(executor(), turned), {9, 9})));
}

BATTEN_ON_EVERY_BACKEND(ImageApi);

}  // namespace
}  // namespace batten::testing
