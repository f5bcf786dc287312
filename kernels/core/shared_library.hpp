#pragma once

#include <dlfcn.h>

#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <batten/core/detail/message.hpp>

namespace batten::detail::gpu {

/// Where a library of the toolkit, such as "cufft", may be: in NVIDIA's pip packages, for CUDA 13
/// and for 12, and then in the toolkit that built batten.
[[nodiscard]] std::vector<std::string> toolkit_folders(std::string_view library);

/// One of NVIDIA's libraries, loaded while the program runs and never unloaded.
class SharedLibrary {
 public:
  /// Tries the loader's own path, and then each folder. Throws BackendUnavailable with the
  /// loader's reason for each failure.
  explicit SharedLibrary(std::string name, std::span<const std::string> folders = {})
      : name_(std::move(name)) {
    std::string reasons;
    const auto opens = [&](const std::string& path) {
      handle_ = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
      if (handle_ == nullptr) reasons += message("\n  ", dlerror());
      return handle_ != nullptr;
    };
    if (opens(name_)) return;
    for (const std::string& folder : folders) {
      if (opens(folder + "/" + name_)) return;
    }
    throw BackendUnavailable(message(
        "could not load ", name_, "; install it, or add its folder to LD_LIBRARY_PATH:", reasons));
  }

  /// Null if this version of the library has no such function.
  template <class Function>
  [[nodiscard]] Function* find_optional(const char* symbol) const {
    return reinterpret_cast<Function*>(dlsym(handle_, symbol));
  }

  template <class Function>
  [[nodiscard]] Function* find(const char* symbol) const {
    auto* const function = find_optional<Function>(symbol);
    if (function == nullptr) throw BackendUnavailable(message(name_, " lacks ", symbol));
    return function;
  }

 private:
  std::string name_;
  void* handle_ = nullptr;
};

}  // namespace batten::detail::gpu

/// The function of a SharedLibrary that its header declares under that name.
#define BATTEN_FIND(library, name) (library).find<decltype(name)>(#name)
