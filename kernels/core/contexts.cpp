// What needs the driver's own interface. The runtime's cudaSetDevice makes a context, which costs
// hundreds of MiB, even on a device that the caller has only ever had as its default.
//
// No question here is asked by a call that fails, since compute-sanitizer reports every failure.
#include <cuda.h>
#include <cuda_runtime_api.h>

#include <array>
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
  decltype(cuPointerGetAttributes)* describe = BATTEN_FIND(library, cuPointerGetAttributes);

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
  unsigned memory_type = 0;
  int device = -1;
  std::array attributes{CU_POINTER_ATTRIBUTE_MEMORY_TYPE, CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL};
  std::array<void*, 2> answers{&memory_type, &device};
  check_driver(driver().describe(attributes.size(), attributes.data(), answers.data(),
                                 reinterpret_cast<CUdeviceptr>(address)),
               "cuPointerGetAttributes");
  return memory_type == 0 ? -1 : device;
}

/// Null in a thread that has not used CUDA.
CUcontext current_context() {
  CUcontext context = nullptr;
  check_driver(driver().current_context(&context), "cuCtxGetCurrent");
  return context;
}

bool is_current(int device) {
  CUdevice current = -1;
  return current_context() != nullptr && driver().current_device(&current) == CUDA_SUCCESS &&
         current == device;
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
  check_driver(driver().record_event(current_context(), event.get()), "cuCtxRecordEvent");
  return event;
}

DeviceScope::DeviceScope(int device) {
  if (is_current(device)) return;
  check_driver(driver().push(primary_context(device)), "cuCtxPushCurrent");
  has_switched_ = true;
}

// NOLINTNEXTLINE(bugprone-exception-escape): the constructor has loaded the driver.
DeviceScope::~DeviceScope() {
  CUcontext popped = nullptr;
  if (has_switched_) driver().pop(&popped);
}

}  // namespace batten::detail::gpu
