#include "src/nufft/mode_grid.hpp"

#include <array>

#include "src/core/algorithms.hpp"
#include "src/nufft/design.hpp"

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

}  // namespace

template <class Real>
ModeGrids<Real>::ModeGrids(const Executor& executor, const GridLayout& layout, const Shape& modes,
                           ModeOrder order, const KernelSpectrum& spectrum,
                           std::optional<Index> batch)
    : count_(vectors_at_once(executor, layout, sizeof(Complex<Real>), batch)),
      cells_(executor, count_ * layout.cell_count()) {
  ModeMap<Real> map{{}, layout.cells, {}, order == ModeOrder::fft};
  for (int axis = 0; axis < modes.size(); ++axis) {
    const int slot = slot_of_axis(modes.size(), axis);
    Buffer<Real>& table = corrections_.at(slot) = {executor, modes[axis] / 2 + 1};
    tabulate<Real>(executor, table.size(), {spectrum, map.cells.at(slot), table.data()});
    map.modes.at(slot) = Divisor(modes[axis]);
    map.corrections.at(slot) = table.data();
  }
  if constexpr (kHasCuda) {
    const std::array<Index, 2> groups{count_, batch.value_or(0) % count_};
    if (executor.is_cuda()) fft_ = make_cuda_fft<Real>(executor, layout, map, groups);
  }
  if (fft_ == nullptr) fft_ = make_cpu_fft<Real>(executor, layout, map);
}

template class ModeGrids<float>;
template class ModeGrids<double>;

}  // namespace batten::detail::nufft
