#include <cuda_runtime.h>

#include "climb.hpp"

namespace peaks {
namespace {

__global__ void climb_kernel(CubicView spline, double* points, batten::Index count) {
  const batten::Index i = batten::Index{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i < count) climb(spline, points + 3 * i);
}

}  // namespace

void climb_on_gpu(const CubicView& spline, batten::Array<double>& points) {
  constexpr int kThreads = 128;
  const batten::Index count = points.shape()[0];
  const auto blocks = static_cast<unsigned>((count + kThreads - 1) / kThreads);
  // On the executor's stream, the kernel runs after the spline's prefilter and before a download.
  climb_kernel<<<blocks, kThreads, 0, points.executor().stream()>>>(spline, points.data(), count);
  const cudaError_t status = cudaGetLastError();
  if (status != cudaSuccess) throw batten::CudaError(cudaGetErrorString(status));
}

}  // namespace peaks
