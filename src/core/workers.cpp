#include "src/core/workers.hpp"

#include <algorithm>
#include <atomic>
#include <exception>
#include <future>
#include <vector>

#include <batten/core/detail/buffer.hpp>

#include "kernels/core/runtime.hpp"
#include "src/core/backends.hpp"
#include "src/core/copy.hpp"
#include "src/core/cores.hpp"
#include "src/core/float_mode.hpp"

namespace batten::detail {
namespace {

/// Locking pages is slow, and a buffer this large already hides the cost of a copy's start.
constexpr Index kBufferBytes = Index{16} << 20;

}  // namespace

Worker::Worker(const Executor& executor, [[maybe_unused]] bool is_alone) : executor_(executor) {
  if constexpr (kHasCuda) {
    if (!executor.is_cuda() || is_alone) return;
    stream_ = gpu::make_stream(executor.device());
    executor_ = cuda(stream_.get(), executor.device()).with_memory(executor.memory());
  }
}

Worker::~Worker() {
  if (stream_ == nullptr) return;
  try {
    executor_.synchronize();
  } catch (const std::exception&) {
    return;  // The device is lost, and the work with it.
  }
}

template <class F>
void Worker::for_each_part(const AnyView& array, F f) {
  const Index bytes = std::min(kBufferBytes, byte_count(array));
  if (bytes > buffer_bytes_) buffer_ = locked_block(executor_, bytes);
  buffer_bytes_ = std::max(bytes, buffer_bytes_);
  const int size = size_of(array.type);
  for_each_block(array.shape, row_major_piece(array.shape, bytes / size), [&](const Box& part) {
    f(part, subview(array, part),
      AnyView{buffer_.get(), array.type, part.shape, row_major_strides(part.shape, size)});
  });
}

void Worker::upload(const AnyView& array, const Fill& fill) {
  for_each_part(array, [&](const Box& part, const AnyView& device, const AnyView& host) {
    fill(copier_, part, host);
    copy_bytes(executor_, host.data, device.data, byte_count(host));
    executor_.synchronize();
  });
}

void Worker::download(const AnyView& array, const AnyView& target) {
  for_each_part(array, [&](const Box& part, const AnyView& device, const AnyView& host) {
    copy_bytes(executor_, device.data, host.data, byte_count(host));
    executor_.synchronize();
    copy_elements(copier_, host, subview(target, part));
  });
}

void run_on_workers(const Executor& executor, int workers, Index count,
                    const std::function<Index(Worker&, Index)>& work,
                    const std::function<void(Index)>& report) {
  workers = static_cast<int>(std::min<Index>(workers, count));
  executor.synchronize();
  std::atomic<Index> next = 0;
  std::atomic<Index> done = 0;
  Index reported = 0;
  const auto report_news = [&] {
    if (done > reported) report(reported = done);
  };
  const auto serve = [&](bool reports) {
    try {
      Worker worker(executor, workers == 1);
      for (Index i = next++; i < count; i = next++) {
        done += work(worker, i);
        if (reports) report_news();
      }
    } catch (...) {
      next = count;
      throw;
    }
  };
  const auto help = [&] {
    const DefaultFloatMode mode;
    use_cores_of_process();
    serve(false);
  };
  std::vector<std::future<void>> others;  // Each waits for its thread when it is destroyed.
  for (int i = 1; i < workers; ++i) others.push_back(std::async(std::launch::async, help));
  serve(true);
  for (std::future<void>& other : others) other.get();
  report_news();
}

}  // namespace batten::detail
