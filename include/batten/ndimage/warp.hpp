// Resampling at arbitrary positions.
//
// With options.axes, the output keeps the input's other axes. Its own axes replace the
// interpolated ones one for one if they are as many, and else stand together where the lowest of
// them stood.
#pragma once

#include <array>
#include <concepts>
#include <cstddef>
#include <span>

#include <batten/core/array.hpp>
#include <batten/core/detail/point_arrays.hpp>
#include <batten/ndimage/detail/api.hpp>

namespace batten {

/// output[i...] = input(coordinates[:, i...]). `coordinates` is real, has rank 2 or more, and has
/// one entry an interpolated axis along its first axis, or with options.batched its second. `{rows,
/// columns}` and a list of points work too.
template <ArrayLike Input, PointsLike Coordinates = CoordinateArrays, ArrayLike Output>
void map_coordinates(const Executor& executor, const Input& input, const Coordinates& coordinates,
                     Output&& output, const SampleOptions& options = {}) {
  detail::ndimage::map_coordinates(
      executor, detail::as_input(input),
      detail::as_input(detail::as_columns(executor, coordinates, options.batched)),
      detail::as_output(output), options);
}

template <class T = void, ArrayLike Input, PointsLike Coordinates = CoordinateArrays>
[[nodiscard]] auto map_coordinates(const Executor& executor, const Input& input,
                                   const Coordinates& coordinates,
                                   const SampleOptions& options = {}) {
  const auto& table = detail::as_columns(executor, coordinates, options.batched);
  detail::ResultArray<T, ElementOf<Input>> output(
      executor, detail::ndimage::mapped_shape(batten::view(input).shape(), options,
                                              batten::view(table).shape()));
  batten::map_coordinates(executor, input, table, output, options);
  return output;
}

/// output[i] = input(map.matrix * i + map.offset).
template <ArrayLike Input, ArrayLike Output>
void affine_transform(const Executor& executor, const Input& input, const AffineMap& map,
                      Output&& output, const SampleOptions& options = {}) {
  detail::ndimage::affine_transform(executor, detail::as_input(input), map,
                                    detail::as_output(output), options);
}

template <class T = void, ArrayLike Input>
[[nodiscard]] auto affine_transform(const Executor& executor, const Input& input,
                                    const AffineMap& map, const SampleOptions& options = {}) {
  detail::ResultArray<T, ElementOf<Input>> output(
      executor,
      detail::ndimage::transformed_shape(batten::view(input).shape(), options, map.output_shape));
  batten::affine_transform(executor, input, map, output, options);
  return output;
}

/// output[i] = input(y / w), where (y, w) = map.matrix * (i, 1). A divisor w of 0 gives cval.
template <ArrayLike Input, ArrayLike Output>
void projective_transform(const Executor& executor, const Input& input, const ProjectiveMap& map,
                          Output&& output, const SampleOptions& options = {}) {
  detail::ndimage::projective_transform(executor, detail::as_input(input), map,
                                        detail::as_output(output), options);
}

template <class T = void, ArrayLike Input>
[[nodiscard]] auto projective_transform(const Executor& executor, const Input& input,
                                        const ProjectiveMap& map,
                                        const SampleOptions& options = {}) {
  detail::ResultArray<T, ElementOf<Input>> output(
      executor,
      detail::ndimage::transformed_shape(batten::view(input).shape(), options, map.output_shape));
  batten::projective_transform(executor, input, map, output, options);
  return output;
}

/// The shape that rotate gives.
[[nodiscard]] Shape rotate_shape(const Shape& input, double degrees,
                                 const RotateOptions& options = {});

/// Turns each plane of options.axes about its centre. The output has the shape rotate_shape().
template <ArrayLike Input, ArrayLike Output>
void rotate(const Executor& executor, const Input& input, double degrees, Output&& output,
            const RotateOptions& options = {}) {
  detail::ndimage::rotate(executor, detail::as_input(input), detail::ndimage::Turn(degrees),
                          detail::as_output(output), options);
}

template <class T = void, ArrayLike Input>
[[nodiscard]] auto rotate(const Executor& executor, const Input& input, double degrees,
                          const RotateOptions& options = {}) {
  detail::ResultArray<T, ElementOf<Input>> output(
      executor, rotate_shape(batten::view(input).shape(), degrees, options));
  batten::rotate(executor, input, degrees, output, options);
  return output;
}

/// mapping(index, position) reads an output index and writes the input position for it.
template <class F>
concept HostMapping = std::invocable<F&, std::span<const Index>, std::span<double>>;

namespace detail::ndimage {

template <HostMapping F>
void evaluate_mapping(F& mapping, const CoordinateBlock& block) {
  const Index count = element_count(block.shape);
  Shape index = block.origin;
  std::array<double, kMaxRank> position{};
  for (Index point = 0; point < count; ++point) {
    mapping(std::span<const Index>(index.begin(), index.end()),
            std::span<double>(position.data(), static_cast<std::size_t>(block.rank)));
    for (int axis = 0; axis < block.rank; ++axis) {
      block.coordinates[axis * count + point] = position[static_cast<std::size_t>(axis)];
    }
    for (int axis = index.size() - 1; axis >= 0; --axis) {
      if (++index[axis] < block.origin[axis] + block.shape[axis]) break;
      index[axis] = block.origin[axis];
    }
  }
}

}  // namespace detail::ndimage

/// output[index] = input(position). `mapping` runs on the calling thread, once a point and in
/// row-major order. If it throws, part of the output may have been written. Waits.
/// <batten/device.cuh> takes mappings that run on the GPU.
template <ArrayLike Input, HostMapping F, detail::ShapedOutput Output>
void geometric_transform(const Executor& executor, const Input& input, F&& mapping, Output&& output,
                         const SampleOptions& options = {}) {
  const auto fill = [&](const detail::ndimage::CoordinateBlock& block) {
    detail::ndimage::evaluate_mapping(mapping, block);
  };
  detail::ndimage::geometric_transform(executor, detail::as_input(input), {MemorySpace::host, fill},
                                       detail::as_output(output), options);
}

/// `points` is the shape that `mapping` is evaluated over.
template <class T = void, ArrayLike Input, HostMapping F>
[[nodiscard]] auto geometric_transform(const Executor& executor, const Input& input, F&& mapping,
                                       const Shape& points, const SampleOptions& options = {}) {
  detail::ResultArray<T, ElementOf<Input>> output(
      executor, detail::ndimage::sampled_shape(batten::view(input).shape(), options.axes, points));
  batten::geometric_transform(executor, input, mapping, output, options);
  return output;
}

}  // namespace batten
