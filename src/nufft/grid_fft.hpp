// Between the fine grid and the caller's modes: an FFT, and the undoing of the kernel's blur.
#pragma once

#include <memory>

#include <batten/nufft/detail/api.hpp>
#include <batten/nufft/detail/mode_steps.hpp>

namespace batten::detail::nufft {

/// With opposite signs, each way is the other's adjoint. `sign` is the exponent's.
template <class Real>
class GridFft {
 public:
  virtual ~GridFft() = default;

  /// Overwrites the grid too.
  virtual void to_modes(const Executor& executor, int sign, Complex<Real>* grid,
                        Complex<Real>* modes) const = 0;

  virtual void to_grid(const Executor& executor, int sign, const Complex<Real>* modes,
                       Complex<Real>* grid) const = 0;
};

// The map's corrections must outlive the result.

template <class Real>
[[nodiscard]] std::unique_ptr<GridFft<Real>> make_cpu_fft(const Executor& executor,
                                                          const GridLayout& layout,
                                                          const ModeMap<Real>& map);

template <class Real>
[[nodiscard]] std::unique_ptr<GridFft<Real>> make_cuda_fft(const Executor& executor,
                                                           const GridLayout& layout,
                                                           const ModeMap<Real>& map);

}  // namespace batten::detail::nufft
