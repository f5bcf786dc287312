// Streams, events and graph captures.
#include <cuda_runtime_api.h>

#include <memory>
#include <utility>

#include "kernels/core/destroyer.hpp"
#include "kernels/core/runtime.hpp"

namespace batten::detail::gpu {

std::shared_ptr<CUstream_st> make_stream(int device) {
  const HostCallScope scope(device);
  Stream stream = nullptr;
  check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), "cudaStreamCreateWithFlags");
  return {stream, destroyer(device, cudaStreamDestroy)};
}

void synchronize(const Executor& executor) {
  const HostCallScope scope(executor.device());
  check(cudaStreamSynchronize(executor.stream()), "cudaStreamSynchronize");
}

SharedEvent record_event(const Executor& executor) {
  const HostCallScope scope(executor.device());
  cudaEvent_t made = nullptr;
  check(cudaEventCreateWithFlags(&made, cudaEventDisableTiming), "cudaEventCreateWithFlags");
  SharedEvent event(made, destroyer(executor.device(), cudaEventDestroy));
  check(cudaEventRecord(made, executor.stream()), "cudaEventRecord");
  return event;
}

bool has_happened(int device, const SharedEvent& event) {
  const HostCallScope scope(device);
  const cudaError_t status = cudaEventQuery(event.get());
  if (status == cudaErrorNotReady) return false;
  check(status, "cudaEventQuery");
  return true;
}

void follow_event(const Executor& executor, const SharedEvent& event, bool is_external) {
  const DeviceScope scope(executor.device());
  check(cudaStreamWaitEvent(executor.stream(), event.get(),
                            is_external ? cudaEventWaitExternal : cudaEventWaitDefault),
        "cudaStreamWaitEvent");
}

bool is_capturing(const Executor& executor) {
  if (executor.stream() == nullptr || executor.stream() == cudaStreamLegacy) return false;
  const DeviceScope scope(executor.device());
  cudaStreamCaptureStatus status = cudaStreamCaptureStatusNone;
  check(cudaStreamIsCapturing(executor.stream(), &status), "cudaStreamIsCapturing");
  return status != cudaStreamCaptureStatusNone;
}

bool may_use_default_stream(int device) {
  const DeviceScope scope(device);
  cudaStreamCaptureStatus status = cudaStreamCaptureStatusNone;
  if (cudaStreamIsCapturing(cudaStreamLegacy, &status) == cudaSuccess) return true;
  cudaGetLastError();
  return false;
}

void share_with_graph(const Executor& executor, std::shared_ptr<const void> object) {
  using Share = std::shared_ptr<const void>;
  const HostCallScope scope(executor.device());
  cudaStreamCaptureStatus status = cudaStreamCaptureStatusNone;
  cudaGraph_t graph = nullptr;
  check(cudaStreamGetCaptureInfo(executor.stream(), &status, nullptr, &graph),
        "cudaStreamGetCaptureInfo");
  if (status != cudaStreamCaptureStatusActive)
    check(cudaErrorStreamCaptureInvalidated, "capturing");

  auto share = std::make_unique<Share>(std::move(object));
  const auto drop = [](void* held) { delete static_cast<Share*>(held); };
  cudaUserObject_t owner = nullptr;
  check(cudaUserObjectCreate(&owner, share.get(), drop, 1, cudaUserObjectNoDestructorSync),
        "cudaUserObjectCreate");
  static_cast<void>(share.release());  // NOLINT(bugprone-unused-return-value): `owner` has it.
  const cudaError_t retained = cudaGraphRetainUserObject(graph, owner, 1, cudaGraphUserObjectMove);
  if (retained != cudaSuccess) cudaUserObjectRelease(owner);
  check(retained, "cudaGraphRetainUserObject");
}

HostCallScope::HostCallScope(int device) : device_(device) {
  cudaStreamCaptureMode mode = cudaStreamCaptureModeRelaxed;
  check(cudaThreadExchangeStreamCaptureMode(&mode), "cudaThreadExchangeStreamCaptureMode");
  capture_mode_ = mode;
}

HostCallScope::~HostCallScope() {
  auto mode = static_cast<cudaStreamCaptureMode>(capture_mode_);
  cudaThreadExchangeStreamCaptureMode(&mode);
}

}  // namespace batten::detail::gpu
