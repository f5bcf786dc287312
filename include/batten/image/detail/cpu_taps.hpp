// One output of the pass along rows, for kLanes rows at once.
#pragma once

#ifdef __x86_64__
#include <immintrin.h>

#endif

#include <cstdint>
#include <cstring>
#include <type_traits>

#include <batten/core/detail/parallel.hpp>
#include <batten/image/detail/arithmetic.hpp>
#include <batten/image/detail/cpu_transpose.hpp>

namespace batten::detail::image {

template <class Kind>
struct LaneTaps {
  const Lanes<typename Kind::Sample>* inputs;
  Index stride;
  int count;
  const typename Kind::Weight* weights;
  typename Kind::Sum empty;

  [[nodiscard]] const typename Kind::Sample* input(int k) const {
    return inputs[k * stride].data();
  }
};

template <class Kind, bool Avx2>
void sum_taps(const LaneTaps<Kind>& taps, typename Kind::Between* __restrict output,
              std::bool_constant<Avx2> /*target*/) {
  Lanes<typename Kind::Sum> sums;
  BATTEN_VECTOR_LOOP
  for (int l = 0; l < kLanes; ++l) sums[l] = taps.empty;
  for (int k = 0; k < taps.count; ++k) {
    const auto* const input = taps.input(k);
    const auto weight = weight_at(taps.weights, k);
    BATTEN_VECTOR_LOOP
    for (int l = 0; l < kLanes; ++l) sums[l] = Kind::add(sums[l], input[l], weight);
  }
  BATTEN_VECTOR_LOOP
  for (int l = 0; l < kLanes; ++l) output[l] = Kind::between(sums[l]);
}

// Compilers widen bytes badly, and take three times as long as the forms below.
#ifdef __x86_64__

[[gnu::target("avx2")]] inline __m256i widen_8(const std::uint8_t* bytes) {
  return _mm256_cvtepu8_epi32(_mm_loadl_epi64(reinterpret_cast<const __m128i*>(bytes)));
}

[[gnu::target("avx2")]] inline __m256i widen_16(const std::uint8_t* bytes) {
  return _mm256_cvtepu8_epi16(_mm_loadu_si128(reinterpret_cast<const __m128i*>(bytes)));
}

[[gnu::target("avx2")]] inline void sum_taps(const LaneTaps<PillowFilter<std::uint8_t>>& taps,
                                             std::uint8_t* output, std::true_type /*target*/) {
  __m256i low = _mm256_set1_epi32(1 << (kPillowBits - 1));
  __m256i high = low;
  for (int k = 0; k < taps.count; ++k) {
    const __m256i weight = _mm256_set1_epi32(taps.weights[k]);
    low = _mm256_add_epi32(low, _mm256_mullo_epi32(widen_8(taps.input(k)), weight));
    high = _mm256_add_epi32(high, _mm256_mullo_epi32(widen_8(taps.input(k) + 8), weight));
  }
  const __m256i words = _mm256_permute4x64_epi64(
      _mm256_packs_epi32(_mm256_srai_epi32(low, kPillowBits), _mm256_srai_epi32(high, kPillowBits)),
      0xd8);
  _mm_storeu_si128(
      reinterpret_cast<__m128i*>(output),
      _mm_packus_epi16(_mm256_castsi256_si128(words), _mm256_extracti128_si256(words, 1)));
}

[[gnu::target("avx2")]] inline void sum_taps(const LaneTaps<AreaFilter<std::uint8_t>>& taps,
                                             float* output, std::true_type /*target*/) {
  __m256 low = _mm256_set1_ps(taps.empty);
  __m256 high = low;
  for (int k = 0; k < taps.count; ++k) {
    low += _mm256_cvtepi32_ps(widen_8(taps.input(k))) * taps.weights[k];
    high += _mm256_cvtepi32_ps(widen_8(taps.input(k) + 8)) * taps.weights[k];
  }
  _mm256_storeu_ps(output, low);
  _mm256_storeu_ps(output + 8, high);
}

/// A weight is at most 256, so 16 bits hold the sum.
[[gnu::target("avx2")]] inline void sum_taps(const LaneTaps<ExactLinear<std::uint8_t>>& taps,
                                             std::uint32_t* output, std::true_type /*target*/) {
  __m256i sums = _mm256_setzero_si256();
  for (int k = 0; k < taps.count; ++k) {
    const __m256i weight = _mm256_set1_epi16(static_cast<std::int16_t>(taps.weights[k]));
    sums = _mm256_add_epi16(sums, _mm256_mullo_epi16(widen_16(taps.input(k)), weight));
  }
  auto* const vectors = reinterpret_cast<__m256i*>(output);
  _mm256_storeu_si256(vectors, _mm256_cvtepu16_epi32(_mm256_castsi256_si128(sums)));
  _mm256_storeu_si256(vectors + 1, _mm256_cvtepu16_epi32(_mm256_extracti128_si256(sums, 1)));
}

/// Takes the taps two at a time. A lone one has a positive weight, whose upper half is 0.
template <int N>
[[gnu::target("avx2")]] void sum_taps(const LaneTaps<Interpolation<std::uint8_t, N>>& taps,
                                      typename Interpolation<std::uint8_t, N>::Between* output,
                                      std::true_type /*target*/) {
  __m256i outer = _mm256_setzero_si256();  // Lanes 0 to 3 and 8 to 11.
  __m256i inner = outer;
  for (int k = 0; k < N && k < taps.count; k += 2) {
    const bool is_pair = k + 1 < taps.count;
    const __m256i a = widen_16(taps.input(k));
    const __m256i b = is_pair ? widen_16(taps.input(k + 1)) : a;
    std::int32_t pair = taps.weights[k];
    if (is_pair) std::memcpy(&pair, taps.weights + k, sizeof(pair));
    const __m256i weights = _mm256_set1_epi32(pair);
    outer = _mm256_add_epi32(outer, _mm256_madd_epi16(_mm256_unpacklo_epi16(a, b), weights));
    inner = _mm256_add_epi32(inner, _mm256_madd_epi16(_mm256_unpackhi_epi16(a, b), weights));
  }
  auto* const vectors = reinterpret_cast<__m256i*>(output);
  if constexpr (N == 2) {
    _mm256_storeu_si256(
        vectors, _mm256_packs_epi32(_mm256_srai_epi32(outer, 4), _mm256_srai_epi32(inner, 4)));
  } else {
    _mm256_storeu_si256(vectors, _mm256_permute2x128_si256(outer, inner, 0x20));
    _mm256_storeu_si256(vectors + 1, _mm256_permute2x128_si256(outer, inner, 0x31));
  }
}

#endif

}  // namespace batten::detail::image
