// The FFT of the fine grid, in place, less the lines that hold none of the caller's modes.
#pragma once

#include <memory>

#include <batten/nufft/detail/api.hpp>
#include <batten/nufft/detail/layout.hpp>

namespace batten::detail::nufft {

template <class Real>
class GridFft {
 public:
  virtual ~GridFft() = default;

  /// Forward, only the modes' cells are right afterwards. In the adjoint, all others must be 0.
  virtual void run(const Executor& executor, Direction direction, int sign,
                   Complex<Real>* grid) = 0;
};

template <class Real>
[[nodiscard]] std::shared_ptr<GridFft<Real>> make_cpu_fft(const GridLayout& layout,
                                                          const PerSlot<int>& modes);

template <class Real>
[[nodiscard]] std::shared_ptr<GridFft<Real>> make_cuda_fft(const Executor& executor,
                                                           const GridLayout& layout,
                                                           const PerSlot<int>& modes);

}  // namespace batten::detail::nufft
