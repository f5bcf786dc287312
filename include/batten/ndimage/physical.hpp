// Resampling between grids that lie in physical space, as medical images do.
#pragma once

#include <batten/core/array.hpp>
#include <batten/ndimage/detail/api.hpp>

namespace batten {

/// Where an array's samples lie: index i is at origin + direction * (spacing * i). Everything is in
/// the order of the array's axes, so column a of `direction` is the way that axis a runs.
struct Placement {
  PerAxis<double> spacing = 1.0;  ///< One positive number, or one an axis.
  PerAxis<double> origin = 0.0;   ///< The position of the first sample.
  AffineMap::Matrix direction{};  ///< Any invertible matrix. By default the identity.

  /// From a matrix on the host that takes (i, 1) to (position, 1), such as a NIfTI file's affine.
  /// Its last row may be left out. Throws InvalidArgument if it is singular.
  [[nodiscard]] static Placement from_affine(const AffineMap::Matrix& affine);
};

/// A grid in physical space.
struct PlacedShape {
  Placement placement;  ///< Where its samples lie.
  Shape shape;          ///< How many samples it has along each axis.
};

/// The least grid with that spacing, and with its axes along those of space, whose cells cover
/// those of a scan. The two have one centre.
[[nodiscard]] PlacedShape upright_grid(const Placement& scan, const Shape& shape,
                                       const PerAxis<double>& spacing);

/// The map from the indices of a grid of shape `shape` at `to` to those of a grid at `from`. It is
/// a diagonal, which is faster, if their axes are parallel.
[[nodiscard]] AffineMap index_map(const Placement& from, const Placement& to, const Shape& shape);

namespace detail::ndimage {

void resample(const Executor& executor, const AnyView& input, const Placement& from,
              const Placement& to, const AnyView& output, const SampleOptions& options,
              const Task& task = {});

[[nodiscard]] Shape warped_shape(const Shape& input, const SampleOptions& options,
                                 const Shape& displacement);

void warp(const Executor& executor, const AnyView& input, const AnyView& displacement,
          const Placement& from, const Placement& to, const AnyView& output,
          const SampleOptions& options, const Task& task = {});

}  // namespace detail::ndimage

/// The input, which lies at `from`, sampled on the output's grid, which lies at `to`.
template <ArrayLike Input, detail::ShapedOutput Output>
void resample(const Executor& executor, const Input& input, const Placement& from,
              const Placement& to, Output&& output, const SampleOptions& options = {}) {
  detail::ndimage::resample(executor, detail::as_input(input), from, to, detail::as_output(output),
                            options);
}

/// `extents` has one entry an interpolated axis.
template <class T = void, ArrayLike Input>
[[nodiscard]] auto resample(const Executor& executor, const Input& input, const Placement& from,
                            const Placement& to, const Shape& extents,
                            const SampleOptions& options = {}) {
  detail::ResultArray<T, ElementOf<Input>> output(
      executor, detail::ndimage::resized_shape(batten::view(input).shape(), options.axes, extents));
  batten::resample(executor, input, from, to, output, options);
  return output;
}

/// The input at p + displacement(p), for each point p of the grid at `to`. `displacement` is in
/// physical units, and has the shape (rank, extents of that grid...), after an axis of items with
/// options.batched.
template <ArrayLike Input, ArrayLike Displacement, ArrayLike Output>
void warp(const Executor& executor, const Input& input, const Displacement& displacement,
          const Placement& from, const Placement& to, Output&& output,
          const SampleOptions& options = {}) {
  detail::ndimage::warp(executor, detail::as_input(input), detail::as_input(displacement), from, to,
                        detail::as_output(output), options);
}

template <class T = void, ArrayLike Input, ArrayLike Displacement>
[[nodiscard]] auto warp(const Executor& executor, const Input& input,
                        const Displacement& displacement, const Placement& from,
                        const Placement& to, const SampleOptions& options = {}) {
  detail::ResultArray<T, ElementOf<Input>> output(
      executor, detail::ndimage::warped_shape(batten::view(input).shape(), options,
                                              batten::view(displacement).shape()));
  batten::warp(executor, input, displacement, from, to, output, options);
  return output;
}

}  // namespace batten
