// The banded solver's sweeps, for lines whose own elements lie side by side. Threads that each read
// their own line would use a few bytes of every transaction, so a warp moves its 32 lines through
// shared memory, a window of rows at a time. The arithmetic is ThreadSweep's.
#pragma once

#include <algorithm>
#include <array>

#include <batten/interpolate/detail/band_steps.hpp>

#include "kernels/core/primitives.cuh"
#include "kernels/interpolate/launchers.hpp"

namespace batten::detail::interpolate::gpu {

inline constexpr int kSweepWarps = 2;
inline constexpr int kSweepThreads = kSweepWarps * kWarpSize;

/// The whole warp calls run(), with one way and one stride.
class WarpSweep {
 public:
  static constexpr int kRows = 16;

  struct Window {
    std::array<Stretch, kWarpSize> stretches;
    std::array<std::array<double, kRows + 1>, kWarpSize> values;  ///< Padded across the banks.
  };

  template <bool Stores, int Band>
  BATTEN_DEVICE static void run(const BandRows<Band>& factors, const Stretch& own,
                                typename BandRows<Band>::Recent& recent) {
    Window& window = reinterpret_cast<Window*>(shared_memory())[thread_index() / kWarpSize];
    window.stretches[lane_index()] = own;
    sync_warp();
    for (int done = 0; ballot(own.begin + done < own.end) != 0; done += kRows) {
      load(factors, done, window);
      sync_warp();
      std::array<double, kRows> values;
      BATTEN_UNROLL
      for (int k = 0; k < kRows; ++k) values[k] = window.values[lane_index()][k];
      factors.substitute_batch(own.way, own.begin + done, own.end, values, recent);
      BATTEN_UNROLL
      for (int k = 0; k < kRows; ++k) window.values[lane_index()][k] = values[k];
      sync_warp();
      if constexpr (Stores) store(factors, done, window);
      sync_warp();
    }
  }

 private:
  /// A lane moves one row of the window, for kRows of its lines.
  BATTEN_DEVICE static int moved_row() { return lane_index() % kRows; }
  BATTEN_DEVICE static int moved_line(int k) { return lane_index() / kRows * kRows + k; }

  /// Null past the end of the stretch.
  template <int Band>
  BATTEN_DEVICE static double* address(const BandRows<Band>& factors, const Stretch& stretch,
                                       int done) {
    const int turn = stretch.begin + done + moved_row();
    return turn < stretch.end ? &stretch.line[factors.unknown_in(stretch.way, turn)] : nullptr;
  }

  template <int Band>
  BATTEN_DEVICE static void load(const BandRows<Band>& factors, int done, Window& window) {
    std::array<double, kRows> loaded;
    BATTEN_UNROLL
    for (int k = 0; k < kRows; ++k) {
      const double* const source = address(factors, window.stretches[moved_line(k)], done);
      loaded[k] = source != nullptr ? *source : 0;
    }
    BATTEN_UNROLL
    for (int k = 0; k < kRows; ++k) window.values[moved_line(k)][moved_row()] = loaded[k];
  }

  template <int Band>
  BATTEN_DEVICE static void store(const BandRows<Band>& factors, int done, const Window& window) {
    BATTEN_UNROLL
    for (int k = 0; k < kRows; ++k) {
      double* const target = address(factors, window.stretches[moved_line(k)], done);
      if (target != nullptr) *target = window.values[moved_line(k)][moved_row()];
    }
  }
};

/// The spare lanes of the last warp repeat its last call, in step with it.
template <class Step>
BATTEN_KERNEL(kSweepThreads, 8)
warp_sweep_kernel(const Step step, const Index count) {
  const Index i = Index{block_index()} * kSweepThreads + thread_index();
  if (i - lane_index() < count) step.template operator()<WarpSweep>(std::min(i, count - 1));
}

template <class Step>
void sweep_by_warps(const Executor& executor, Index count, const Step& step) {
  launch(executor, warp_sweep_kernel<Step>,
         {ceil_div(count, Index{kSweepThreads}), kSweepThreads,
          kSweepWarps * int{sizeof(WarpSweep::Window)}},
         step, count);
}

}  // namespace batten::detail::interpolate::gpu
