#include "src/nufft/design.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <numbers>
#include <optional>

#include <batten/core/detail/message.hpp>

#include "kernels/nufft/launchers.hpp"
#include "src/core/backends.hpp"

namespace batten::detail::nufft {
namespace {

/// Below 1.5, undoing the blur amplifies rounding enough to spoil the adjoint.
constexpr std::array kOversamplings = {2.0, 1.75, 1.5};

/// It does so at 1.75 too, for kernels that are wider than this.
constexpr int kWidestOnCoarseGrids = 10;

/// How many taps of spreading cost a CPU as much as one cell of the grid.
constexpr double kCpuTapsPerCell = 40;

/// A CPU takes at most this many vectors together, and no more than have their grids in these
/// bytes.
constexpr Index kCpuGroupVectors = 4;
constexpr Index kCpuGroupBytes = Index{64} << 20;

/// The relative l2 error on random data: the decay of the prolate function's leakage, with a factor
/// that is fitted to measurements.
double expected_error(int rank, int width, double oversampling) {
  const double factor = (2.8 * oversampling - 0.85) * std::pow(4.0 / width, 0.27);
  return factor * std::sqrt(rank / 3.0) *
         std::exp(-std::numbers::pi * width * std::sqrt(1 - 1 / oversampling));
}

/// The promise is twice eps.
bool reaches(double eps, int rank, int width, double oversampling) {
  return expected_error(rank, width, oversampling) <= 1.15 * eps;
}

bool has_only_factors_to(Index number, int greatest) {
  for (int factor = 2; factor <= greatest; ++factor) {
    while (number % factor == 0) number /= factor;
  }
  return number == 1;
}

/// Whether its cells along an axis, and its bins in all, can be counted in an int.
bool is_addressable(const PerAxis<double>& least) {
  double total = 1;
  for (const double cells : least) total *= cells + 32;
  return total < 0x1p35 && std::ranges::max(least) < 0x1p30;
}

/// The cost of a grid's FFT, in taps of spreading.
double fft_cost(const Executor& executor, double cells) {
  if constexpr (kHasCuda) {
    if (executor.is_cuda()) return gpu::fft_cost(executor, cells);
  }
  return kCpuTapsPerCell * cells;
}

/// A tile is what one thread spreads at a time. On a line, a long one lets the thread prefetch its
/// strengths, but there must be enough to share out.
PerSlot<int> cpu_tile_bits(const GridLayout& layout) {
  constexpr int kLeastTiles = 256;
  if (layout.rank == 3) return {1, 1, 2};
  if (layout.rank == 2) return {3, 0, 1};
  int bits = 0;
  while (bits < 6 && layout.bins(2) >> (bits + 1) >= kLeastTiles) ++bits;
  return {0, 0, bits};
}

/// What a design is chosen for. least_cells(width, oversampling) gives the cells along each axis.
template <class LeastCells>
struct Task {
  int rank;
  Index points;
  double eps;
  LeastCells least_cells;
  int greatest_factor;  ///< As layout_for takes it.
  double fft_per_cell;  ///< Cells of an FFT for each of the grid's.
};

template <class Real, class LeastCells>
Design cheapest_design(const Executor& executor, const Task<LeastCells>& task) {
  const auto design = [&](int width, double oversampling) {
    return Design{layout_for<Real>(executor, task.least_cells(width, oversampling), width,
                                   task.greatest_factor),
                  oversampling};
  };
  std::optional<Design> best;
  double least_cost = std::numeric_limits<double>::infinity();
  for (const double oversampling : kOversamplings) {
    for (const int width : kKernelWidths<Real>) {
      if (oversampling < kOversamplings[0] && width > kWidestOnCoarseGrids) break;
      if (!is_addressable(task.least_cells(width, oversampling)) ||
          !reaches(task.eps, task.rank, width, oversampling))
        continue;
      const Design candidate = design(width, oversampling);
      const auto cells = static_cast<double>(candidate.layout.cell_count());
      const double cost = static_cast<double>(task.points) * std::pow(width, task.rank) +
                          fft_cost(executor, task.fft_per_cell * cells);
      if (cost < least_cost) best = candidate;
      least_cost = std::min(least_cost, cost);
    }
  }
  return best ? *best : design(kKernelWidths<Real>.back(), kOversamplings[0]);
}

}  // namespace

template <class Real>
GridLayout layout_for(const Executor& executor, const PerAxis<double>& least, int width,
                      int greatest_factor) {
  if (!is_addressable(least)) {
    throw OutOfMemory(message("a fine grid of ", least,
                              " cells is beyond the limits of 2^30 along an axis and 2^35 in all"));
  }
  const int rank = least.size();
  GridLayout layout{rank, width, {1, 1, 1}, bin_bits<Real>(rank), {}};
  for (int axis = 0; axis < rank; ++axis) {
    const int slot = slot_of_axis(rank, axis);
    const int bin = 1 << layout.bin_bits.at(slot);
    int& cells = layout.cells.at(slot) =
        round_up(std::max(8, static_cast<int>(std::ceil(least[axis]))), bin);
    while (greatest_factor > 0 && !has_only_factors_to(cells, greatest_factor)) cells += bin;
  }
  layout.tile_bits = cpu_tile_bits(layout);
  if constexpr (kHasCuda) {
    if (executor.is_cuda())
      layout.tile_bits = gpu::choose_tile(executor, layout, sizeof(Complex<Real>));
  }
  return layout;
}

template <class Real>
Design design_for_modes(const Executor& executor, const Shape& modes, Index points, double eps) {
  const auto least_cells = [&](int /*width*/, double oversampling) {
    PerAxis<double> least;
    // The highest modes have the most error, and on a short axis they are a large share.
    for (const Index count : modes)
      least.push_back(oversampling * static_cast<double>(count) + (count < 32 ? 6 : 0));
    return least;
  };
  return cheapest_design<Real>(executor,
                               Task<decltype(least_cells)>{modes.size(), points, eps, least_cells,
                                                           executor.is_cuda() ? 7 : 5, 1});
}

template <class Real>
Design design_for_spans(const Executor& executor, const PerAxis<double>& spans, Index points,
                        double eps) {
  const auto least_cells = [&](int width, double oversampling) {
    PerAxis<double> least;
    for (const double span : spans) least.push_back(oversampling * span + width + 2);
    return least;
  };
  return cheapest_design<Real>(
      executor, Task<decltype(least_cells)>{spans.size(), points, eps, least_cells, 0,
                                            std::pow(kOversamplings.back(), spans.size())});
}

int vectors_at_once(const Executor& executor, const GridLayout& layout, int cell_bytes,
                    std::optional<Index> batch) {
  if constexpr (kHasCuda) {
    if (executor.is_cuda()) return gpu::vectors_at_once(executor, layout, cell_bytes, batch);
  }
  if (layout.rank == 3) return 1;  // Its weights are little of the work, and its windows large.
  const Index fitting = kCpuGroupBytes / cell_bytes / layout.cell_count();
  return static_cast<int>(
      std::clamp<Index>(std::min(batch.value_or(1), fitting), 1, kCpuGroupVectors));
}

template decltype(layout_for<float>) layout_for<float>;
template decltype(layout_for<double>) layout_for<double>;

template Design design_for_modes<float>(const Executor&, const Shape&, Index, double);
template Design design_for_modes<double>(const Executor&, const Shape&, Index, double);
template Design design_for_spans<float>(const Executor&, const PerAxis<double>&, Index, double);
template Design design_for_spans<double>(const Executor&, const PerAxis<double>&, Index, double);

}  // namespace batten::detail::nufft
