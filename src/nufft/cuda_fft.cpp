#include <algorithm>
#include <cstddef>
#include <memory>
#include <optional>

#include "kernels/core/cufft.hpp"
#include "src/core/buffer.hpp"
#include "src/nufft/grid_fft.hpp"

namespace batten::detail {
namespace {

/// One pass runs across the planes. Only the planes that hold modes, at the two ends of the grid,
/// are then transformed within. In place, cuFFT can prune no further.
template <class Real>
class CudaFft final : public GridFft<Real> {
 public:
  CudaFft(const Executor& executor, const GridLayout& layout, const PerSlot<int>& modes)
      : plane_size_(layout.offset(1, 0, 0)),
        planes_(layout.cells[0]),
        planes_at_each_end_(ceil_div(modes[0], 2)),
        within_(executor, {.is_double = sizeof(Real) == 8,
                           .shape = layout.rank == 3 ? Shape{layout.cells[1], layout.cells[2]}
                                                     : Shape{layout.cells[2]},
                           .stride = 1,
                           .count = planes_at_each_end_,
                           .distance = plane_size_}) {
    if (layout.rank > 1)
      across_.emplace(executor,
                      gpu::FftBatch{sizeof(Real) == 8, {planes_}, plane_size_, plane_size_, 1});
    scratch_ = {executor,
                std::max(within_.scratch_bytes(), across_ ? across_->scratch_bytes() : 0)};
  }

  void run(const Executor& executor, Direction direction, int sign, Complex<Real>* grid) override {
    if (!across_) return within_.run(executor, grid, sign, scratch_.data());
    if (direction == Direction::forward) across_->run(executor, grid, sign, scratch_.data());
    within_.run(executor, grid, sign, scratch_.data());
    within_.run(executor, grid + (planes_ - planes_at_each_end_) * plane_size_, sign,
                scratch_.data());
    if (direction == Direction::adjoint) across_->run(executor, grid, sign, scratch_.data());
  }

 private:
  Index plane_size_;
  Index planes_;
  Index planes_at_each_end_;
  gpu::Fft within_;
  std::optional<gpu::Fft> across_;
  Buffer<std::byte> scratch_;
};

}  // namespace

template <class Real>
std::unique_ptr<GridFft<Real>> make_cuda_fft(const Executor& executor, const GridLayout& layout,
                                             const PerSlot<int>& modes) {
  return std::make_unique<CudaFft<Real>>(executor, layout, modes);
}

template std::unique_ptr<GridFft<float>> make_cuda_fft(const Executor&, const GridLayout&,
                                                       const PerSlot<int>&);
template std::unique_ptr<GridFft<double>> make_cuda_fft(const Executor&, const GridLayout&,
                                                        const PerSlot<int>&);

}  // namespace batten::detail
