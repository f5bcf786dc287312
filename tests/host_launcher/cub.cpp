// Stands in for kernels/core/cub.cu.
#include "kernels/core/cub.hpp"

#include <algorithm>
#include <numeric>
#include <utility>
#include <vector>

namespace batten::detail::gpu {

bool sort_pairs(const Executor& /*executor*/, const SortPairs& pairs, const SortPairs& spare,
                Index count, int bits) {
  std::vector<Index> order(count);
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](Index i) { return std::pair(pairs.keys[i] << (64 - bits), i); });
  for (Index i = 0; i < count; ++i) {
    spare.keys[i] = pairs.keys[order[i]];
    spare.values[i] = pairs.values[order[i]];
  }
  return true;
}

void exclusive_sum(const Executor& /*executor*/, std::uint32_t* items, Index count) {
  std::exclusive_scan(items, items + count, items, 0U);
}

}  // namespace batten::detail::gpu
