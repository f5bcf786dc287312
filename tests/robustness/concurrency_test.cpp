// Calls from several threads at once give the bits that they give alone.
#include <algorithm>
#include <functional>
#include <future>
#include <latch>
#include <vector>

#include "src/core/workers.hpp"
#include "tests/support/backend.hpp"
#include "tests/support/every_call.hpp"

namespace batten::testing {
namespace {

constexpr int kThreads = 3;

/// Calls work(thread) on each, from one moment on, and passes on any exception.
void run_together(const std::function<void(int)>& work) {
  std::latch start(kThreads);
  std::vector<std::future<void>> threads;
  threads.reserve(kThreads);
  for (int thread = 0; thread < kThreads; ++thread) {
    threads.push_back(std::async(std::launch::async, [&, thread] {
      start.arrive_and_wait();
      work(thread);
    }));
  }
  for (std::future<void>& thread : threads) thread.get();
}

class ConcurrentCalls : public BackendTest {
 protected:
  /// Large enough that calls share the CPU's pool of threads, or that their kernels overlap.
  [[nodiscard]] Index size() const { return is_emulated() ? 1 : 5; }

  [[nodiscard]] int rounds() const {
    return std::max(1, sweep_length(executor().is_cuda() && !is_emulated() ? 10 : 1));
  }

  /// An object keeps its executor's stream, so this one is cudaStreamPerThread.
  [[nodiscard]] Executor with_a_stream_for_each_thread() const {
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    return executor().is_cuda() ? cuda(reinterpret_cast<Stream>(2)) : executor();
  }
};

/// Each thread starts elsewhere in the table, so that different operations meet.
TEST_P(ConcurrentCalls, OnSeparateObjectsAndStreams) {
  const std::vector<Operation>& operations = every_operation();
  const Inputs inputs(executor(), size());
  const std::vector<Outputs::Bytes> alone = every_result(executor(), inputs);
  run_together([&](int thread) {
    const detail::Worker worker(executor(), /*is_alone=*/false);
    const Executor& own = worker.executor();
    for (std::size_t step = 0; step < rounds() * operations.size(); ++step) {
      const std::size_t i = (step + thread * operations.size() / kThreads) % operations.size();
      EXPECT_TRUE(result_of(operations[i].prepare(own, inputs), own, own) == alone[i])
          << operations[i].name;
    }
  });
}

/// Threads that run the same operation take the same locks and tables. Plans alone are not shared.
TEST_P(ConcurrentCalls, OnSharedObjects) {
  const Executor shared = with_a_stream_for_each_thread();
  const Inputs inputs(shared, size());
  for (const Operation& operation : every_operation()) {
    const auto alone = result_of(operation.prepare(shared, inputs), shared, shared);
    const Call common = operation.prepare(shared, inputs);
    shared.synchronize();
    run_together([&](int /*thread*/) {
      const bool is_plan = operation.kind == Operation::Kind::plan;
      const Call call = is_plan ? operation.prepare(shared, inputs) : common;
      for (int round = 0; round < rounds(); ++round) {
        EXPECT_TRUE(result_of(call, shared, shared) == alone) << operation.name;
      }
    });
  }
}

BATTEN_ON_EVERY_BACKEND(ConcurrentCalls);

}  // namespace
}  // namespace batten::testing
