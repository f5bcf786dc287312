#pragma once

#include <functional>
#include <memory>
#include <string>

#include <batten/core/memory.hpp>
#include <batten/core/streaming.hpp>

namespace batten {

/// Says where an operation runs and where its memory comes from. It is cheap to copy, and safe to
/// use from several threads.
///
/// A CPU executor returns when the work is done, and refuses device views. A CUDA executor puts
/// the work on its stream and returns at once, unless it is given a host view: then it stages that
/// view through device memory, and may wait. A call that waits refuses a graph's capture.
class Executor {
 public:
  /// Whether it runs on a GPU.
  [[nodiscard]] bool is_cuda() const { return device_ >= 0; }

  /// Where the arrays that this executor allocates live.
  [[nodiscard]] MemorySpace space() const {
    return is_cuda() ? MemorySpace::device : MemorySpace::host;
  }

  /// The CUDA device's number, or -1 for the CPU.
  [[nodiscard]] int device() const { return device_; }
  /// The stream that a CUDA executor puts its work on.
  [[nodiscard]] Stream stream() const { return stream_; }
  /// The number of threads that a CPU executor uses.
  [[nodiscard]] int threads() const { return threads_; }
  /// Where its scratch and its arrays come from.
  [[nodiscard]] const std::shared_ptr<MemoryResource>& memory() const { return memory_; }

  /// For example "CPU, 8 threads" or "NVIDIA H100 80GB HBM3".
  [[nodiscard]] std::string name() const;

  /// A copy that allocates from `memory`, which must serve space().
  [[nodiscard]] Executor with_memory(std::shared_ptr<MemoryResource> memory) const;

  /// A copy that works within a budget, or reports its progress. A call that then goes by blocks
  /// waits.
  [[nodiscard]] Executor with_streaming(Streaming streaming) const;

  /// The budget and the callback that with_streaming() set.
  [[nodiscard]] const Streaming& streaming() const;

  /// Waits for all work on the stream.
  void synchronize() const;

  /// Waits, and then gives back to the system the pool's unused memory, and the tables and plans
  /// that were kept for later calls. On a GPU it may wait for every stream.
  void trim() const;

 private:
  friend Executor cpu(int threads);
  friend Executor cuda(Stream stream, int device);

  Executor() = default;

  int device_ = -1;
  int threads_ = 1;
  Stream stream_ = nullptr;
  std::shared_ptr<MemoryResource> memory_;
  std::shared_ptr<const Streaming> streaming_;
};

/// Runs on `threads` CPU threads, the caller's among them. 0 means BATTEN_NUM_THREADS, or else
/// OMP_NUM_THREADS, or else every core that the process may use within its control group's quota.
/// Results do not depend on the count.
[[nodiscard]] Executor cpu(int threads = 0);

/// Runs on `stream`, which belongs to `device` (-1: the current one) and must outlive the executor
/// and the arrays that it allocates. Throws BackendUnavailable unless cuda_available().
[[nodiscard]] Executor cuda(Stream stream = nullptr, int device = -1);

/// Whether this build has the CUDA back end and this machine a device for it.
[[nodiscard]] bool cuda_available();

/// cuda() if it is available, else cpu().
[[nodiscard]] Executor best_executor();

namespace detail {

/// The CUDA device that owns `address`, or the current one for null. Throws as cuda() does.
[[nodiscard]] int device_of(const void* address);

/// Calls f() with a CUDA device current, and makes no context on the one that was.
void with_current_device(int device, const std::function<void()>& f);

}  // namespace detail
}  // namespace batten
