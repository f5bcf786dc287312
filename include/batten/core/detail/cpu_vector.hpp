// Short vectors for the CPU, in the compilers' own extension, which serves AVX2 and NEON alike.
#pragma once

#ifdef __x86_64__
#include <immintrin.h>
#endif

#include <cstdint>
#include <cstring>
#include <type_traits>

namespace batten::detail {

/// Each lane rounds as a lone number would.
template <class Real, int Lanes>
struct Vector {
  static constexpr int kLanes = Lanes;
  using Native [[gnu::vector_size(Lanes * sizeof(Real))]] = Real;

  Native lanes;

  // g++ would take a memcpy in two halves, and a whole load then waits for both to be stored.
  static Vector load(const Real* from) { return {*reinterpret_cast<const Unaligned*>(from)}; }
  static Vector filled(Real value) { return {value - Native{}}; }
  void store(Real* to) const { *reinterpret_cast<Unaligned*>(to) = lanes; }

  friend Vector operator+(const Vector& a, const Vector& b) { return {a.lanes + b.lanes}; }
  friend Vector operator-(Real a, const Vector& b) { return {a - b.lanes}; }
  friend Vector operator*(Real a, const Vector& b) { return {a * b.lanes}; }
  friend Vector operator*(const Vector& a, const Vector& b) { return {a.lanes * b.lanes}; }
  friend Vector unfused_product(const Vector& a, Real b) { return b * a; }
  friend Vector unfused_product(const Vector& a, const Vector& b) { return a * b; }

 private:
  using Unaligned [[gnu::vector_size(sizeof(Native)), gnu::aligned(sizeof(Real))]] = Real;
};

/// As many lanes as AVX2 has.
template <class Real>
using FullVector = Vector<Real, 32 / sizeof(Real)>;

/// Reads four bytes, and puts all but the first Skipped in the first lanes of a vector. The first
/// argument is the one that `vectorized` passes.
template <int Skipped, class Real>
void load_bytes(std::false_type /*avx2*/, const std::uint8_t* from, Vector<Real, 4>& to) {
  to = Vector<Real, 4>::filled(0);
  for (int i = Skipped; i < 4; ++i) to.lanes[i - Skipped] = from[i];
}

#ifdef __x86_64__
/// g++ finds these instructions for no portable form.
template <int Skipped, class Real>
[[gnu::target("avx2")]] void load_bytes(std::true_type /*avx2*/, const std::uint8_t* from,
                                        Vector<Real, 4>& to) {
  std::int32_t bytes;
  std::memcpy(&bytes, from, sizeof(bytes));
  // Each word takes one byte, and the set high bits clear the others.
  const auto pick = [](int lane) { return ~0xff | (Skipped + lane); };
  const __m128i words = _mm_shuffle_epi8(_mm_cvtsi32_si128(bytes),
                                         _mm_setr_epi32(pick(0), pick(1), pick(2), pick(3)));
  if constexpr (std::is_same_v<Real, float>) {
    to.lanes = _mm_cvtepi32_ps(words);
  } else {
    to.lanes = _mm256_cvtepi32_pd(words);
  }
}
#endif

/// Sets lane i of `first` and `second` to the two adjacent numbers at pair_at(i). Each pair takes
/// one load, and the lanes are ordered so that no shuffle crosses the halves of a register.
template <class PairAt>
void load_pairs(PairAt pair_at, FullVector<float>& first, FullVector<float>& second) {
  using Floats = FullVector<float>::Native;
  const auto word = [&](int i) {
    double both;
    std::memcpy(&both, pair_at(i), sizeof(both));
    return both;
  };
  const auto a = Floats(FullVector<double>::Native{word(0), word(1), word(4), word(5)});
  const auto b = Floats(FullVector<double>::Native{word(2), word(3), word(6), word(7)});
  first.lanes = __builtin_shufflevector(a, b, 0, 2, 8, 10, 4, 6, 12, 14);
  second.lanes = __builtin_shufflevector(a, b, 1, 3, 9, 11, 5, 7, 13, 15);
}

template <class PairAt>
void load_pairs(PairAt pair_at, FullVector<double>& first, FullVector<double>& second) {
  const auto pair = [&](int i) { return Vector<double, 2>::load(pair_at(i)).lanes; };
  const auto a = __builtin_shufflevector(pair(0), pair(2), 0, 1, 2, 3);
  const auto b = __builtin_shufflevector(pair(1), pair(3), 0, 1, 2, 3);
  first.lanes = __builtin_shufflevector(a, b, 0, 4, 2, 6);
  second.lanes = __builtin_shufflevector(a, b, 1, 5, 3, 7);
}

}  // namespace batten::detail
