// Threads and vector instructions for the CPU back end.
#pragma once

#include <functional>
#include <type_traits>

#include <batten/core/shape.hpp>

/// Marks a loop whose iterations are independent, and keeps it whole for the vectoriser.
#ifdef __clang__
#define BATTEN_VECTOR_LOOP _Pragma("clang loop unroll(disable)")
#else
#define BATTEN_VECTOR_LOOP _Pragma("GCC ivdep") _Pragma("GCC unroll 4")
#endif

/// Marks a short loop within such a loop, which must be unrolled before that can be vectorised.
#define BATTEN_UNROLL_ON_CPU _Pragma("GCC unroll 8")

// Under AddressSanitizer, a copy of each loop for each instruction set would triple a build's time.
#ifdef __SANITIZE_ADDRESS__
#define BATTEN_FLATTEN
#else
#define BATTEN_FLATTEN [[gnu::flatten]]
#endif

namespace batten::detail {

/// Calls body(begin, end) on pieces of [0, count), from up to `threads` threads with the caller's
/// among them, and rethrows the first exception. Pieces start at multiples of `grain`. It may be
/// called from several threads at once, and in the child of a fork().
void parallel_for(int threads, Index count, Index grain,
                  const std::function<void(Index, Index)>& body);

/// How many of `threads` such a loop can use, and at least 1.
[[nodiscard]] int useful_threads(int threads, Index count, Index grain);

/// parallel_for with body(worker, begin, end), for a body that has scratch. `worker` is below
/// useful_threads, and no two calls have the same one at once.
void parallel_for_workers(int threads, Index count, Index grain,
                          const std::function<void(int, Index, Index)>& body);

template <bool Avx2, class F>
void call_for_target(const F& f) {
  if constexpr (std::is_invocable_v<F>) {
    f();
  } else {
    f(std::bool_constant<Avx2>());
  }
}

#ifdef __x86_64__
template <class F>
BATTEN_FLATTEN [[gnu::target("avx2"), gnu::noinline]] void call_with_avx2(const F& f) {
  call_for_target<true>(f);
}

template <class F>
BATTEN_FLATTEN [[gnu::target("avx2,fma"), gnu::noinline]] void call_with_fma(const F& f) {
  f();
}

template <class F>
BATTEN_FLATTEN [[gnu::target("avx512f,avx512vl,avx512dq,avx512bw"), gnu::noinline]] void
call_with_avx512(const F& f) {
  f();
}
#endif

/// Calls f, compiled along with all that it calls for AVX2 if this CPU has it. Nothing
/// is fused or reordered, so the bits are the same on every path. All of f is inlined, so keep it
/// to a hot loop. If f takes an argument, it is a std::bool_constant that says whether this is
/// AVX2.
template <class F>
void vectorized(const F& f) {
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx2")) return call_with_avx2(f);
#endif
  call_for_target<false>(f);
}

/// The same for a loop that calls std::fma, which would otherwise be a call to the library.
template <class F>
void vectorized_with_fma(const F& f) {
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) return call_with_fma(f);
#endif
  f();
}

/// The same with AVX-512 too, for a loop that is long enough to fill its vectors.
template <class F>
void vectorized_widely(const F& f) {
#ifdef __x86_64__
  // Every CPU with these has the other two as well.
  if (__builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512bw"))
    return call_with_avx512(f);
#endif
  vectorized(f);
}

}  // namespace batten::detail
