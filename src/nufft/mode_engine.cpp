// Type 1 spreads, takes an FFT and undoes the blur. Type 2 is each step's transpose, backwards.
#include <memory>

#include <batten/nufft/detail/mode_steps.hpp>

#include "src/core/algorithms.hpp"
#include "src/nufft/design.hpp"
#include "src/nufft/engine.hpp"
#include "src/nufft/grid_fft.hpp"
#include "src/nufft/prolate.hpp"

namespace batten::detail {
namespace {

/// All that does not depend on the points.
template <class Real>
struct FineGrid {
  FineGrid(const Executor& executor, const Design& chosen, const Shape& modes, ModeOrder order)
      : design(chosen),
        kernel(make_kernel<Real>(design.layout.width, design.oversampling)),
        cells(executor, design.layout.cell_count()),
        map{{}, design.layout.cells, {}, order == ModeOrder::fft} {
    PerSlot<int> counts{1, 1, 1};
    for (int axis = 0; axis < modes.size(); ++axis) {
      const int slot = slot_of_axis(modes.size(), axis);
      Buffer<Real>& table = corrections.at(slot) = {executor, modes[axis] / 2 + 1};
      for_each(executor, table.size(),
               TabulateCorrections<Real>{kernel.spectrum, map.cells.at(slot), table.data()});
      counts.at(slot) = static_cast<int>(modes[axis]);
      map.modes.at(slot) = Divisor(modes[axis]);
      map.corrections.at(slot) = table.data();
    }
    if constexpr (kHasCuda) {
      if (executor.is_cuda()) fft = make_cuda_fft<Real>(executor, design.layout, counts);
    }
    if (fft == nullptr) fft = make_cpu_fft<Real>(design.layout, counts);
  }

  [[nodiscard]] bool has(const Design& other) const {
    return design.oversampling == other.oversampling && design.layout.width == other.layout.width;
  }

  Design design;
  Kernel<Real> kernel;
  Buffer<Complex<Real>> cells;
  PerSlot<Buffer<Real>> corrections;
  ModeMap<Real> map;
  std::unique_ptr<GridFft<Real>> fft;
};

template <class Real>
class ModeEngine final : public Nufft::Engine {
 public:
  ModeEngine(const Executor& executor, const Shape& modes, const StagedPoints& points,
             const PerSlot<AxisFold>& folds, const NufftOptions& options, const ModeEngine* earlier)
      : mode_count_(element_count(modes)),
        sign_(options.sign.value_or(1)),
        grid_(grid_for(executor, modes, points.count(), options, earlier)),
        gridder_(executor, grid_->design.layout, grid_->kernel.table, points, folds) {}

  void run(const Executor& executor, Direction direction, const void* input,
           void* output) override {
    const auto* const from = static_cast<const Complex<Real>*>(input);
    auto* const to = static_cast<Complex<Real>*>(output);
    Complex<Real>* const cells = grid_->cells.data();
    if (direction == Direction::forward) {
      gridder_.spread(executor, from, cells);
      grid_->fft->run(executor, direction, sign_, cells);
      for_each(executor, mode_count_, ExtractModes<Real>{grid_->map, cells, to});
    } else {
      insert_modes(executor, from, cells);
      grid_->fft->run(executor, direction, -sign_, cells);
      gridder_.interpolate(executor, cells, to);
    }
  }

 private:
  void insert_modes(const Executor& executor, const Complex<Real>* modes,
                    Complex<Real>* cells) const {
    const GridLayout& layout = grid_->design.layout;
    if (!executor.is_cuda()) {
      zero_bytes(executor, cells, layout.cell_count() * sizeof(Complex<Real>));
      return for_each(executor, mode_count_, InsertModes<Real>{grid_->map, modes, cells});
    }
    FillGrid<Real> fill{grid_->map, slot_of_axis(layout.rank, 0), {}, modes, cells};
    for (int slot = 0; slot < kSlots; ++slot) {
      const int parts = slot == fill.first_slot ? FillGrid<Real>::kParts : 1;
      fill.part.at(slot) = Divisor(layout.cells.at(slot) / parts);
    }
    for_each(executor, fill.part_size(), fill);
  }

  static std::shared_ptr<FineGrid<Real>> grid_for(const Executor& executor, const Shape& modes,
                                                  Index points, const NufftOptions& options,
                                                  const ModeEngine* earlier) {
    const Design design = design_for_modes<Real>(executor, modes, points, options.eps);
    if (earlier != nullptr && earlier->grid_->has(design)) return earlier->grid_;
    return std::make_shared<FineGrid<Real>>(executor, design, modes, options.mode_order);
  }

  Index mode_count_;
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

}  // namespace batten::detail
