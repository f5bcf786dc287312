#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <mutex>
#include <utility>

#include <batten/core.hpp>

namespace batten::testing {

/// Counts what passes through to another resource, and can fail one request.
class CountingMemory final : public MemoryResource {
 public:
  explicit CountingMemory(std::shared_ptr<MemoryResource> upstream)
      : upstream_(std::move(upstream)) {}

  void* allocate(std::size_t bytes, Stream stream) override {
    const std::scoped_lock lock(mutex_);
    if (requests++ == failing_request) throw OutOfMemory("the test refused this request");
    void* const memory = upstream_->allocate(bytes, stream);
    held += bytes;
    peak = std::max(peak, held);
    return memory;
  }

  void deallocate(void* memory, std::size_t bytes, Stream stream) noexcept override {
    const std::scoped_lock lock(mutex_);
    held -= bytes;
    upstream_->deallocate(memory, bytes, stream);
  }

  int requests = 0;
  int failing_request = -1;
  std::size_t held = 0;
  std::size_t peak = 0;

 private:
  std::mutex mutex_;
  std::shared_ptr<MemoryResource> upstream_;
};

}  // namespace batten::testing
