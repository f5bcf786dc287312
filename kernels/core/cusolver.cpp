#include <cstddef>
#include <cstdint>
#include <mutex>
#include <vector>

#include <batten/core/detail/buffer.hpp>
#include <batten/core/detail/message.hpp>

#include "kernels/core/dense_system.hpp"
#include "kernels/core/runtime.hpp"
#include "kernels/core/shared_library.hpp"

#if __has_include(<cusolverDn.h>)
#include <cusolverDn.h>

namespace batten::detail::gpu {
namespace {

void check_status(cusolverStatus_t status, const char* call) {
  if (status == CUSOLVER_STATUS_ALLOC_FAILED)
    throw OutOfMemory(message("out of device memory in ", call));
  if (status != CUSOLVER_STATUS_SUCCESS)
    throw CudaError(message(call, " failed with cuSOLVER's code ", static_cast<int>(status)));
}

struct Cusolver {
  SharedLibrary library{message("libcusolver.so.", CUSOLVER_VER_MAJOR),
                        toolkit_folders("cusolver")};

  decltype(cusolverDnCreate)* create = BATTEN_FIND(library, cusolverDnCreate);
  decltype(cusolverDnSetStream)* set_stream = BATTEN_FIND(library, cusolverDnSetStream);
  decltype(cusolverDnXgetrf_bufferSize)* measure =
      BATTEN_FIND(library, cusolverDnXgetrf_bufferSize);
  decltype(cusolverDnXgetrf)* factor = BATTEN_FIND(library, cusolverDnXgetrf);
  decltype(cusolverDnXgetrs)* substitute = BATTEN_FIND(library, cusolverDnXgetrs);

  /// A handle is slow to make, so each device keeps one, which serves one solve at a time.
  struct Device {
    std::mutex mutex;
    cusolverDnHandle_t handle = nullptr;
  };

  std::vector<Device> devices{static_cast<std::size_t>(gpu::devices().count)};
};

/// Never destroyed, since threads may call during exit.
Cusolver& cusolver() {
  static auto* const loaded = new Cusolver;
  return *loaded;
}

}  // namespace

bool solve_dense(const Executor& executor, const DenseSystem& system) {
  Cusolver& library = cusolver();
  auto& [mutex, handle] = library.devices.at(executor.device());
  const std::scoped_lock lock(mutex);
  const HostCallScope scope(executor.device());
  if (handle == nullptr) check_status(library.create(&handle), "cusolverDnCreate");
  check_status(library.set_stream(handle, executor.stream()), "cusolverDnSetStream");

  const Index n = system.order;
  std::size_t device_bytes = 0;
  std::size_t host_bytes = 0;
  check_status(library.measure(handle, nullptr, n, n, CUDA_R_64F, system.matrix, n, CUDA_R_64F,
                               &device_bytes, &host_bytes),
               "cusolverDnXgetrf_bufferSize");
  const Buffer<std::byte> scratch(executor, static_cast<Index>(device_bytes));
  std::vector<std::byte> host_scratch(host_bytes);
  const Buffer<std::int64_t> pivots(executor, n);
  const auto zero_pivot = Buffer<int>::holding(executor, 0);
  check_status(library.factor(handle, nullptr, n, n, CUDA_R_64F, system.matrix, n, pivots.data(),
                              CUDA_R_64F, scratch.data(), device_bytes, host_scratch.data(),
                              host_bytes, zero_pivot.data()),
               "cusolverDnXgetrf");
  if (fetch(executor, zero_pivot.data()) != 0) return false;
  check_status(library.substitute(handle, nullptr, CUBLAS_OP_N, n, system.side_count, CUDA_R_64F,
                                  system.matrix, n, pivots.data(), CUDA_R_64F, system.sides, n,
                                  zero_pivot.data()),
               "cusolverDnXgetrs");
  executor.synchronize();
  return true;
}

}  // namespace batten::detail::gpu

#else

bool batten::detail::gpu::solve_dense(const Executor& /*executor*/, const DenseSystem& /*system*/) {
  throw BackendUnavailable(
      "this batten was built with a CUDA toolkit that lacks cuSOLVER's headers");
}

#endif
