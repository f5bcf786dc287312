// The thread pool. OpenMP's hangs in the child of a fork(), so batten keeps its own.
#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <exception>
#include <list>
#include <mutex>
#include <system_error>
#include <thread>

#include <batten/core/detail/parallel.hpp>
#include <batten/core/detail/portable.hpp>

#include "src/core/cores.hpp"
#include "src/core/float_mode.hpp"
#include "src/core/heartbeat.hpp"
#include "src/core/per_process.hpp"

namespace batten::detail {
namespace {

/// Enough pieces to even out the load, and few enough that taking one costs nothing.
constexpr Index kPiecesPerThread = 16;

/// Under a heartbeat, which waits for the end of a piece, there are many more.
constexpr Index kWatchedPiecesPerThread = 2048;

struct Loop {
  const std::function<void(Index, Index)>* body;
  Index count;
  Index piece;
  int helpers_wanted;       // Guarded by the pool's mutex.
  int helpers_working = 0;  // Likewise.
  std::atomic<Index> next = 0;
  std::atomic<bool> failed = false;
  std::exception_ptr error = nullptr;

  /// Only the thread that started the loop passes its heartbeat.
  void work(Heartbeat* heartbeat = nullptr) noexcept {
    try {
      for (Index begin = next.fetch_add(piece); begin < count && !failed;
           begin = next.fetch_add(piece)) {
        (*body)(begin, std::min(begin + piece, count));
        if (heartbeat != nullptr) heartbeat->beat();
      }
    } catch (...) {
      if (!failed.exchange(true)) error = std::current_exception();
    }
  }
};

class ThreadPool {
 public:
  /// The caller works too, so a loop ends even if every worker is busy with another.
  void run(Loop& loop, Heartbeat* heartbeat) {
    std::unique_lock lock(mutex_);
    grow(loop.helpers_wanted);
    if (loop.helpers_wanted > 0) open_.push_back(&loop);
    for (int i = 0; i < loop.helpers_wanted; ++i) work_arrived_.notify_one();
    lock.unlock();
    loop.work(heartbeat);
    lock.lock();
    open_.remove(&loop);
    helper_left_.wait(lock, [&] { return loop.helpers_working == 0; });
  }

 private:
  void grow(int workers) {
    try {
      for (; workers_ < workers; ++workers_) std::thread(&ThreadPool::serve, this).detach();
    } catch (const std::system_error&) {
      return;  // The system allows no more threads, and fewer give the same result.
    }
  }

  [[noreturn]] void serve() {
    const DefaultFloatMode mode;
    use_cores_of_process();
    std::unique_lock lock(mutex_);
    while (true) {
      work_arrived_.wait(lock, [&] { return !open_.empty(); });
      Loop& loop = *open_.front();
      if (--loop.helpers_wanted == 0) open_.pop_front();
      ++loop.helpers_working;
      lock.unlock();
      loop.work();
      lock.lock();
      if (--loop.helpers_working == 0) helper_left_.notify_all();
    }
  }

  std::mutex mutex_;
  std::condition_variable work_arrived_;
  std::condition_variable helper_left_;
  std::list<Loop*> open_;
  int workers_ = 0;
};

}  // namespace

void parallel_for(int threads, Index count, Index grain,
                  const std::function<void(Index, Index)>& body) {
  if (count <= 0) return;
  const Index grains = ceil_div(count, grain);
  Heartbeat* const heartbeat = Heartbeat::current();
  if (heartbeat == nullptr && (threads <= 1 || grains == 1)) return body(0, count);
  const Index pieces =
      threads * (heartbeat != nullptr ? kWatchedPiecesPerThread : kPiecesPerThread);
  Loop loop{.body = &body,
            .count = count,
            .piece = grain * ceil_div(grains, pieces),
            .helpers_wanted = static_cast<int>(std::min<Index>(threads, grains)) - 1};
  per_process<ThreadPool>().run(loop, heartbeat);
  if (loop.error) std::rethrow_exception(loop.error);
}

int useful_threads(int threads, Index count, Index grain) {
  return static_cast<int>(std::clamp<Index>(ceil_div(count, grain), 1, threads));
}

void parallel_for_workers(int threads, Index count, Index grain,
                          const std::function<void(int, Index, Index)>& body) {
  if (count <= 0) return;
  const int workers = useful_threads(threads, count, grain);
  if (workers == 1) return body(0, 0, count);
  const Index piece = grain * ceil_div(ceil_div(count, grain), workers * kPiecesPerThread);
  std::atomic<Index> next = 0;
  parallel_for(workers, workers, 1, [&](Index worker, Index /*end*/) {
    for (Index begin = next.fetch_add(piece); begin < count; begin = next.fetch_add(piece))
      body(static_cast<int>(worker), begin, std::min(begin + piece, count));
  });
}

}  // namespace batten::detail
