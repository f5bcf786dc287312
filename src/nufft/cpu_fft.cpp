#include <algorithm>
#include <memory>
#include <mutex>
#include <tuple>
#include <utility>
#include <vector>

#include <batten/core/detail/parallel.hpp>

#include "src/core/caches.hpp"
#include "src/nufft/grid_fft.hpp"
#include "src/nufft/line_fft.hpp"

namespace batten::detail::nufft {
namespace {

/// Lines that lie side by side are transformed together, so that each cache line is fetched once.
constexpr int kLinesAtOnce = 8;

/// An FFT of one length, and room for its lines.
template <class Real>
class Worker {
 public:
  Worker(int length, int lines)
      : length_(length),
        fft_(length),
        input_(Index{lines} * length),
        output_(lines > 1 ? input_.size() : 0) {}

  void run_along(Complex<Real>* line, int sign) {
    std::copy_n(line, length_, input_.data());
    fft_.run(input_.data(), line, sign);
  }

  /// kLinesAtOnce lines, which start at neighbouring cells.
  void run_across(Complex<Real>* first, Index stride, int sign) {
    for (Index i = 0; i < length_; ++i) {
      for (int k = 0; k < kLinesAtOnce; ++k) input_[k * length_ + i] = first[i * stride + k];
    }
    for (int k = 0; k < kLinesAtOnce; ++k)
      fft_.run(&input_[k * length_], &output_[k * length_], sign);
    for (Index i = 0; i < length_; ++i) {
      for (int k = 0; k < kLinesAtOnce; ++k) first[i * stride + k] = output_[k * length_ + i];
    }
  }

 private:
  Index length_;
  LineFft<Real> fft_;
  std::vector<Complex<Real>> input_;
  std::vector<Complex<Real>> output_;
};

/// The passes go from the columns to the planes, or back, so that the strided ones are the pruned.
/// Several transforms may share it.
template <class Real>
class CpuFft final : public GridFft<Real> {
 public:
  CpuFft(const GridLayout& layout, const PerSlot<int>& modes) : layout_(layout), modes_(modes) {
    give_back(2, borrow(2));
    const int cells = layout.cells[2];
    for (int column = 0; column < cells; column += kLinesAtOnce) {
      if (column < modes[2] - modes[2] / 2 || column + kLinesAtOnce > cells - modes[2] / 2)
        columns_.push_back(column);
    }
  }

  void run(const Executor& executor, Direction direction, int sign, Complex<Real>* grid) override {
    for (int pass = 0; pass < kSlots; ++pass) {
      const int slot = direction == Direction::forward ? kSlots - 1 - pass : pass;
      if (uses_slot(layout_.rank, slot)) run_pass(executor, slot, sign, grid);
    }
  }

 private:
  void run_pass(const Executor& executor, int slot, int sign, Complex<Real>* grid) {
    const PerSlot<int>& cells = layout_.cells;
    const Index groups = std::ssize(columns_);
    const PerSlot<Index> counts{modes_[1] * groups, cells[0] * groups, Index{cells[0]} * cells[1]};
    const Index grain = ceil_div(1 << 14, cells.at(slot));
    parallel_for(executor.threads(), counts.at(slot), grain, [&](Index begin, Index end) {
      auto worker = borrow(slot);
      for (Index i = begin; i < end; ++i) {
        const auto outer = static_cast<int>(i / groups);
        const int column = columns_[i % groups];
        if (slot == 2) {
          worker->run_along(grid + i * cells[2], sign);
        } else if (slot == 1) {
          worker->run_across(grid + layout_.offset(outer, 0, column), cells[2], sign);
        } else {
          const int row = outer < modes_[1] - modes_[1] / 2 ? outer : outer - modes_[1] + cells[1];
          worker->run_across(grid + layout_.offset(0, row, column), layout_.offset(1, 0, 0), sign);
        }
      }
      give_back(slot, std::move(worker));
    });
  }

  std::unique_ptr<Worker<Real>> borrow(int slot) {
    const std::scoped_lock lock(mutex_);
    auto& idle = idle_.at(slot);
    if (idle.empty())
      return std::make_unique<Worker<Real>>(layout_.cells.at(slot), slot == 2 ? 1 : kLinesAtOnce);
    auto worker = std::move(idle.back());
    idle.pop_back();
    return worker;
  }

  void give_back(int slot, std::unique_ptr<Worker<Real>> worker) {
    const std::scoped_lock lock(mutex_);
    idle_.at(slot).push_back(std::move(worker));
  }

  GridLayout layout_;
  PerSlot<int> modes_;
  std::vector<int> columns_;  // The first of each group that holds a mode.
  std::mutex mutex_;
  PerSlot<std::vector<std::unique_ptr<Worker<Real>>>> idle_;
};

}  // namespace

template <class Real>
std::shared_ptr<GridFft<Real>> make_cpu_fft(const GridLayout& layout, const PerSlot<int>& modes) {
  // A plan holds some lines of each axis for each thread, so it costs the sum of their lengths.
  constexpr Index kIdleCells = Index{1} << 21;
  constexpr Index kLeastCost = kIdleCells / 32;
  using Key = std::tuple<int, PerSlot<int>, PerSlot<int>>;
  const Index cells = Index{layout.cells[0]} + layout.cells[1] + layout.cells[2];
  return trimmed_cache<PlanCache<Key, CpuFft<Real>, kIdleCells>>().get(
      -1, {layout.rank, layout.cells, modes}, std::max(kLeastCost, cells),
      [&] { return std::make_shared<CpuFft<Real>>(layout, modes); });
}

template std::shared_ptr<GridFft<float>> make_cpu_fft(const GridLayout&, const PerSlot<int>&);
template std::shared_ptr<GridFft<double>> make_cpu_fft(const GridLayout&, const PerSlot<int>&);

}  // namespace batten::detail::nufft
