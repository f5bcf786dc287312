// The prefilter, which turns samples into B-spline coefficients.
#pragma once

#include <batten/core/array.hpp>
#include <batten/ndimage/detail/api.hpp>

namespace batten {

/// The coefficients of the spline through `input`, for orders 2 to 5, rounded once into the
/// output's type. As in SciPy, it does not pad: `nearest` acts as `reflect`, and `constant`,
/// `grid_constant` and `wrap` as `mirror`.
template <ArrayLike Input, ArrayLike Output>
void spline_filter(const Executor& executor, const Input& input, Output&& output,
                   const SplineFilterOptions& options = {}) {
  detail::ndimage::spline_filter(executor, detail::as_input(input), detail::as_output(output),
                                 options);
}

/// Returns double or std::complex<double> unless T says otherwise.
template <class T = void, ArrayLike Input>
[[nodiscard]] auto spline_filter(const Executor& executor, const Input& input,
                                 const SplineFilterOptions& options = {}) {
  detail::ResultArray<T, detail::Widened<ElementOf<Input>>> output(executor,
                                                                   batten::view(input).shape());
  batten::spline_filter(executor, input, output, options);
  return output;
}

/// spline_filter along one axis. Orders 0 and 1 copy.
template <ArrayLike Input, ArrayLike Output>
void spline_filter1d(const Executor& executor, const Input& input, int axis, Output&& output,
                     const SplineFilterOptions& options = {}) {
  detail::ndimage::spline_filter1d(executor, detail::as_input(input), axis,
                                   detail::as_output(output), options);
}

template <class T = void, ArrayLike Input>
[[nodiscard]] auto spline_filter1d(const Executor& executor, const Input& input, int axis = -1,
                                   const SplineFilterOptions& options = {}) {
  detail::ResultArray<T, detail::Widened<ElementOf<Input>>> output(executor,
                                                                   batten::view(input).shape());
  batten::spline_filter1d(executor, input, axis, output, options);
  return output;
}

}  // namespace batten
