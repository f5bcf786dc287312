#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <stdexcept>
#include <thread>
#include <vector>

#include <batten/core/detail/parallel.hpp>

#include "tests/support/backend.hpp"

namespace batten::testing {
namespace {

using detail::parallel_for;

bool visits_each_index_once(int threads, Index count, Index grain) {
  std::vector<std::atomic<int>> visits(count);
  parallel_for(threads, count, grain, [&](Index begin, Index end) {
    for (Index i = begin; i < end; ++i) ++visits[i];
  });
  return std::ranges::all_of(visits, [](const auto& visit) { return visit == 1; });
}

/// Each of two pieces waits for the other, so it ends only if two threads really run.
bool runs_two_threads_at_once() {
  std::atomic<int> arrived = 0;
  std::atomic<int> met = 0;
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(20);
  parallel_for(2, 2, 1, [&](Index, Index) {
    ++arrived;
    while (arrived < 2 && std::chrono::steady_clock::now() < deadline) std::this_thread::yield();
    met += arrived == 2 ? 1 : 0;
  });
  return met == 2;
}

TEST(ParallelFor, GivesEachWorkerToOneCallAtATime) {
  for (const Index count : {0, 1, 7, 5000}) {
    std::vector<std::atomic<int>> users(detail::useful_threads(5, count, 3));
    std::vector<std::atomic<int>> visits(count);
    detail::parallel_for_workers(5, count, 3, [&](int worker, Index begin, Index end) {
      EXPECT_EQ(++users.at(worker), 1);
      for (Index i = begin; i < end; ++i) ++visits[i];
      std::this_thread::yield();
      --users.at(worker);
    });
    EXPECT_EQ(std::ranges::count(visits, 1, [](const auto& visit) { return visit.load(); }), count);
  }
}

TEST(ParallelFor, VisitsEachIndexOnce) {
  for (const int threads : {1, 2, 9}) {
    for (const Index count : {0, 1, 7, 1000})
      EXPECT_TRUE(visits_each_index_once(threads, count, 3));
  }
}

TEST(ParallelFor, MayBeNested) {
  std::atomic<int> right = 0;
  parallel_for(4, 4, 1, [&](Index, Index) { right += visits_each_index_once(4, 100, 1) ? 1 : 0; });
  EXPECT_EQ(right, 4);
}

TEST(ParallelFor, PassesOnAnExceptionAndStillWorks) {
  const auto fail_late = [](Index, Index end) {
    if (end > 50) throw std::range_error("late");
  };
  EXPECT_THROW(parallel_for(4, 100, 1, fail_late), std::range_error);
  EXPECT_TRUE(runs_two_threads_at_once());
}

bool works_before_and_after_fork() {
  if (!runs_two_threads_at_once()) return false;
  const pid_t child = fork();
  if (child == 0)
    _exit(runs_two_threads_at_once() && Array<float>(cpu(), {1 << 20}).data() != nullptr ? 0 : 1);
  int status = -1;
  return waitpid(child, &status, 0) == child && status == 0;
}

/// It runs in a new process, where no other test's worker is still starting. One that is may hold a
/// lock of AddressSanitizer's allocator, which, unlike glibc's, then stays locked in the child.
TEST(ParallelFor, SurvivesFork) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  EXPECT_EXIT(_exit(works_before_and_after_fork() ? 0 : 1), ::testing::ExitedWithCode(0), "");
}

TEST(Executor, DescribesItself) {
  EXPECT_EQ(cpu(3).name(), "CPU, 3 threads");
  EXPECT_GE(cpu().threads(), 1);
  EXPECT_EQ(cpu().space(), MemorySpace::host);
  EXPECT_EQ(best_executor().is_cuda(), cuda_available());
}

TEST(Executor, RefusesWhatItCannotBe) {
  BATTEN_EXPECT_REFUSED(cpu(-1), "threads is -1");
  BATTEN_EXPECT_REFUSED(cpu().with_memory(nullptr), "memory is null");
  if (cuda_available()) {
    BATTEN_EXPECT_REFUSED(cuda(nullptr, 999), "device is 999");
  } else {
    EXPECT_TRUE(throws<BackendUnavailable>([] { return cuda(); }, "CUDA"));
  }
}

}  // namespace
}  // namespace batten::testing
