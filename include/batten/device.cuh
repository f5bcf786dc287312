// geometric_transform with a mapping that runs on the GPU. This header needs nvcc.
#pragma once

#include <cuda_runtime.h>

#include <string>

#include <batten/batten.hpp>

// Device code can use std::array only with a compiler flag, which users should not need.
// NOLINTBEGIN(modernize-avoid-c-arrays)
namespace batten {
namespace detail::ndimage {

/// CoordinateBlock, in a form that device code can read.
struct DeviceCoordinateBlock {
  Index origin[kMaxRank];
  unsigned shape[kMaxRank];
  unsigned count;
  int rank;
  double* coordinates;
};

template <int PointRank, class F>
__global__ void evaluate_mapping_kernel(F mapping, DeviceCoordinateBlock block) {
  const unsigned point = blockIdx.x * blockDim.x + threadIdx.x;
  if (point >= block.count) return;
  Index index[kMaxRank] = {};
  unsigned rest = point;
  for (int axis = PointRank - 1; axis >= 0; --axis) {
    index[axis] = block.origin[axis] + rest % block.shape[axis];
    rest /= block.shape[axis];
  }
  double position[kMaxRank] = {};
  mapping(static_cast<const Index*>(index), static_cast<double*>(position));
  for (int axis = 0; axis < kMaxRank; ++axis) {
    if (axis < block.rank) block.coordinates[Index{axis} * block.count + point] = position[axis];
  }
}

template <int PointRank = 1, class F>
void launch_mapping(const F& mapping, const CoordinateBlock& block, Stream stream) {
  if constexpr (PointRank < kMaxRank) {
    if (block.shape.size() > PointRank)
      return launch_mapping<PointRank + 1>(mapping, block, stream);
  }
  constexpr unsigned kThreads = 256;
  const auto count = static_cast<unsigned>(element_count(block.shape));
  DeviceCoordinateBlock plain{{}, {}, count, block.rank, block.coordinates};
  for (int axis = 0; axis < PointRank; ++axis) {
    plain.origin[axis] = block.origin[axis];
    plain.shape[axis] = static_cast<unsigned>(block.shape[axis]);
  }
  void* arguments[] = {const_cast<F*>(&mapping), &plain};
  const cudaError_t status =
      cudaLaunchKernel(evaluate_mapping_kernel<PointRank, F>, ceil_div(count, kThreads), kThreads,
                       arguments, 0, stream);
  if (status != cudaSuccess) {
    throw CudaError(std::string("launching the mapping failed: ") + cudaGetErrorString(status));
  }
}

}  // namespace detail::ndimage
// NOLINTEND(modernize-avoid-c-arrays)

namespace device {

/// output[index] = input(position), where `mapping` is a device functor
/// `void(const Index* index, double* position)`. The executor must be a CUDA one.
template <ArrayLike Input, class F, detail::ShapedOutput Output>
void geometric_transform(const Executor& executor, const Input& input, F mapping, Output&& output,
                         const SampleOptions& options = {}) {
  const auto fill = [&](const detail::ndimage::CoordinateBlock& block) {
    detail::ndimage::launch_mapping(mapping, block, executor.stream());
  };
  detail::ndimage::geometric_transform(executor, detail::as_input(input),
                                       {MemorySpace::device, fill}, detail::as_output(output),
                                       options);
}

/// `points` is the shape that `mapping` is evaluated over.
template <class T = void, ArrayLike Input, class F>
[[nodiscard]] auto geometric_transform(const Executor& executor, const Input& input, F mapping,
                                       const Shape& points, const SampleOptions& options = {}) {
  detail::ResultArray<T, ElementOf<Input>> output(
      executor, detail::ndimage::sampled_shape(batten::view(input).shape(), options.axes, points));
  device::geometric_transform(executor, input, mapping, output, options);
  return output;
}

}  // namespace device
}  // namespace batten
