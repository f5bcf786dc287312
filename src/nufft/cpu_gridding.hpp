#pragma once

#include <batten/nufft/detail/layout.hpp>

namespace batten::detail::nufft::host {

/// Adds to `grid`, in an order that does not depend on the threads.
template <class Real>
void spread(int threads, const Gridding<Real>& gridding, const Complex<Real>* strengths,
            Complex<Real>* grid);

template <class Real>
void interpolate(int threads, const Gridding<Real>& gridding, const Complex<Real>* grid,
                 Complex<Real>* values);

}  // namespace batten::detail::nufft::host
