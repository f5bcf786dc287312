// The kernel is the prolate spheroidal wave function of order 0. Of all bells of its width, it
// leaks the least energy past a band, and it is its own Fourier transform.
#pragma once

#include <batten/nufft/detail/kernel.hpp>

namespace batten::detail::nufft {

template <class Real>
struct Kernel {
  KernelTable<Real> table;
  KernelSpectrum spectrum;
};

/// A kernel of `width` cells, for a grid with at least `oversampling` cells a mode. The table has
/// `taps` taps, which may exceed the width by an even number. A fit is kept for later calls.
template <class Real>
[[nodiscard]] Kernel<Real> make_kernel(int width, int taps, double oversampling);

}  // namespace batten::detail::nufft
