// What needs the driver's own interface. The runtime's cudaSetDevice makes a context, which costs
// hundreds of MiB, even on a device that the caller has only ever had as its default.
#include <cuda.h>
#include <cuda_runtime_api.h>

#include <mutex>
#include <vector>

#include "kernels/core/runtime.hpp"
#include "kernels/core/shared_library.hpp"

namespace batten::detail::gpu {
namespace {

struct Driver {
  SharedLibrary library{"libcuda.so.1"};

  decltype(cuDeviceGet)* get_device = BATTEN_FIND(library, cuDeviceGet);
  decltype(cuDevicePrimaryCtxRetain)* retain = BATTEN_FIND(library, cuDevicePrimaryCtxRetain);
  decltype(cuCtxGetCurrent)* current_context = BATTEN_FIND(library, cuCtxGetCurrent);
  decltype(cuCtxGetDevice)* current_device = BATTEN_FIND(library, cuCtxGetDevice);
  decltype(cuCtxPushCurrent_v2)* push = BATTEN_FIND(library, cuCtxPushCurrent_v2);
  decltype(cuCtxPopCurrent_v2)* pop = BATTEN_FIND(library, cuCtxPopCurrent_v2);
  decltype(cuPointerGetAttribute)* pointer_attribute = BATTEN_FIND(library, cuPointerGetAttribute);

  using RecordEvent = CUresult(CUcontext, CUevent);
  RecordEvent* record_event = library.find_optional<RecordEvent>("cuCtxRecordEvent");
};

/// Never destroyed, since threads may call during exit.
const Driver& driver() {
  static const auto* const loaded = new Driver;
  return *loaded;
}

/// The driver's codes are a subset of the runtime's.
void check_driver(CUresult result, const char* call) { check(static_cast<int>(result), call); }

/// The context that the runtime, and so every library, uses on a device.
CUcontext primary_context(int device) {
  struct Retained {
    std::once_flag once;
    CUcontext context = nullptr;
  };
  static auto* const contexts = new std::vector<Retained>(devices().count);
  Retained& retained = contexts->at(device);
  std::call_once(retained.once, [&] {
    CUdevice handle = 0;
    check_driver(driver().get_device(&handle, device), "cuDeviceGet");
    check_driver(driver().retain(&retained.context, handle), "cuDevicePrimaryCtxRetain");
  });
  return retained.context;
}

/// The number of the device that allocated or registered an address, or -1 if none has.
int owner_of(const void* address) {
  int device = -1;
  const CUresult result = driver().pointer_attribute(&device, CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL,
                                                     reinterpret_cast<CUdeviceptr>(address));
  if (result == CUDA_ERROR_INVALID_VALUE) return -1;
  check_driver(result, "cuPointerGetAttribute");
  return device;
}

}  // namespace

int device_of(const void* address) {
  const int device = owner_of(address);
  require(device >= 0, "address ", address, " is not CUDA memory");
  return device;
}

bool is_pageable(const void* address) { return owner_of(address) < 0; }

SharedEvent record_device_event(const Executor& executor) {
  const HostCallScope scope(executor.device());
  SharedEvent event = record_event(executor);
  if (driver().record_event == nullptr) {
    check(cudaDeviceSynchronize(), "cudaDeviceSynchronize");
    return event;
  }
  CUcontext context = nullptr;
  check_driver(driver().current_context(&context), "cuCtxGetCurrent");
  check_driver(driver().record_event(context, event.get()), "cuCtxRecordEvent");
  return event;
}

DeviceScope::DeviceScope(int device) {
  CUdevice current = -1;
  if (driver().current_device(&current) == CUDA_SUCCESS && current == device) return;
  check_driver(driver().push(primary_context(device)), "cuCtxPushCurrent");
  has_switched_ = true;
}

DeviceScope::~DeviceScope() {
  CUcontext popped = nullptr;
  if (has_switched_) driver().pop(&popped);
}

}  // namespace batten::detail::gpu
