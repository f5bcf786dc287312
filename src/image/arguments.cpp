#include "src/image/arguments.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <string>
#include <string_view>

#include <batten/core/detail/message.hpp>
#include <batten/image/detail/job.hpp>

#include "src/core/staging.hpp"

namespace batten {
namespace detail::image {
namespace {

constexpr std::array<std::string_view, 4> kLikeNames{"pillow", "pillow13", "opencv", "torch"};
constexpr std::array<std::string_view, 14> kFilterNames{
    "nearest", "box",           "bilinear", "hamming",      "bicubic", "lanczos", "mks2013",
    "mks2021", "nearest_exact", "linear",   "linear_exact", "cubic",   "area",    "lanczos4"};

bool has_filter(ResizeLike like, ResizeFilter filter) {
  using enum ResizeFilter;
  if (like == ResizeLike::opencv) return filter == nearest || filter >= nearest_exact;
  if (like == ResizeLike::torch)
    return filter == nearest || filter == bilinear || filter == bicubic;
  return filter <= (like == ResizeLike::pillow13 ? mks2021 : lanczos);
}

std::string_view like_name(ResizeLike like) {
  return kLikeNames.at(static_cast<std::size_t>(like));
}

void check_size(std::string_view name, const ImageSize& size) {
  const Shape sides{size.height, size.width};
  require(size.height > 0 && size.width > 0, name, " is ", sides, ", but must be positive");
  require(std::max(size.height, size.width) <= kMaxImageSide, name, " is ", sides,
          ", but no side may exceed ", kMaxImageSide);
}

/// An int numbers the samples of a row.
void check_row(std::string_view name, Index width, Index channels) {
  constexpr Index kMostSamples = kMaxImageSide * kMaxChannels;
  require(channels > 0 && channels <= kMostSamples / width, name, " has ", width, " columns of ",
          channels, " channels, but a row must have from 1 to ", kMostSamples, " samples");
}

void check_box(const ImageBox& box, const ImageSize& image) {
  const PerAxis<double> edges{box.left, box.top, box.right, box.bottom};
  // Like Pillow, it allows an edge that rounds onto the image's in float.
  const auto fits = [](double low, double high, Index side) {
    const auto length = static_cast<double>(side);
    return low >= 0 && low < length && high <= 2 * length &&
           static_cast<float>(high) <= static_cast<float>(length);
  };
  require(!(box.left >= box.right) && !(box.top >= box.bottom), "box ", edges, " is empty");
  require(fits(box.left, box.right, image.width) && fits(box.top, box.bottom, image.height), "box ",
          edges, " is outside the image, whose width is ", image.width, " and height ",
          image.height);
}

void check_resize(const ResizeOptions& options, ElementType type, int channels) {
  using enum ElementType;
  require(options.like <= ResizeLike::torch, "like is ", static_cast<int>(options.like),
          ", which is none of the libraries");
  const bool is_pillow = options.like <= ResizeLike::pillow13;
  const bool is_torch = options.like == ResizeLike::torch;
  const char* const library = is_torch ? "PyTorch" : "OpenCV";
  const auto filter = static_cast<std::size_t>(filter_of(options));
  static_cast<void>(parse_resize_filter(
      options.like, filter < kFilterNames.size() ? kFilterNames.at(filter) : "?"));
  require(type == uint8 || (type == uint16 && !is_torch) || type == float32 ||
              (type == int32 && is_pillow),
          "images are ", name_of(type), ", but like=", like_name(options.like), " takes uint8",
          is_torch ? " " : ", uint16, ", is_pillow ? "int32 " : "", "or float32");
  require(is_pillow || !options.box, "box is set, but ", library,
          " has none; slice the images instead");
  for (const auto& [name, is_set] : {std::pair("alpha", options.alpha),
                                     std::pair("reducing_gap", options.reducing_gap.has_value())}) {
    require(!is_set || is_pillow, name, " is set, but ", library, " has no such option");
    require(!is_set || type == uint8, name, " needs uint8 images, not ", name_of(type));
  }
  require(!options.alpha || channels == 2 || channels == 4, "alpha needs 2 or 4 channels, not ",
          channels);
  require(options.reducing_gap.value_or(1) >= 1, "reducing_gap is ",
          options.reducing_gap.value_or(1), ", but must be at least 1");
}

/// Whether a number is finite in float.
bool is_plain(double value) { return std::fabs(value) <= std::numeric_limits<float>::max(); }

void check_preprocess(const PreprocessOptions& options, int channels) {
  require(channels <= kMaxChannels, "the images have ", channels,
          " channels, but preprocess takes 1 to 4 channels");
  for (const auto& [name, values] : {std::pair("mean", &options.mean), {"std", &options.std}}) {
    require(values->size() == 1 || values->size() == channels, name, " has ", values->size(),
            " values, but must have 1, or one for each of the ", channels, " channels");
    require(std::ranges::all_of(*values, is_plain), name, " is ", *values, ", but must be finite");
  }
  require(std::ranges::none_of(options.std, [](double x) { return static_cast<float>(x) == 0; }),
          "std is ", options.std, ", but must not be zero");
  require(options.scale != 0 && is_plain(options.scale) && is_plain(1 / options.scale), "scale is ",
          options.scale, ", but must be finite and not zero");
  require(!options.swap_rb || channels >= 3, "swap_rb needs 3 or 4 channels, not ", channels);
}

void check_list(const Images& images, const ResizeOptions& options) {
  const int channel_axis = options.channels_first == true ? 0 : 2;
  require(!images.arrays.empty(), "the list of images is empty");
  const AnyView& first = images.arrays.front();
  for (std::size_t i = 0; i < images.arrays.size() && images.is_list; ++i) {
    const AnyView& image = images.arrays[i];
    require(image.rank() == 2 || image.rank() == 3, "image ", i, " of the list has shape ",
            image.shape, ", but must have shape (height, width) or (height, width, channels)");
    require(image.rank() == first.rank() &&
                (image.rank() == 2 || image.shape[channel_axis] == first.shape[channel_axis]),
            "image ", i, " has shape ", image.shape, " and image 0 has shape ", first.shape,
            ", but they must have the same channels");
    require(image.type == first.type, "image ", i, " is ", name_of(image.type), " and image 0 is ",
            name_of(first.type), ", but they must have one type");
  }
}

void check_result(const Executor& executor, const AnyView& output, const Shape& shape,
                  ElementType images, const ImageRecipe& recipe) {
  if (recipe.preprocess) {
    require(output.type == ElementType::float32 || output.type == ElementType::float16 ||
                output.type == ElementType::bfloat16,
            "output is ", name_of(output.type), ", but must be float32, float16 or bfloat16");
  } else {
    require(output.type == images, "output is ", name_of(output.type), ", but must be ",
            name_of(images), " as the images are");
  }
  check_output(executor, output, shape, images);
}

std::vector<AnyView> slices_of(const AnyView& array) {
  AnyView slice{array.data, array.type, {}, {}, array.space};
  for (int axis = 1; axis < array.rank(); ++axis) {
    slice.shape.push_back(array.shape[axis]);
    slice.strides.push_back(array.strides[axis]);
  }
  std::vector<AnyView> slices(array.shape[0], slice);
  for (Index i = 0; i < array.shape[0]; ++i) slices[i].data += i * array.strides[0];
  return slices;
}

}  // namespace

ResizeFilter filter_of(const ResizeOptions& options) {
  return options.filter.value_or(options.like == ResizeLike::opencv ? ResizeFilter::linear
                                                                    : ResizeFilter::bilinear);
}

BatchShape batch_shape(const Shape& images, const ResizeOptions& options) {
  const int rank = images.size();
  const bool is_planar = options.channels_first == true && rank > 2;
  const char* const image = is_planar ? "channels, height, width" : "height, width, channels";
  require(rank >= 2 && rank <= 4, "images has shape ", images,
          ", but must have shape (height, width), (", image, ") or (count, ", image, ")");
  const int first = rank == 4 ? 1 : 0;
  const int top = is_planar ? first + 1 : first;
  const Index channels = rank == 2 ? 1 : images[is_planar ? first : rank - 1];
  const ImageSize size{images[top], images[top + 1]};
  require(size.height != 0 && size.width != 0 && channels != 0, "an image of shape ", images,
          " is empty");
  require(options.channels_first || channels <= kMaxChannels || size.height > kMaxChannels,
          "images has shape ", images,
          ", which looks like a planar layout and not a last axis of 1 to 4 channels; set "
          "channels_first to true if the channels come first, and else to false");
  check_size("the size of an image", size);
  check_row("an image", size.width, channels);
  return {rank == 4 ? images[0] : 1, size, static_cast<int>(channels)};
}

Shape result_shape(const Shape& images, const ImageRecipe& recipe) {
  const BatchShape batch = batch_shape(images, recipe.resize);
  ImageSize size = recipe.size.of(batch.size);
  if (recipe.preprocess && recipe.preprocess->crop) {
    size = *recipe.preprocess->crop;
    check_size("crop", size);
  }
  check_row("the result", size.width, batch.channels);
  const bool is_planar = has_planar_results(recipe);
  Shape shape;
  if (images.size() == 4) shape.push_back(batch.count);
  if (recipe.preprocess || (is_planar && images.size() > 2)) shape.push_back(batch.channels);
  shape.push_back(size.height);
  shape.push_back(size.width);
  if (!is_planar && images.size() > 2) shape.push_back(batch.channels);
  return shape;
}

Shape result_shape(const Images& images, const ImageRecipe& recipe) {
  check_list(images, recipe.resize);
  const Shape first = result_shape(images.arrays.front().shape, recipe);
  if (!images.is_list) return first;
  for (std::size_t i = 1; i < images.arrays.size(); ++i) {
    const Shape own = result_shape(images.arrays[i].shape, recipe);
    require(own == first, "image ", i, " gives shape ", own, " and image 0 gives shape ", first,
            ", so no one array can hold them");
  }
  Shape shape{std::ssize(images.arrays)};
  for (const Index extent : first) shape.push_back(extent);
  return shape;
}

std::vector<AnyView> checked_outputs(const Executor& executor, const Images& images,
                                     const ImageRecipe& recipe, const Images& outputs) {
  check_list(images, recipe.resize);
  const ElementType type = images.arrays.front().type;
  const int channels = batch_shape(images.arrays.front().shape, recipe.resize).channels;
  check_resize(recipe.resize, type, channels);
  require(!recipe.resize.box || !recipe.size.is_shorter_edge(),
          "box is set, so size must be a height and a width, not a shorter edge");
  if (recipe.preprocess) check_preprocess(*recipe.preprocess, channels);
  for (const AnyView& array : images.arrays) {
    check_input(executor, "images", array);
    if (recipe.resize.box)
      check_box(*recipe.resize.box, batch_shape(array.shape, recipe.resize).size);
  }
  if (!outputs.is_list) {
    check_result(executor, outputs.arrays.front(), result_shape(images, recipe), type, recipe);
    return images.is_list ? slices_of(outputs.arrays.front()) : outputs.arrays;
  }
  require(images.is_list, "output is a list, but images is not");
  require(outputs.arrays.size() == images.arrays.size(), "output is a list of ",
          outputs.arrays.size(), ", but there are ", images.arrays.size(), " images");
  for (std::size_t i = 0; i < images.arrays.size(); ++i) {
    check_result(executor, outputs.arrays[i], result_shape(images.arrays[i].shape, recipe), type,
                 recipe);
  }
  return outputs.arrays;
}

}  // namespace detail::image

ResizeLike parse_resize_like(std::string_view name) {
  const auto* const found = std::ranges::find(detail::image::kLikeNames, name);
  detail::require(found != detail::image::kLikeNames.end(), "like is '", name,
                  "', but must be one of pillow, pillow13, opencv, torch");
  return static_cast<ResizeLike>(found - detail::image::kLikeNames.begin());
}

ResizeFilter parse_resize_filter(ResizeLike like, std::string_view name) {
  const auto* const found = std::ranges::find(detail::image::kFilterNames, name);
  const auto filter = static_cast<ResizeFilter>(found - detail::image::kFilterNames.begin());
  if (found != detail::image::kFilterNames.end() && detail::image::has_filter(like, filter))
    return filter;
  std::string valid;
  for (std::size_t i = 0; i < detail::image::kFilterNames.size(); ++i) {
    if (detail::image::has_filter(like, static_cast<ResizeFilter>(i)))
      valid.append(i > 0 ? ", " : "").append(detail::image::kFilterNames.at(i));
  }
  throw InvalidArgument(detail::message("filter is '", name, "', but for like=",
                                        detail::image::like_name(like), " must be one of ", valid));
}

ImageSize TargetSize::of(const ImageSize& image) const {
  using detail::require;
  if (!edge_) {
    detail::image::check_size("size", size_);
    return size_;
  }
  detail::image::check_size("the size of an image", image);
  Index shorter = edge_->length;
  require(shorter > 0, "size is ", shorter, ", but must be positive");
  require(shorter <= detail::image::kMaxImageSide, "size is ", shorter, ", but no side may exceed ",
          detail::image::kMaxImageSide);
  const auto [least, most] = std::minmax(image.height, image.width);
  Index longer = shorter * most / least;
  if (const std::optional<Index> limit = edge_->max_size) {
    require(*limit > shorter, "max_size is ", *limit, ", but must exceed the size, ", shorter);
    if (longer > *limit && *limit <= detail::image::kMaxImageSide) {
      shorter = *limit * shorter / longer;
      longer = *limit;
    }
  }
  const ImageSize size =
      image.width <= image.height ? ImageSize{longer, shorter} : ImageSize{shorter, longer};
  detail::image::check_size("the size for that shorter edge", size);
  return size;
}

}  // namespace batten
