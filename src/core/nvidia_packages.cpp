#include <mutex>
#include <utility>

#include <batten/core/detail/nvidia_packages.hpp>

#include "src/core/per_process.hpp"

namespace batten::detail {
namespace {

struct Packages {
  std::mutex mutex;
  std::vector<std::string> folders;
};

}  // namespace

void set_nvidia_packages(std::vector<std::string> folders) {
  auto& packages = per_process<Packages>();
  const std::scoped_lock lock(packages.mutex);
  packages.folders = std::move(folders);
}

std::vector<std::string> nvidia_packages() {
  auto& packages = per_process<Packages>();
  const std::scoped_lock lock(packages.mutex);
  return packages.folders;
}

}  // namespace batten::detail
