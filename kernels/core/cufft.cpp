#include <cufft.h>

#include <cstddef>
#include <vector>

#include <batten/core/detail/message.hpp>

#include "kernels/core/cufft.hpp"
#include "kernels/core/runtime.hpp"
#include "kernels/core/shared_library.hpp"

namespace batten::detail::gpu {
namespace {

struct Cufft {
  SharedLibrary library{message("libcufft.so.", CUFFT_VER_MAJOR), toolkit_folders("cufft")};

  decltype(cufftCreate)* create = BATTEN_FIND(library, cufftCreate);
  decltype(cufftDestroy)* destroy = BATTEN_FIND(library, cufftDestroy);
  decltype(cufftSetAutoAllocation)* set_auto_allocation =
      BATTEN_FIND(library, cufftSetAutoAllocation);
  decltype(cufftMakePlanMany64)* make_plan = BATTEN_FIND(library, cufftMakePlanMany64);
  decltype(cufftSetStream)* set_stream = BATTEN_FIND(library, cufftSetStream);
  decltype(cufftSetWorkArea)* set_work_area = BATTEN_FIND(library, cufftSetWorkArea);
  decltype(cufftExecC2C)* run_float = BATTEN_FIND(library, cufftExecC2C);
  decltype(cufftExecZ2Z)* run_double = BATTEN_FIND(library, cufftExecZ2Z);
};

/// Never destroyed, since threads may call during exit.
const Cufft& cufft() {
  static const auto* const loaded = new Cufft;
  return *loaded;
}

void check_result(cufftResult result, const char* call) {
  if (result == CUFFT_ALLOC_FAILED) throw OutOfMemory(message("out of device memory in ", call));
  if (result != CUFFT_SUCCESS)
    throw CudaError(message(call, " failed with cuFFT's code ", static_cast<int>(result)));
}

}  // namespace

Fft::Fft(const Executor& executor, const FftBatch& batch)
    : batch_(batch), device_(executor.device()) {
  const HostCallScope scope(device_);
  std::vector<long long> shape(batch.shape.begin(), batch.shape.end());
  check_result(cufft().create(&handle_), "cufftCreate");
  std::size_t bytes = 0;
  cufftResult result = cufft().set_auto_allocation(handle_, 0);
  if (result == CUFFT_SUCCESS) {
    result =
        cufft().make_plan(handle_, batch.shape.size(), shape.data(), shape.data(), batch.stride,
                          batch.distance, shape.data(), batch.stride, batch.distance,
                          batch.is_double ? CUFFT_Z2Z : CUFFT_C2C, batch.count, &bytes);
  }
  if (result != CUFFT_SUCCESS) cufft().destroy(handle_);
  check_result(result, "planning an FFT");
  scratch_bytes_ = static_cast<Index>(bytes);
}

Fft::~Fft() {
  try {
    const HostCallScope scope(device_);
    cufft().destroy(handle_);
  } catch (const std::exception&) {
    return;  // The device is lost or CUDA has shut down, and the plan went with it.
  }
}

void Fft::run(const Executor& executor, void* data, int sign, void* scratch) const {
  const DeviceScope scope(device_);
  const std::scoped_lock lock(mutex_);
  check_result(cufft().set_stream(handle_, executor.stream()), "cufftSetStream");
  if (scratch_bytes_ > 0) check_result(cufft().set_work_area(handle_, scratch), "cufftSetWorkArea");
  const int direction = sign > 0 ? CUFFT_INVERSE : CUFFT_FORWARD;
  if (batch_.is_double) {
    auto* const numbers = static_cast<cufftDoubleComplex*>(data);
    check_result(cufft().run_double(handle_, numbers, numbers, direction), "cufftExecZ2Z");
  } else {
    auto* const numbers = static_cast<cufftComplex*>(data);
    check_result(cufft().run_float(handle_, numbers, numbers, direction), "cufftExecC2C");
  }
}

}  // namespace batten::detail::gpu
