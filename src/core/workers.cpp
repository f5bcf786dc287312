#include "src/core/workers.hpp"

#include <algorithm>
#include <atomic>
#include <exception>
#include <future>
#include <optional>
#include <utility>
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
constexpr Index kHalfBufferBytes = Index{8} << 20;

/// Both views, with their axes reordered so that the first view's strides descend.
std::pair<AnyView, AnyView> slowest_first(const AnyView& dense, const AnyView& other) {
  const Axes nesting = fastest_first(dense);
  const auto reordered = [&](const AnyView& view) {
    AnyView result = view;
    for (int i = 0; i < view.rank(); ++i) {
      result.shape[view.rank() - 1 - i] = view.shape[nesting[i]];
      result.strides[view.rank() - 1 - i] = view.strides[nesting[i]];
    }
    return result;
  };
  return {reordered(dense), reordered(other)};
}

/// Whether the bus can reach a host array with no buffer between.
bool is_dense_and_locked([[maybe_unused]] const AnyView& on_host) {
  if constexpr (kHasCuda) return is_dense(on_host) && !gpu::is_pageable(on_host.data);
  return false;
}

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
  const Index half = std::min(kHalfBufferBytes, byte_count(array));
  if (2 * half > buffer_bytes_) buffer_ = locked_block(executor_, 2 * half);
  buffer_bytes_ = std::max(2 * half, buffer_bytes_);
  const int size = size_of(array.type);
  Index start = 0;
  for_each_block(array.shape, row_major_piece(array.shape, half / size), [&](const Box& part) {
    f(part, subview(array, part),
      AnyView{buffer_.get() + start, array.type, part.shape, row_major_strides(part.shape, size)});
    start = half - start;
  });
}

void Worker::upload(const AnyView& array, const Fill& fill) {
  for_each_part(array, [&](const Box& part, const AnyView& device, const AnyView& host) {
    fill(copier_, part, host);
    executor_.synchronize();  // That frees the other half for the next part.
    copy_bytes(executor_, host.data, device.data, byte_count(host));
  });
  executor_.synchronize();
}

void Worker::upload(const AnyView& array, const AnyView& source) {
  const auto views = slowest_first(array, source);
  if (is_dense_and_locked(views.second)) {
    copy_bytes(executor_, source.data, array.data, byte_count(array));
    return executor_.synchronize();
  }
  upload(views.first, [&](const Executor& copier, const Box& part, const AnyView& target) {
    copy_elements(copier, subview(views.second, part), target);
  });
}

void Worker::download(const AnyView& array, const AnyView& target) {
  const auto views = slowest_first(array, target);
  if (is_dense_and_locked(views.second)) {
    copy_bytes(executor_, array.data, target.data, byte_count(array));
    return executor_.synchronize();
  }
  std::optional<std::pair<AnyView, AnyView>> under_way;  // In the buffer, and in the target.
  const auto unload = [&](const std::pair<AnyView, AnyView>& part) {
    copy_elements(copier_, part.first, part.second);
  };
  for_each_part(views.first, [&](const Box& part, const AnyView& device, const AnyView& host) {
    if (under_way) executor_.synchronize();
    copy_bytes(executor_, device.data, host.data, byte_count(host));
    if (under_way) unload(*under_way);
    under_way = {host, subview(views.second, part)};
  });
  executor_.synchronize();
  if (under_way) unload(*under_way);
}

DeviceTwin::DeviceTwin(const Executor& executor, const Shape& shape, const AnyView& like)
    : storage_(executor, shape, like.type), view_(storage_.view()) {
  view_.strides = dense_strides(shape, fastest_first(like), like.type);
}

const AnyView& ArrivingInput::view_below(Worker& worker, const Shape& ends) {
  if (arrived_ >= ends[axis_]) return copy_.view();
  const std::scoped_lock lock(mutex_);
  if (const Index count = ends[axis_] - arrived_; count > 0) {
    worker.upload(slice_of(copy_.view(), axis_, arrived_, count),
                  slice_of(source_, axis_, arrived_, count));
    arrived_ += count;
  }
  return copy_.view();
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
