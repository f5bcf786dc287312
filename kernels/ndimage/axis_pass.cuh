// The kernel for an AxisPass. A block loads one window of a few lines, prefilters it in registers,
// and resamples it from shared memory, so coefficients never reach global memory.
#pragma once

#include <algorithm>
#include <array>
#include <limits>

#include "kernels/ndimage/line_tile.cuh"
#include "kernels/ndimage/tuning.hpp"

namespace batten::detail::ndimage::gpu {

/// In place of an order: the pass does not resample.
inline constexpr int kNoResampling = 0;

template <int Order, class Real>
struct AxisPassPlan {
  static constexpr int kRun = tuning::axis_pass::kRun<Real>;

  struct alignas(16) Weights {
    SmallArray<Real, Order + 1> values;
  };

  Divisor windows;
  int outputs_per_window;
  Walk load;
  Walk store;

  SharedArray<Index> input_lines;
  SharedArray<Index> output_lines;
  SampleTable samples;
  RunFilter<Real, kRun> filter;
  LineTile<Real, kRun> tile;
  SharedArray<Index> warp_minima;
  SharedArray<int> first_cells;  ///< With `weights`, one output a thread for a store across lines.
  SharedArray<Weights> weights;
};

template <int Order, class Real>
class AxisPassBlock {
 public:
  using Plan = AxisPassPlan<Order, Real>;

  BATTEN_DEVICE AxisPassBlock(const AxisPass& pass, const Plan& plan, Index block)
      : pass_(pass), plan_(plan) {
    Index group = block;
    first_output_ = plan.windows.divide(group) * plan.outputs_per_window;
    outputs_ =
        static_cast<int>(std::min<Index>(plan.outputs_per_window, pass.to.extent - first_output_));
    lines_ = static_cast<int>(std::min(Index{kRun}, pass.lines.count() - group * kRun));
    if (thread_index() < kRun) {
      // Spare lines repeat the last one, so that loads need no test.
      const auto offsets = pass.lines(group * kRun + std::min(thread_index(), lines_ - 1));
      plan.input_lines[thread_index()] = offsets[0];
      plan.output_lines[thread_index()] = offsets[1] + first_output_ * pass.to.stride;
    }
  }

  BATTEN_DEVICE void store_coefficients() const {
    const int reach = plan_.filter.reach();
    const Values run = coefficients(pass_.to.origin + first_output_ - reach);
    if (plan_.store == Walk::across_lines) {
      const int first = Own::first_cell() - reach;
      const Index offset = plan_.output_lines[Own::line()] + first * pass_.to.stride;
      const unsigned wanted = Own::line() < lines_ ? outputs_ : 0;
      return pass_.output.write(
          run, [&](int i) { return offset + i * pass_.to.stride; },
          [&](int i) { return static_cast<unsigned>(first + i) < wanted; });
    }
    plan_.tile.put_run(run);
    sync_block();
    if (thread_index() >= outputs_) return;
    store_along(thread_index(), [&](int line) { return plan_.tile(line, reach + thread_index()); });
  }

  /// Each round serves the outputs whose taps fit one window. There is one round unless positions
  /// fold.
  BATTEN_DEVICE void resample() const {
    const int room = block_size() - 2 * plan_.filter.reach() - Order;
    Index served = kLowest;
    bool more = false;
    do {
      const auto [low, high] = first_cells_from(served);
      served = low + room;
      more = high >= served;
      plan_.tile.put_run(coefficients(low - plan_.filter.reach()));
      sync_block();
      if (pass_.from.pad > 0) extend_past_pad(low - plan_.filter.reach());
      plan_.store == Walk::along_lines ? resample_along(low, room) : resample_across(low, room);
    } while (sync_block_any(more));
  }

 private:
  static constexpr int kRun = Plan::kRun;
  static constexpr int kAtOnce = tuning::axis_pass::kOutputsAtOnce;
  static constexpr int kNotInWindow = -1;
  static constexpr Index kLowest = std::numeric_limits<Index>::min();
  using Own = OwnRun<kRun>;
  using Values = std::array<Real, kRun>;
  using Weights = typename Plan::Weights;

  struct OutputTaps {
    int first_cell;
    Weights weights;
  };

  struct Range {
    Index low;
    Index high;
  };

  /// The lowest of the block's first cells from `least` up, and a highest one: the block's, or else
  /// each thread's own.
  [[nodiscard]] BATTEN_DEVICE Range first_cells_from(Index least) const {
    const Index begin = pass_.to.origin + first_output_;
    const double front = pass_.map(begin) + pass_.from.real_pad;
    const double back = pass_.map(begin + outputs_ - 1) + pass_.from.real_pad;
    if (least == kLowest && pass_.from.holds(front) && pass_.from.holds(back)) {
      // Nothing folds, so the ends bound the rest.
      return {first_tap<Order>(pass_.from.in_block(std::min(front, back))),
              first_tap<Order>(pass_.from.in_block(std::max(front, back)))};
    }
    Range range{std::numeric_limits<Index>::max(), least};
    BATTEN_NO_UNROLL
    for (int output = thread_index(); output < outputs_; output += block_size()) {
      const Index first = first_cell<Order>(pass_, position_of(pass_, first_output_ + output));
      if (first >= least) range.low = std::min(range.low, first);
      range.high = std::max(range.high, first);
    }
    return {block_min(range.low, plan_.warp_minima), range.high};
  }

  /// This thread's run of the window that starts at index `start` of the padded line.
  [[nodiscard]] BATTEN_DEVICE Values coefficients(Index start) const {
    const Index sample =
        sample_index(start + thread_index(), pass_.from, pass_.how.mode, pass_.prefilter);
    plan_.samples.set(thread_index(), sample, pass_.from);
    sync_block();

    Values run;
    if (plan_.load == Walk::across_lines) {
      const Source line{pass_.input.data + plan_.input_lines[Own::line()], pass_.input.type};
      run =
          line.read<Real, kRun>([&](int i) { return plan_.samples.offset(Own::first_cell() + i); });
    } else {
      const Source cell{pass_.input.data + plan_.samples.offset(thread_index()), pass_.input.type};
      plan_.tile.put_cell(cell.read<Real, kRun>([&](int line) { return plan_.input_lines[line]; }));
      sync_block();
      run = plan_.tile.get_run();
    }
    if (pass_.how.mode == Mode::grid_constant) {
      BATTEN_UNROLL
      for (int i = 0; i < kRun; ++i) {
        if (plan_.samples.is_filled(Own::first_cell() + i))
          run[i] = static_cast<Real>(pass_.how.cval);
      }
    }
    plan_.filter.apply(run);
    return run;
  }

  /// Past a pad, taps do not follow the prefilter's extension.
  BATTEN_DEVICE void extend_past_pad(Index start) const {
    const Index own = start + thread_index();
    const Index i = extend(own, pass_.from.length, tap_extension(pass_.how.mode));
    if (i != own || i == kFilled) {
      BATTEN_NO_UNROLL
      for (int line = 0; line < kRun; ++line) {
        plan_.tile(line, thread_index()) = i == kFilled
                                               ? static_cast<Real>(pass_.how.cval)
                                               : plan_.tile(line, static_cast<int>(i - start));
      }
    }
    sync_block();
  }

  [[nodiscard]] BATTEN_DEVICE OutputTaps taps_of(int output, Index low, int room) const {
    const double x = position_of(pass_, first_output_ + output);
    const Index first = first_cell<Order>(pass_, x);
    const bool fits = first >= low && first < low + room;
    return {fits ? static_cast<int>(first - low) + plan_.filter.reach() : kNotInWindow,
            {tap_weights<Order, Real>(x, pass_.how.cubic.as<Real>())}};
  }

  [[nodiscard]] BATTEN_DEVICE Real interpolate(int line, int first, const Weights& weights) const {
    return weighted_sum(weights.values, [&](int k) { return plan_.tile(line, first + k); });
  }

  /// Writes value_of(line) to one output of every line.
  template <class ValueOf>
  BATTEN_DEVICE void store_along(int output, ValueOf value_of) const {
    const Index offset = output * pass_.to.stride;
    BATTEN_NO_UNROLL
    for (int first = 0; first < lines_; first += kAtOnce) {
      std::array<Real, kAtOnce> values;
      std::array<Index, kAtOnce> offsets;
      BATTEN_UNROLL
      for (int i = 0; i < kAtOnce; ++i) {
        values[i] = value_of(first + i);
        offsets[i] = offset + plan_.output_lines[first + i];
      }
      pass_.output.write(
          values, [&](int i) { return offsets[i]; }, [&](int i) { return first + i < lines_; });
    }
  }

  /// A thread keeps one output's taps in registers, and applies them to every line.
  BATTEN_DEVICE void resample_along(Index low, int room) const {
    for (int output = thread_index(); output < outputs_; output += block_size()) {
      const OutputTaps taps = taps_of(output, low, room);
      if (taps.first_cell == kNotInWindow) continue;
      store_along(output,
                  [&](int line) { return interpolate(line, taps.first_cell, taps.weights); });
    }
  }

  /// Each thread finds one output's taps for the block, and then applies several to its own line.
  BATTEN_DEVICE void resample_across(Index low, int room) const {
    for (int done = 0; done < outputs_; done += block_size()) {
      if (done > 0) sync_block();
      const int count = std::min(block_size(), outputs_ - done);
      const OutputTaps taps = taps_of(done + std::min(thread_index(), count - 1), low, room);
      plan_.first_cells[thread_index()] = thread_index() < count ? taps.first_cell : kNotInWindow;
      plan_.weights[thread_index()] = taps.weights;
      sync_block();
      if (Own::line() >= lines_) continue;
      const int stride = block_size() / kRun * kAtOnce;
      for (int entry = thread_index() / kRun * kAtOnce; entry < count; entry += stride) {
        store_across(done + entry, entry);
      }
    }
  }

  /// Writes kAtOnce outputs of this thread's line, whose taps start at `entry` of the block's
  /// table.
  BATTEN_DEVICE void store_across(int output, int entry) const {
    std::array<int, kAtOnce> firsts;
    std::array<Real, kAtOnce> values;
    BATTEN_UNROLL
    for (int i = 0; i < kAtOnce; ++i) {
      firsts[i] = plan_.first_cells[entry + i];
      const Weights weights = plan_.weights[entry + i];
      values[i] = interpolate(Own::line(), std::max(firsts[i], 0), weights);
    }
    const Index offset = plan_.output_lines[Own::line()] + output * pass_.to.stride;
    pass_.output.write(
        values, [&](int i) { return offset + i * pass_.to.stride; },
        [&](int i) { return firsts[i] != kNotInWindow; });
  }

  const AxisPass& pass_;
  const Plan& plan_;
  Index first_output_;
  int outputs_;
  int lines_;
};

template <int Order, class Real>
BATTEN_KERNEL(tuning::axis_pass::kMaxThreads, tuning::axis_pass::kBlocks)
axis_pass_kernel(const AxisPass pass, const AxisPassPlan<Order, Real> plan) {
  const AxisPassBlock<Order, Real> block(pass, plan, block_index());
  if constexpr (Order == kNoResampling) {
    block.store_coefficients();
  } else {
    block.resample();
  }
}

/// Resamples if the flag is set. A few blocks take the work of `count` in turn, so that it costs
/// little to do nothing.
template <int Order>
BATTEN_KERNEL(tuning::axis_pass::kMaxThreads, tuning::axis_pass::kBlocks)
conditional_pass_kernel(const int* const flag, const AxisPass pass,
                        const AxisPassPlan<Order, double> plan, const Index count,
                        const Index blocks) {
  if (*flag == 0) return;
  BATTEN_NO_UNROLL
  for (Index block = block_index(); block < count; block += blocks)
    AxisPassBlock<Order, double>(pass, plan, block).resample();
}

}  // namespace batten::detail::ndimage::gpu
