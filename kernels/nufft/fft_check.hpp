// The steps that try whether a batched FFT rounds as a single one does.
#pragma once

#include <cstdint>

#include <batten/core/detail/atomic.hpp>
#include <batten/core/detail/indexer.hpp>
#include <batten/nufft/detail/complex.hpp>

namespace batten::detail::nufft::gpu {

/// Gives every grid the same irregular numbers. A call takes a cell of a grid.
template <class Real>
struct FillWithNoise {
  Divisor cells;
  Complex<Real>* grids;

  BATTEN_INLINE void operator()(Index i) const {
    Index vector = i;
    const auto seed = static_cast<std::uint32_t>(cells.divide(vector) + 1) * 0x9e3779b9U;
    grids[i] = {static_cast<Real>(seed * seed) / 3, static_cast<Real>(seed ^ (seed >> 15U)) / 7};
  }
};

/// A call takes a cell of a grid.
template <class Real>
struct CompareWithFirst {
  Divisor cells;
  const Complex<Real>* grids;
  int* differs;  ///< Set to 1 if any grid is not the first.

  BATTEN_INLINE void operator()(Index i) const {
    Index vector = i;
    const Complex<Real> first = grids[cells.divide(vector)];
    if (grids[i].re != first.re || grids[i].im != first.im) atomic_store(differs, 1);
  }
};

}  // namespace batten::detail::nufft::gpu
