#include <utility>

#include <batten/core/detail/message.hpp>
#include <batten/core/executor.hpp>

#include "kernels/core/runtime.hpp"
#include "src/core/backends.hpp"
#include "src/core/caches.hpp"
#include "src/core/cores.hpp"
#include "src/core/lifetimes.hpp"

namespace batten {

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
    if (!is_cuda()) return;
    detail::refuse_capture(*this, "a call that waits for the GPU");
    detail::gpu::synchronize(*this);
  }
}

void Executor::trim() const {
  synchronize();
  detail::reclaim_all(*this);  // A dropped object may be what keeps a cached plan in use,
  detail::run_trimmers(device_);
  detail::reclaim_all(*this);  // and a cache what keeps an object.
  memory_->trim();
}

Executor cpu(int threads) {
  detail::require(threads >= 0 && threads <= detail::kMaxThreads, "threads is ", threads,
                  ", but must be from 0 to ", detail::kMaxThreads);
  Executor executor;
  executor.threads_ = threads > 0 ? threads : detail::default_threads();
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
  if constexpr (kHasCuda) {
    if (cuda_available())
      return address != nullptr ? gpu::device_of(address) : gpu::current_device();
  }
  return cuda().device();  // It throws, with the reason.
}

void detail::with_current_device([[maybe_unused]] int device, const std::function<void()>& f) {
  if constexpr (kHasCuda) {
    if (cuda_available()) {
      const gpu::HostCallScope scope(device);
      return f();
    }
  }
  f();
}

Executor best_executor() { return cuda_available() ? cuda() : cpu(); }

}  // namespace batten
