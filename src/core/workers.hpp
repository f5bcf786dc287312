// Keeping several blocks of a call under way, so that their copies and kernels overlap.
#pragma once

#include <atomic>
#include <cstddef>
#include <functional>
#include <memory>
#include <mutex>

#include <batten/core/detail/storage.hpp>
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

  // These take a dense array on the device, and wait. The first takes a row-major one. The others
  // take any nesting of the axes, and copy straight from or to a page-locked array that has it too.

  void upload(const AnyView& array, const Fill& fill);
  void upload(const AnyView& array, const AnyView& source);
  void download(const AnyView& array, const AnyView& target);

 private:
  /// Calls f(part, on the device, on the host) for each part of a row-major array that fits half
  /// of the buffer. Parts take the halves in turn.
  template <class F>
  void for_each_part(const AnyView& array, F f);

  std::shared_ptr<CUstream_st> stream_;
  Executor executor_;
  Executor copier_ = cpu();
  std::shared_ptr<std::byte> buffer_;
  Index buffer_bytes_ = 0;
};

/// Memory on a device for an array of that shape, whose axes are nested as those of `like` are.
class DeviceTwin {
 public:
  DeviceTwin(const Executor& executor, const Shape& shape, const AnyView& like);

  [[nodiscard]] const AnyView& view() const { return view_; }

 private:
  Storage storage_;
  AnyView view_;
};

/// A host array's copy on a device, which workers upload along its slowest axis as far as they need
/// it. So no part crosses the bus twice, and the first results can leave while the rest arrives.
class ArrivingInput {
 public:
  ArrivingInput(const Executor& executor, const AnyView& source)
      : source_(source), copy_(executor, source.shape, source), axis_(slowest_axis(source)) {}

  /// The copy, once it holds every element whose indices are below `ends`. Thread-safe.
  [[nodiscard]] const AnyView& view_below(Worker& worker, const Shape& ends);

 private:
  AnyView source_;
  DeviceTwin copy_;
  int axis_;
  std::mutex mutex_;
  std::atomic<Index> arrived_ = 0;
};

/// Calls work(worker, i) for each i below `count`, on up to that many threads, after all that is on
/// the executor's stream. Each call returns an amount, and report(their sum so far) runs on the
/// calling thread. The first exception of either stops the rest, and is rethrown once every worker
/// is idle.
void run_on_workers(const Executor& executor, int workers, Index count,
                    const std::function<Index(Worker&, Index)>& work,
                    const std::function<void(Index)>& report);

}  // namespace batten::detail
