// The output of a list is an array with a leading axis, or a list. The forms that allocate give an
// array, so they need results of one size.
#pragma once

#include <batten/core/array.hpp>
#include <batten/image/detail/api.hpp>

namespace batten {
namespace detail {

template <class T>
[[nodiscard]] Array<T> apply_recipe(const Executor& executor, const Images& images,
                                    const ImageRecipe& recipe) {
  Array<T> output(executor, result_shape(images, recipe));
  apply_recipe(executor, images, recipe, output_images(output));
  return output;
}

}  // namespace detail

/// The shape that resize gives an array of that shape.
[[nodiscard]] inline Shape resize_shape(const Shape& images, const TargetSize& size) {
  return detail::result_shape(images, {size, ResizeOptions{}});
}

[[nodiscard]] inline Shape resize_shape(const Shape& images, const TargetSize& size,
                                        const ResizeOptions& options) {
  return detail::result_shape(images, {size, options});
}

/// The output has the images' type.
template <detail::ImagesLike Images, detail::ImagesLike Output>
void resize(const Executor& executor, const Images& images, const TargetSize& size, Output&& output,
            const ResizeOptions& options = {}) {
  detail::apply_recipe(executor, detail::input_images(images), {size, options},
                       detail::output_images(output));
}

template <detail::ImagesLike Images>
[[nodiscard]] auto resize(const Executor& executor, const Images& images, const TargetSize& size,
                          const ResizeOptions& options = {}) {
  return detail::apply_recipe<detail::SampleOf<Images>>(executor, detail::input_images(images),
                                                        {size, options});
}

/// The shape that preprocess gives: (channels, height, width), after the count if there is one.
[[nodiscard]] inline Shape preprocess_shape(const Shape& images, const TargetSize& size,
                                            const PreprocessOptions& options = {}) {
  return detail::result_shape(images, {size, options});
}

/// Resizes, crops the centre, scales, normalises and moves the channels first. Only the pixels that
/// are kept are computed, but a vertical pass that comes first covers the whole width. The output
/// is float or Half.
template <detail::ImagesLike Images, detail::ImagesLike Output>
void preprocess(const Executor& executor, const Images& images, const TargetSize& size,
                Output&& output, const PreprocessOptions& options = {}) {
  detail::apply_recipe(executor, detail::input_images(images), {size, options},
                       detail::output_images(output));
}

template <class T = float, detail::ImagesLike Images>
[[nodiscard]] Array<T> preprocess(const Executor& executor, const Images& images,
                                  const TargetSize& size, const PreprocessOptions& options = {}) {
  return detail::apply_recipe<T>(executor, detail::input_images(images), {size, options});
}

}  // namespace batten
