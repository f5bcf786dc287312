#include "src/core/algorithms.hpp"

#include <algorithm>
#include <bit>
#include <cstring>
#include <numeric>
#include <utility>

#include "kernels/core/cub.hpp"
#include "kernels/core/runtime.hpp"
#include "src/core/cpu_sort.hpp"

namespace batten::detail {
namespace {

/// Returns whether the result is in `spare`.
bool sort_pairs(const Executor& executor, const SortPairs& pairs, const SortPairs& spare,
                Index count, int bits) {
  if constexpr (kHasCuda) {
    if (executor.is_cuda()) return gpu::sort_pairs(executor, pairs, spare, count, bits);
  }
  sort_on_threads(executor.threads(), pairs, spare, count, bits);
  return true;
}

}  // namespace

void copy_bytes([[maybe_unused]] const Executor& executor, const void* from, void* to,
                std::size_t bytes) {
  if (bytes == 0) return;
  if constexpr (kHasCuda) {
    if (executor.is_cuda()) return gpu::copy_bytes(executor, from, to, bytes);
  }
  std::memcpy(to, from, bytes);
}

int bits_below(Index count) {
  return std::max(1, static_cast<int>(std::bit_width(static_cast<std::uint64_t>(count - 1))));
}

void zero_bytes(const Executor& executor, void* memory, std::size_t bytes) {
  if constexpr (kHasCuda) {
    if (executor.is_cuda()) return gpu::zero_bytes(executor, memory, bytes);
  }
  parallel_for(executor.threads(), static_cast<Index>(bytes), 1 << 20, [&](Index begin, Index end) {
    std::memset(static_cast<std::byte*>(memory) + begin, 0, end - begin);
  });
}

void sort_by_key(const Executor& executor, Buffer<std::uint64_t>& keys, Buffer<int>& values,
                 int bits) {
  if (keys.size() < 2) return;
  Buffer<std::uint64_t> spare_keys(executor, keys.size());
  Buffer<int> spare_values(executor, keys.size());
  if (sort_pairs(executor, {keys.data(), values.data()}, {spare_keys.data(), spare_values.data()},
                 keys.size(), bits)) {
    keys = std::move(spare_keys);
    values = std::move(spare_values);
  }
}

void exclusive_sum([[maybe_unused]] const Executor& executor, std::uint32_t* items, Index count) {
  if (count == 0) return;
  if constexpr (kHasCuda) {
    if (executor.is_cuda()) return gpu::exclusive_sum(executor, items, count);
  }
  std::exclusive_scan(items, items + count, items, 0U);
}

}  // namespace batten::detail
