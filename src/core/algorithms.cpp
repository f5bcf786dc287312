#include "src/core/algorithms.hpp"

#include <algorithm>
#include <bit>
#include <cstring>
#include <numeric>
#include <utility>
#include <vector>

#include <batten/core/detail/portable.hpp>

#include "kernels/core/cub.hpp"
#include "kernels/core/runtime.hpp"

namespace batten::detail {
namespace {

/// Sorts by the digit of `width` bits at `shift`, with one piece of the pairs for each thread.
/// Returns false, having moved nothing, if all keys have the same digit.
bool radix_pass(int threads, const SortPairs& from, const SortPairs& to, Index count, int shift,
                int width) {
  constexpr Index kSmallestPiece = 1 << 15;
  const Index piece = std::max(kSmallestPiece, ceil_div(count, Index{threads}));
  const Index pieces = ceil_div(count, piece);
  const Index digits = Index{1} << width;
  std::vector<int> places(pieces * digits);
  const auto for_each_pair = [&](auto visit) {
    parallel_for(threads, pieces, 1, [&](Index first, Index last) {
      for (Index p = first; p < last; ++p) {
        int* const own = &places[p * digits];
        for (Index i = p * piece, end = std::min(count, i + piece); i < end; ++i)
          visit(i, own[(from.keys[i] >> shift) & (digits - 1)]);
      }
    });
  };

  for_each_pair([](Index /*i*/, int& place) { ++place; });
  int total = 0;
  for (Index digit = 0; digit < digits; ++digit) {
    const int before = total;
    for (Index p = 0; p < pieces; ++p) total += std::exchange(places[p * digits + digit], total);
    if (total - before == count) return false;
  }
  for_each_pair([from, to](Index i, int& place) {
    const int own = place++;
    to.keys[own] = from.keys[i];
    to.values[own] = from.values[i];
  });
  return true;
}

/// Returns whether the result is in `spare`.
bool radix_sort(int threads, SortPairs pairs, SortPairs spare, Index count, int bits) {
  const int widest = count < 4096 ? 6 : 11;
  const int width = ceil_div(bits, ceil_div(bits, widest));
  bool in_spare = false;
  for (int shift = 0; shift < bits; shift += width) {
    if (!radix_pass(threads, pairs, spare, count, shift, std::min(width, bits - shift))) continue;
    std::swap(pairs, spare);
    in_spare = !in_spare;
  }
  return in_spare;
}

bool sort_pairs(const Executor& executor, const SortPairs& pairs, const SortPairs& spare,
                Index count, int bits) {
  if constexpr (kHasCuda) {
    if (executor.is_cuda()) return gpu::sort_pairs(executor, pairs, spare, count, bits);
  }
  return radix_sort(executor.threads(), pairs, spare, count, bits);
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
