#include <algorithm>
#include <cstddef>
#include <memory>

#include <batten/core/detail/buffer.hpp>

#include "kernels/core/cufft.hpp"
#include "kernels/nufft/launchers.hpp"
#include "src/core/caches.hpp"
#include "src/nufft/grid_fft.hpp"

namespace batten::detail::nufft {
namespace {

using SharedFft = std::shared_ptr<const gpu::Fft>;

/// Plans outlive their transforms, since making or destroying one may wait for the device.
SharedFft plan_for(const Executor& executor, const gpu::FftBatch& batch) {
  constexpr Index kIdlePlans = 32;
  return trimmed_cache<PlanCache<gpu::FftBatch, const gpu::Fft, kIdlePlans>>().get(
      executor.device(), batch, 1, [&] { return std::make_shared<gpu::Fft>(executor, batch); });
}

/// The whole grid in one plan. In 2-D that beats any pruning of long columns by up to 2.4 times,
/// and loses at most 8% otherwise.
template <class Real>
class WholeFft final : public GridFft<Real> {
 public:
  WholeFft(const Executor& executor, const GridLayout& layout)
      : fft_(plan_for(executor, {sizeof(Real) == 8, shape_of(layout), 1, 1, layout.cell_count()})),
        scratch_(executor, fft_->scratch_bytes()) {}

  void run(const Executor& executor, Direction /*direction*/, int sign,
           Complex<Real>* grid) override {
    fft_->run(executor, grid, sign, scratch_.data());
  }

 private:
  static Shape shape_of(const GridLayout& layout) {
    Shape shape;
    for (int axis = 0; axis < layout.rank; ++axis)
      shape.push_back(layout.cells.at(slot_of_axis(layout.rank, axis)));
    return shape;
  }

  SharedFft fft_;
  Buffer<std::byte> scratch_;
};

/// For a 3-D grid. One pass runs across the planes. Only the planes that hold modes, at the two
/// ends of the grid, are then transformed within. In place, cuFFT can prune no further.
template <class Real>
class PrunedFft final : public GridFft<Real> {
 public:
  PrunedFft(const Executor& executor, const GridLayout& layout, const PerSlot<int>& modes)
      : plane_size_(layout.offset(1, 0, 0)),
        planes_(layout.cells[0]),
        planes_at_each_end_(ceil_div(modes[0], 2)),
        within_(plan_for(executor, {.is_double = sizeof(Real) == 8,
                                    .shape = {layout.cells[1], layout.cells[2]},
                                    .stride = 1,
                                    .count = planes_at_each_end_,
                                    .distance = plane_size_})),
        across_(plan_for(executor, {sizeof(Real) == 8, {planes_}, plane_size_, plane_size_, 1})),
        scratch_(executor, std::max(within_->scratch_bytes(), across_->scratch_bytes())) {}

  void run(const Executor& executor, Direction direction, int sign, Complex<Real>* grid) override {
    if (direction == Direction::forward) across_->run(executor, grid, sign, scratch_.data());
    within_->run(executor, grid, sign, scratch_.data());
    within_->run(executor, grid + (planes_ - planes_at_each_end_) * plane_size_, sign,
                 scratch_.data());
    if (direction == Direction::adjoint) across_->run(executor, grid, sign, scratch_.data());
  }

 private:
  Index plane_size_;
  Index planes_;
  Index planes_at_each_end_;
  SharedFft within_;
  SharedFft across_;
  Buffer<std::byte> scratch_;
};

}  // namespace

template <class Real>
std::shared_ptr<GridFft<Real>> make_cuda_fft(const Executor& executor, const GridLayout& layout,
                                             const PerSlot<int>& modes) {
  if (gpu::prefers_pruned_fft(executor, layout))
    return std::make_shared<PrunedFft<Real>>(executor, layout, modes);
  return std::make_shared<WholeFft<Real>>(executor, layout);
}

template std::shared_ptr<GridFft<float>> make_cuda_fft(const Executor&, const GridLayout&,
                                                       const PerSlot<int>&);
template std::shared_ptr<GridFft<double>> make_cuda_fft(const Executor&, const GridLayout&,
                                                        const PerSlot<int>&);

}  // namespace batten::detail::nufft
