// scipy.ndimage's Gaussian filter.
#pragma once

#include <batten/core/array.hpp>
#include <batten/ndimage/adjoint.hpp>
#include <batten/ndimage/detail/api.hpp>

namespace batten {

/// Convolves `input` with a Gaussian along each axis. `sigma` is one number or one an axis, and an
/// axis with 0 is left as it is. The result is rounded once into the output's type.
template <ArrayLike Input, ArrayLike Output>
void gaussian_filter(const Executor& executor, const Input& input, const PerAxis<double>& sigma,
                     Output&& output, const GaussianOptions& options = {}) {
  detail::ndimage::gaussian_filter(executor, detail::as_input(input), sigma,
                                   detail::as_output(output), options);
}

template <class T = void, ArrayLike Input>
[[nodiscard]] auto gaussian_filter(const Executor& executor, const Input& input,
                                   const PerAxis<double>& sigma,
                                   const GaussianOptions& options = {}) {
  detail::ResultArray<T, ElementOf<Input>> output(executor, batten::view(input).shape());
  batten::gaussian_filter(executor, input, sigma, output, options);
  return output;
}

/// The adjoint of gaussian_filter, as adjoint.hpp describes.
template <ArrayLike Values, detail::ShapedOutput Output>
void gaussian_filter_adjoint(const Executor& executor, const Values& values,
                             const PerAxis<double>& sigma, Output&& output,
                             const GaussianOptions& options = {}) {
  detail::ndimage::gaussian_filter(executor, detail::as_output(output), sigma,
                                   detail::as_input(values), options,
                                   {detail::ndimage::Task::Kind::adjoint});
}

template <class T = void, ArrayLike Values>
[[nodiscard]] auto gaussian_filter_adjoint(const Executor& executor, const Values& values,
                                           const PerAxis<double>& sigma,
                                           const GaussianOptions& options = {}) {
  detail::ndimage::AdjointArray<T, Values> output(executor, batten::view(values).shape());
  batten::gaussian_filter_adjoint(executor, values, sigma, output, options);
  return output;
}

}  // namespace batten
