// The kernels for a PlanePass. Each thread filters a piece of one column on its way in from global
// memory. The block then filters the rows of what it holds, and writes or resamples them.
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

  struct alignas(16) Weights {
    SmallArray<Real, Order + 1> values;
  };

  Divisor windows;  ///< Along a row.
  Divisor strips;   ///< Of kRows rows of coefficients.
  int outputs_per_window;
  int outputs_per_strip;

  SampleTable rows;
  RunFilter<Real, kRows> filter;
  LineTile<Real, kRows> tile;
  SharedArray<int> last_rows;  ///< With `weights`, the taps of each row of a resampled strip.
  SharedArray<Weights> weights;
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
            pass.input.data + plane + (column == kFilled ? 0 : pass.columns.from.offset_of(column)),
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

/// A block's part of one plane of the output.
struct PlaneTile {
  template <class Plan>
  BATTEN_DEVICE PlaneTile(const PlanePass& pass, const Plan& plan) {
    Index plane = block_index();
    first_column = plan.windows.divide(plane) * plan.outputs_per_window;
    first_row = plan.strips.divide(plane) * plan.outputs_per_strip;
    columns = static_cast<int>(
        std::min<Index>(plan.outputs_per_window, pass.columns.to.extent - first_column));
    rows =
        static_cast<int>(std::min<Index>(plan.outputs_per_strip, pass.rows.to.extent - first_row));
    const auto offsets = pass.planes(plane);
    input_offset = offsets[0];
    output_offset =
        offsets[1] + first_row * pass.rows.to.stride + first_column * pass.columns.to.stride;
  }

  Index first_row;
  Index first_column;
  int rows;
  int columns;
  Index input_offset;   ///< Of the plane.
  Index output_offset;  ///< Of the tile.
};

/// Fills plan.tile with the coefficients from a row and a column of the padded plane on. That
/// column is at cell kReach. The whole block calls it.
template <int Order, class Real>
BATTEN_DEVICE void filter_tile(const PlanePass& pass, const PlanePassPlan<Order, Real>& plan,
                               Index plane_offset, Index first_row, Index first_column) {
  using Plan = PlanePassPlan<Order, Real>;
  for (int i = thread_index(); i < Plan::kRows + 2 * Plan::kMargin; i += block_size()) {
    const Index row = first_row - Plan::kMargin + i;
    plan.rows.set(i, sample_index(row, pass.rows.from, pass.how.mode, true), pass.rows.from);
  }
  const Index cell = first_column - Plan::kReach + thread_index();
  const Index column = sample_index(cell, pass.columns.from, pass.how.mode, true);
  sync_block();

  plan.tile.put_cell(ColumnFilter<Order, Real>(pass, plan, plane_offset, column).coefficients());
  sync_block();
  auto run = plan.tile.get_run();
  plan.filter.apply(run);
  plan.tile.put_run(run);
  sync_block();
}

template <int Order, class Real>
BATTEN_KERNEL(tuning::plane_pass::kMaxThreads, tuning::plane_pass::kBlocks<Real>)
plane_filter_kernel(const PlanePass pass, const PlanePassPlan<Order, Real> plan) {
  const PlaneTile tile(pass, plan);
  filter_tile(pass, plan, tile.input_offset, pass.rows.to.origin + tile.first_row,
              pass.columns.to.origin + tile.first_column);
  if (thread_index() >= tile.columns) return;
  const Index offset = tile.output_offset + thread_index() * pass.columns.to.stride;
  constexpr int kAtOnce = tuning::plane_pass::kOutputsAtOnce;
  BATTEN_NO_UNROLL
  for (int row = 0; row < tile.rows; row += kAtOnce) {
    pass.output.write(
        plan.tile.template get_cell<kAtOnce>(row, plan.kReach + thread_index()),
        [&](int i) { return offset + (row + i) * pass.rows.to.stride; },
        [&](int i) { return row + i < tile.rows; });
  }
}

/// One column of a resampled tile. Going down, it keeps the last few rows of coefficients, which
/// it has interpolated at its own position.
template <int Order, class Real>
class ResampledColumn {
 public:
  using Plan = PlanePassPlan<Order, Real>;

  /// `origin` is the column of the padded plane at the tile's first cell.
  BATTEN_DEVICE ResampledColumn(double x, Index origin)
      : first_cell_(static_cast<int>(first_tap<Order>(x) - origin)),
        weights_(tap_weights<Order, Real>(x)) {}

  BATTEN_DEVICE void take_row(const Plan& plan, int row) {
    BATTEN_UNROLL
    for (int k = 0; k < Order; ++k) rows_[k] = rows_[k + 1];
    rows_[Order] = weighted_sum(weights_, [&](int k) { return plan.tile(row, first_cell_ + k); });
  }

  [[nodiscard]] BATTEN_DEVICE Real value(const typename Plan::Weights& weights) const {
    return weighted_sum(weights.values, [&](int k) { return rows_[k]; });
  }

 private:
  int first_cell_;
  SmallArray<Real, Order + 1> weights_;
  SmallArray<Real, Order + 1> rows_{};
};

/// Writes two columns of a tile, `spacing` apart, which share the work of going down the rows.
template <int Order, class Real>
BATTEN_DEVICE void resample_columns(const PlanePass& pass, const PlanePassPlan<Order, Real>& plan,
                                    const PlaneTile& tile, Index origin, int first, int spacing) {
  const bool has_second = first + spacing < tile.columns;
  const auto column_at = [&](int column) {
    const double x = unfolded_position(pass.columns, tile.first_column + column);
    return ResampledColumn<Order, Real>(x, origin);
  };
  std::array columns{column_at(first), column_at(has_second ? first + spacing : first)};
  Index offset = tile.output_offset + first * pass.columns.to.stride;
  int next_row = 0;
  BATTEN_NO_UNROLL
  for (int i = 0; i < tile.rows; ++i) {
    const auto weights = plan.weights[i];
    BATTEN_NO_UNROLL
    for (const int last = plan.last_rows[i]; next_row <= last; ++next_row) {
      BATTEN_UNROLL
      for (auto& column : columns) column.take_row(plan, next_row);
    }
    pass.output.write(
        std::array{columns[0].value(weights), columns[1].value(weights)},
        [&](int c) { return offset + pass.columns.to.stride * c * spacing; },
        [&](int c) { return c == 0 || has_second; });
    offset += pass.rows.to.stride;
  }
}

template <int Order, class Real>
BATTEN_KERNEL(tuning::plane_pass::kMaxThreads, tuning::plane_pass::kBlocks<Real>)
plane_resample_kernel(const PlanePass pass, const PlanePassPlan<Order, Real> plan) {
  const PlaneTile tile(pass, plan);
  const Index first_row = first_tap<Order>(unfolded_position(pass.rows, tile.first_row));
  const Index first_column = first_tap<Order>(unfolded_position(pass.columns, tile.first_column));
  BATTEN_NO_UNROLL
  for (int i = thread_index(); i < tile.rows; i += block_size()) {
    const double x = unfolded_position(pass.rows, tile.first_row + i);
    plan.last_rows[i] = static_cast<int>(first_tap<Order>(x) - first_row) + Order;
    plan.weights[i] = {tap_weights<Order, Real>(x)};
  }
  filter_tile(pass, plan, tile.input_offset, first_row, first_column);

  const int spacing = round_up(ceil_div(tile.columns, 2), kWarpSize);
  BATTEN_NO_UNROLL
  for (int first = thread_index(); first < std::min(spacing, tile.columns); first += block_size())
    resample_columns(pass, plan, tile, first_column - plan.kReach, first, spacing);
}

}  // namespace batten::detail::ndimage::gpu
