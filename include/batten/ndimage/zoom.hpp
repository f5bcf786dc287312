// Resampling in which each axis moves on its own.
#pragma once

#include <concepts>

#include <batten/core/array.hpp>
#include <batten/ndimage/detail/api.hpp>

namespace batten {

/// The shape that zoom gives: each extent times its factor, with halves rounded to even.
[[nodiscard]] Shape zoom_shape(const Shape& input, const PerAxis<double>& factors,
                               const ZoomOptions& options = {});

/// Scales by one factor, or by one an axis. The output has the shape zoom_shape().
template <ArrayLike Input, ArrayLike Output>
void zoom(const Executor& executor, const Input& input, const PerAxis<double>& factors,
          Output&& output, const ZoomOptions& options = {}) {
  detail::ndimage::zoom(executor, detail::as_input(input), factors, detail::as_output(output),
                        options);
}

template <class T = void, ArrayLike Input>
[[nodiscard]] auto zoom(const Executor& executor, const Input& input,
                        const PerAxis<double>& factors, const ZoomOptions& options = {}) {
  detail::ResultArray<T, ElementOf<Input>> output(
      executor, zoom_shape(batten::view(input).shape(), factors, options));
  batten::zoom(executor, input, factors, output, options);
  return output;
}

/// Scales to the output's shape. A bare std::vector or Shape here is read as the next form's
/// `extents`, so pass view(vector) to write into one.
template <ArrayLike Input, detail::ShapedOutput Output>
void zoom_to(const Executor& executor, const Input& input, Output&& output,
             const ZoomOptions& options = {}) {
  detail::ndimage::zoom_to(executor, detail::as_input(input), detail::as_output(output), options);
}

/// Scales to `extents`, which has one entry an interpolated axis.
template <class T = void, ArrayLike Input>
[[nodiscard]] auto zoom_to(const Executor& executor, const Input& input, const Shape& extents,
                           const ZoomOptions& options = {}) {
  detail::ResultArray<T, ElementOf<Input>> output(
      executor, detail::ndimage::resized_shape(batten::view(input).shape(), options.axes, extents));
  batten::zoom_to(executor, input, output, options);
  return output;
}

/// output[i] = input(i - shifts), with one shift or one an axis. The shapes are equal.
template <ArrayLike Input, ArrayLike Output>
void shift(const Executor& executor, const Input& input, const PerAxis<double>& shifts,
           Output&& output, const SampleOptions& options = {}) {
  detail::ndimage::shift(executor, detail::as_input(input), shifts, detail::as_output(output),
                         options);
}

template <class T = void, ArrayLike Input>
[[nodiscard]] auto shift(const Executor& executor, const Input& input,
                         const PerAxis<double>& shifts, const SampleOptions& options = {}) {
  detail::ResultArray<T, ElementOf<Input>> output(executor, batten::view(input).shape());
  batten::shift(executor, input, shifts, output, options);
  return output;
}

/// The same for shifts in a view or an Array, which may be on the device. With options.batched, it
/// has the shifts of each item along a first axis.
template <ArrayLike Input, ArrayLike Shifts, ArrayLike Output>
  requires(!std::convertible_to<const Shifts&, PerAxis<double>>)
void shift(const Executor& executor, const Input& input, const Shifts& shifts, Output&& output,
           const SampleOptions& options = {}) {
  detail::ndimage::shift(executor, detail::as_input(input), AffineMap::Matrix(shifts),
                         detail::as_output(output), options);
}

template <class T = void, ArrayLike Input, ArrayLike Shifts>
  requires(!std::convertible_to<const Shifts&, PerAxis<double>>)
[[nodiscard]] auto shift(const Executor& executor, const Input& input, const Shifts& shifts,
                         const SampleOptions& options = {}) {
  detail::ResultArray<T, ElementOf<Input>> output(executor, batten::view(input).shape());
  batten::shift(executor, input, shifts, output, options);
  return output;
}

}  // namespace batten
