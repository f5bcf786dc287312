// Loops, sorts and sums over an executor's memory. On a GPU, none of them waits.
#pragma once

#include <concepts>
#include <cstdint>

#include <batten/core/detail/buffer.hpp>
#include <batten/core/detail/fill_step.hpp>
#include <batten/core/detail/parallel.hpp>

#include "kernels/core/launchers.hpp"
#include "src/core/backends.hpp"

namespace batten::detail {

/// Calls step(i) for each i below `count`. `grain` calls are worth waking a CPU thread for.
///
/// If the step takes one, a CPU thread also passes the address of a hint, which is -1 at first and
/// then what the call before left there. A hint may save time, but must not change a result.
template <class Step>
void for_each(const Executor& executor, Index count, const Step& step, Index grain = 8192) {
  if (count <= 0) return;
  if constexpr (kHasCuda) {
    if (executor.is_cuda()) return gpu::for_each(executor, count, step);
  }
  parallel_for(executor.threads(), count, grain, [&step](Index begin, Index end) {
    const Step own = step;  // The compiler can see that no store changes a local.
    if constexpr (std::invocable<Step, Index, int*>) {
      vectorized([&] {
        int hint = -1;
        for (Index i = begin; i < end; ++i) own(i, &hint);
      });
    } else {
      for (Index i = begin; i < end; ++i) own(i);
    }
  });
}

template <class T>
[[nodiscard]] Buffer<T> filled(const Executor& executor, Index size, const T& value) {
  Buffer<T> buffer(executor, size);
  for_each(executor, size, Fill<T>{buffer.data(), value});
  return buffer;
}

void zero_bytes(const Executor& executor, void* memory, std::size_t bytes);

/// How many bits the numbers below `count` need, and at least 1.
[[nodiscard]] int bits_below(Index count);

/// Sorts fewer than 2^31 pairs by the lowest `bits` of their keys, and keeps equals in order.
/// Either buffer may move.
void sort_by_key(const Executor& executor, Buffer<std::uint64_t>& keys, Buffer<int>& values,
                 int bits);

/// Replaces each of fewer than 2^32 items with the sum of those before it.
void exclusive_sum(const Executor& executor, std::uint32_t* items, Index count);

}  // namespace batten::detail
