// The checks of an image call. Each throws InvalidArgument.
#pragma once

#include <batten/image/detail/api.hpp>

namespace batten::detail::image {

/// An array of images, seen as (count, height, width, channels).
struct BatchShape {
  Index count;
  ImageSize size;
  int channels;
};

[[nodiscard]] BatchShape batch_shape(const Shape& images, const ResizeOptions& options);

/// Whether a recipe's results have their channels before their rows.
[[nodiscard]] inline bool has_planar_results(const ImageRecipe& recipe) {
  return recipe.preprocess || recipe.resize.channels_first == true;
}

/// Checks the images, the recipe and the outputs. Returns the output for each array of images.
[[nodiscard]] std::vector<AnyView> checked_outputs(const Executor& executor, const Images& images,
                                                   const ImageRecipe& recipe,
                                                   const Images& outputs);

/// The filter that is asked for, or else the library's default.
[[nodiscard]] ResizeFilter filter_of(const ResizeOptions& options);

}  // namespace batten::detail::image
