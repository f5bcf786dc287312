// Every call that batten makes to CUDA, behind plain C++. Failures throw CudaError.
//
// runtime.cpp has devices, memory and launches, streams.cpp has events and graphs, and
// contexts.cpp has what needs the driver's own interface.
#pragma once

#include <cstddef>
#include <memory>
#include <string>

#include <batten/core/executor.hpp>

struct CUevent_st;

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

/// A stream that does not wait for the default one. Work that is left on it still runs.
[[nodiscard]] std::shared_ptr<CUstream_st> make_stream(int device);

/// Page-locked host memory. Freeing it waits for the device.
[[nodiscard]] std::shared_ptr<std::byte> locked_memory(int device, std::size_t bytes);

/// Whether an address is ordinary host memory, which no stream can be about to write.
[[nodiscard]] bool is_pageable(const void* address);

/// Copies on the executor's stream, between any two kinds of memory.
void copy_bytes(const Executor& executor, const void* from, void* to, std::size_t bytes);

void zero_bytes(const Executor& executor, void* memory, std::size_t bytes);

void synchronize(const Executor& executor);

using SharedEvent = std::shared_ptr<CUevent_st>;

/// An event that follows the work now on the executor's stream.
[[nodiscard]] SharedEvent record_event(const Executor& executor);

/// An event that follows the work now on every stream of the executor's device. It spoils any
/// capture that is under way there. A driver older than 555 has no such event, and waits instead.
[[nodiscard]] SharedEvent record_device_event(const Executor& executor);

[[nodiscard]] bool has_happened(int device, const SharedEvent& event);

/// Makes later work on the executor's stream wait for the event. The host does not wait.
/// `is_external` says that the stream is being captured, and that the event is from outside.
void follow_event(const Executor& executor, const SharedEvent& event, bool is_external = false);

/// Whether the executor's stream is recording its work into a graph.
[[nodiscard]] bool is_capturing(const Executor& executor);

/// False while a blocking stream is being captured, which any use of the default stream spoils.
[[nodiscard]] bool may_use_default_stream(int device);

/// Shares `object` with the graph that the executor's stream is recording, and with every copy and
/// running launch of that graph. The last owner's deleter must not call CUDA.
void share_with_graph(const Executor& executor, std::shared_ptr<const void> object);

/// Makes a device current for as long as it lives. It leaves the thread as it found it, and so
/// makes no context on any other device.
class DeviceScope {
 public:
  explicit DeviceScope(int device);
  ~DeviceScope();
  DeviceScope(const DeviceScope&) = delete;
  DeviceScope& operator=(const DeviceScope&) = delete;

 private:
  bool has_switched_ = false;
};

/// A DeviceScope for calls that are not work on a stream, such as making a pool or asking about an
/// event. By default, CUDA answers those by spoiling any capture that any thread has under way.
class HostCallScope {
 public:
  explicit HostCallScope(int device);
  ~HostCallScope();
  HostCallScope(const HostCallScope&) = delete;
  HostCallScope& operator=(const HostCallScope&) = delete;

 private:
  DeviceScope device_;
  int capture_mode_ = 0;  // The thread's own.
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
