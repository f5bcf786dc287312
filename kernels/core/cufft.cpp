#include "kernels/core/cufft.hpp"

#include <cufft.h>
#include <dlfcn.h>

#include <cstddef>
#include <string>
#include <vector>

#include "kernels/core/runtime.hpp"
#include "src/core/message.hpp"

namespace batten::detail::gpu {
namespace {

/// Looks where the loader does, and then in the toolkit that batten was built with.
void* open_library() {
  const std::string name = message("libcufft.so.", CUFFT_VER_MAJOR);
  for (const std::string& path : {name, BATTEN_CUDA_LIBRARY_DIR "/" + name}) {
    if (void* const library = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL)) return library;
  }
  throw BackendUnavailable(
      message("the NUFFT needs ", name, " on a GPU: add its folder to LD_LIBRARY_PATH"));
}

class Cufft {
  void* library_ = open_library();

  template <class Function>
  Function* find(const char* name) const {
    void* const symbol = dlsym(library_, name);
    if (symbol == nullptr) throw BackendUnavailable(message("cuFFT lacks ", name));
    return reinterpret_cast<Function*>(symbol);
  }

 public:
#define BATTEN_FIND(name) find<decltype(name)>(#name)
  decltype(cufftCreate)* create = BATTEN_FIND(cufftCreate);
  decltype(cufftDestroy)* destroy = BATTEN_FIND(cufftDestroy);
  decltype(cufftSetAutoAllocation)* set_auto_allocation = BATTEN_FIND(cufftSetAutoAllocation);
  decltype(cufftMakePlanMany64)* make_plan = BATTEN_FIND(cufftMakePlanMany64);
  decltype(cufftSetStream)* set_stream = BATTEN_FIND(cufftSetStream);
  decltype(cufftSetWorkArea)* set_work_area = BATTEN_FIND(cufftSetWorkArea);
  decltype(cufftExecC2C)* run_float = BATTEN_FIND(cufftExecC2C);
  decltype(cufftExecZ2Z)* run_double = BATTEN_FIND(cufftExecZ2Z);
#undef BATTEN_FIND
};

const Cufft& cufft() {
  static const Cufft loaded;
  return loaded;
}

void check_result(cufftResult result, const char* call) {
  if (result == CUFFT_ALLOC_FAILED) throw OutOfMemory(message("out of device memory in ", call));
  if (result != CUFFT_SUCCESS)
    throw CudaError(message(call, " failed with cuFFT's code ", static_cast<int>(result)));
}

}  // namespace

Fft::Fft(const Executor& executor, const FftBatch& batch)
    : batch_(batch), device_(executor.device()) {
  const DeviceScope scope(device_);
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
    const DeviceScope scope(device_);
    cufft().destroy(handle_);
  } catch (const std::exception&) {
    return;  // The device is lost or CUDA has shut down, and the plan went with it.
  }
}

void Fft::run(const Executor& executor, void* data, int sign, void* scratch) const {
  const DeviceScope scope(device_);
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
