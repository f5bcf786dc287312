#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <type_traits>
#include <utility>

#include <batten/core/detail/lifetimes.hpp>
#include <batten/core/detail/storage.hpp>
#include <batten/core/detail/uploads.hpp>

namespace batten::detail {

/// Copies on the executor's stream, between its memory and itself or the host's. A copy from or to
/// the host may wait, and must not be captured: upload_bytes is the one that may.
void copy_bytes(const Executor& executor, const void* from, void* to, std::size_t bytes);

/// One item from the executor's memory. Waits.
template <class T>
[[nodiscard]] T fetch(const Executor& executor, const T* item) {
  refuse_capture(executor, "a call that waits for a result from the GPU");
  T value{};
  copy_bytes(executor, item, &value, sizeof(T));
  executor.synchronize();
  return value;
}

/// Uninitialised items in an executor's memory, freed in stream order.
template <class T>
class Buffer {
  static_assert(std::is_trivially_copyable_v<T>);

 public:
  Buffer() = default;
  Buffer(const Executor& executor, Index size)
      : storage_(executor, {size * Index{sizeof(T)}}, ElementType::uint8), size_(size) {}

  /// A copy of items on the host. It does not wait.
  [[nodiscard]] static Buffer uploaded(const Executor& executor, std::span<const T> items) {
    Buffer buffer(executor, std::ssize(items));
    upload_bytes(executor, items.data(), buffer.data(), items.size_bytes());
    return buffer;
  }

  [[nodiscard]] static Buffer holding(const Executor& executor, const T& value) {
    return uploaded(executor, {&value, 1});
  }

  [[nodiscard]] T* data() const { return reinterpret_cast<T*>(storage_.data()); }
  [[nodiscard]] Index size() const { return size_; }

  /// Changes the size. The items that fit are kept, at a new address.
  void resize(const Executor& executor, Index size) {
    Buffer resized(executor, size);
    copy_bytes(executor, data(), resized.data(), std::min(size, size_) * sizeof(T));
    *this = std::move(resized);
  }

 private:
  Storage storage_;
  Index size_ = 0;
};

}  // namespace batten::detail
