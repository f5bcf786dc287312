#include <sched.h>

#include <algorithm>
#include <thread>
#include <utility>

#include <batten/core/executor.hpp>

#include "kernels/core/runtime.hpp"
#include "src/core/backends.hpp"
#include "src/core/message.hpp"

namespace batten {
namespace {

constexpr int kMaxThreads = 4096;

int usable_cores() {
#ifdef __linux__
  cpu_set_t cores;
  if (sched_getaffinity(0, sizeof(cores), &cores) == 0) return CPU_COUNT(&cores);
#endif
  return std::max(1, static_cast<int>(std::thread::hardware_concurrency()));
}

}  // namespace

std::string Executor::name() const {
  if constexpr (detail::kHasCuda) {
    if (is_cuda()) return detail::gpu::device_name(device_);
  }
  return detail::message("CPU, ", threads_, threads_ == 1 ? " thread" : " threads");
}

Executor Executor::with_memory(std::shared_ptr<MemoryResource> memory) const {
  detail::require(memory != nullptr, "memory is null");
  Executor changed = *this;
  changed.memory_ = std::move(memory);
  return changed;
}

Executor Executor::with_streaming(Streaming streaming) const {
  Executor changed = *this;
  changed.streaming_ = std::make_shared<const Streaming>(std::move(streaming));
  return changed;
}

const Streaming& Executor::streaming() const {
  static const auto* const none = new Streaming;
  return streaming_ ? *streaming_ : *none;
}

void Executor::synchronize() const {
  if constexpr (detail::kHasCuda) {
    if (is_cuda()) detail::gpu::synchronize(*this);
  }
}

void Executor::trim() const {
  synchronize();
  memory_->trim();
}

Executor cpu(int threads) {
  detail::require(threads >= 0 && threads <= kMaxThreads, "threads is ", threads,
                  ", but must be from 0 to ", kMaxThreads);
  Executor executor;
  executor.threads_ = threads > 0 ? threads : usable_cores();
  executor.memory_ = detail::default_host_memory();
  return executor;
}

Executor cuda([[maybe_unused]] Stream stream, [[maybe_unused]] int device) {
  if constexpr (detail::kHasCuda) {
    const detail::gpu::Devices& devices = detail::gpu::devices();
    if (devices.count == 0) throw BackendUnavailable("no usable CUDA device: " + devices.problem);
    detail::require(device >= -1 && device < devices.count, "device is ", device,
                    ", but this machine has ", devices.count);
    Executor executor;
    executor.device_ = device >= 0 ? device : detail::gpu::current_device();
    executor.stream_ = stream;
    executor.memory_ = detail::gpu::default_memory(executor.device_);
    return executor;
  } else {
    throw BackendUnavailable("this build of batten has no CUDA back end");
  }
}

bool cuda_available() {
  if constexpr (detail::kHasCuda) {
    return detail::gpu::devices().count > 0;
  } else {
    return false;
  }
}

int detail::device_of([[maybe_unused]] const void* address) {
  const int current = cuda().device();
  if constexpr (kHasCuda) {
    if (address != nullptr) return gpu::device_of(address);
  }
  return current;
}

void detail::synchronize_device([[maybe_unused]] const Executor& executor) {
  if constexpr (kHasCuda) {
    if (executor.is_cuda()) gpu::synchronize_device(executor.device());
  }
}

Executor best_executor() { return cuda_available() ? cuda() : cpu(); }

}  // namespace batten
