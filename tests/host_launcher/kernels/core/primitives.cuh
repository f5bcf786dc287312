// Stands in for the real kernels/core/primitives.cuh, so that the CUDA back end compiles as plain
// C++ and runs on the host under sanitizers. The real header documents each function.
#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <type_traits>

#include "kernels/core/runtime.hpp"
#include "tests/host_launcher/scheduler.hpp"

#define BATTEN_DEVICE inline
#define BATTEN_KERNEL(threads, blocks) void

namespace batten::detail::gpu {

inline constexpr int kWarpSize = host_launcher::kWarpSize;

inline int thread_index() { return host_launcher::running.thread; }
inline int lane_index() { return thread_index() % kWarpSize; }
inline int block_size() { return host_launcher::running.block_size; }
inline unsigned block_index() { return host_launcher::running.block; }
inline std::byte* shared_memory() { return host_launcher::running.shared_memory; }

inline void expect(bool condition) {
  if (!condition) host_launcher::fail("a kernel broke one of its invariants");
}

/// A real read, so that the sanitizer checks the address.
inline void prefetch(const std::byte* address) {
  [[maybe_unused]] const volatile std::byte touched = *address;
}

inline void prefetch_far(const std::byte* address) { prefetch(address); }

template <class T>
void store_global(std::byte* address, const T& value) {
  *reinterpret_cast<T*>(address) = value;
}

template <class T>
T read_only(const T* address) {
  return *address;
}

inline void sync_warp() { host_launcher::exchange_in_warp(0, 0); }
inline void sync_block() { host_launcher::sync_block(false); }
inline bool sync_block_any(bool flag) { return host_launcher::sync_block(flag); }

template <class T>
T shuffle(T value, int lane) {
  std::uint64_t bits = 0;
  std::memcpy(&bits, &value, sizeof(T));
  bits = host_launcher::exchange_in_warp(bits, lane % kWarpSize);
  std::memcpy(&value, &bits, sizeof(T));
  return value;
}

template <class T>
T shuffle_xor(T value, int mask) {
  return shuffle(value, lane_index() ^ mask);
}

inline unsigned ballot(bool flag) {
  unsigned bits = flag ? 1U << lane_index() : 0;
  for (int mask = 1; mask < kWarpSize; mask *= 2) bits |= shuffle_xor(bits, mask);
  return bits;
}

inline int bit_count(unsigned bits) { return std::popcount(bits); }
inline int lowest_bit(unsigned bits) { return std::countr_zero(bits); }

inline unsigned pick_bytes(unsigned low, unsigned high, unsigned selector) {
  const std::uint64_t bytes = (std::uint64_t{high} << 32U) | low;
  unsigned word = 0;
  for (unsigned i = 0; i < 4; ++i)
    word |= ((bytes >> (8 * ((selector >> (4 * i)) & 7U))) & 0xffU) << (8 * i);
  return word;
}

inline int dot_bytes(unsigned values, unsigned weights, int sum) {
  for (unsigned bit = 0; bit < 32; bit += 8)
    sum += static_cast<std::uint8_t>(values >> bit) * static_cast<std::int8_t>(weights >> bit);
  return sum;
}

inline unsigned pack_bytes(int a, int b, int c, int d) {
  unsigned word = 0;
  for (const int value : {d, c, b, a}) word = (word << 8U) | std::clamp(value, 0, 255);
  return word;
}

template <class... Parameters>
void launch(const Executor& /*executor*/, void (*kernel)(Parameters...), const Launch& shape,
            const std::type_identity_t<Parameters>&... arguments) {
  static_assert((sizeof(Parameters) + ...) <= 4096, "CUDA allows 4 KiB of kernel parameters");
  host_launcher::run_grid(shape, [&] { kernel(arguments...); });
}

}  // namespace batten::detail::gpu
