#include <algorithm>
#include <cstddef>
#include <memory>

#include <batten/core/detail/buffer.hpp>

#include "kernels/core/cufft.hpp"
#include "kernels/nufft/launchers.hpp"
#include "src/core/algorithms.hpp"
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

/// The steps on either side of an FFT that is in place.
template <class Real>
class CudaFft : public GridFft<Real> {
 public:
  CudaFft(const GridLayout& layout, const ModeMap<Real>& map) : rank_(layout.rank), map_(map) {}

  void to_modes(const Executor& executor, int sign, Complex<Real>* grid,
                Complex<Real>* modes) const final {
    run(executor, Direction::forward, sign, grid);
    for_each(executor, Index{map_.count(0)} * map_.count(1) * map_.count(2),
             ExtractModes<Real>{map_, grid, modes});
  }

  void to_grid(const Executor& executor, int sign, const Complex<Real>* modes,
               Complex<Real>* grid) const final {
    FillGrid<Real> fill{map_, slot_of_axis(rank_, 0), {}, modes, grid};
    for (int slot = 0; slot < kSlots; ++slot) {
      const int parts = slot == fill.first_slot ? FillGrid<Real>::kParts : 1;
      fill.part.at(slot) = Divisor(map_.cells.at(slot) / parts);
    }
    for_each(executor, fill.part_size(), fill);
    run(executor, Direction::adjoint, sign, grid);
  }

 private:
  /// Forward, only the modes' cells are right afterwards. In the adjoint, all others must be 0.
  virtual void run(const Executor& executor, Direction direction, int sign,
                   Complex<Real>* grid) const = 0;

  int rank_;
  ModeMap<Real> map_;
};

/// The whole grid in one plan. In 2-D that beats any pruning of long columns by up to 2.4 times,
/// and loses at most 8% otherwise.
template <class Real>
class WholeFft final : public CudaFft<Real> {
 public:
  WholeFft(const Executor& executor, const GridLayout& layout, const ModeMap<Real>& map)
      : CudaFft<Real>(layout, map),
        fft_(plan_for(executor, {sizeof(Real) == 8, shape_of(layout), 1, 1, layout.cell_count()})),
        scratch_(executor, fft_->scratch_bytes()) {}

 private:
  void run(const Executor& executor, Direction /*direction*/, int sign,
           Complex<Real>* grid) const override {
    fft_->run(executor, grid, sign, scratch_.data());
  }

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
class PrunedFft final : public CudaFft<Real> {
 public:
  PrunedFft(const Executor& executor, const GridLayout& layout, const ModeMap<Real>& map)
      : CudaFft<Real>(layout, map),
        plane_size_(layout.offset(1, 0, 0)),
        planes_(layout.cells[0]),
        planes_at_each_end_(ceil_div(map.count(0), 2)),
        within_(plan_for(executor, {.is_double = sizeof(Real) == 8,
                                    .shape = {layout.cells[1], layout.cells[2]},
                                    .stride = 1,
                                    .count = planes_at_each_end_,
                                    .distance = plane_size_})),
        across_(plan_for(executor, {sizeof(Real) == 8, {planes_}, plane_size_, plane_size_, 1})),
        scratch_(executor, std::max(within_->scratch_bytes(), across_->scratch_bytes())) {}

 private:
  void run(const Executor& executor, Direction direction, int sign,
           Complex<Real>* grid) const override {
    if (direction == Direction::forward) across_->run(executor, grid, sign, scratch_.data());
    within_->run(executor, grid, sign, scratch_.data());
    within_->run(executor, grid + (planes_ - planes_at_each_end_) * plane_size_, sign,
                 scratch_.data());
    if (direction == Direction::adjoint) across_->run(executor, grid, sign, scratch_.data());
  }

  Index plane_size_;
  Index planes_;
  Index planes_at_each_end_;
  SharedFft within_;
  SharedFft across_;
  Buffer<std::byte> scratch_;
};

}  // namespace

template <class Real>
std::unique_ptr<GridFft<Real>> make_cuda_fft(const Executor& executor, const GridLayout& layout,
                                             const ModeMap<Real>& map) {
  if (gpu::prefers_pruned_fft(executor, layout))
    return std::make_unique<PrunedFft<Real>>(executor, layout, map);
  return std::make_unique<WholeFft<Real>>(executor, layout, map);
}

template decltype(make_cuda_fft<float>) make_cuda_fft<float>;
template decltype(make_cuda_fft<double>) make_cuda_fft<double>;

}  // namespace batten::detail::nufft
