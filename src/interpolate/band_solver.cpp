#include "src/interpolate/band_solver.hpp"

#include <algorithm>

#include "kernels/interpolate/launchers.hpp"
#include "src/core/algorithms.hpp"

namespace batten::detail::interpolate {
namespace {

/// Fewer chunks would not repay their margins.
constexpr int kFewestChunks = 4;

/// From this many lines on, whole lines keep an executor busy. The choice changes last bits, so it
/// must not depend on the number of threads.
Index enough_lines(const Executor& executor) { return executor.is_cuda() ? 32768 : 64; }

constexpr Index kChunkGrain = 32;

template <int Band = 1, class F>
void visit_band(int band, F f) {
  if constexpr (Band < kWidestBand) {
    if (band > Band) return visit_band<Band + 1>(band, f);
  }
  f.template operator()<Band>();
}

/// Runs a step that sweeps lines of that layout.
template <class Step>
void sweep(const Executor& executor, const LineLayout& layout, Index count, const Step& step,
           Index grain) {
  if constexpr (kHasCuda) {
    constexpr Index kLinesInASector = 4;
    if (executor.is_cuda() && layout.inner < kLinesInASector)
      return gpu::sweep_by_warps(executor, count, step);
  }
  for_each(executor, count, step, grain);
}

}  // namespace

BandSolver::BandSolver(const Executor& executor, const Executor& home, const BandShape& shape,
                       const std::function<void(const BandMatrix&)>& assemble)
    : executor_(executor),
      band_(shape.is_cyclic ? 2 * shape.band : shape.band),
      order_{shape.count, shape.is_cyclic},
      entries_(home, Index{shape.count} * (2 * band_ + 1)) {
  visit_band(band_, [&]<int Band>() {
    const bool in_chunks = chunk_count() >= kFewestChunks;
    factor<Band>(home, assemble, in_chunks);
    if (in_chunks && (faults_.chunks_disagree != 0 || is_singular()))
      factor<Band>(home, assemble, false);
  });
  if (home.space() != executor.space())
    entries_ =
        Buffer<double>::uploaded(executor, {entries_.data(), entries_.data() + entries_.size()});
}

template <int Band>
BandRows<Band> BandSolver::rows() const {
  return {reinterpret_cast<typename BandRows<Band>::Row*>(entries_.data()), order_};
}

template <int Band>
void BandSolver::factor(const Executor& home,
                        const std::function<void(const BandMatrix&)>& assemble, bool in_chunks) {
  const auto faults = Buffer<BandFaults>::holding(home, {});
  zero_bytes(home, entries_.data(), entries_.size() * sizeof(double));
  assemble({entries_.data(), band_, order_, faults.data()});
  if (in_chunks) {
    const Buffer<typename BandRows<Band>::Pivots> starts(home, chunk_count());
    for_each(home, chunk_count(), GuessPivots<Band>{rows<Band>(), starts.data()}, kChunkGrain);
    for_each(home, chunk_count(),
             FactorChunks<Band>{rows<Band>(), kChunkRows, starts.data(), faults.data()},
             kChunkGrain);
  } else {
    for_each(home, 1, FactorChunks<Band>{rows<Band>(), order_.count, nullptr, faults.data()});
  }
  if (chunk_count() >= kFewestChunks) {
    for_each(home, Index{chunk_count()} * CheckMargins<Band>::kCallsPerChunk,
             CheckMargins<Band>{rows<Band>(), faults.data()}, 4 * kChunkGrain);
  }
  faults_ = fetch(home, faults.data());
}

template <int Band>
void BandSolver::solve_in_chunks(const Lines<double>& lines, const LineLayout& layout) const {
  // A warp takes one chunk of many lines, and so shares its factors.
  const LineLayout numbering = executor_.is_cuda() ? LineLayout{1, layout.count()} : layout;
  const LineElements chunks = numbering.elements(chunk_count());
  const Buffer<typename BandRows<Band>::Recent> starts(executor_, chunks.count);
  const Buffer<int> spoilt(executor_, layout.count());
  zero_bytes(executor_, spoilt.data(), spoilt.size() * sizeof(int));
  for (const int way : {1, -1}) {
    for (const bool is_guessing : {true, false}) {
      sweep(executor_, layout, chunks.count,
            SweepChunks<Band>{rows<Band>(), lines, chunks, starts.data(), spoilt.data(), way,
                              is_guessing},
            kChunkGrain);
    }
  }
}

void BandSolver::solve(const Lines<double>& lines, const LineLayout& layout) const {
  visit_band(band_, [&]<int Band>() {
    if (chunk_count() >= kFewestChunks && faults_.margin_is_too_short == 0 &&
        layout.count() < enough_lines(executor_))
      return solve_in_chunks<Band>(lines, layout);
    sweep(executor_, layout, layout.count(), SolveWholeLines<Band>{rows<Band>(), lines},
          std::max(1, 8192 / order_.count));
  });
}

}  // namespace batten::detail::interpolate
