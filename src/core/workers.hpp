// Keeping several blocks of a call under way, so that their copies and kernels overlap.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>

#include <batten/core/executor.hpp>

#include "src/core/views.hpp"

namespace batten::detail {

/// An executor for one thread, with page-locked memory through which host arrays reach its device
/// at the speed of the bus.
class Worker {
 public:
  /// Fills `target`, which is on the host, with `part` of an array, by the given CPU executor.
  using Fill = std::function<void(const Executor& copier, const Box& part, const AnyView& target)>;

  /// One of several workers has a stream of its own.
  Worker(const Executor& executor, bool is_alone);

  /// Waits for its own stream, which a failed block may have left at work on the caller's arrays.
  ~Worker();
  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;

  [[nodiscard]] const Executor& executor() const { return executor_; }

  // These take a dense array on the device, and wait.

  void upload(const AnyView& array, const Fill& fill);
  void download(const AnyView& array, const AnyView& target);

 private:
  /// Calls f(part, on the device, on the host) for each part of a dense array that fits the buffer.
  template <class F>
  void for_each_part(const AnyView& array, F f);

  std::shared_ptr<CUstream_st> stream_;
  Executor executor_;
  Executor copier_ = cpu();
  std::shared_ptr<std::byte> buffer_;
  Index buffer_bytes_ = 0;
};

/// Calls work(worker, i) for each i below `count`, on up to that many threads, after all that is on
/// the executor's stream. Each call returns an amount, and report(their sum so far) runs on the
/// calling thread. The first exception of either stops the rest, and is rethrown once every worker
/// is idle.
void run_on_workers(const Executor& executor, int workers, Index count,
                    const std::function<Index(Worker&, Index)>& work,
                    const std::function<void(Index)>& report);

}  // namespace batten::detail
