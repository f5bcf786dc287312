#include <algorithm>
#include <bit>
#include <cstring>
#include <map>
#include <mutex>
#include <utility>

#include <batten/core/detail/buffer.hpp>
#include <batten/core/detail/uploads.hpp>

#include "kernels/core/runtime.hpp"
#include "src/core/backends.hpp"
#include "src/core/caches.hpp"
#include "src/core/lifetimes.hpp"

namespace batten::detail {
namespace {

/// CUDA puts a copy of up to this many bytes into the stream itself. A longer one from pageable
/// memory may wait for the stream.
constexpr std::size_t kInlineBytes = std::size_t{64} << 10U;

constexpr std::size_t kPage = 4096;

/// The page-locked blocks that nothing is using. Freeing one waits for the device.
class LockedPool {
 public:
  using Block = std::shared_ptr<std::byte>;

  [[nodiscard]] Block take(int device, std::size_t bytes) {
    const std::scoped_lock lock(mutex_);
    auto node = idle_[device].extract(bytes);
    return node.empty() ? nullptr : std::move(node.mapped());
  }

  void keep(int device, std::size_t bytes, Block block) {
    const std::scoped_lock lock(mutex_);
    idle_[device].emplace(bytes, std::move(block));
  }

  void trim(int device) {
    BySize freed;
    const std::scoped_lock lock(mutex_);
    freed.swap(idle_[device]);
  }

 private:
  using BySize = std::multimap<std::size_t, Block>;

  std::mutex mutex_;
  std::map<int, BySize> idle_;
};

}  // namespace

std::shared_ptr<std::byte> locked_block(const Executor& executor, std::size_t bytes) {
  const int device = executor.device();
  const std::size_t size = std::bit_ceil(std::max(bytes, kPage));
  reclaim(executor);
  LockedPool::Block block = trimmed_cache<LockedPool>().take(device, size);
  if constexpr (kHasCuda) {
    if (block == nullptr) block = gpu::locked_memory(device, size);
  }
  std::byte* const memory = block.get();
  return {memory, [device, size, block = std::move(block)](std::byte* /*memory*/) mutable {
            per_process<LockedPool>().keep(device, size, std::move(block));
          }};
}

void upload_bytes(const Executor& executor, const void* from, void* to, std::size_t bytes) {
  if (!executor.is_cuda() || bytes == 0 || (bytes <= kInlineBytes && !is_capturing(executor)))
    return copy_bytes(executor, from, to, bytes);
  const std::shared_ptr<std::byte> block = locked_block(executor, bytes);
  std::memcpy(block.get(), from, bytes);
  copy_bytes(executor, block.get(), to, bytes);
  keep_until_done(executor, block);
}

}  // namespace batten::detail
