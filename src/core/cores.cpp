#include "src/core/cores.hpp"

#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cmath>
#include <cstdlib>
#include <fstream>
#include <sstream>
#include <string>
#include <thread>

#include <batten/core/detail/message.hpp>

#include "src/core/per_process.hpp"

namespace batten::detail {
namespace {

namespace fs = std::filesystem;

/// Those of the main thread, which is what taskset reads and sets.
std::optional<cpu_set_t> cores_of_process() {
  cpu_set_t cores;
  if (sched_getaffinity(getpid(), sizeof(cores), &cores) != 0) return std::nullopt;
  return cores;
}

/// The count in a variable, or in OpenMP's lists the first. It is 0 if the variable is empty or not
/// set, and -1 if it holds no count.
int count_in(const char* text) {
  if (text == nullptr || *text == '\0') return 0;
  std::istringstream stream(text);
  int count = 0;
  char next = ',';
  if (!(stream >> count) || (stream >> next && next != ',')) return -1;
  return count >= 0 && count <= kMaxThreads ? count : -1;
}

int threads_in_environment() {
  const char* const own = std::getenv("BATTEN_NUM_THREADS");
  const int count = count_in(own);
  if (count < 0) {
    throw InvalidArgument(
        message("BATTEN_NUM_THREADS is '", own, "', but must be a count from 0 to ", kMaxThreads));
  }
  return count > 0 ? count : std::max(0, count_in(std::getenv("OMP_NUM_THREADS")));
}

/// The quota of one group, in cores. Version 2 has "QUOTA PERIOD" or "max PERIOD" in one file, and
/// version 1 has a file for each, with -1 for no quota.
std::optional<double> quota_of(const fs::path& group) {
  double quota = 0;
  double period = 0;
  if (!(std::ifstream(group / "cpu.max") >> quota >> period)) {
    std::ifstream(group / "cpu.cfs_quota_us") >> quota;
    std::ifstream(group / "cpu.cfs_period_us") >> period;
  }
  if (quota > 0 && period > 0) return quota / period;
  return std::nullopt;
}

/// The child of a fork() reads them again.
class Limits {
 public:
  [[nodiscard]] int threads() {
    if (!is_read_) {
      asked_ = threads_in_environment();
      quota_ = cores_in_quota("/").value_or(kMaxThreads);
      is_read_ = true;
    }
    if (asked_ > 0) return asked_;
    const std::optional<cpu_set_t> cores = cores_of_process();
    const int count =
        cores ? CPU_COUNT(&*cores) : static_cast<int>(std::thread::hardware_concurrency());
    return std::clamp<int>(count, 1, quota_);
  }

 private:
  std::atomic<bool> is_read_ = false;
  std::atomic<int> asked_ = 0;
  std::atomic<int> quota_ = 0;
};

}  // namespace

int default_threads() { return per_process<Limits>().threads(); }

std::optional<int> cores_in_quota(const fs::path& root) {
  std::optional<int> least;
  std::ifstream groups(root / "proc/self/cgroup");
  // A line is "ID:CONTROLLERS:PATH". Version 2 has no controllers, and version 1 a folder for each
  // set of them. A container may see only the top of its path, so every level is tried.
  std::string id;
  std::string controllers;
  std::string path;
  while (std::getline(groups, id, ':') && std::getline(groups, controllers, ':') &&
         std::getline(groups, path)) {
    if (!controllers.empty() && ("," + controllers + ",").find(",cpu,") == std::string::npos)
      continue;
    fs::path group = root / "sys/fs/cgroup" / (controllers.empty() ? "" : "cpu");
    for (const fs::path& level : fs::path(path)) {
      group /= level.relative_path();
      if (const std::optional<double> quota = quota_of(group)) {
        const auto cores = static_cast<int>(std::min<double>(std::ceil(*quota), kMaxThreads));
        least = std::min(cores, least.value_or(cores));
      }
    }
  }
  return least;
}

void use_cores_of_process() {
  if (const std::optional<cpu_set_t> cores = cores_of_process())
    sched_setaffinity(0, sizeof(*cores), &*cores);
}

}  // namespace batten::detail
