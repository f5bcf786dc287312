#include "kernels/core/shared_library.hpp"

#include <cuda_runtime_api.h>

#include <string>
#include <string_view>
#include <vector>

#include <batten/core/detail/message.hpp>
#include <batten/core/detail/nvidia_packages.hpp>

namespace batten::detail::gpu {

std::vector<std::string> toolkit_folders(std::string_view library) {
  std::vector<std::string> folders;
  for (const std::string& package : nvidia_packages()) {
    folders.push_back(message(package, "/cu", CUDART_VERSION / 1000, "/lib"));
    folders.push_back(message(package, "/", library, "/lib"));
  }
  folders.emplace_back(BATTEN_CUDA_LIBRARY_DIR);
  return folders;
}

}  // namespace batten::detail::gpu
