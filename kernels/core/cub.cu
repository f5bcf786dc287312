#include <algorithm>
#include <cstddef>
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_scan.cuh>

#include <batten/core/detail/buffer.hpp>

#include "kernels/core/cub.hpp"
#include "kernels/core/runtime.hpp"

namespace batten::detail::gpu {
namespace {

/// Calls an algorithm once to learn the size of its scratch, and again to run it.
template <class Algorithm>
void run_with_scratch(const Executor& executor, const char* name, Algorithm algorithm) {
  const DeviceScope scope(executor.device());
  std::size_t bytes = 0;
  check(algorithm(nullptr, bytes), name);
  const Buffer<std::byte> scratch(executor, std::max<Index>(1, static_cast<Index>(bytes)));
  check(algorithm(scratch.data(), bytes), name);
}

}  // namespace

bool sort_pairs(const Executor& executor, const SortPairs& pairs, const SortPairs& spare,
                Index count, int bits) {
  cub::DoubleBuffer<std::uint64_t> keys(pairs.keys, spare.keys);
  cub::DoubleBuffer<int> values(pairs.values, spare.values);
  run_with_scratch(executor, "cub::DeviceRadixSort", [&](void* scratch, std::size_t& bytes) {
    return cub::DeviceRadixSort::SortPairs(scratch, bytes, keys, values, static_cast<int>(count), 0,
                                           bits, executor.stream());
  });
  return keys.Current() == spare.keys;
}

void exclusive_sum(const Executor& executor, std::uint32_t* items, Index count) {
  run_with_scratch(executor, "cub::DeviceScan", [&](void* scratch, std::size_t& bytes) {
    return cub::DeviceScan::ExclusiveSum(scratch, bytes, items, static_cast<std::uint32_t>(count),
                                         executor.stream());
  });
}

}  // namespace batten::detail::gpu
