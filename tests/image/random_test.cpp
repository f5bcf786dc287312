// Seeded sweeps against the reference, over sizes, filters, options and layouts.
#include <algorithm>
#include <cstdint>
#include <vector>

#include "tests/support/images.hpp"

namespace batten::testing {
namespace {

struct Sizes {
  ImageSize from;
  ImageSize to;
};

Sizes random_sizes(Random& random) {
  const auto up_to = [&](Index most) { return random.integer<Index>(1, most); };
  const ImageSize small{up_to(40), up_to(40)};
  const ImageSize tiny{up_to(4), up_to(4)};
  switch (random.integer(0, 9)) {
    case 0: return {{2 * small.height, 2 * small.width}, small};
    case 1: return {{tiny.height * up_to(30), tiny.width * up_to(30)}, tiny};
    case 2: return {small, {small.height, up_to(60)}};
    case 3: return {small, {up_to(60), small.width}};
    case 4: return {{400 + up_to(3000), tiny.width}, {small.height, up_to(6)}};
    case 5: return {{tiny.height, 400 + up_to(3000)}, {up_to(6), small.width}};
    case 6: return {tiny, small};
    case 7: return {{up_to(150), up_to(400)}, {up_to(100), up_to(300)}};
    default: return {small, {up_to(40), up_to(40)}};
  }
}

ResizeFilter random_filter(Random& random, ResizeLike like) {
  using enum ResizeFilter;
  if (like == ResizeLike::opencv)
    return random.pick({nearest, nearest_exact, linear, linear_exact, cubic, area, area, lanczos4});
  if (like == ResizeLike::torch) return random.pick({nearest, bilinear, bicubic});
  if (like == ResizeLike::pillow13 && random.chance(0.2)) return random.pick({mks2013, mks2021});
  return random.pick({nearest, box, bilinear, hamming, bicubic, lanczos});
}

/// Its edges are sometimes whole and as far apart as the output's, which makes a plain crop.
ImageBox random_box(Random& random, const Sizes& sizes) {
  const auto edges = [&](Index from, Index to) {
    if (from >= to && random.chance(0.5)) {
      const auto low = static_cast<double>(random.integer<Index>(0, from - to));
      return std::pair(low, low + static_cast<double>(to));
    }
    const double low = random.real(0, static_cast<double>(from));
    return std::pair(low, random.real(low, static_cast<double>(from)));
  };
  const auto [left, right] = edges(sizes.from.width, sizes.to.width);
  const auto [top, bottom] = edges(sizes.from.height, sizes.to.height);
  return {left, top, right, bottom};
}

/// An array of (height, width, channels) that may be pitched, planar or reversed. Its memory ends
/// where its elements do.
template <class T>
class LaidOut {
 public:
  LaidOut(const Executor& executor, Random& random, const Shape& shape) {
    const Axes order = random.chance(0.2) ? random.permutation(3) : Axes{0, 1, 2};
    const Index gap = random.chance(0.3) ? random.integer(1, 7) : 0;
    Strides strides = Strides::filled(3, 1);
    strides[order[1]] = shape[order[2]];
    strides[order[0]] = strides[order[1]] * shape[order[1]] + gap;
    const Index skipped = random.chance(0.3) ? random.integer(1, 3) : 0;
    // A GPU reads whole words, and so the gaps too, which must then count for nothing.
    const Index size = skipped + strides[order[0]] * shape[order[0]] - gap;
    memory_ = upload(executor, std::vector<T>(size, T{0xa5}));
    view_ = View<T>(memory_.data() + skipped, shape, strides, executor.space());
    if (random.chance(0.2)) view_ = view_.flip(random.integer(0, 2));
  }

  [[nodiscard]] View<T> view() const { return view_; }

 private:
  Array<T> memory_;
  View<T> view_;
};

class ImageRandom : public BackendTest {
 protected:
  [[nodiscard]] int cases(int usual) const {
    return sweep_length(is_emulated() ? usual / 4 : usual);
  }

  template <class T>
  void sweep(ResizeLike like, int usual) const {
    for (int seed = 0; seed < cases(usual) && !HasFailure(); ++seed) {
      Random random(seed);
      const Sizes sizes = random_sizes(random);
      const Index channels = random.integer(1, 4);
      ResizeOptions options{like, random_filter(random, like)};
      if (like <= ResizeLike::pillow13 && random.chance(0.3))
        options.box = random_box(random, sizes);
      if (like <= ResizeLike::pillow13 && sizeof(T) == 1) {
        options.alpha = channels % 2 == 0 && random.chance(0.6);
        if (random.chance(0.3)) options.reducing_gap = random.real(1, 3);
      }
      const Image<T> image = random_image<T>(random, sizes.from, channels, random.chance(0.3));
      const LaidOut<T> input(executor(), random, image.view().shape());
      const LaidOut<T> output(executor(), random, {sizes.to.height, sizes.to.width, channels});
      copy(executor(), image, input);
      resize(executor(), input, sizes.to, output.view(), options);
      EXPECT_TRUE(same_bits(values_of(download(executor(), output)),
                            reference::resize(image, sizes.to, options).values))
          << "seed " << seed << ", filter " << static_cast<int>(*options.filter) << ", from "
          << to_string(image.view().shape()) << " to " << to_string(output.view().shape());
    }
  }

  template <class T>
  void sweep_lists(int usual) const {
    for (int seed = 0; seed < cases(usual) && !HasFailure(); ++seed) {
      Random random(seed);
      const Index channels = random.integer(1, 4);
      const PreprocessOptions options = random_preprocessing(random, channels, sizeof(T) == 1);
      const Sizes sizes = random_sizes(random);
      std::vector<Array<T>> images;
      std::vector<float> want;
      for (int i = random.integer(0, 3); i >= 0; --i) {
        const ImageSize from = i == 0 ? sizes.from : random_sizes(random).from;
        const Image<T> image = random_image<T>(random, from, channels);
        images.push_back(upload(executor(), image));
        std::ranges::copy(reference::preprocess(image, sizes.to, options),
                          std::back_inserter(want));
      }
      EXPECT_TRUE(same_bits(values_of(preprocess(executor(), images, sizes.to, options)), want))
          << "seed " << seed;
    }
  }

 private:
  static PreprocessOptions random_preprocessing(Random& random, Index channels, bool is_bytes) {
    PreprocessOptions options{
        .like = random.pick({ResizeLike::pillow, ResizeLike::pillow13, ResizeLike::opencv})};
    options.filter = random_filter(random, options.like);
    options.alpha =
        is_bytes && options.like != ResizeLike::opencv && channels % 2 == 0 && random.chance(0.5);
    if (random.chance(0.8)) options.crop = {random.integer(1, 40), random.integer(1, 40)};
    options.crop_rounding = random.pick({CropRounding::even, CropRounding::down});
    options.swap_rb = channels > 2 && random.chance(0.5);
    options.v2 = random.chance(0.5);
    options.scale = random.pick({1.0 / 255, 1.0, 0.017});
    options.mean = options.std = {};
    for (Index c = 0; c < channels; ++c) {
      options.mean.push_back(random.real(0, 1));
      options.std.push_back(random.real(0.1, 1));
    }
    return options;
  }
};

TEST_P(ImageRandom, PillowBytes) {
  sweep<std::uint8_t>(ResizeLike::pillow, 600);
  sweep<std::uint8_t>(ResizeLike::pillow13, 300);
}

TEST_P(ImageRandom, PillowWideTypes) {
  sweep<std::uint16_t>(ResizeLike::pillow, 120);
  sweep<std::int32_t>(ResizeLike::pillow13, 120);
  sweep<float>(ResizeLike::pillow, 200);
  sweep<float>(ResizeLike::pillow13, 120);
}

/// A GPU takes these in two jobs, and shares out the taps of each pixel.
TEST_P(ImageRandom, PillowToAFewPixels) {
  Random random(1);
  for (const Index channels : {1, 3, 4}) {
    const ResizeOptions options{.filter = ResizeFilter::lanczos, .alpha = channels == 4};
    const auto check = [&]<class T>(T) {
      const Image<T> image = random_image<T>(random, {270, 330}, channels);
      EXPECT_TRUE(same_bits(values_of(resize(executor(), image, {2, 3}, options)),
                            reference::resize(image, {2, 3}, options).values));
    };
    channels == 1 ? check(float{}) : check(std::uint8_t{});
  }
  const auto image = random_image<std::uint8_t>(random, {270, 330}, 3);
  const PreprocessOptions padded{.filter = ResizeFilter::bicubic, .crop = ImageSize{4, 5}};
  EXPECT_TRUE(same_bits(values_of(preprocess(executor(), image, {2, 3}, padded)),
                        reference::preprocess(image, {2, 3}, padded)));
}

TEST_P(ImageRandom, Opencv) {
  sweep<std::uint8_t>(ResizeLike::opencv, 600);
  sweep<std::uint16_t>(ResizeLike::opencv, 400);
  sweep<float>(ResizeLike::opencv, 600);
}

TEST_P(ImageRandom, PreprocessedLists) {
  sweep_lists<std::uint8_t>(300);
  sweep_lists<float>(100);
}

TEST_P(ImageRandom, LikePyTorch) {
  sweep<std::uint8_t>(ResizeLike::torch, 120);
  sweep<float>(ResizeLike::torch, 40);
}

BATTEN_ON_EVERY_BACKEND(ImageRandom);

}  // namespace
}  // namespace batten::testing
