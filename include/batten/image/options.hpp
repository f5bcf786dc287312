#pragma once

#include <concepts>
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

/// How pixels are weighted. Each filter belongs to the libraries that its line names.
enum class ResizeFilter : std::uint8_t {
  nearest,        ///< Each library has one, and they differ.
  box,            ///< Pillow's BOX.
  bilinear,       ///< Pillow's BILINEAR, and PyTorch's.
  hamming,        ///< Pillow's HAMMING.
  bicubic,        ///< Pillow's BICUBIC, and PyTorch's.
  lanczos,        ///< Pillow's LANCZOS.
  mks2013,        ///< Pillow 13's MKS2013.
  mks2021,        ///< Pillow 13's MKS2021.
  nearest_exact,  ///< OpenCV's INTER_NEAREST_EXACT.
  linear,         ///< OpenCV's INTER_LINEAR.
  linear_exact,   ///< OpenCV's INTER_LINEAR_EXACT.
  cubic,          ///< OpenCV's INTER_CUBIC.
  area,           ///< OpenCV's INTER_AREA.
  lanczos4,       ///< OpenCV's INTER_LANCZOS4.
};

/// The library of that name. Throws InvalidArgument, with the valid names.
[[nodiscard]] ResizeLike parse_resize_like(std::string_view name);

/// That library's filter of that name. Throws InvalidArgument, with the valid names.
[[nodiscard]] ResizeFilter parse_resize_filter(ResizeLike like, std::string_view name);

/// The size of an image, in pixels.
struct ImageSize {
  Index height;  ///< The number of rows.
  Index width;   ///< The number of columns.

  /// Whether both edges are equal.
  friend bool operator==(const ImageSize&, const ImageSize&) = default;
};

/// A size that keeps an image's proportions, rounded as torchvision's Resize rounds it.
struct ShorterEdge {
  Index length;                     ///< The length that the shorter edge gets.
  std::optional<Index> max_size{};  ///< A limit on the longer edge, which must exceed `length`.
};

/// What to resize to: {height, width}, an ImageSize or a ShorterEdge.
class TargetSize {
 public:
  /// A fixed size.
  TargetSize(Index height, Index width) : size_{height, width} {}

  /// The same from integers of other types, such as std::size_t.
  template <std::integral Height, std::integral Width>
  TargetSize(Height height, Width width)
      : size_{static_cast<Index>(height), static_cast<Index>(width)} {}

  /// The same from an ImageSize.
  TargetSize(const ImageSize& size) : size_(size) {}

  /// A size that depends on each image.
  TargetSize(const ShorterEdge& edge) : edge_(edge) {}

  /// The size that an image of that size gets. Throws InvalidArgument if there is none.
  [[nodiscard]] ImageSize of(const ImageSize& image) const;

  /// Whether it was made from a ShorterEdge.
  [[nodiscard]] bool is_shorter_edge() const { return edge_.has_value(); }

 private:
  ImageSize size_{};
  std::optional<ShorterEdge> edge_;
};

/// A part of an image, by the edges of its pixels. The whole of it is {0, 0, width, height}.
struct ImageBox {
  double left;    ///< The first column's left edge.
  double top;     ///< The first row's upper edge.
  double right;   ///< The last column's right edge.
  double bottom;  ///< The last row's lower edge.
};

/// The options of resize.
struct ResizeOptions {
  /// The library whose bytes the result has.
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

/// The options of preprocess. A result is (pixel * scale - mean) / std, with each step rounded to
/// float32.
struct PreprocessOptions {
  ResizeLike like = ResizeLike::pillow;  ///< As in ResizeOptions.
  std::optional<ResizeFilter> filter{};  ///< As in ResizeOptions.
  bool alpha = false;                    ///< As in ResizeOptions.

  /// The size of the centre that is kept. An image that is smaller is padded with pixels of 0.
  std::optional<ImageSize> crop{};
  /// How that centre is chosen.
  CropRounding crop_rounding = CropRounding::even;

  /// Exchanges channels 0 and 2, which turns BGR into RGB.
  bool swap_rb = false;

  /// What each pixel is multiplied by.
  double scale = 1.0 / 255;

  /// What is subtracted: one number for each channel of the result, or one for all.
  PerAxis<double> mean = 0.0;
  /// What the difference is divided by, in the same form.
  PerAxis<double> std = 1.0;

  /// Whether to multiply by `scale`, as torchvision's v2 ToDtype does. Else pixels are divided by
  /// its reciprocal, as in ToTensor. The two can differ in the last bit.
  bool v2 = false;

  /// Whether the images have their channels first, as the results always do.
  std::optional<bool> channels_first{};
};

}  // namespace batten
