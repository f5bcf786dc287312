#include "src/nufft/mode_engine.hpp"

#include "src/nufft/design.hpp"
#include "src/nufft/mode_grid.hpp"
#include "src/nufft/prolate.hpp"

namespace batten::detail::nufft {

/// All that does not depend on the points.
template <class Real>
struct ModeEngine<Real>::FineGrid {
  FineGrid(const Executor& executor, const Design& chosen, const Shape& modes,
           const NufftOptions& options)
      : design(chosen),
        kernel(make_kernel<Real>(design.layout.width, design.layout.width, design.oversampling)),
        grids(executor, design.layout, modes, options.mode_order, kernel.spectrum, options.batch) {}

  [[nodiscard]] bool has(const Design& other) const {
    return design.oversampling == other.oversampling && design.layout.width == other.layout.width;
  }

  Design design;
  Kernel<Real> kernel;
  ModeGrids<Real> grids;
};

template <class Real>
auto ModeEngine<Real>::grid_for(const Executor& executor, const Shape& modes, Index points,
                                const NufftOptions& options, const ModeEngine* earlier)
    -> std::shared_ptr<const FineGrid> {
  const Design design = design_for_modes<Real>(executor, modes, points, options.eps);
  if (earlier != nullptr && earlier->grid_->has(design)) return earlier->grid_;
  return std::make_shared<FineGrid>(executor, design, modes, options);
}

template <class Real>
ModeEngine<Real>::ModeEngine(const Executor& executor, const Shape& modes,
                             const StagedPoints& points, const PerSlot<AxisFold>& folds,
                             const NufftOptions& options, const ModeEngine* earlier)
    : mode_count_(element_count(modes)),
      sign_(options.sign.value_or(1)),
      grid_(grid_for(executor, modes, points.count(), options, earlier)),
      gridder_(executor, grid_->design.layout, grid_->kernel.table, points, folds, group_size()) {}

template <class Real>
int ModeEngine<Real>::group_size() const {
  return grid_->grids.count();
}

template <class Real>
void ModeEngine<Real>::type1(const Executor& executor, const Complex<Real>* strengths,
                             const Real* weights, const ModeOutput<Real>& output) const {
  for (Index first = 0; first < output.vectors; first += group_size()) {
    const ModeOutput<Real> group = output.part(first, group_size());
    gridder_.spread(executor,
                    {strengths + first * point_count(), point_count(),
                     static_cast<int>(group.vectors), weights},
                    grid_->grids.cells());
    grid_->grids.extract(executor, sign_, group);
  }
}

template <class Real>
void ModeEngine<Real>::type2(const Executor& executor, const ModeInput<Real>& input,
                             Complex<Real>* values) const {
  for (Index first = 0; first < input.vectors; first += group_size()) {
    const ModeInput<Real> group = input.part(first, group_size());
    grid_->grids.fill(executor, -sign_, group);
    gridder_.interpolate(executor, static_cast<int>(group.vectors), grid_->grids.cells(),
                         values + first * point_count());
  }
}

template <class Real>
void ModeEngine<Real>::run(const Executor& executor, Direction direction, Index vectors,
                           const void* input, void* output) {
  const auto* const from = static_cast<const Complex<Real>*>(input);
  auto* const to = static_cast<Complex<Real>*>(output);
  if (direction == Direction::forward) {
    type1(executor, from, nullptr, {to, mode_count_, vectors});
  } else {
    type2(executor, {from, mode_count_, vectors}, to);
  }
}

template class ModeEngine<float>;
template class ModeEngine<double>;

}  // namespace batten::detail::nufft
