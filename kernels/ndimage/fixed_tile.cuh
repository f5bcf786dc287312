// The kernel for a FixedPass in any layout. As for an AxisPass, a block filters one window of a few
// lines in its registers, and resamples it from shared memory.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

#include "kernels/ndimage/fixed_window.cuh"
#include "kernels/ndimage/line_tile.cuh"
#include "kernels/ndimage/tuning.hpp"

namespace batten::detail::ndimage::gpu {

struct FixedTilePlan {
  static constexpr int kRun = kWarpSize;

  FixedWindows windows;
  Walk load;
  Walk store;

  SharedArray<Index> input_lines;
  SharedArray<Index> output_lines;
  SampleTable samples;
  SharedArray<std::int32_t> forward;  ///< What each run passes on to the next.
  SharedArray<std::int32_t> backward;
  LineTile<std::int32_t, kRun> tile;
};

template <bool ReadsBytes, bool WritesBytes>
class FixedTileBlock {
 public:
  BATTEN_DEVICE FixedTileBlock(const FixedPass& job, const FixedTilePlan& plan)
      : pass_(job.axis), format_(job.format), plan_(plan), window_(job, plan.windows) {
    if (thread_index() < kRun) {
      const auto offsets = window_.offsets_of(line_number(thread_index()));
      plan.input_lines[thread_index()] = offsets[0];
      plan.output_lines[thread_index()] = offsets[1];
    }
    plan.samples.set(thread_index(), window_.sample_at(thread_index()), pass_.from);
    sync_block();
  }

  BATTEN_DEVICE void run() {
    Values run = load();
    recurse<1>(run, plan_.forward);
    recurse<-1>(run, plan_.backward);
    plan_.tile.put_run(run);
    sync_block();
    resample();
  }

 private:
  static constexpr int kRun = FixedTilePlan::kRun;
  using Own = OwnRun<kRun>;
  using Values = std::array<std::int32_t, kRun>;

  [[nodiscard]] BATTEN_DEVICE Index line_number(int line) const {
    return window_.group() * kRun + line;
  }

  [[nodiscard]] BATTEN_DEVICE Values load() const {
    const auto read = [&](Index own, auto offset_of) {
      Values values;
      BATTEN_UNROLL
      for (int i = 0; i < kRun; ++i)
        values[i] = read_sample<ReadsBytes>(pass_.input.data + own + offset_of(i));
      return values;
    };
    Values run;
    if (plan_.load == Walk::across_lines) {
      run = read(plan_.input_lines[Own::line()],
                 [&](int i) { return plan_.samples.offset(Own::first_cell() + i); });
    } else {
      plan_.tile.put_cell(read(plan_.samples.offset(thread_index()),
                               [&](int line) { return plan_.input_lines[line]; }));
      sync_block();
      run = plan_.tile.get_run();
    }
    BATTEN_UNROLL
    for (std::int32_t& value : run) value = format_.to_fixed<ReadsBytes>(value);
    if (pass_.how.mode == Mode::grid_constant) {
      BATTEN_UNROLL
      for (int i = 0; i < kRun; ++i) {
        if (plan_.samples.is_filled(Own::first_cell() + i)) run[i] = format_.cval;
      }
    }
    return run;
  }

  /// As in RunFilter, but a run is longer than the reach, so one neighbour gives its whole state.
  template <int Direction>
  BATTEN_DEVICE void recurse(Values& run, const SharedArray<std::int32_t>& passed_on) const {
    const auto at = [&](int i) -> std::int32_t& { return run[Direction > 0 ? i : kRun - 1 - i]; };
    std::int32_t state = 0;
    BATTEN_UNROLL
    for (int i = kRun - FixedFormat::kReach; i < kRun; ++i) state = format_.advance(state, at(i));
    passed_on[thread_index()] = state;
    sync_block();

    const int other = thread_index() - Direction * kRun;
    state = other >= 0 && other < block_size() ? passed_on[other] : 0;
    BATTEN_UNROLL
    for (int i = 0; i < kRun; ++i) at(i) = state = format_.advance(state, at(i));
  }

  /// A thread takes one output of a few lines. A warp's lanes differ mostly in their outputs, or
  /// for a store across lines, in their lines.
  BATTEN_DEVICE void resample() {
    constexpr int kShares = 4;
    constexpr int kLines = kRun / kShares;
    const bool is_along = plan_.store == Walk::along_lines;
    const int count = round_up(window_.outputs(), kWarpSize) * kShares;
    BATTEN_NO_UNROLL
    for (int item = thread_index(); item < count; item += block_size()) {
      const int warp = item / kWarpSize;
      if (is_along) {
        const int output = warp / kShares * kWarpSize + lane_index();
        if (output >= window_.outputs()) return;
        const int cell = window_.first_cell(output);
        const Quad weights = window_.weights(output);
        BATTEN_UNROLL
        for (int i = 0; i < kLines; ++i) write(warp % kShares * kLines + i, output, cell, weights);
      } else {
        BATTEN_UNROLL_BY(2)
        for (int output = warp * kLines; output < std::min((warp + 1) * kLines, window_.outputs());
             ++output)
          write(lane_index(), output, window_.first_cell(output), window_.weights(output));
      }
    }
  }

  BATTEN_DEVICE void write(int line, int output, int first_cell, const Quad& weights) {
    const Index offset = plan_.output_lines[line] + output * pass_.to.stride;
    const auto coefficient = [&](int k) { return plan_.tile(line, first_cell + k); };
    if (write_output<WritesBytes>(format_, pass_.output.data + offset, weights, coefficient))
        [[unlikely]] {
      window_.list_tie(line_number(line), output);
    }
  }

  const AxisPass& pass_;
  const FixedFormat& format_;
  const FixedTilePlan& plan_;
  FixedWindow window_;
};

template <bool ReadsBytes, bool WritesBytes>
BATTEN_KERNEL(tuning::fixed_tile::kMaxThreads, tuning::fixed_tile::kBlocks)
fixed_tile_kernel(const FixedPass job, const FixedTilePlan plan) {
  FixedTileBlock<ReadsBytes, WritesBytes>(job, plan).run();
}

}  // namespace batten::detail::ndimage::gpu
