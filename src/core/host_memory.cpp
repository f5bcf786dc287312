// The CPU executor's pool. Faulting fresh pages in costs as much as a pass over them, so large
// blocks ask for huge pages and are kept for the next call.
#include <sys/mman.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <mutex>
#include <utility>

#include <batten/core/detail/message.hpp>
#include <batten/core/detail/portable.hpp>
#include <batten/core/detail/storage.hpp>

#include "src/core/backends.hpp"
#include "src/core/per_process.hpp"

namespace batten::detail {
namespace {

constexpr std::size_t kCacheLine = 64;
constexpr std::size_t kHugePage = std::size_t{2} << 20U;
constexpr std::size_t kSmallestKept = kHugePage / 2;
constexpr std::size_t kMostKept = std::size_t{1} << 30U;

/// The most recently freed blocks, newest first.
class FreeBlocks {
 public:
  void* take(std::size_t bytes) {
    const std::scoped_lock lock(mutex_);
    auto* const found = std::ranges::find(blocks_, bytes, &Block::bytes);
    if (found == blocks_.end()) return nullptr;
    void* const memory = std::exchange(*found, {}).memory;
    std::rotate(found, found + 1, blocks_.end());
    return memory;
  }

  void keep(void* memory, std::size_t bytes) {
    const std::scoped_lock lock(mutex_);
    std::free(std::exchange(blocks_.back(), {memory, bytes}).memory);
    // NOLINTNEXTLINE(modernize-use-ranges): clang 14 cannot compile the subrange that it returns.
    std::rotate(blocks_.begin(), blocks_.end() - 1, blocks_.end());
    shrink_to(kMostKept);
  }

  void clear() {
    const std::scoped_lock lock(mutex_);
    shrink_to(0);
  }

 private:
  struct Block {
    void* memory = nullptr;
    std::size_t bytes = 0;
  };

  void shrink_to(std::size_t limit) {
    std::size_t total = 0;
    for (Block& block : blocks_) {
      total += block.bytes;
      if (total > limit) std::free(std::exchange(block, {}).memory);
    }
  }

  std::mutex mutex_;
  std::array<Block, 32> blocks_{};
};

void* allocate_from_system(std::size_t bytes, bool huge_pages) {
  void* memory = nullptr;
  if (posix_memalign(&memory, huge_pages ? kHugePage : kCacheLine, bytes) != 0) return nullptr;
#ifdef MADV_HUGEPAGE
  if (huge_pages) madvise(memory, bytes, MADV_HUGEPAGE);
#endif
  return memory;
}

class HostPool final : public MemoryResource {
 public:
  void* allocate(std::size_t bytes, Stream /*stream*/) override {
    const bool pooled = is_pooled(bytes);
    const std::size_t size = pooled ? round_up(bytes, kHugePage) : bytes;
    void* memory = pooled ? per_process<FreeBlocks>().take(size) : nullptr;
    if (memory == nullptr) memory = allocate_from_system(size, pooled);
    if (memory == nullptr) {
      trim();
      memory = allocate_from_system(size, pooled);
    }
    if (memory == nullptr) throw OutOfMemory(message("out of host memory for ", bytes, " bytes"));
    return memory;
  }

  void deallocate(void* memory, std::size_t bytes, Stream /*stream*/) noexcept override {
    if (!is_pooled(bytes)) return std::free(memory);
    per_process<FreeBlocks>().keep(memory, round_up(bytes, kHugePage));
  }

  void trim() override { per_process<FreeBlocks>().clear(); }

 private:
  static bool is_pooled(std::size_t bytes) { return bytes >= kSmallestKept && pooling_enabled(); }
};

}  // namespace

bool pooling_enabled() {
  static const bool enabled = std::getenv("BATTEN_NO_POOL") == nullptr;
  return enabled;
}

std::shared_ptr<MemoryResource> default_host_memory() {
  static const auto* const pool = new std::shared_ptr<MemoryResource>(new HostPool);
  return *pool;
}

}  // namespace batten::detail
