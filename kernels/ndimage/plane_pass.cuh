// The kernel for a PlanePass. Each thread filters a piece of one column on its way in from global
// memory. The block then filters the rows of what it holds, and writes them once.
#pragma once

#include <algorithm>
#include <array>

#include "kernels/ndimage/line_tile.cuh"
#include "kernels/ndimage/tuning.hpp"

namespace batten::detail::ndimage::gpu {

template <int Order, class Real>
struct PlanePassPlan {
  static constexpr int kRows = tuning::plane_pass::kRows;
  /// A column's warm-up is read in equal batches, which together cover the prefilter's reach.
  static constexpr int kReach = prefilter_for<Real>(Order).reach;
  static constexpr int kBatches = ceil_div(kReach, tuning::plane_pass::kLoadsAtOnce);
  static constexpr int kBatch = ceil_div(kReach, kBatches);
  static constexpr int kMargin = kBatches * kBatch;

  Divisor windows;  ///< Along a row.
  Divisor strips;   ///< Of kRows rows.
  int outputs_per_window;

  SampleTable rows;
  RunFilter<Real, kRows> filter;
  LineTile<Real, kRows> tile;
};

/// Filters kRows samples of a column, with kMargin more on each side that it reads but never holds.
template <int Order, class Real>
class ColumnFilter {
 public:
  using Plan = PlanePassPlan<Order, Real>;
  using Values = std::array<Real, Plan::kRows>;

  BATTEN_DEVICE ColumnFilter(const PlanePass& pass, const Plan& plan, Index plane, Index column)
      : pass_(pass),
        plan_(plan),
        column_{
            pass.input.data + plane + (column == kFilled ? 0 : pass.from_columns.offset_of(column)),
            pass.input.type},
        filled_(column == kFilled) {}

  [[nodiscard]] BATTEN_DEVICE Values coefficients() const {
    constexpr Real kGain = prefilter_for<Real>(Order).gain;
    State forward;
    BATTEN_NO_UNROLL
    for (int row = 0; row < Plan::kMargin; row += Plan::kBatch) {
      const auto samples = read<Plan::kBatch>(row);
      BATTEN_UNROLL
      for (const Real sample : samples) forward.advance(sample);
    }
    Values values = read<Plan::kRows>(Plan::kMargin);
    BATTEN_UNROLL
    for (Real& value : values) value = forward.advance(value);

    State backward = look_ahead(forward);
    BATTEN_UNROLL
    for (int row = Plan::kRows - 1; row >= 0; --row)
      values[row] = kGain * backward.advance(values[row]);
    return values;
  }

 private:
  static constexpr bool kTwoPoles = prefilter_for<Real>(Order).pole_count == 2;
  static constexpr Real kSlowPole = prefilter_for<Real>(Order).poles[0];
  static constexpr Real kFastPole = prefilter_for<Real>(Order).poles[1];

  /// The recursions of both poles in one direction, one feeding the other.
  struct State {
    Real slow = 0;
    Real fast = 0;

    BATTEN_DEVICE Real advance(Real sample) {
      slow = sample + kSlowPole * slow;
      if constexpr (kTwoPoles) fast = slow + kFastPole * fast;
      return kTwoPoles ? fast : slow;
    }
  };

  /// The backward state just past the last row. It is the sum of the later forward results, each
  /// weighted by the response to an impulse that far away, so it can be gathered going forwards.
  [[nodiscard]] BATTEN_DEVICE State look_ahead(State forward) const {
    State sum;
    State response{1, 1};
    BATTEN_NO_UNROLL
    for (int row = 0; row < Plan::kMargin; row += Plan::kBatch) {
      const auto samples = read<Plan::kBatch>(Plan::kMargin + Plan::kRows + row);
      BATTEN_UNROLL
      for (const Real sample : samples) {
        const Real value = forward.advance(sample);
        sum.slow += response.slow * value;
        sum.fast += response.fast * value;
        response.advance(0);
      }
    }
    return sum;
  }

  template <int Count>
  [[nodiscard]] BATTEN_DEVICE std::array<Real, Count> read(int first) const {
    auto samples = column_.read<Real, Count>([&](int i) { return plan_.rows.offset(first + i); });
    if (pass_.how.mode == Mode::grid_constant) {
      BATTEN_UNROLL
      for (int i = 0; i < Count; ++i) {
        if (filled_ || plan_.rows.is_filled(first + i))
          samples[i] = static_cast<Real>(pass_.how.cval);
      }
    }
    return samples;
  }

  const PlanePass& pass_;
  const Plan& plan_;
  Source column_;
  bool filled_;
};

template <int Order, class Real>
BATTEN_KERNEL(tuning::plane_pass::kMaxThreads, tuning::plane_pass::kBlocks<Real>)
plane_pass_kernel(const PlanePass pass, const PlanePassPlan<Order, Real> plan) {
  using Plan = PlanePassPlan<Order, Real>;
  Index plane = block_index();
  const Index first_column = plan.windows.divide(plane) * plan.outputs_per_window;
  const Index first_row = plan.strips.divide(plane) * Plan::kRows;
  const auto offsets = pass.planes(plane);

  for (int i = thread_index(); i < Plan::kRows + 2 * Plan::kMargin; i += block_size()) {
    const Index row = pass.to_rows.origin + first_row - Plan::kMargin + i;
    plan.rows.set(i, sample_index(row, pass.from_rows, pass.how.mode, true), pass.from_rows);
  }
  const Index cell = pass.to_columns.origin + first_column - Plan::kReach + thread_index();
  const Index column = sample_index(cell, pass.from_columns, pass.how.mode, true);
  sync_block();

  plan.tile.put_cell(ColumnFilter<Order, Real>(pass, plan, offsets[0], column).coefficients());
  sync_block();
  auto run = plan.tile.get_run();
  plan.filter.apply(run);
  plan.tile.put_run(run);
  sync_block();

  if (thread_index() >=
      std::min<Index>(plan.outputs_per_window, pass.to_columns.extent - first_column))
    return;
  const auto rows = static_cast<int>(std::min(Index{Plan::kRows}, pass.to_rows.extent - first_row));
  const Index offset = offsets[1] + first_row * pass.to_rows.stride +
                       (first_column + thread_index()) * pass.to_columns.stride;
  constexpr int kAtOnce = tuning::plane_pass::kOutputsAtOnce;
  BATTEN_NO_UNROLL
  for (int row = 0; row < rows; row += kAtOnce) {
    pass.output.write(
        plan.tile.template get_cell<kAtOnce>(row, Plan::kReach + thread_index()),
        [&](int i) { return offset + (row + i) * pass.to_rows.stride; },
        [&](int i) { return row + i < rows; });
  }
}

}  // namespace batten::detail::ndimage::gpu
