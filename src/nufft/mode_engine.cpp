// Type 1 spreads, takes an FFT and undoes the blur. Type 2 is each stage's transpose, backwards.
#include <algorithm>
#include <memory>

#include <batten/nufft/detail/mode_steps.hpp>

#include "src/core/algorithms.hpp"
#include "src/nufft/design.hpp"
#include "src/nufft/engine.hpp"
#include "src/nufft/grid_fft.hpp"
#include "src/nufft/prolate.hpp"

namespace batten::detail::nufft {
namespace {

template <class Real>
void tabulate(const Executor& executor, Index count, const TabulateCorrections<Real>& step) {
  if (executor.is_cuda()) return for_each(executor, count, step);
  constexpr int kRun = 32;
  parallel_for(executor.threads(), count, 8192, [&](Index begin, Index end) {
    auto k = static_cast<int>(begin);
    vectorized([&] {
      for (; k + kRun <= end; k += kRun) step.template write<kRun>(k);
    });
    for (; k < end; ++k) step(k);
  });
}

/// All that does not depend on the points.
template <class Real>
struct FineGrid {
  FineGrid(const Executor& executor, const Design& chosen, const Shape& modes, ModeOrder order)
      : design(chosen),
        kernel(make_kernel<Real>(design.layout.width, design.oversampling)),
        vectors(vectors_at_once(executor, design.layout)),
        cells(executor, vectors * design.layout.cell_count()) {
    ModeMap<Real> map{{}, design.layout.cells, {}, order == ModeOrder::fft};
    for (int axis = 0; axis < modes.size(); ++axis) {
      const int slot = slot_of_axis(modes.size(), axis);
      Buffer<Real>& table = corrections.at(slot) = {executor, modes[axis] / 2 + 1};
      tabulate<Real>(executor, table.size(), {kernel.spectrum, map.cells.at(slot), table.data()});
      map.modes.at(slot) = Divisor(modes[axis]);
      map.corrections.at(slot) = table.data();
    }
    if constexpr (kHasCuda) {
      if (executor.is_cuda()) fft = make_cuda_fft<Real>(executor, design.layout, map);
    }
    if (fft == nullptr) fft = make_cpu_fft<Real>(executor, design.layout, map);
  }

  [[nodiscard]] bool has(const Design& other) const {
    return design.oversampling == other.oversampling && design.layout.width == other.layout.width;
  }

  Design design;
  Kernel<Real> kernel;
  int vectors;  ///< That have cells of their own.
  Buffer<Complex<Real>> cells;
  PerSlot<Buffer<Real>> corrections;
  std::unique_ptr<GridFft<Real>> fft;
};

template <class Real>
class ModeEngine final : public Nufft::Engine {
 public:
  ModeEngine(const Executor& executor, const Shape& modes, const StagedPoints& points,
             const PerSlot<AxisFold>& folds, const NufftOptions& options, const ModeEngine* earlier)
      : mode_count_(element_count(modes)),
        point_count_(points.count()),
        sign_(options.sign.value_or(1)),
        grid_(grid_for(executor, modes, points.count(), options, earlier)),
        gridder_(executor, grid_->design.layout, grid_->kernel.table, points, folds) {}

  void run(const Executor& executor, Direction direction, Index vectors, const void* input,
           void* output) override {
    const auto* const from = static_cast<const Complex<Real>*>(input);
    auto* const to = static_cast<Complex<Real>*>(output);
    if (direction == Direction::forward) {
      for (Index i = 0; i < vectors; ++i)
        type1(executor, from + i * point_count_, to + i * mode_count_);
      return;
    }
    for (Index i = 0; i < vectors; i += grid_->vectors) {
      type2(executor, static_cast<int>(std::min<Index>(grid_->vectors, vectors - i)),
            from + i * mode_count_, to + i * point_count_);
    }
  }

 private:
  void type1(const Executor& executor, const Complex<Real>* strengths, Complex<Real>* modes) const {
    Complex<Real>* const cells = grid_->cells.data();
    gridder_.spread(executor, strengths, cells);
    grid_->fft->to_modes(executor, sign_, cells, modes);
  }

  /// Each vector has an FFT of its own, whose bits then cannot depend on the batch.
  void type2(const Executor& executor, int vectors, const Complex<Real>* modes,
             Complex<Real>* values) const {
    for (int i = 0; i < vectors; ++i) {
      Complex<Real>* const cells = grid_->cells.data() + i * grid_->design.layout.cell_count();
      grid_->fft->to_grid(executor, -sign_, modes + i * mode_count_, cells);
    }
    gridder_.interpolate(executor, vectors, grid_->cells.data(), values);
  }

  static std::shared_ptr<FineGrid<Real>> grid_for(const Executor& executor, const Shape& modes,
                                                  Index points, const NufftOptions& options,
                                                  const ModeEngine* earlier) {
    const Design design = design_for_modes<Real>(executor, modes, points, options.eps);
    if (earlier != nullptr && earlier->grid_->has(design)) return earlier->grid_;
    return std::make_shared<FineGrid<Real>>(executor, design, modes, options.mode_order);
  }

  Index mode_count_;
  Index point_count_;
  int sign_;
  std::shared_ptr<FineGrid<Real>> grid_;
  Gridder<Real> gridder_;
};

}  // namespace

template <class Real>
std::unique_ptr<Nufft::Engine> make_mode_engine(const Executor& executor, const Shape& modes,
                                                const StagedPoints& points,
                                                const PerSlot<AxisFold>& folds,
                                                const NufftOptions& options,
                                                const Nufft::Engine* earlier) {
  return std::make_unique<ModeEngine<Real>>(executor, modes, points, folds, options,
                                            static_cast<const ModeEngine<Real>*>(earlier));
}

template decltype(make_mode_engine<float>) make_mode_engine<float>;
template decltype(make_mode_engine<double>) make_mode_engine<double>;

}  // namespace batten::detail::nufft
