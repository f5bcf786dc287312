// Between the fine grid and the caller's modes: an FFT, and the undoing of the kernel's blur.
#pragma once

#include <memory>
#include <span>

#include <batten/nufft/detail/api.hpp>
#include <batten/nufft/detail/mode_steps.hpp>

namespace batten::detail::nufft {

/// With opposite signs, each way is the other's adjoint. `sign` is the exponent's. The vectors'
/// grids follow each other, and a vector's bits do not depend on the others.
template <class Real>
class GridFft {
 public:
  virtual ~GridFft() = default;

  /// Overwrites the grids too.
  virtual void to_modes(const Executor& executor, int sign, Complex<Real>* grids,
                        const ModeOutput<Real>& output) const = 0;

  virtual void to_grids(const Executor& executor, int sign, const ModeInput<Real>& input,
                        Complex<Real>* grids) const = 0;
};

// The map's corrections must outlive the result.

template <class Real>
[[nodiscard]] std::unique_ptr<GridFft<Real>> make_cpu_fft(const Executor& executor,
                                                          const GridLayout& layout,
                                                          const ModeMap<Real>& map);

/// It is fastest for the numbers of vectors in `usual`, which descend. It may wait.
template <class Real>
[[nodiscard]] std::unique_ptr<GridFft<Real>> make_cuda_fft(const Executor& executor,
                                                           const GridLayout& layout,
                                                           const ModeMap<Real>& map,
                                                           std::span<const Index> usual);

}  // namespace batten::detail::nufft
