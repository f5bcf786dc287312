// How much of the machine the process has been given.
#pragma once

#include <filesystem>
#include <optional>

namespace batten::detail {

inline constexpr int kMaxThreads = 4096;

/// BATTEN_NUM_THREADS, or else OMP_NUM_THREADS, or else the process's cores within its quota. The
/// variables and the quota are read once. Throws InvalidArgument if the first is no count.
[[nodiscard]] int default_threads();

/// The tightest CPU quota of the process's control groups and their parents, rounded up to whole
/// cores. `root` is the root of the file system.
[[nodiscard]] std::optional<int> cores_in_quota(const std::filesystem::path& root);

/// Lets the calling thread run on all the process's cores. A new thread starts with its creator's,
/// which may be pinned to one.
void use_cores_of_process();

}  // namespace batten::detail
