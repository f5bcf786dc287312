// Every call that batten makes to CUB, behind plain C++. Counts are positive.
#pragma once

#include <cstdint>

#include <batten/core/executor.hpp>
#include <batten/core/shape.hpp>

namespace batten::detail {

struct SortPairs {
  std::uint64_t* keys;
  int* values;
};

namespace gpu {

/// A stable sort by the lowest `bits` of the keys. Returns whether the result is in `spare`.
bool sort_pairs(const Executor& executor, const SortPairs& pairs, const SortPairs& spare,
                Index count, int bits);

void exclusive_sum(const Executor& executor, std::uint32_t* items, Index count);

}  // namespace gpu
}  // namespace batten::detail
