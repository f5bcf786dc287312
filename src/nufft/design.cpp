#include "src/nufft/design.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <numbers>
#include <optional>

#include "kernels/nufft/launchers.hpp"
#include "kernels/nufft/tuning.hpp"
#include "src/core/backends.hpp"
#include "src/core/message.hpp"
#include "src/nufft/line_fft.hpp"

namespace batten::detail {
namespace {

/// Below 1.5, undoing the blur amplifies rounding enough to spoil the adjoint.
constexpr std::array kOversamplings = {kMostOversampling, 1.75, 1.5};

/// It does so at 1.75 too, for kernels that are wider than this.
constexpr int kWidestOnCoarseGrids = 10;

/// For each rank. A tile is what one thread takes at a time.
constexpr std::array<PerSlot<int>, 3> kCpuTileBits = {{{0, 0, 2}, {3, 0, 1}, {1, 1, 2}}};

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

PerAxis<double> least_cells(const Shape& modes, double oversampling) {
  PerAxis<double> least;
  // The highest modes have the most error, and on a short axis they are a large share.
  for (const Index count : modes)
    least.push_back(oversampling * static_cast<double>(count) + (count < 32 ? 6 : 0));
  return least;
}

/// Whether its cells along an axis, and its bins in all, can be counted in an int.
bool is_addressable(const PerAxis<double>& least) {
  double total = 1;
  for (const double cells : least) total *= cells + 32;
  return total < 0x1p35 && std::ranges::max(least) < 0x1p30;
}

/// The cost of a grid's FFT, in taps of spreading. Small grids all cost a GPU the same, so the
/// finest of them wins, which spreads the points over the most warps.
double fft_cost(const Executor& executor, Index cells) {
  if constexpr (kHasCuda) {
    if (executor.is_cuda()) {
      cells = std::max(cells, gpu::small_grid_cells(executor));
      return gpu::tuning::kTapsPerCell * static_cast<double>(cells);
    }
  }
  return cpu_taps_per_cell() * static_cast<double>(cells);
}

/// A grid of at least `least` cells along each axis. With a `greatest_factor`, it suits an FFT.
template <class Real>
GridLayout layout_for(const Executor& executor, const PerAxis<double>& least, int width,
                      int greatest_factor = 0) {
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
  layout.tile_bits = kCpuTileBits.at(rank - 1);
  if constexpr (kHasCuda) {
    if (executor.is_cuda())
      layout.tile_bits = gpu::choose_tile(executor, layout, sizeof(Complex<Real>));
  }
  return layout;
}

}  // namespace

template <class Real>
Design design_for_modes(const Executor& executor, const Shape& modes, Index points, double eps) {
  const auto design = [&](int width, double oversampling) {
    return Design{layout_for<Real>(executor, least_cells(modes, oversampling), width,
                                   executor.is_cuda() ? 7 : 5),
                  oversampling};
  };
  std::optional<Design> best;
  double least_cost = std::numeric_limits<double>::infinity();
  for (const double oversampling : kOversamplings) {
    if (!is_addressable(least_cells(modes, oversampling))) continue;
    for (const int width : kKernelWidths<Real>) {
      if (oversampling < kMostOversampling && width > kWidestOnCoarseGrids) break;
      if (!reaches(eps, modes.size(), width, oversampling)) continue;
      const Design candidate = design(width, oversampling);
      const double cost = static_cast<double>(points) * std::pow(width, modes.size()) +
                          fft_cost(executor, candidate.layout.cell_count());
      if (cost < least_cost) best = candidate;
      least_cost = std::min(least_cost, cost);
    }
  }
  return best ? *best : design(kKernelWidths<Real>.back(), kMostOversampling);
}

template <class Real>
Design design_for_spans(const Executor& executor, const PerAxis<double>& spans, double eps) {
  const auto& widths = kKernelWidths<Real>;
  const int width = *std::find_if(widths.begin(), widths.end() - 1, [&](int candidate) {
    return reaches(eps, spans.size(), candidate, kMostOversampling);
  });
  PerAxis<double> least;
  for (const double span : spans) least.push_back(span + width + 2);
  return {layout_for<Real>(executor, least, width), kMostOversampling};
}

template Design design_for_modes<float>(const Executor&, const Shape&, Index, double);
template Design design_for_modes<double>(const Executor&, const Shape&, Index, double);
template Design design_for_spans<float>(const Executor&, const PerAxis<double>&, double);
template Design design_for_spans<double>(const Executor&, const PerAxis<double>&, double);

}  // namespace batten::detail
