// Resizing and preprocessing. The output of a list is an array with a leading axis, or a list. The
// forms that allocate give an array, so they need results of one size.
#pragma once

#include <batten/core/array.hpp>
#include <batten/image/detail/api.hpp>

namespace batten {
namespace detail::image {

template <class T>
[[nodiscard]] Array<T> apply_recipe(const Executor& executor, const Images& images,
                                    const ImageRecipe& recipe) {
  Array<T> output(executor, result_shape(images, recipe));
  apply_recipe(executor, images, recipe, output_images(output));
  return output;
}

}  // namespace detail::image

/// The shape that resize gives an array of that shape.
[[nodiscard]] inline Shape resize_shape(const Shape& images, const TargetSize& size) {
  return detail::image::result_shape(images, {size, ResizeOptions{}});
}

[[nodiscard]] inline Shape resize_shape(const Shape& images, const TargetSize& size,
                                        const ResizeOptions& options) {
  return detail::image::result_shape(images, {size, options});
}

/// Resizes one image, a batch or a list, with the bytes of the library that options.like names. The
/// output has the images' type.
template <detail::image::ImagesLike Images, detail::image::ImagesLike Output>
void resize(const Executor& executor, const Images& images, const TargetSize& size, Output&& output,
            const ResizeOptions& options = {}) {
  detail::image::apply_recipe(executor, detail::image::input_images(images), {size, options},
                              detail::image::output_images(output));
}

template <detail::image::ImagesLike Images>
[[nodiscard]] auto resize(const Executor& executor, const Images& images, const TargetSize& size,
                          const ResizeOptions& options = {}) {
  return detail::image::apply_recipe<detail::image::SampleOf<Images>>(
      executor, detail::image::input_images(images), {size, options});
}

/// The shape that preprocess gives: (channels, height, width), after the count if there is one.
[[nodiscard]] inline Shape preprocess_shape(const Shape& images, const TargetSize& size,
                                            const PreprocessOptions& options = {}) {
  return detail::image::result_shape(images, {size, options});
}

/// Resizes, crops the centre, scales, normalises and moves the channels first. Only the pixels that
/// are kept are computed, but a vertical pass that comes first covers the whole width. The output
/// is float, Half or BFloat16.
template <detail::image::ImagesLike Images, detail::image::ImagesLike Output>
void preprocess(const Executor& executor, const Images& images, const TargetSize& size,
                Output&& output, const PreprocessOptions& options = {}) {
  detail::image::apply_recipe(executor, detail::image::input_images(images), {size, options},
                              detail::image::output_images(output));
}

template <class T = float, detail::image::ImagesLike Images>
[[nodiscard]] Array<T> preprocess(const Executor& executor, const Images& images,
                                  const TargetSize& size, const PreprocessOptions& options = {}) {
  return detail::image::apply_recipe<T>(executor, detail::image::input_images(images),
                                        {size, options});
}

}  // namespace batten
