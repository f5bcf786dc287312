// Relaxed atomic operations on plain integers, for code that the CPU and the GPU share.
#pragma once

#include <atomic>
#include <type_traits>

#include <batten/core/detail/portable.hpp>

namespace batten::detail {

/// The 64-bit integer that CUDA's atomic operations take.
using Atomic64 = unsigned long long;

template <class T>
BATTEN_INLINE T atomic_load(T* address) {
#ifdef __CUDA_ARCH__
  return *static_cast<volatile T*>(address);
#else
  return std::atomic_ref(*address).load(std::memory_order_relaxed);
#endif
}

template <class T>
BATTEN_INLINE void atomic_store(T* address, std::type_identity_t<T> value) {
#ifdef __CUDA_ARCH__
  *static_cast<volatile T*>(address) = value;
#else
  std::atomic_ref(*address).store(value, std::memory_order_relaxed);
#endif
}

// The rest return the value that they found.

template <class T>
BATTEN_INLINE T atomic_add(T* address, std::type_identity_t<T> value) {
#ifdef __CUDA_ARCH__
  return atomicAdd(address, value);
#else
  return std::atomic_ref(*address).fetch_add(value, std::memory_order_relaxed);
#endif
}

template <class T>
BATTEN_INLINE T atomic_exchange(T* address, std::type_identity_t<T> value) {
#ifdef __CUDA_ARCH__
  return atomicExch(address, value);
#else
  return std::atomic_ref(*address).exchange(value, std::memory_order_relaxed);
#endif
}

template <class T>
BATTEN_INLINE T atomic_min(T* address, std::type_identity_t<T> value) {
#ifdef __CUDA_ARCH__
  return atomicMin(address, value);
#else
  T found = atomic_load(address);
  while (value < found && !std::atomic_ref(*address).compare_exchange_weak(found, value)) continue;
  return found;
#endif
}

template <class T>
BATTEN_INLINE T atomic_max(T* address, std::type_identity_t<T> value) {
#ifdef __CUDA_ARCH__
  return atomicMax(address, value);
#else
  T found = atomic_load(address);
  while (value > found && !std::atomic_ref(*address).compare_exchange_weak(found, value)) continue;
  return found;
#endif
}

}  // namespace batten::detail
