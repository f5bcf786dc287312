// The caller's side of a batch of FFTs. Coil maps are applied here, as the modes are read or
// written.
#pragma once

#include <algorithm>

#include <batten/core/shape.hpp>
#include <batten/nufft/detail/complex.hpp>

namespace batten::detail::nufft {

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

  [[nodiscard]] BATTEN_INLINE Complex<Real> load(Index vector, Index mode) const {
    const Index i = vector * size + mode;
    return maps != nullptr ? maps[i] * modes[mode] : modes[i];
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
    BATTEN_UNROLL_BY(4)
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
