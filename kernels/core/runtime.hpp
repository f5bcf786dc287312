// Every call that batten makes to the CUDA runtime, behind plain C++. Failures throw CudaError.
#pragma once

#include <cstddef>
#include <memory>
#include <string>

#include <batten/core/executor.hpp>

namespace batten::detail::gpu {

struct Devices {
  int count;
  std::string problem;  ///< Why there are none.
};

/// What launchers size their blocks and grids by.
struct DeviceLimits {
  int multiprocessors;
  int shared_bytes;  ///< The most that one block may have.
  int cache_bytes;   ///< Of the second-level cache.
  Index memory_bytes;
};

/// Throws CudaError unless `status`, a cudaError_t, means success.
void check(int status, const char* call);

[[nodiscard]] const Devices& devices();
[[nodiscard]] int current_device();
[[nodiscard]] int device_of(const void* address);
[[nodiscard]] std::string device_name(int device);
[[nodiscard]] DeviceLimits device_limits(int device);
[[nodiscard]] std::shared_ptr<MemoryResource> default_memory(int device);

/// Makes launchers treat a device as another card, so that tests can take that card's paths. No
/// call may be running.
void pretend_limits(int device, const DeviceLimits& limits);

/// A stream that does not wait for the default one. It is destroyed once its work has ended.
[[nodiscard]] std::shared_ptr<CUstream_st> make_stream(int device);

/// Page-locked host memory.
[[nodiscard]] std::shared_ptr<std::byte> locked_memory(int device, std::size_t bytes);

/// Copies on the executor's stream, between any two kinds of memory.
void copy_bytes(const Executor& executor, const void* from, void* to, std::size_t bytes);

void zero_bytes(const Executor& executor, void* memory, std::size_t bytes);

void synchronize(const Executor& executor);

/// Waits for every stream.
void synchronize_device(int device);

/// Makes a device current for as long as it lives.
class DeviceScope {
 public:
  explicit DeviceScope(int device);
  ~DeviceScope();
  DeviceScope(const DeviceScope&) = delete;
  DeviceScope& operator=(const DeviceScope&) = delete;

 private:
  int previous_;
  int device_;
};

/// A one-dimensional launch.
struct Launch {
  long long blocks;
  int threads;
  int shared_bytes = 0;
};

void launch_kernel(const Executor& executor, const void* kernel, const Launch& launch,
                   void** arguments);

}  // namespace batten::detail::gpu
