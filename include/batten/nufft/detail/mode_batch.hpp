// The caller's side of a batch of FFTs. Coil maps are applied here, as the modes are read or
// written.
#pragma once

#include <algorithm>
#include <array>

#include <batten/core/shape.hpp>
#include <batten/nufft/detail/complex.hpp>

namespace batten::detail::nufft {

/// The numbers at offset_at(0) to offset_at(N - 1), with 0 for a negative offset. On a GPU, no load
/// waits for an earlier one.
template <int N, class Real, class OffsetAt>
BATTEN_INLINE std::array<Complex<Real>, N> gather(const Complex<Real>* first, OffsetAt offset_at) {
  std::array<Complex<Real>, N> values{};
  BATTEN_UNROLL
  for (int i = 0; i < N; ++i) {
    if (const Index offset = offset_at(i); offset >= 0) values[i] = first[offset];
  }
  return values;
}

/// Vectors of `size` modes. Without maps, they follow each other in `modes`. With maps, `modes` is
/// one image and each vector is that image times a map, so writing is the adjoint: a sum.
template <class Real, class Mode>
struct ModeBatch {
  Mode* modes;
  Index size;
  Index vectors;
  const Complex<Real>* maps = nullptr;
  bool adds = false;  ///< Whether the sum starts from what the image holds.

  /// The numbers in `modes`.
  [[nodiscard]] Index element_count() const { return maps != nullptr ? size : vectors * size; }

  /// At most `count` vectors, from `first` on. Parts are to be written in order.
  [[nodiscard]] ModeBatch part(Index first, Index count) const {
    count = std::min(count, vectors - first);
    if (maps == nullptr) return {modes + first * size, size, count};
    return {modes, size, count, maps + first * size, adds || first > 0};
  }

  /// As gather, from a vector's modes.
  template <int N, class ModeAt>
  [[nodiscard]] BATTEN_INLINE std::array<Complex<Real>, N> load(Index vector,
                                                                ModeAt mode_at) const {
    if (maps == nullptr) return gather<N>(modes + vector * size, mode_at);
    auto values = gather<N>(modes, mode_at);
    const auto factors = gather<N>(maps + vector * size, mode_at);
    BATTEN_UNROLL
    for (int i = 0; i < N; ++i) values[i] = factors[i] * values[i];
    return values;
  }

  /// Writes an element of `modes`, which without maps is in the vector `own`. value_in(vector) is
  /// that element's mode in a vector. Coils are added in order, however the batch was parted.
  template <class ValueIn>
  BATTEN_INLINE void store(Index element, Index own, ValueIn value_in) const {
    if (maps == nullptr) {
      modes[element] = value_in(own);
      return;
    }
    Complex<Real> sum = adds ? modes[element] : Complex<Real>{};
    BATTEN_NO_UNROLL
    for (Index coil = 0; coil < vectors; ++coil)
      sum = sum + conj(maps[coil * size + element]) * value_in(coil);
    modes[element] = sum;
  }
};

template <class Real>
using ModeInput = ModeBatch<Real, const Complex<Real>>;

template <class Real>
using ModeOutput = ModeBatch<Real, Complex<Real>>;

}  // namespace batten::detail::nufft
