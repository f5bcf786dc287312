// Gradients with respect to where a call samples.
//
// op_gradient(executor, input, parameters, upstream, gradient, options) gives the gradient of
// sum(upstream * op(input, parameters, options)) with respect to the parameters. So if `upstream`
// is a loss's gradient in op's output, the result is that loss's gradient in the parameters. Of
// complex arrays, real parts multiply real parts, and imaginary ones imaginary ones. A gradient is
// real.
//
// The spline's slopes are those of Spline::gradient. A point whose value is simply cval adds
// nothing, whatever `upstream` holds there. Sums over the points are made where the executor runs,
// in float64 and in a fixed order. The forms that allocate return double, unless T says otherwise.
#pragma once

#include <batten/core/array.hpp>
#include <batten/core/detail/point_arrays.hpp>
#include <batten/ndimage/detail/api.hpp>
#include <batten/ndimage/physical.hpp>

namespace batten {
namespace detail::ndimage {

inline constexpr Task::Kind kPositionGradient = Task::Kind::position_gradient;

}  // namespace detail::ndimage

/// The gradient of sum(upstream * map_coordinates(input, coordinates)) in the coordinates.
/// `gradient` is a list of points, or has the shape of the coordinates as a single array.
template <ArrayLike Input, PointsLike Coordinates = CoordinateArrays, ArrayLike Upstream,
          ArrayLike Gradient>
void map_coordinates_gradient(const Executor& executor, const Input& input,
                              const Coordinates& coordinates, const Upstream& upstream,
                              Gradient&& gradient, const SampleOptions& options = {}) {
  detail::ndimage::map_coordinates(
      executor, detail::as_input(input),
      detail::as_input(detail::as_columns(executor, coordinates, options.batched)),
      detail::as_input(upstream), options,
      {detail::ndimage::kPositionGradient, detail::as_output(detail::view_of_columns(gradient))});
}

template <class T = double, ArrayLike Input, PointsLike Coordinates = CoordinateArrays,
          ArrayLike Upstream>
[[nodiscard]] Array<T> map_coordinates_gradient(const Executor& executor, const Input& input,
                                                const Coordinates& coordinates,
                                                const Upstream& upstream,
                                                const SampleOptions& options = {}) {
  const auto& table = detail::as_columns(executor, coordinates, options.batched);
  Array<T> gradient(executor, batten::view(table).shape());
  batten::map_coordinates_gradient(executor, input, table, upstream, gradient, options);
  return gradient;
}

/// The gradient of sum(upstream * warp(...)) in the displacement, whose shape `gradient` has.
template <ArrayLike Input, ArrayLike Displacement, ArrayLike Upstream, ArrayLike Gradient>
void warp_gradient(const Executor& executor, const Input& input, const Displacement& displacement,
                   const Placement& from, const Placement& to, const Upstream& upstream,
                   Gradient&& gradient, const SampleOptions& options = {}) {
  detail::ndimage::warp(executor, detail::as_input(input), detail::as_input(displacement), from, to,
                        detail::as_input(upstream), options,
                        {detail::ndimage::kPositionGradient, detail::as_output(gradient)});
}

template <class T = double, ArrayLike Input, ArrayLike Displacement, ArrayLike Upstream>
[[nodiscard]] Array<T> warp_gradient(const Executor& executor, const Input& input,
                                     const Displacement& displacement, const Placement& from,
                                     const Placement& to, const Upstream& upstream,
                                     const SampleOptions& options = {}) {
  Array<T> gradient(executor, batten::view(displacement).shape());
  batten::warp_gradient(executor, input, displacement, from, to, upstream, gradient, options);
  return gradient;
}

/// The gradient of sum(upstream * shift(...)) in the shifts. `gradient` has one number for each
/// interpolated axis, and with options.batched for each item, even if one shift stood for several.
template <ArrayLike Input, ArrayLike Upstream, ArrayLike Gradient>
void shift_gradient(const Executor& executor, const Input& input, const AffineMap::Matrix& shifts,
                    const Upstream& upstream, Gradient&& gradient,
                    const SampleOptions& options = {}) {
  detail::ndimage::shift(
      executor, detail::as_input(input), shifts, detail::as_input(upstream), options,
      {.kind = detail::ndimage::kPositionGradient, .offsets = detail::as_output(gradient)});
}

template <class T = double, ArrayLike Input, ArrayLike Upstream>
[[nodiscard]] Array<T> shift_gradient(const Executor& executor, const Input& input,
                                      const AffineMap::Matrix& shifts, const Upstream& upstream,
                                      const SampleOptions& options = {}) {
  Array<T> gradient(executor, detail::ndimage::offsets_shape(batten::view(input).shape(), options));
  batten::shift_gradient(executor, input, shifts, upstream, gradient, options);
  return gradient;
}

/// The gradient of sum(upstream * affine_transform(...)) in the map. `matrix` has the shape of
/// map.matrix, and `offsets` is as shift_gradient's result. A number that is not used gets 0: a
/// homogeneous matrix's bottom row, and the offsets beside such a matrix.
template <ArrayLike Input, ArrayLike Upstream, ArrayLike Matrix, ArrayLike Offsets>
void affine_transform_gradient(const Executor& executor, const Input& input, const AffineMap& map,
                               const Upstream& upstream, Matrix&& matrix, Offsets&& offsets,
                               const SampleOptions& options = {}) {
  detail::ndimage::affine_transform(
      executor, detail::as_input(input), map, detail::as_input(upstream), options,
      {detail::ndimage::kPositionGradient, detail::as_output(matrix), detail::as_output(offsets)});
}

/// What affine_transform_gradient returns.
template <class T>
struct AffineGradient {
  Array<T> matrix;   ///< The gradient in the matrix.
  Array<T> offsets;  ///< The gradient in the offsets.
};

template <class T = double, ArrayLike Input, ArrayLike Upstream>
[[nodiscard]] AffineGradient<T> affine_transform_gradient(const Executor& executor,
                                                          const Input& input, const AffineMap& map,
                                                          const Upstream& upstream,
                                                          const SampleOptions& options = {}) {
  AffineGradient<T> gradient{
      {executor, map.matrix.shape()},
      {executor, detail::ndimage::offsets_shape(batten::view(input).shape(), options)}};
  batten::affine_transform_gradient(executor, input, map, upstream, gradient.matrix,
                                    gradient.offsets, options);
  return gradient;
}

/// The gradient of sum(upstream * projective_transform(...)) in map.matrix, whose shape `gradient`
/// has.
template <ArrayLike Input, ArrayLike Upstream, ArrayLike Gradient>
void projective_transform_gradient(const Executor& executor, const Input& input,
                                   const ProjectiveMap& map, const Upstream& upstream,
                                   Gradient&& gradient, const SampleOptions& options = {}) {
  detail::ndimage::projective_transform(
      executor, detail::as_input(input), map, detail::as_input(upstream), options,
      {detail::ndimage::kPositionGradient, detail::as_output(gradient)});
}

template <class T = double, ArrayLike Input, ArrayLike Upstream>
[[nodiscard]] Array<T> projective_transform_gradient(const Executor& executor, const Input& input,
                                                     const ProjectiveMap& map,
                                                     const Upstream& upstream,
                                                     const SampleOptions& options = {}) {
  Array<T> gradient(executor, map.matrix.shape());
  batten::projective_transform_gradient(executor, input, map, upstream, gradient, options);
  return gradient;
}

}  // namespace batten
