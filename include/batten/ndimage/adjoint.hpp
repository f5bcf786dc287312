// The adjoint, or transpose, of each call that is linear in its input.
//
// op_adjoint(executor, values, parameters, output, options) takes `values` of the shape that op
// gives, and writes an array of the shape that op takes. The parameters and options are op's, but
// cval counts as 0. The second form returns a new Array, and takes the Shape of op's input unless
// that is the values' own. The Array has the values' type, or double for integers, unless T says
// otherwise. A bare std::vector might be a Shape, so pass view(vector) to write into one.
//
// The same call gives the same bits on every run. A value that is not finite makes NaN or an
// infinity of at least the elements that it reaches. An adjoint never streams.
#pragma once

#include <concepts>
#include <type_traits>

#include <batten/core/array.hpp>
#include <batten/core/detail/point_arrays.hpp>
#include <batten/ndimage/detail/api.hpp>
#include <batten/ndimage/physical.hpp>

namespace batten {
namespace detail::ndimage {

/// What an allocating overload returns.
template <class T, class Values>
using AdjointArray = ResultArray<
    T, std::conditional_t<std::is_integral_v<ElementOf<Values>>, double, ElementOf<Values>>>;

}  // namespace detail::ndimage

/// The adjoint of spline_filter: from `values` in its output's shape to its input's.
template <ArrayLike Values, detail::ShapedOutput Output>
void spline_filter_adjoint(const Executor& executor, const Values& values, Output&& output,
                           const SplineFilterOptions& options = {}) {
  detail::ndimage::spline_filter(executor, detail::as_output(output), detail::as_input(values),
                                 options, {detail::ndimage::Task::Kind::adjoint});
}

template <class T = void, ArrayLike Values>
[[nodiscard]] auto spline_filter_adjoint(const Executor& executor, const Values& values,
                                         const SplineFilterOptions& options = {}) {
  detail::ndimage::AdjointArray<T, Values> output(executor, batten::view(values).shape());
  batten::spline_filter_adjoint(executor, values, output, options);
  return output;
}

/// The adjoint of spline_filter1d: from `values` in its output's shape to its input's.
template <ArrayLike Values, detail::ShapedOutput Output>
void spline_filter1d_adjoint(const Executor& executor, const Values& values, int axis,
                             Output&& output, const SplineFilterOptions& options = {}) {
  detail::ndimage::spline_filter1d(executor, detail::as_output(output), axis,
                                   detail::as_input(values), options,
                                   {detail::ndimage::Task::Kind::adjoint});
}

template <class T = void, ArrayLike Values>
[[nodiscard]] auto spline_filter1d_adjoint(const Executor& executor, const Values& values, int axis,
                                           const SplineFilterOptions& options = {}) {
  detail::ndimage::AdjointArray<T, Values> output(executor, batten::view(values).shape());
  batten::spline_filter1d_adjoint(executor, values, axis, output, options);
  return output;
}

/// The adjoint of zoom: from `values` in its output's shape to its input's.
template <ArrayLike Values, detail::ShapedOutput Output>
void zoom_adjoint(const Executor& executor, const Values& values, const PerAxis<double>& factors,
                  Output&& output, const ZoomOptions& options = {}) {
  detail::ndimage::zoom(executor, detail::as_output(output), factors, detail::as_input(values),
                        options, {detail::ndimage::Task::Kind::adjoint});
}

template <class T = void, ArrayLike Values>
[[nodiscard]] auto zoom_adjoint(const Executor& executor, const Values& values,
                                const PerAxis<double>& factors, const Shape& input_shape,
                                const ZoomOptions& options = {}) {
  detail::ndimage::AdjointArray<T, Values> output(executor, input_shape);
  batten::zoom_adjoint(executor, values, factors, output, options);
  return output;
}

/// The adjoint of zoom_to: from `values` in its output's shape to its input's.
template <ArrayLike Values, detail::ShapedOutput Output>
void zoom_to_adjoint(const Executor& executor, const Values& values, Output&& output,
                     const ZoomOptions& options = {}) {
  detail::ndimage::zoom_to(executor, detail::as_output(output), detail::as_input(values), options,
                           {detail::ndimage::Task::Kind::adjoint});
}

template <class T = void, ArrayLike Values>
[[nodiscard]] auto zoom_to_adjoint(const Executor& executor, const Values& values,
                                   const Shape& input_shape, const ZoomOptions& options = {}) {
  detail::ndimage::AdjointArray<T, Values> output(executor, input_shape);
  batten::zoom_to_adjoint(executor, values, output, options);
  return output;
}

/// The adjoint of shift: from `values` in its output's shape to its input's.
template <ArrayLike Values, detail::ShapedOutput Output>
void shift_adjoint(const Executor& executor, const Values& values, const PerAxis<double>& shifts,
                   Output&& output, const SampleOptions& options = {}) {
  detail::ndimage::shift(executor, detail::as_output(output), shifts, detail::as_input(values),
                         options, {detail::ndimage::Task::Kind::adjoint});
}

template <class T = void, ArrayLike Values>
[[nodiscard]] auto shift_adjoint(const Executor& executor, const Values& values,
                                 const PerAxis<double>& shifts, const SampleOptions& options = {}) {
  detail::ndimage::AdjointArray<T, Values> output(executor, batten::view(values).shape());
  batten::shift_adjoint(executor, values, shifts, output, options);
  return output;
}

template <ArrayLike Values, ArrayLike Shifts, detail::ShapedOutput Output>
  requires(!std::convertible_to<const Shifts&, PerAxis<double>>)
void shift_adjoint(const Executor& executor, const Values& values, const Shifts& shifts,
                   Output&& output, const SampleOptions& options = {}) {
  detail::ndimage::shift(executor, detail::as_output(output), AffineMap::Matrix(shifts),
                         detail::as_input(values), options, {detail::ndimage::Task::Kind::adjoint});
}

template <class T = void, ArrayLike Values, ArrayLike Shifts>
  requires(!std::convertible_to<const Shifts&, PerAxis<double>>)
[[nodiscard]] auto shift_adjoint(const Executor& executor, const Values& values,
                                 const Shifts& shifts, const SampleOptions& options = {}) {
  detail::ndimage::AdjointArray<T, Values> output(executor, batten::view(values).shape());
  batten::shift_adjoint(executor, values, shifts, output, options);
  return output;
}

/// The adjoint of rotate: from `values` in its output's shape to its input's.
template <ArrayLike Values, detail::ShapedOutput Output>
void rotate_adjoint(const Executor& executor, const Values& values, double degrees, Output&& output,
                    const RotateOptions& options = {}) {
  detail::ndimage::rotate(executor, detail::as_output(output), detail::ndimage::Turn(degrees),
                          detail::as_input(values), options,
                          {detail::ndimage::Task::Kind::adjoint});
}

template <class T = void, ArrayLike Values>
[[nodiscard]] auto rotate_adjoint(const Executor& executor, const Values& values, double degrees,
                                  const Shape& input_shape, const RotateOptions& options = {}) {
  detail::ndimage::AdjointArray<T, Values> output(executor, input_shape);
  batten::rotate_adjoint(executor, values, degrees, output, options);
  return output;
}

/// The adjoint of affine_transform: from `values` in its output's shape to its input's.
template <ArrayLike Values, detail::ShapedOutput Output>
void affine_transform_adjoint(const Executor& executor, const Values& values, const AffineMap& map,
                              Output&& output, const SampleOptions& options = {}) {
  detail::ndimage::affine_transform(executor, detail::as_output(output), map,
                                    detail::as_input(values), options,
                                    {detail::ndimage::Task::Kind::adjoint});
}

template <class T = void, ArrayLike Values>
[[nodiscard]] auto affine_transform_adjoint(const Executor& executor, const Values& values,
                                            const AffineMap& map, const Shape& input_shape,
                                            const SampleOptions& options = {}) {
  detail::ndimage::AdjointArray<T, Values> output(executor, input_shape);
  batten::affine_transform_adjoint(executor, values, map, output, options);
  return output;
}

/// The adjoint of projective_transform: from `values` in its output's shape to its input's.
template <ArrayLike Values, detail::ShapedOutput Output>
void projective_transform_adjoint(const Executor& executor, const Values& values,
                                  const ProjectiveMap& map, Output&& output,
                                  const SampleOptions& options = {}) {
  detail::ndimage::projective_transform(executor, detail::as_output(output), map,
                                        detail::as_input(values), options,
                                        {detail::ndimage::Task::Kind::adjoint});
}

template <class T = void, ArrayLike Values>
[[nodiscard]] auto projective_transform_adjoint(const Executor& executor, const Values& values,
                                                const ProjectiveMap& map, const Shape& input_shape,
                                                const SampleOptions& options = {}) {
  detail::ndimage::AdjointArray<T, Values> output(executor, input_shape);
  batten::projective_transform_adjoint(executor, values, map, output, options);
  return output;
}

/// The adjoint of map_coordinates: from `values` in its output's shape to its input's.
template <ArrayLike Values, PointsLike Coordinates = CoordinateArrays, detail::ShapedOutput Output>
void map_coordinates_adjoint(const Executor& executor, const Values& values,
                             const Coordinates& coordinates, Output&& output,
                             const SampleOptions& options = {}) {
  detail::ndimage::map_coordinates(
      executor, detail::as_output(output),
      detail::as_input(detail::as_columns(executor, coordinates, options.batched)),
      detail::as_input(values), options, {detail::ndimage::Task::Kind::adjoint});
}

template <class T = void, ArrayLike Values, PointsLike Coordinates = CoordinateArrays>
[[nodiscard]] auto map_coordinates_adjoint(const Executor& executor, const Values& values,
                                           const Coordinates& coordinates, const Shape& input_shape,
                                           const SampleOptions& options = {}) {
  detail::ndimage::AdjointArray<T, Values> output(executor, input_shape);
  batten::map_coordinates_adjoint(executor, values, coordinates, output, options);
  return output;
}

/// The adjoint of resample: from `values` in its output's shape to its input's.
template <ArrayLike Values, detail::ShapedOutput Output>
void resample_adjoint(const Executor& executor, const Values& values, const Placement& from,
                      const Placement& to, Output&& output, const SampleOptions& options = {}) {
  detail::ndimage::resample(executor, detail::as_output(output), from, to, detail::as_input(values),
                            options, {detail::ndimage::Task::Kind::adjoint});
}

template <class T = void, ArrayLike Values>
[[nodiscard]] auto resample_adjoint(const Executor& executor, const Values& values,
                                    const Placement& from, const Placement& to,
                                    const Shape& input_shape, const SampleOptions& options = {}) {
  detail::ndimage::AdjointArray<T, Values> output(executor, input_shape);
  batten::resample_adjoint(executor, values, from, to, output, options);
  return output;
}

/// The adjoint of warp: from `values` in its output's shape to its input's.
template <ArrayLike Values, ArrayLike Displacement, detail::ShapedOutput Output>
void warp_adjoint(const Executor& executor, const Values& values, const Displacement& displacement,
                  const Placement& from, const Placement& to, Output&& output,
                  const SampleOptions& options = {}) {
  detail::ndimage::warp(executor, detail::as_output(output), detail::as_input(displacement), from,
                        to, detail::as_input(values), options,
                        {detail::ndimage::Task::Kind::adjoint});
}

template <class T = void, ArrayLike Values, ArrayLike Displacement>
[[nodiscard]] auto warp_adjoint(const Executor& executor, const Values& values,
                                const Displacement& displacement, const Placement& from,
                                const Placement& to, const Shape& input_shape,
                                const SampleOptions& options = {}) {
  detail::ndimage::AdjointArray<T, Values> output(executor, input_shape);
  batten::warp_adjoint(executor, values, displacement, from, to, output, options);
  return output;
}

}  // namespace batten
