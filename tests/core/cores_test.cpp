// How many threads a call takes by default, and where they run.
#include "src/core/cores.hpp"

#include <sched.h>
#include <unistd.h>

#include <atomic>
#include <cstdlib>
#include <fstream>
#include <initializer_list>
#include <string>
#include <thread>
#include <utility>

#include <batten/core/detail/parallel.hpp>

#include "tests/support/backend.hpp"

namespace batten::testing {
namespace {

namespace fs = std::filesystem;
using Texts = std::initializer_list<std::pair<const char*, const char*>>;

/// The variables are read once, and the pool's threads start once, so each case needs a process.
template <class Check>
void expect_in_a_new_process(Texts variables, Check check) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const auto run = [&] {
    unsetenv("BATTEN_NUM_THREADS");
    unsetenv("OMP_NUM_THREADS");
    for (const auto& [name, value] : variables) setenv(name, value, 1);
    _exit(check() ? 0 : 1);
  };
  EXPECT_EXIT(run(), ::testing::ExitedWithCode(0), "");
}

int cores_of_this_thread() {
  cpu_set_t cores;
  EXPECT_EQ(sched_getaffinity(0, sizeof(cores), &cores), 0);
  return CPU_COUNT(&cores);
}

int usable_cores() {
  return std::min(cores_of_this_thread(),
                  detail::cores_in_quota("/").value_or(detail::kMaxThreads));
}

TEST(DefaultThreads, FollowTheVariables) {
  expect_in_a_new_process({{"OMP_NUM_THREADS", "5"}}, [] { return cpu().threads() == 5; });
  expect_in_a_new_process({{"OMP_NUM_THREADS", " 3,2"}}, [] { return cpu().threads() == 3; });
  expect_in_a_new_process({{"OMP_NUM_THREADS", "1"}, {"BATTEN_NUM_THREADS", "7"}},
                          [] { return cpu().threads() == 7 && cpu(2).threads() == 2; });
  expect_in_a_new_process({{"OMP_NUM_THREADS", "many"}, {"BATTEN_NUM_THREADS", ""}},
                          [] { return cpu().threads() == usable_cores(); });
  expect_in_a_new_process({{"BATTEN_NUM_THREADS", "2.5"}}, [] {
    return static_cast<bool>(throws([] { return cpu(); }, "BATTEN_NUM_THREADS is '2.5'"));
  });
}

bool a_pinned_caller_has_every_core() {
  const int cores = cores_of_this_thread();
  const int threads = usable_cores();
  bool is_right = false;
  std::thread([&] {
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    sched_setaffinity(0, sizeof(one), &one);
    const auto caller = std::this_thread::get_id();
    std::atomic<int> workers_cores = 0;
    detail::parallel_for(2, 2, 1, [&](Index /*begin*/, Index /*end*/) {
      if (std::this_thread::get_id() != caller) workers_cores = cores_of_this_thread();
      while (workers_cores == 0) std::this_thread::yield();
    });
    is_right = cpu().threads() == threads && workers_cores == cores && cores_of_this_thread() == 1;
  }).join();
  return is_right;
}

TEST(DefaultThreads, AreTheProcesssAndNotAPinnedCallers) {
  if (cores_of_this_thread() < 2) GTEST_SKIP() << "the process has one core";
  expect_in_a_new_process({}, a_pinned_caller_has_every_core);
}

std::optional<int> quota_with(Texts files) {
  const fs::path root =
      fs::path(::testing::TempDir()) / ("batten_cgroup_" + std::to_string(getpid()));
  for (const auto& [name, text] : files) {
    fs::create_directories((root / name).parent_path());
    std::ofstream(root / name) << text << '\n';
  }
  const std::optional<int> cores = detail::cores_in_quota(root);
  fs::remove_all(root);
  return cores;
}

TEST(CpuQuota, IsTheTightestOfAGroupAndItsParents) {
  EXPECT_EQ(quota_with({{"proc/self/cgroup", "0::/pods/a/b"},
                        {"sys/fs/cgroup/pods/cpu.max", "800000 100000"},
                        {"sys/fs/cgroup/pods/a/cpu.max", "250000 100000"},
                        {"sys/fs/cgroup/pods/a/b/cpu.max", "max 100000"}}),
            3);
  EXPECT_EQ(quota_with({{"proc/self/cgroup", "0::/"}, {"sys/fs/cgroup/cpu.max", "5000 100000"}}),
            1);
}

TEST(CpuQuota, IsFoundInAContainerOfVersion1) {
  EXPECT_EQ(quota_with({{"proc/self/cgroup", "5:cpuset:/docker/x\n4:cpu,cpuacct:/docker/x"},
                        {"sys/fs/cgroup/cpu/cpu.cfs_quota_us", "400000"},
                        {"sys/fs/cgroup/cpu/cpu.cfs_period_us", "100000"}}),
            4);
}

TEST(CpuQuota, MayBeAbsent) {
  EXPECT_EQ(quota_with({}), std::nullopt);
  EXPECT_EQ(quota_with({{"proc/self/cgroup", "4:cpu:/"},
                        {"sys/fs/cgroup/cpu/cpu.cfs_quota_us", "-1"},
                        {"sys/fs/cgroup/cpu/cpu.cfs_period_us", "100000"}}),
            std::nullopt);
}

}  // namespace
}  // namespace batten::testing
