#pragma once

#include <exception>

#include "kernels/core/runtime.hpp"

namespace batten::detail::gpu {

/// A deleter that calls destroy(handle), which returns CUDA's status, with that device current.
template <class Destroy>
auto destroyer(int device, Destroy destroy) {
  return [=](auto handle) noexcept {
    try {
      const HostCallScope scope(device);
      check(destroy(handle), "destroying");
    } catch (const std::exception&) {
      return;  // The device is lost or CUDA has shut down, and the handle went with it.
    }
  };
}

}  // namespace batten::detail::gpu
