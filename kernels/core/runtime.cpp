#include "kernels/core/runtime.hpp"

#include <cuda_runtime_api.h>

#include <cstdint>
#include <limits>
#include <mutex>
#include <vector>

#include <batten/core/detail/lifetimes.hpp>
#include <batten/core/detail/message.hpp>
#include <batten/core/detail/storage.hpp>

#include "kernels/core/destroyer.hpp"

namespace batten::detail::gpu {
namespace {

/// A kernel must opt in to more shared memory than this.
constexpr int kDefaultSharedBytes = 48 * 1024;

int attribute(cudaDeviceAttr name, int device) {
  int value = 0;
  check(cudaDeviceGetAttribute(&value, name, device), "cudaDeviceGetAttribute");
  return value;
}

/// A stream-ordered pool that keeps what it is given back. It is batten's own, so the device's
/// default pool keeps its settings. Without pools it falls back to cudaMalloc.
class DeviceMemory final : public MemoryResource {
 public:
  explicit DeviceMemory(int device) : device_(device) {
    if (!pooling_enabled() || attribute(cudaDevAttrMemoryPoolsSupported, device) == 0) return;
    const HostCallScope scope(device);
    cudaMemPoolProps properties{};
    properties.allocType = cudaMemAllocationTypePinned;
    properties.location = {cudaMemLocationTypeDevice, device};
    check(cudaMemPoolCreate(&pool_, &properties), "cudaMemPoolCreate");
    std::uint64_t keep = std::numeric_limits<std::uint64_t>::max();
    check(cudaMemPoolSetAttribute(pool_, cudaMemPoolAttrReleaseThreshold, &keep),
          "cudaMemPoolSetAttribute");
  }

  void* allocate(std::size_t bytes, Stream stream) override {
    if (pool_ == nullptr) refuse_capture(cuda(stream, device_), "an allocation without a pool");
    const HostCallScope scope(device_);
    void* memory = nullptr;
    const cudaError_t status = pool_ != nullptr
                                   ? cudaMallocFromPoolAsync(&memory, bytes, pool_, stream)
                                   : cudaMalloc(&memory, bytes);
    if (status == cudaErrorMemoryAllocation) {
      cudaGetLastError();
      throw OutOfMemory(message("out of device memory for ", bytes, " bytes"));
    }
    check(status, "allocating device memory");
    return memory;
  }

  void deallocate(void* memory, std::size_t /*bytes*/, Stream stream) noexcept override {
    try {
      const HostCallScope scope(device_);
      check(pool_ != nullptr ? cudaFreeAsync(memory, stream) : cudaFree(memory), "freeing");
    } catch (const std::exception&) {
      return;  // The device is lost or CUDA has shut down, and the memory went with it.
    }
  }

  void trim() override {
    const HostCallScope scope(device_);
    if (pool_ != nullptr) check(cudaMemPoolTrimTo(pool_, 0), "cudaMemPoolTrimTo");
  }

 private:
  int device_;
  cudaMemPool_t pool_ = nullptr;
};

struct DeviceState {
  std::once_flag prepared;
  DeviceLimits limits{};
  std::shared_ptr<MemoryResource> memory;
};

/// Never destroyed, so that static arrays can be freed during exit.
DeviceState& state_of(int device) {
  static auto* const states = new std::vector<DeviceState>(devices().count);
  DeviceState& state = states->at(device);
  std::call_once(state.prepared, [&] {
    cudaDeviceProp properties{};
    check(cudaGetDeviceProperties(&properties, device), "cudaGetDeviceProperties");
    state.limits = {attribute(cudaDevAttrMultiProcessorCount, device),
                    attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin, device),
                    attribute(cudaDevAttrL2CacheSize, device),
                    static_cast<Index>(properties.totalGlobalMem)};
    state.memory = std::make_shared<DeviceMemory>(device);
  });
  return state;
}

Devices find_devices() {
  int count = 0;
  const cudaError_t status = cudaGetDeviceCount(&count);
  if (status == cudaSuccess) return {count, count > 0 ? "" : "none was found"};
  cudaGetLastError();
  return {0, cudaGetErrorString(status)};
}

}  // namespace

void check(int status, const char* call) {
  if (status == cudaSuccess) return;
  cudaGetLastError();  // Or the caller's next CUDA call would report it again.
  const char* const advice =
      status == cudaErrorNoKernelImageForDevice
          ? ". Build batten with CUDAARCHS set for this card, and with CUDA 12 if it is below sm_75"
          : "";
  throw CudaError(
      message(call, " failed: ", cudaGetErrorString(static_cast<cudaError_t>(status)), advice));
}

const Devices& devices() {
  static const auto* const found = new Devices(find_devices());  // Threads may call during exit.
  return *found;
}

int current_device() {
  int device = 0;
  check(cudaGetDevice(&device), "cudaGetDevice");
  return device;
}

std::string device_name(int device) {
  cudaDeviceProp properties{};
  check(cudaGetDeviceProperties(&properties, device), "cudaGetDeviceProperties");
  return properties.name;
}

DeviceLimits device_limits(int device) { return state_of(device).limits; }

void pretend_limits(int device, const DeviceLimits& limits) { state_of(device).limits = limits; }

std::shared_ptr<MemoryResource> default_memory(int device) { return state_of(device).memory; }

std::shared_ptr<std::byte> locked_memory(int device, std::size_t bytes) {
  const HostCallScope scope(device);
  void* memory = nullptr;
  check(cudaMallocHost(&memory, bytes), "cudaMallocHost");
  return {static_cast<std::byte*>(memory), destroyer(device, cudaFreeHost)};
}

void copy_bytes(const Executor& executor, const void* from, void* to, std::size_t bytes) {
  const HostCallScope scope(executor.device());
  check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, executor.stream()), "cudaMemcpyAsync");
}

void zero_bytes(const Executor& executor, void* memory, std::size_t bytes) {
  const DeviceScope scope(executor.device());
  check(cudaMemsetAsync(memory, 0, bytes, executor.stream()), "cudaMemsetAsync");
}

void launch_kernel(const Executor& executor, const void* kernel, const Launch& launch,
                   void** arguments) {
  if (launch.blocks > std::numeric_limits<int>::max()) {
    throw CudaError(message("a launch of ", launch.blocks, " blocks exceeds CUDA's limit"));
  }
  const DeviceScope scope(executor.device());
  if (launch.shared_bytes > kDefaultSharedBytes) {
    // Always the device's maximum, so that threads cannot lower it under each other.
    check(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                               device_limits(executor.device()).shared_bytes),
          "cudaFuncSetAttribute");
  }
  check(cudaLaunchKernel(kernel, dim3(static_cast<unsigned>(launch.blocks)),
                         dim3(static_cast<unsigned>(launch.threads)), arguments,
                         static_cast<std::size_t>(launch.shared_bytes), executor.stream()),
        "cudaLaunchKernel");
}

}  // namespace batten::detail::gpu
