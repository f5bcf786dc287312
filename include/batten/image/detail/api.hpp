// The compiled library's side of the image templates.
#pragma once

#include <iterator>
#include <optional>
#include <type_traits>
#include <vector>

#include <batten/core/coordinate_arrays.hpp>
#include <batten/core/detail/any_view.hpp>
#include <batten/core/executor.hpp>
#include <batten/image/options.hpp>

namespace batten::detail::image {

template <class C>
concept ImageList = !PointList<C> && requires(C& list) { batten::view(*std::begin(list)); };

template <class C>
concept ImagesLike = ImageList<C> || ArrayLike<C>;

/// One array, or a list with an array for each image.
struct Images {
  std::vector<AnyView> arrays;
  bool is_list = false;
};

template <ImagesLike C, class Erase>
[[nodiscard]] Images as_images(C& images, Erase erase) {
  if constexpr (ImageList<C>) {
    Images list{{}, true};
    for (auto&& image : images) list.arrays.push_back(erase(image));
    return list;
  } else {
    return {{erase(images)}, false};
  }
}

template <ImagesLike C>
[[nodiscard]] Images input_images(const C& images) {
  return as_images(images, [](auto& array) { return as_input(array); });
}

template <ImagesLike C>
[[nodiscard]] Images output_images(C& images) {
  return as_images(images, [](auto& array) { return as_output(array); });
}

template <ImagesLike C>
auto identify_sample(C& images) {
  if constexpr (ImageList<C>) {
    return std::type_identity<ElementOf<decltype(*std::begin(images))>>{};
  } else {
    return std::type_identity<ElementOf<C>>{};
  }
}

template <ImagesLike C>
using SampleOf = typename decltype(identify_sample(std::declval<C&>()))::type;

/// All that a call does to an image.
struct ImageRecipe {
  ImageRecipe(const TargetSize& target, const ResizeOptions& options)
      : size(target), resize(options) {}
  ImageRecipe(const TargetSize& target, const PreprocessOptions& options)
      : size(target),
        resize{.like = options.like,
               .filter = options.filter,
               .alpha = options.alpha,
               .channels_first = options.channels_first},
        preprocess(options) {}

  TargetSize size;
  ResizeOptions resize;
  std::optional<PreprocessOptions> preprocess;
};

/// The shape of the result for one array of images.
[[nodiscard]] Shape result_shape(const Shape& images, const ImageRecipe& recipe);

/// The shape of the one array that holds every result. Throws InvalidArgument if none can.
[[nodiscard]] Shape result_shape(const Images& images, const ImageRecipe& recipe);

void apply_recipe(const Executor& executor, const Images& images, const ImageRecipe& recipe,
                  const Images& outputs);

}  // namespace batten::detail::image
