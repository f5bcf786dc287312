// The launcher is only worth having if it catches the faults that it is there for.
#include <gtest/gtest.h>

#include <vector>

#include "kernels/core/shared.cuh"

namespace batten::detail::gpu {
namespace {

constexpr int kThreads = 64;
constexpr Launch kTwoBlocks{2, kThreads, kThreads * sizeof(int)};
constexpr SharedArray<int> kShared{0, kThreads};

template <bool Barrier>
void reverse_kernel(int* out) {
  kShared[thread_index()] = thread_index();
  if (Barrier) sync_block();
  out[block_index() * kThreads + thread_index()] = kShared[kThreads - 1 - thread_index()];
}

std::vector<int> run(void (*kernel)(int*), int size = 2 * kThreads) {
  std::vector<int> out(size);
  launch(cuda(), kernel, kTwoBlocks, out.data());
  return out;
}

TEST(HostLauncher, AMissingBarrierChangesTheResult) {
  std::vector<int> want(std::size_t{2} * kThreads);
  for (int i = 0; i < 2 * kThreads; ++i) want[i] = kThreads - 1 - i % kThreads;
  EXPECT_EQ(run(reverse_kernel<true>), want);
  EXPECT_NE(run(reverse_kernel<false>), want);
}

TEST(HostLauncher, ShufflesAndVotesReachEveryThread) {
  const auto kernel = [](int* out) {
    const int least = block_min(100 - thread_index(), SharedArray<int>{0, 2});
    const int votes =
        (sync_block_any(thread_index() == 5) ? 1 : 0) + (sync_block_any(false) ? 2 : 0);
    out[block_index() * kThreads + thread_index()] = 10 * least + votes;
  };
  EXPECT_EQ(run(kernel), std::vector<int>(std::size_t{2} * kThreads, 371));
}

TEST(HostLauncherDeathTest, FaultsAreFatal) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  EXPECT_DEATH(run(reverse_kernel<true>, 2 * kThreads - 1), "heap-buffer-overflow");
  EXPECT_DEATH(run([](int*) { kShared[thread_index() + 1] = 0; }), "invariant");
  EXPECT_DEATH(run([](int*) { shared_memory()[kTwoBlocks.shared_bytes] = {}; }),
               "heap-buffer-overflow");
  EXPECT_DEATH(run([](int*) {
                 if (thread_index() > 0) sync_block();
               }),
               "only some threads");
  EXPECT_DEATH(run([](int* out) { *out = 1 << thread_index(); }), "runtime error");
}

}  // namespace
}  // namespace batten::detail::gpu
