// Spreading and interpolation on the caller's own grid, which may have any size. The points go to a
// fine grid that is a little longer, and a step wraps that grid round.
#include <algorithm>
#include <cmath>
#include <memory>
#include <numbers>

#include <batten/nufft/detail/gridding_steps.hpp>

#include "src/core/algorithms.hpp"
#include "src/nufft/design.hpp"
#include "src/nufft/engine.hpp"
#include "src/nufft/prolate.hpp"

namespace batten::detail::nufft {
namespace {

/// FINUFFT 2.6's choice.
int kernel_width(int rank, const GriddingOptions& options) {
  const double factor = 0.18 * std::pow(1.4, rank - 1);
  const double decay = std::numbers::pi * std::sqrt(1 - 1 / options.oversampling);
  return static_cast<int>(
      std::clamp(std::ceil(1 + std::log(factor / options.eps) / decay), 2.0, 16.0));
}

/// The narrowest compiled width that holds a kernel between equal numbers of zero taps, or 0.
template <class Real>
int taps_for(int width) {
  for (const int taps : kKernelWidths<Real>) {
    if (taps >= width && (taps - width) % 2 == 0) return taps;
  }
  return 0;
}

template <class Real>
GridLayout fine_layout(const Executor& executor, const Shape& grid, int taps) {
  PerAxis<double> least;
  for (const Index cells : grid) least.push_back(static_cast<double>(cells) + taps - 1);
  return layout_for<Real>(executor, least, taps, 0);
}

PeriodicGrid periodic_grid(const Shape& grid, const GridLayout& fine) {
  PeriodicGrid shape;
  for (int axis = 0; axis < grid.size(); ++axis) {
    const int slot = slot_of_axis(grid.size(), axis);
    shape.period.at(slot) = Divisor(grid[axis]);
    shape.cells.at(slot) = Divisor(fine.cells.at(slot));
  }
  return shape;
}

/// 0 radians is at the middle of the caller's grid, which is half a cell off if its length is odd.
PerSlot<AxisFold> backward_folds(const PeriodicGrid& shape) {
  PerSlot<AxisFold> folds{};
  for (int slot = 0; slot < kSlots; ++slot) {
    const auto period = static_cast<int>(shape.period.at(slot).value());
    folds.at(slot) = {0, -kRadians.high, -kRadians.low, period % 2 == 0 ? 0 : 0.5, period};
  }
  return folds;
}

template <class Real>
class GriddingEngine final : public Nufft::Engine {
 public:
  GriddingEngine(const Executor& executor, const Shape& grid, const StagedPoints& points, int width,
                 const GriddingOptions& options)
      : grid_size_(element_count(grid)),
        layout_(fine_layout<Real>(executor, grid, taps_for<Real>(width))),
        shape_(periodic_grid(grid, layout_)),
        group_size_(vectors_at_once(executor, layout_, sizeof(Complex<Real>), options.batch)),
        fine_(executor, group_size_ * layout_.cell_count()),
        gridder_(executor, layout_,
                 make_kernel<Real>(width, layout_.width, options.oversampling).table, points,
                 backward_folds(shape_), group_size_) {}

  void run(const Executor& executor, Direction direction, Index vectors, const void* input,
           void* output) override {
    const auto* const from = static_cast<const Complex<Real>*>(input);
    auto* const to = static_cast<Complex<Real>*>(output);
    const Index points = gridder_.point_count();
    for (Index first = 0; first < vectors; first += group_size_) {
      const auto count = static_cast<int>(std::min<Index>(group_size_, vectors - first));
      if (direction == Direction::forward) {
        gridder_.spread(executor, {from + first * points, points, count}, fine_.data());
        for_each(executor, count * grid_size_,
                 WrapGrids<Real>{shape_, fine_.data(), to + first * grid_size_});
      } else {
        for_each(executor, count * layout_.cell_count(),
                 UnwrapGrids<Real>{shape_, from + first * grid_size_, fine_.data()});
        gridder_.interpolate(executor, count, fine_.data(), to + first * points);
      }
    }
  }

 private:
  Index grid_size_;
  GridLayout layout_;
  PeriodicGrid shape_;
  int group_size_;
  Buffer<Complex<Real>> fine_;
  Gridder<Real> gridder_;
};

}  // namespace

ElementType gridding_type(ElementType type, int rank, const GriddingOptions& options) {
  return taps_for<float>(kernel_width(rank, options)) > 0 ? type : ElementType::complex128;
}

template <class Real>
std::unique_ptr<Nufft::Engine> make_gridding_engine(const Executor& executor, const Shape& grid,
                                                    const StagedPoints& points,
                                                    const GriddingOptions& options) {
  return std::make_unique<GriddingEngine<Real>>(executor, grid, points,
                                                kernel_width(grid.size(), options), options);
}

template decltype(make_gridding_engine<float>) make_gridding_engine<float>;
template decltype(make_gridding_engine<double>) make_gridding_engine<double>;

}  // namespace batten::detail::nufft
