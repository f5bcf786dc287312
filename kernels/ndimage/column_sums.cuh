// How a block filters many lines that lie side by side. A thread takes a few lines, which it sees
// as columns, and sums a few rows of outputs down each at once.
#pragma once

#include <array>

#include <batten/ndimage/detail/line_filter.hpp>

#include "kernels/core/shared.cuh"
#include "kernels/ndimage/pipeline_tuning.hpp"
#include "kernels/ndimage/warp_ranges.cuh"

namespace batten::detail::ndimage::gpu {

/// What one input along the lines adds to each row of a group.
template <class Real>
struct alignas(16) StagedInput {
  static constexpr int kRows = tuning::line_filter::kRows;
  static constexpr unsigned kIsFilled = 1U << kRows;

  std::array<Real, kRows> weights;
  Index offset;
  Index later_offset;  ///< That of an input which the block reads soon.

  /// A bit for each row that has this tap, and kIsFilled. A weight of 0 would spread a NaN.
  unsigned rows;
};

template <class Real>
class ColumnSums {
 public:
  static constexpr int kRows = tuning::line_filter::kRows;
  static constexpr int kColumns = tuning::line_filter::kColumns<Real>;

  using Sums = std::array<std::array<Real, kRows>, kColumns>;

  /// Where each of a thread's lines starts in the input.
  using Columns = std::array<const std::byte*, kColumns>;

  /// The block's last input is before `end`.
  BATTEN_DEVICE ColumnSums(const LineFilter& job, const Columns& columns,
                           const SharedArray<StagedInput<Real>>& staged, Index end)
      : job_(job), columns_(columns), staged_(staged), end_(end) {}

  /// The `count` rows from `first` on. The whole block calls it, and it starts with a barrier.
  BATTEN_DEVICE Sums sum(Index first, int count) {
    Sums sums{};
    const InputSpan span = job_.along.table.span(first, count);
    BATTEN_NO_UNROLL
    for (Index begin = span.begin; begin < span.end; begin += kStaged) {
      const int inputs = static_cast<int>(std::min<Index>(kStaged, span.end - begin));
      sync_block();
      stage(first, count, begin, inputs);
      sync_block();
      BATTEN_NO_UNROLL
      for (int i = 0; i < inputs; i += kAtOnce) add(i, sums);
    }
    return sums;
  }

  /// That of the inputs which the thread has read so far, if the job has ranges.
  [[nodiscard]] BATTEN_DEVICE const ValueRange<Real>& range() const { return range_; }

 private:
  static constexpr int kStaged = tuning::line_filter::kStagedInputs;
  static constexpr int kAtOnce = tuning::line_filter::kInputsAtOnce;
  static constexpr int kAhead = tuning::line_filter::kPrefetchedInputs;
  static_assert(kAtOnce * kRows == kWarpSize, "a warp stages the inputs that are loaded at once");

  /// Inputs past the last repeat it, and no row has them.
  BATTEN_DEVICE void stage(Index first, int count, Index begin, int inputs) const {
    const int r = thread_index() % kRows;
    const TapRow row = job_.along.table.row(first + std::min(r, count - 1));
    BATTEN_NO_UNROLL
    for (int i = thread_index() / kRows; i < round_up(inputs, +kAtOnce);
         i += block_size() / kRows) {
      const Index k = begin + i - row.first;
      const bool has_tap = i < inputs && k >= 0 && k < row.count;
      if (has_tap) staged_[i].weights[r] = job_.along.table.weights_of<Real>(row)[k];
      const unsigned rows = (ballot(has_tap) >> (lane_index() - r)) % (1U << kRows);
      if (r > 1) continue;
      const Index tap = begin + std::min(i, inputs - 1);
      const Index at = job_.along.locate(r == 0 ? tap : std::min(tap + kAhead, end_ - 1));
      (r == 0 ? staged_[i].offset : staged_[i].later_offset) =
          at == kFilled ? 0 : at * job_.along.input_stride;
      if (r > 0) continue;
      staged_[i].rows = rows | (at == kFilled ? StagedInput<Real>::kIsFilled : 0);
    }
  }

  using Values = std::array<std::array<Real, kColumns>, kAtOnce>;

  /// The staged inputs from `first` on, whose loads are all in flight together.
  BATTEN_DEVICE Values load_inputs(int first) const {
    Values values;
    visit_real_type(job_.input.type, [&]<class T>(T) {
      BATTEN_UNROLL
      for (int i = 0; i < kAtOnce; ++i) {
        BATTEN_UNROLL
        for (int c = 0; c < kColumns; ++c)
          values[i][c] = load<T, Real>(columns_[c] + staged_[first + i].offset);
      }
    });
    return values;
  }

  /// Raises and measures the inputs, and puts cval in its places, as far as the job asks.
  BATTEN_DEVICE void prepare(int first, Values& values) {
    const auto for_each_value = [&](auto f) {
      BATTEN_UNROLL
      for (int i = 0; i < kAtOnce; ++i) {
        BATTEN_UNROLL
        for (Real& value : values[i]) f(i, value);
      }
    };
    if (job_.lowest > -kInfinity)
      for_each_value(
          [&](int, Real& value) { value = std::max(value, static_cast<Real>(job_.lowest)); });
    if (job_.ranges.keys != nullptr)
      for_each_value([&](int, Real& value) { range_.include(value); });
    if (job_.along.table.extension != Extension::fill) return;
    for_each_value([&](int i, Real& value) {
      if ((staged_[first + i].rows & StagedInput<Real>::kIsFilled) != 0)
        value = static_cast<Real>(job_.cval);
    });
  }

  BATTEN_DEVICE void add(int first, Sums& sums) {
    // Neighbouring lanes share their sectors, so each need fetch only one of the inputs.
    const Index later = staged_[first + lane_index() % kAtOnce].later_offset;
    BATTEN_UNROLL
    for (const std::byte* const column : columns_) prefetch_far(column + later);
    Values values = load_inputs(first);
    prepare(first, values);
    BATTEN_UNROLL
    for (int i = 0; i < kAtOnce; ++i) {
      const StagedInput<Real> input = staged_[first + i];
      BATTEN_UNROLL
      for (int c = 0; c < kColumns; ++c) {
        BATTEN_UNROLL
        for (int r = 0; r < kRows; ++r) {
          if ((input.rows >> r) % 2 != 0) sums[c][r] += input.weights[r] * values[i][c];
        }
      }
    }
  }

  const LineFilter& job_;
  Columns columns_;
  const SharedArray<StagedInput<Real>>& staged_;
  Index end_;
  ValueRange<Real> range_;
};

}  // namespace batten::detail::ndimage::gpu
