#pragma once

#include <algorithm>
#include <cstddef>
#include <type_traits>
#include <utility>

#include <batten/core/detail/storage.hpp>

namespace batten::detail {

/// Copies on the executor's stream, between its memory and itself or the host's. It does not wait,
/// but is done with a source in pageable host memory when it returns.
void copy_bytes(const Executor& executor, const void* from, void* to, std::size_t bytes);

/// One item from the executor's memory. Waits.
template <class T>
[[nodiscard]] T fetch(const Executor& executor, const T* item) {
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

  [[nodiscard]] static Buffer holding(const Executor& executor, const T& value) {
    Buffer one(executor, 1);
    copy_bytes(executor, &value, one.data(), sizeof(T));
    return one;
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
