// Work keeps what it points to in one of three ways. On the default stream it needs nothing, since
// memory is freed in that stream's order. On another it leaves an event. A graph becomes an owner.
#include "src/core/lifetimes.hpp"

#include <atomic>
#include <deque>
#include <exception>
#include <map>
#include <mutex>
#include <utility>
#include <vector>

#include <batten/core/detail/message.hpp>

#include "kernels/core/runtime.hpp"
#include "src/core/backends.hpp"
#include "src/core/per_process.hpp"

namespace batten::detail {

using Object = std::shared_ptr<const void>;

struct Residence {
  int device = -1;
  Object object;
  std::atomic<bool> has_unknown_readers = false;

  std::mutex mutex;             ///< Guards the rest.
  gpu::SharedEvent last_write;  ///< Null once it is known to have happened.
  bool was_written_on_default_stream = false;
  std::vector<gpu::SharedEvent> events_in_graphs;
};

namespace {

/// Passes requests on. Once detached, it frees on the default stream, whichever stream allocated.
class DetachableMemory final : public MemoryResource {
 public:
  explicit DetachableMemory(std::shared_ptr<MemoryResource> upstream)
      : upstream_(std::move(upstream)) {}

  void* allocate(std::size_t bytes, Stream stream) override {
    return upstream_->allocate(bytes, stream);
  }

  void deallocate(void* memory, std::size_t bytes, Stream stream) noexcept override {
    upstream_->deallocate(memory, bytes, is_detached_ ? nullptr : stream);
  }

  void detach() { is_detached_ = true; }

 private:
  std::shared_ptr<MemoryResource> upstream_;
  std::atomic<bool> is_detached_ = false;
};

/// The objects that work on a stream may still be using.
class ObjectsInUse {
 public:
  void add(const Executor& executor, gpu::SharedEvent end, Object object) {
    const std::scoped_lock lock(mutex_);
    queues_[executor.device()][executor.stream()].push_back({std::move(end), std::move(object)});
  }

  void release_finished(int device) {
    std::vector<Entry> finished;  // They are destroyed after the lock's end.
    const std::scoped_lock lock(mutex_);
    auto& queues = queues_[device];
    for (auto& [stream, queue] : queues) {
      for (; !queue.empty() && is_finished(device, queue.front()); queue.pop_front())
        finished.push_back(std::move(queue.front()));
    }
    std::erase_if(queues, [](const auto& named) { return named.second.empty(); });
  }

 private:
  struct Entry {
    gpu::SharedEvent end;
    Object object;
  };

  static bool is_finished([[maybe_unused]] int device, [[maybe_unused]] const Entry& entry) {
    if constexpr (kHasCuda) return gpu::has_happened(device, entry.end);
    return true;
  }

  std::mutex mutex_;

  // By device and stream. A stream may be gone: it only names a queue whose events come in order.
  std::map<int, std::map<Stream, std::deque<Entry>>> queues_;
};

/// The residences that have lost their last reference. Its lock is never held over a CUDA call, so
/// CUDA's own callbacks may take it.
class DroppedResidences {
 public:
  using List = std::vector<std::unique_ptr<Residence>>;

  void add(Residence* residence) {
    const std::scoped_lock lock(mutex_);
    lists_[{residence->device, residence->has_unknown_readers}].emplace_back(residence);
  }

  [[nodiscard]] List take(int device, bool with_unknown_readers) {
    const std::scoped_lock lock(mutex_);
    return std::exchange(lists_[{device, with_unknown_readers}], {});
  }

 private:
  std::mutex mutex_;
  std::map<std::pair<int, bool>, List> lists_;
};

/// Makes the executor's stream wait for the last write to a residence.
[[maybe_unused]] void follow_last_write([[maybe_unused]] const Executor& executor,
                                        [[maybe_unused]] Residence& residence,
                                        [[maybe_unused]] bool captures) {
  if constexpr (kHasCuda) {
    const std::scoped_lock lock(residence.mutex);
    if (residence.last_write == nullptr) return;
    if (residence.was_written_on_default_stream && executor.stream() == nullptr) return;
    if (gpu::has_happened(residence.device, residence.last_write))
      return residence.last_write.reset();
    if (captures) residence.events_in_graphs.push_back(residence.last_write);
    gpu::follow_event(executor, residence.last_write, captures);
  }
}

/// The default stream waits for every blocking stream, and so reaches into the capture of one.
bool would_spoil_capture([[maybe_unused]] const Executor& executor) {
  if constexpr (kHasCuda) {
    if (executor.is_cuda() && executor.stream() == nullptr)
      return !gpu::may_use_default_stream(executor.device());
  }
  return false;
}

/// Makes `later`'s stream wait for what is now on `earlier`'s.
void order([[maybe_unused]] const Executor& earlier, [[maybe_unused]] const Executor& later) {
  if constexpr (kHasCuda) gpu::follow_event(later, gpu::record_event(earlier));
}

}  // namespace

bool is_capturing([[maybe_unused]] const Executor& executor) {
  if constexpr (kHasCuda) {
    if (executor.is_cuda()) return gpu::is_capturing(executor);
  }
  return false;
}

void refuse_capture(const Executor& executor, std::string_view what) {
  require(!is_capturing(executor) && !would_spoil_capture(executor),
          "the stream is capturing a CUDA graph, which cannot hold ", what,
          "; do that before the capture");
}

void keep_until_done([[maybe_unused]] const Executor& executor, [[maybe_unused]] Object object) {
  if constexpr (kHasCuda) {
    if (is_capturing(executor)) return gpu::share_with_graph(executor, std::move(object));
    per_process<ObjectsInUse>().add(executor, gpu::record_event(executor), std::move(object));
  }
}

void reclaim([[maybe_unused]] const Executor& executor) {
  if constexpr (kHasCuda) {
    if (!executor.is_cuda() || is_capturing(executor)) return;
    if (!gpu::may_use_default_stream(executor.device())) return;
    per_process<ObjectsInUse>().release_finished(executor.device());
    // Destroying one object can drop another.
    while (!per_process<DroppedResidences>().take(executor.device(), false).empty()) continue;
  }
}

void reclaim_from_unknown_streams([[maybe_unused]] const Executor& executor) {
  if constexpr (kHasCuda) {
    if (!executor.is_cuda()) return;
    auto dropped = per_process<DroppedResidences>().take(executor.device(), true);
    if (dropped.empty()) return;
    per_process<ObjectsInUse>().add(executor, gpu::record_device_event(executor),
                                    std::make_shared<DroppedResidences::List>(std::move(dropped)));
  }
}

void reclaim_all(const Executor& executor) {
  if (!executor.is_cuda()) return;
  const Executor home = cuda(nullptr, executor.device());
  reclaim_from_unknown_streams(home);
  home.synchronize();
  reclaim(home);
  home.synchronize();
}

SharedResidence make_residence(const Executor& executor,
                               const std::function<Object(const Executor&)>& build) {
  auto made = std::make_unique<Residence>();
  if (!executor.is_cuda()) {
    made->object = build(cpu(executor.threads()));
    return made;
  }
  refuse_capture(executor, "the building of an object that outlives the call");
  reclaim(executor);
  const Executor plain = cuda(executor.stream(), executor.device());
  const auto memory = std::make_shared<DetachableMemory>(plain.memory());
  made->device = executor.device();
  made->object = build(plain.with_memory(memory));
  SharedResidence residence(
      made.release(), [](Residence* dropped) { per_process<DroppedResidences>().add(dropped); });
  memory->detach();
  const Loan building(executor, {residence}, Loan::Access::write);
  return residence;
}

void lend_to_unknown_streams(Residence& residence) { residence.has_unknown_readers = true; }

Loan::Loan(const Executor& executor, std::vector<SharedResidence> residences, Access access)
    : executor_(executor), residences_(std::move(residences)), access_(access) {
  if (!executor.is_cuda() || residences_.empty()) return;
  const bool captures = is_capturing(executor);
  for (const SharedResidence& residence : residences_)
    follow_last_write(executor, *residence, captures);
  if (captures) keep_until_done(executor, std::make_shared<decltype(residences_)>(residences_));
  needs_mark_ = !captures && (access == Access::write || executor.stream() != nullptr);
}

Loan::~Loan() {
  if (!needs_mark_) return;
  try {
    mark_end();
  } catch (const std::exception&) {
    return;  // The device is lost or CUDA has shut down, and no work is left to protect.
  }
}

void Loan::mark_end() {
  if constexpr (kHasCuda) {
    const bool is_default = executor_.stream() == nullptr;
    const gpu::SharedEvent end = gpu::record_event(executor_);
    for (const SharedResidence& residence : residences_) {
      if (access_ == Access::read) break;
      const std::scoped_lock lock(residence->mutex);
      residence->last_write = end;
      residence->was_written_on_default_stream = is_default;
    }
    if (is_default) return;
    per_process<ObjectsInUse>().add(
        executor_, end, std::make_shared<decltype(residences_)>(std::move(residences_)));
    reclaim(executor_);
  }
}

void run_between(const Executor& executor, const std::vector<Stream>& others,
                 const std::function<void()>& work) {
  std::vector<Executor> joined;
  for (Stream stream : others) {
    const Executor other = cuda(stream, executor.device());
    // To a graph, what another stream has made is an input like any other.
    if (is_capturing(executor) && !is_capturing(other)) continue;
    if (executor.stream() == nullptr) refuse_capture(other, "a call on the default stream");
    joined.push_back(other);
  }
  const auto rejoin = [&] {
    for (const Executor& other : joined) order(executor, other);
  };
  for (const Executor& other : joined) order(other, executor);
  try {
    work();
  } catch (const std::exception&) {
    rejoin();
    throw;
  }
  rejoin();
}

}  // namespace batten::detail
