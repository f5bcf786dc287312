// Where NVIDIA's pip packages are, which hold libraries that batten loads on first use.
#pragma once

#include <string>
#include <vector>

namespace batten::detail {

/// `folders` are those of Python's namespace package `nvidia`.
void set_nvidia_packages(std::vector<std::string> folders);

[[nodiscard]] std::vector<std::string> nvidia_packages();

}  // namespace batten::detail
