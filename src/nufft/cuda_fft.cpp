#include <algorithm>
#include <cstddef>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include <batten/core/detail/buffer.hpp>

#include "kernels/core/cufft.hpp"
#include "kernels/nufft/fft_check.hpp"
#include "kernels/nufft/launchers.hpp"
#include "src/core/algorithms.hpp"
#include "src/core/caches.hpp"
#include "src/nufft/grid_fft.hpp"

namespace batten::detail::nufft {
namespace {

using SharedFft = std::shared_ptr<const gpu::Fft>;

constexpr Index kIdlePlans = 32;

/// Plans outlive their transforms, since making or destroying one may wait for the device.
SharedFft plan_for(const Executor& executor, const gpu::FftBatch& batch) {
  return trimmed_cache<PlanCache<gpu::FftBatch, const gpu::Fft, kIdlePlans>>().get(
      executor.device(), batch, 1, [&] { return std::make_shared<gpu::Fft>(executor, batch); });
}

template <class Real>
bool compare_with_single(const Executor& executor, const gpu::FftBatch& batch,
                         const gpu::Fft& single) {
  const SharedFft batched = plan_for(executor, batch);
  const Divisor cells(batch.distance);
  const Buffer<Complex<Real>> grids(executor, (batch.count + 1) * batch.distance);
  const Buffer<std::byte> scratch(executor,
                                  std::max(single.scratch_bytes(), batched->scratch_bytes()));
  const auto differs = Buffer<int>::holding(executor, 0);
  for_each(executor, grids.size(), gpu::FillWithNoise<Real>{cells, grids.data()});
  for (const int sign : {-1, 1}) {
    single.run(executor, grids.data(), sign, scratch.data());
    batched->run(executor, grids.data() + batch.distance, sign, scratch.data());
  }
  for_each(executor, grids.size(),
           gpu::CompareWithFirst<Real>{cells, grids.data(), differs.data()});
  return fetch(executor, differs.data()) == 0;
}

/// batten promises that a vector has the same bits alone or in a batch, and cuFFT does not, so each
/// batched plan is tried once. The order of an FFT's arithmetic does not depend on its data.
template <class Real>
bool rounds_as_single(const Executor& executor, const gpu::FftBatch& batch,
                      const gpu::Fft& single) {
  return *trimmed_cache<PlanCache<gpu::FftBatch, const bool, kIdlePlans>>().get(
      executor.device(), batch, 1,
      [&] { return std::make_shared<bool>(compare_with_single<Real>(executor, batch, single)); });
}

/// The steps on either side of an FFT that is in place.
template <class Real>
class CudaFft : public GridFft<Real> {
 public:
  CudaFft(const GridLayout& layout, const ModeMap<Real>& map) : rank_(layout.rank), map_(map) {}

  void to_modes(const Executor& executor, int sign, Complex<Real>* grids,
                const ModeOutput<Real>& output) const final {
    run(executor, Direction::forward, sign, output.vectors, grids);
    for_each(executor, output.element_count(), ExtractModes<Real>{map_, grids, output});
  }

  void to_grids(const Executor& executor, int sign, const ModeInput<Real>& input,
                Complex<Real>* grids) const final {
    FillGrid<Real> fill{map_, slot_of_axis(rank_, 0), {}, input, grids};
    for (int slot = 0; slot < kSlots; ++slot) {
      const int parts = slot == fill.first_slot ? FillGrid<Real>::kParts : 1;
      fill.part.at(slot) = Divisor(map_.cells.at(slot) / parts);
    }
    for_each(executor, input.vectors * fill.part_size(), fill);
    run(executor, Direction::adjoint, sign, input.vectors, grids);
  }

 private:
  /// Forward, only the modes' cells are right afterwards. In the adjoint, all others must be 0.
  virtual void run(const Executor& executor, Direction direction, int sign, Index vectors,
                   Complex<Real>* grids) const = 0;

  int rank_;
  ModeMap<Real> map_;
};

/// Whole grids in one plan. In 2-D that beats any pruning of long columns by up to 2.4 times,
/// and loses at most 8% otherwise.
template <class Real>
class WholeFft final : public CudaFft<Real> {
 public:
  WholeFft(const Executor& executor, const GridLayout& layout, const ModeMap<Real>& map,
           std::span<const Index> usual)
      : CudaFft<Real>(layout, map), cells_(layout.cell_count()) {
    gpu::FftBatch batch{sizeof(Real) == 8, shape_of(layout), 1, 1, cells_};
    const SharedFft single = plan_for(executor, batch);
    for (const Index count : usual) {
      batch.count = count;
      if (count > 1 && rounds_as_single<Real>(executor, batch, *single))
        plans_.emplace_back(count, plan_for(executor, batch));
    }
    plans_.emplace_back(1, single);
    Index bytes = 0;
    for (const auto& [count, fft] : plans_) bytes = std::max(bytes, fft->scratch_bytes());
    scratch_ = {executor, bytes};
  }

 private:
  void run(const Executor& executor, Direction /*direction*/, int sign, Index vectors,
           Complex<Real>* grids) const override {
    Index done = 0;
    for (const auto& [count, fft] : plans_) {
      for (; done + count <= vectors; done += count)
        fft->run(executor, grids + done * cells_, sign, scratch_.data());
    }
  }

  static Shape shape_of(const GridLayout& layout) {
    Shape shape;
    for (int axis = 0; axis < layout.rank; ++axis)
      shape.push_back(layout.cells.at(slot_of_axis(layout.rank, axis)));
    return shape;
  }

  Index cells_;
  std::vector<std::pair<Index, SharedFft>> plans_;  // With their numbers of vectors, descending.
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
  void run(const Executor& executor, Direction direction, int sign, Index vectors,
           Complex<Real>* grids) const override {
    for (Index i = 0; i < vectors; ++i)
      run_one(executor, direction, sign, grids + i * planes_ * plane_size_);
  }

  void run_one(const Executor& executor, Direction direction, int sign, Complex<Real>* grid) const {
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
                                             const ModeMap<Real>& map,
                                             std::span<const Index> usual) {
  if (gpu::prefers_pruned_fft(executor, layout))
    return std::make_unique<PrunedFft<Real>>(executor, layout, map);
  return std::make_unique<WholeFft<Real>>(executor, layout, map, usual);
}

template decltype(make_cuda_fft<float>) make_cuda_fft<float>;
template decltype(make_cuda_fft<double>) make_cuda_fft<double>;

}  // namespace batten::detail::nufft
