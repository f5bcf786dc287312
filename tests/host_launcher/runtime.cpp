// Stands in for kernels/core/runtime.cpp: one device, whose memory is the host's.
#include "kernels/core/runtime.hpp"

#include <cstdlib>
#include <cstring>
#include <string>

#include <batten/core/error.hpp>

namespace batten::detail::gpu {
namespace {

/// Blocks have their exact size, and start out as NaNs.
class PoisonedMemory final : public MemoryResource {
 public:
  void* allocate(std::size_t bytes, Stream /*stream*/) override {
    void* const memory = std::malloc(bytes);
    if (memory == nullptr) {
      throw OutOfMemory("out of device memory for " + std::to_string(bytes) + " bytes");
    }
    return std::memset(memory, 0xff, bytes);
  }

  void deallocate(void* memory, std::size_t /*bytes*/, Stream /*stream*/) noexcept override {
    std::free(memory);
  }
};

/// At first one multiprocessor and a tiny cache, so that small arrays are launched as large ones
/// are on a real card.
DeviceLimits& current_limits() {
  static DeviceLimits limits{.multiprocessors = 1,
                             .shared_bytes = 227 * 1024,
                             .cache_bytes = 3072,
                             .memory_bytes = Index{1} << 30};
  return limits;
}

}  // namespace

const Devices& devices() {
  static const Devices one{1, ""};
  return one;
}

int current_device() { return 0; }

int device_of(const void* /*address*/) { return 0; }

std::string device_name(int /*device*/) { return "host launcher"; }

DeviceLimits device_limits(int /*device*/) { return current_limits(); }

void pretend_limits(int /*device*/, const DeviceLimits& limits) { current_limits() = limits; }

std::shared_ptr<MemoryResource> default_memory(int /*device*/) {
  static const auto memory = std::make_shared<PoisonedMemory>();
  return memory;
}

std::shared_ptr<CUstream_st> make_stream(int /*device*/) { return nullptr; }

std::shared_ptr<std::byte> locked_memory(int /*device*/, std::size_t bytes) {
  return {static_cast<std::byte*>(std::malloc(bytes)), std::free};
}

void copy_bytes(const Executor& /*executor*/, const void* from, void* to, std::size_t bytes) {
  std::memcpy(to, from, bytes);
}

void zero_bytes(const Executor& /*executor*/, void* memory, std::size_t bytes) {
  std::memset(memory, 0, bytes);
}

bool is_pageable(const void* /*address*/) { return true; }

// Work ends before its launch returns, so every event has happened and nothing is captured.

void synchronize(const Executor& /*executor*/) {}

SharedEvent record_event(const Executor& /*executor*/) { return nullptr; }

SharedEvent record_device_event(const Executor& /*executor*/) { return nullptr; }

bool has_happened(int /*device*/, const SharedEvent& /*event*/) { return true; }

void follow_event(const Executor& /*executor*/, const SharedEvent& /*event*/,
                  bool /*is_external*/) {}

bool is_capturing(const Executor& /*executor*/) { return false; }

bool may_use_default_stream(int /*device*/) { return true; }

// NOLINTNEXTLINE(performance-unnecessary-value-param): the real one keeps the object.
void share_with_graph(const Executor& /*executor*/, std::shared_ptr<const void> /*object*/) {
  throw CudaError("the host launcher has no graphs");
}

DeviceScope::DeviceScope(int /*device*/) {}

DeviceScope::~DeviceScope() { has_switched_ = false; }

HostCallScope::HostCallScope(int device) : device_(device) {}

HostCallScope::~HostCallScope() { capture_mode_ = 0; }

}  // namespace batten::detail::gpu
