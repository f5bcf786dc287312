#pragma once

#include <cstddef>
#include <memory>

#include <batten/core/detail/any_view.hpp>
#include <batten/core/executor.hpp>

namespace batten::detail {

/// False if BATTEN_NO_POOL is set. Each block then comes from the system with its exact size, so
/// that memory checkers see its ends.
[[nodiscard]] bool pooling_enabled();

/// An uninitialised dense row-major array from an executor's memory, freed in stream order.
class Storage {
 public:
  Storage() = default;
  Storage(const Executor& executor, const Shape& shape, ElementType type);

  /// Null once the storage has been moved from.
  [[nodiscard]] std::byte* data() const { return memory_.get(); }
  [[nodiscard]] const AnyView& view() const { return view_; }

 private:
  struct Release {
    std::shared_ptr<MemoryResource> resource;
    std::size_t bytes;
    Stream stream;

    void operator()(std::byte* memory) const { resource->deallocate(memory, bytes, stream); }
  };

  std::unique_ptr<std::byte, Release> memory_;
  AnyView view_{.shape = {0}, .strides = {0}};
};

/// batten::copy, with the types erased.
void copy(const Executor& executor, const AnyView& input, const AnyView& output);

}  // namespace batten::detail
