#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include <batten/core/shape.hpp>

namespace batten {

/// Whose bytes a resize gives.
enum class ResizeLike : std::uint8_t {
  pillow,    ///< Pillow 12.3.
  pillow13,  ///< Pillow 13, which runs the vertical pass first on far more images.
  opencv,    ///< OpenCV 5's own x86-64 code, which it runs when IPP is off.
  torch,     ///< PyTorch's anti-aliased interpolate on a CPU, as torchvision resizes tensors.
};

/// Each belongs to one library. PyTorch has nearest, bilinear and bicubic.
enum class ResizeFilter : std::uint8_t {
  nearest,  // Each library has one, and they differ.
  // Pillow's.
  box,
  bilinear,
  hamming,
  bicubic,
  lanczos,
  // Pillow 13's.
  mks2013,
  mks2021,
  // OpenCV's.
  nearest_exact,
  linear,
  linear_exact,
  cubic,
  area,
  lanczos4,
};

/// The library of that name. Throws InvalidArgument, with the valid names.
[[nodiscard]] ResizeLike parse_resize_like(std::string_view name);

/// That library's filter of that name. Throws InvalidArgument, with the valid names.
[[nodiscard]] ResizeFilter parse_resize_filter(ResizeLike like, std::string_view name);

struct ImageSize {
  Index height;
  Index width;

  friend bool operator==(const ImageSize&, const ImageSize&) = default;
};

/// A size that keeps an image's proportions, rounded as torchvision's Resize rounds it.
struct ShorterEdge {
  Index length;
  std::optional<Index> max_size{};  ///< A limit on the longer edge, which must exceed `length`.
};

/// What to resize to: {height, width}, an ImageSize or a ShorterEdge.
class TargetSize {
 public:
  TargetSize(Index height, Index width) : size_{height, width} {}
  TargetSize(const ImageSize& size) : size_(size) {}
  TargetSize(const ShorterEdge& edge) : edge_(edge) {}

  /// The size that an image of that size gets. Throws InvalidArgument if there is none.
  [[nodiscard]] ImageSize of(const ImageSize& image) const;

  [[nodiscard]] bool is_shorter_edge() const { return edge_.has_value(); }

 private:
  ImageSize size_{};
  std::optional<ShorterEdge> edge_;
};

/// A part of an image, by the edges of its pixels. The whole of it is {0, 0, width, height}.
struct ImageBox {
  double left;
  double top;
  double right;
  double bottom;
};

struct ResizeOptions {
  ResizeLike like = ResizeLike::pillow;

  /// If not set, bilinear for Pillow and PyTorch, and linear for OpenCV.
  std::optional<ResizeFilter> filter{};

  /// Whether the last of 2 or 4 channels is an opacity that weights the others, as in Pillow's LA
  /// and RGBA. For Pillow and uint8.
  bool alpha = false;

  /// The part of each image to resize. For Pillow.
  std::optional<ImageBox> box{};

  /// If set, whole blocks of pixels are averaged first, until the filter has at least this factor
  /// left to shrink by. It is at least 1. For Pillow and uint8.
  std::optional<double> reducing_gap{};

  /// Whether the images and the results have the shape (channels, height, width), after any count.
  /// If it is not set they have not, and more than 4 channels with a height of at most 4 are
  /// refused as a likely mistake.
  std::optional<bool> channels_first{};
};

/// How a crop is centred when an odd number of pixels must go.
enum class CropRounding : std::uint8_t {
  even,  ///< The offset is rounded to an even number, as in torchvision.
  down,  ///< As in Hugging Face's transformers.
};

/// A result is (pixel * scale - mean) / std, with each step rounded to float32.
struct PreprocessOptions {
  ResizeLike like = ResizeLike::pillow;
  std::optional<ResizeFilter> filter{};  ///< As in ResizeOptions.
  bool alpha = false;                    ///< As in ResizeOptions.

  /// The size of the centre that is kept. An image that is smaller is padded with pixels of 0.
  std::optional<ImageSize> crop{};
  CropRounding crop_rounding = CropRounding::even;

  /// Exchanges channels 0 and 2, which turns BGR into RGB.
  bool swap_rb = false;

  double scale = 1.0 / 255;

  /// One for each channel of the result, or one for all.
  PerAxis<double> mean = 0.0;
  PerAxis<double> std = 1.0;

  /// Whether to multiply by `scale`, as torchvision's v2 ToDtype does. Else pixels are divided by
  /// its reciprocal, as in ToTensor. The two can differ in the last bit.
  bool v2 = false;

  /// Whether the images have their channels first, as the results always do.
  std::optional<bool> channels_first{};
};

}  // namespace batten
