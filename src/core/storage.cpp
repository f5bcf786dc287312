#include <batten/core/detail/message.hpp>
#include <batten/core/detail/storage.hpp>

#include "src/core/lifetimes.hpp"

namespace batten::detail {
namespace {

/// A request of this size is worth a look for memory that dropped objects still hold.
constexpr std::size_t kLargeBytes = std::size_t{16} << 20U;

}  // namespace

Storage::Storage(const Executor& executor, const Shape& shape, ElementType type)
    : view_{nullptr, type, shape, row_major_strides(shape, size_of(type)), executor.space()} {
  const auto bytes = static_cast<std::size_t>(element_count(shape) * size_of(type));
  if (bytes == 0) return;
  if (bytes >= kLargeBytes) reclaim(executor);
  view_.data = static_cast<std::byte*>(executor.memory()->allocate(bytes, executor.stream()));
  if (view_.data == nullptr) {
    throw OutOfMemory(message("the memory resource gave nothing for ", bytes, " bytes"));
  }
  memory_ = {view_.data, Release{executor.memory(), bytes, executor.stream()}};
}

}  // namespace batten::detail
