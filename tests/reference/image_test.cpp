// Holds the reference's image resize to what Pillow, OpenCV and torchvision return.
// tests/data/make_image_cases.py describes the cases.
#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <fstream>
#include <limits>
#include <map>
#include <sstream>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <vector>

#include <gtest/gtest.h>

#include <batten/reference/resize.hpp>

namespace batten::reference {
namespace {

constexpr std::uint32_t kNan = 0x7FC00000;

struct Case {
  std::string line;
  std::string type;
  ImageSize source{};
  Index channels = 0;
  std::string pattern;
  std::uint64_t seed = 0;
  ImageSize size{};
  std::uint32_t hash = 0;
  std::map<std::string, std::string> options;

  [[nodiscard]] bool has(const std::string& name) const { return options.contains(name); }

  [[nodiscard]] std::vector<double> numbers(const std::string& name) const {
    std::istringstream text(options.at(name));
    std::vector<double> values;
    for (std::string item; std::getline(text, item, ',');) values.push_back(std::stod(item));
    return values;
  }

  [[nodiscard]] Index integer(const std::string& name, int place = 0) const {
    return static_cast<Index>(numbers(name).at(place));
  }
};

Case parse_case(const std::string& line) {
  Case c;
  c.line = line;
  std::istringstream text(line);
  char times = 0;
  text >> c.type >> c.source.height >> times >> c.source.width >> times >> c.channels;
  text >> c.pattern >> c.seed >> c.size.height >> times >> c.size.width >> std::hex >> c.hash;
  if (!text) throw std::runtime_error("cannot parse the case " + line);
  for (std::string option; text >> option;) {
    const auto equals = option.find('=');
    c.options[option.substr(0, equals)] = option.substr(equals + 1);
  }
  return c;
}

std::vector<Case> read_group(const std::string& group) {
  std::ifstream file(BATTEN_TEST_DATA_DIR "/image_cases.txt");
  std::vector<Case> cases;
  bool wanted = false;
  for (std::string line; std::getline(file, line);) {
    if (line.starts_with('#')) {
      wanted = line.starts_with("# " + group + " ");
    } else if (wanted) {
      cases.push_back(parse_case(line));
    }
  }
  return cases;
}

/// The high half of SplitMix64's next output.
std::uint32_t next_word(std::uint64_t& state) {
  state += 0x9E3779B97F4A7C15;
  std::uint64_t z = state;
  z = (z ^ (z >> 30)) * 0xBF58476D1CE4E5B9;
  z = (z ^ (z >> 27)) * 0x94D049BB133111EB;
  return static_cast<std::uint32_t>((z ^ (z >> 31)) >> 32);
}

float float_sample(std::uint32_t word, const std::string& pattern) {
  constexpr std::array<std::uint32_t, 9> kSpecials{
      0, 0x80000000, 1, 0x80000001, 0x7F7FFFFF, 0xFF7FFFFF, 0x7F800000, 0xFF800000, kNan};
  const auto special = [&](std::uint32_t k) { return std::bit_cast<float>(kSpecials.at(k)); };
  if (pattern == "special" && word % 64 == 0) return special((word >> 8) % kSpecials.size());
  if (pattern == "zeros") return special(word % 2);
  if (pattern == "underflow") return special(word % 4 == 0 ? 1 : 3);
  return (static_cast<float>(word >> 8) - 0x1p23F) / 0x1p15F;
}

template <class T>
T make_sample(std::uint32_t word, const std::string& pattern) {
  if constexpr (std::is_integral_v<T>) {
    const Index count = Index{1} << std::min<Index>(8 * sizeof(T), 30);
    const Index low = std::is_signed_v<T> ? -count / 2 : 0;
    return static_cast<T>(low + (pattern == "edges" ? word % 2 * (count - 1) : word % count));
  } else {
    return float_sample(word, pattern);
  }
}

template <class T>
Image<T> make_image(const Case& c) {
  Image<T> image{c.source.height, c.source.width, c.channels, {}};
  image.values.resize(image.height * image.width * image.channels);
  std::uint64_t state = c.seed;
  for (T& value : image.values) value = make_sample<T>(next_word(state), c.pattern);
  return image;
}

template <class T>
std::uint32_t bits_of(T value) {
  if constexpr (std::is_integral_v<T>) {
    return static_cast<std::uint32_t>(value);
  } else {
    return std::isnan(value) ? kNan : std::bit_cast<std::uint32_t>(value);
  }
}

template <class T>
std::uint32_t crc32(const std::vector<T>& values) {
  std::uint32_t crc = 0xFFFFFFFF;
  for (const T value : values) {
    crc ^= bits_of(value);
    for (unsigned bit = 0; bit < 8 * sizeof(T); ++bit) crc = (crc >> 1) ^ (crc % 2 * 0xEDB88320);
  }
  return ~crc;
}

ResizeFilter filter_of(const Case& c) {
  using enum ResizeFilter;
  static const std::map<std::string, ResizeFilter> filters{{"nearest", nearest},
                                                           {"box", box},
                                                           {"bilinear", bilinear},
                                                           {"hamming", hamming},
                                                           {"bicubic", bicubic},
                                                           {"lanczos", lanczos},
                                                           {"mks2013", mks2013},
                                                           {"mks2021", mks2021},
                                                           {"nearest_exact", nearest_exact},
                                                           {"linear", linear},
                                                           {"linear_exact", linear_exact},
                                                           {"cubic", cubic},
                                                           {"area", area},
                                                           {"lanczos4", lanczos4}};
  return filters.at(c.options.at("filter"));
}

std::uint32_t resize_hash(const Case& c, ResizeLike like) {
  ResizeOptions options{.like = like, .filter = filter_of(c), .alpha = c.has("alpha")};
  if (c.has("box")) {
    const std::vector<double> edges = c.numbers("box");
    options.box = ImageBox{edges.at(0), edges.at(1), edges.at(2), edges.at(3)};
  }
  if (c.has("reducing_gap")) options.reducing_gap = c.numbers("reducing_gap").at(0);
  const auto hash = [&](const auto& image) { return crc32(resize(image, c.size, options).values); };
  if (c.type == "u8") return hash(make_image<std::uint8_t>(c));
  if (c.type == "u16") return hash(make_image<std::uint16_t>(c));
  if (c.type == "i32") return hash(make_image<std::int32_t>(c));
  return hash(make_image<float>(c));
}

std::uint32_t preprocess_hash(const Case& c) {
  PreprocessOptions options{.like = c.has("like") ? ResizeLike::opencv : ResizeLike::pillow,
                            .filter = filter_of(c),
                            .alpha = c.has("alpha"),
                            .swap_rb = c.has("swap_rb"),
                            .v2 = c.options.at("chain") == "v2"};
  if (c.has("crop")) options.crop = ImageSize{c.integer("crop", 0), c.integer("crop", 1)};
  if (c.has("down")) options.crop_rounding = CropRounding::down;
  if (c.has("mean")) {
    options.mean = c.numbers("mean");
    options.std = c.numbers("std");
  }
  return crc32(preprocess(make_image<std::uint8_t>(c), c.size, options));
}

void expect_resizes_match(const std::string& group, ResizeLike like) {
  const std::vector<Case> cases = read_group(group);
  ASSERT_GT(cases.size(), 100U);
  for (const Case& c : cases) EXPECT_EQ(resize_hash(c, like), c.hash) << c.line;
}

TEST(ReferenceImage, MatchesPillow) { expect_resizes_match("pillow", ResizeLike::pillow); }

TEST(ReferenceImage, MatchesPillow13) { expect_resizes_match("pillow13", ResizeLike::pillow13); }

TEST(ReferenceImage, MatchesOpenCv) { expect_resizes_match("opencv", ResizeLike::opencv); }

TEST(ReferenceImage, PreprocessMatchesTorchvision) {
  const std::vector<Case> cases = read_group("torchvision");
  ASSERT_GT(cases.size(), 50U);
  for (const Case& c : cases) EXPECT_EQ(preprocess_hash(c), c.hash) << c.line;
}

TEST(ReferenceImage, ResizedSizeMatchesTorchvision) {
  for (const Case& c : read_group("torchvision")) {
    if (!c.has("edge")) continue;
    ShorterEdge edge{c.integer("edge")};
    if (c.has("max_size")) edge.max_size = c.integer("max_size");
    EXPECT_EQ(resized_size(c.source, edge), c.size) << c.line;
  }
}

TEST(ReferenceImage, DefaultFiltersAreLinear) {
  const Image<float> image{1, 2, 1, {0, 8}};
  const std::vector<float> expected{0, 2, 6, 8};
  EXPECT_EQ(resize(image, {1, 4}).values, expected);
  EXPECT_EQ(resize(image, {1, 4}, {.like = ResizeLike::opencv}).values, expected);
}

TEST(ReferenceImage, Int32Saturates) {
  using Limits = std::numeric_limits<std::int32_t>;
  const Image<std::int32_t> step{1, 2, 1, {Limits::min(), Limits::max()}};
  const auto resized = resize(step, {1, 8}, {.filter = ResizeFilter::bicubic});
  EXPECT_EQ(resized.values.front(), Limits::min());
  EXPECT_EQ(resized.values.back(), Limits::max());
}

TEST(ReferenceImage, OpenCvRefusesInt32) {
  const Image<std::int32_t> image{1, 1, 1, {0}};
  EXPECT_THROW((void)resize(image, {2, 2}, {.like = ResizeLike::opencv}), std::invalid_argument);
}

TEST(ReferenceImage, ViewHasChannelsLast) {
  const Image<std::uint8_t> image{1, 2, 3, {0, 1, 2, 3, 4, 5}};
  EXPECT_EQ(image.view().shape(), (Shape{1, 2, 3}));
  EXPECT_EQ(image.view().data() + 5, &image.at(0, 1, 2));
}

}  // namespace
}  // namespace batten::reference
