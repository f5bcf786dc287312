// The kernel for a Sweep. A thread walks a few columns through the same rows as its whole block, so
// the choice of which planes to load never diverges.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <type_traits>

#include <batten/ndimage/detail/sweep.hpp>

#include "kernels/core/shared.cuh"
#include "kernels/ndimage/gpu.hpp"
#include "kernels/ndimage/tuning.hpp"

namespace batten::detail::ndimage::gpu {

/// A strip is the rows of one block. Memory is fastest where the device writes few rows at once, so
/// the strips that run together make a band, in which they take runs of rows in turn.
struct Strips {
  static constexpr int kRun = tuning::sweep::kRun;
  static_assert(round_up(tuning::sweep::kMostRows, kRun) <= tuning::sweep::kThreads);

  int rows;  ///< At most one a thread, and a multiple of a run if a band has several strips.
  Divisor per_band;

  /// How many strips have any of `total` rows.
  [[nodiscard]] Index count(Index total) const {
    const Index width = per_band.value();
    const Index band = width * rows;
    return total / band * width + std::min(width, ceil_div<Index>(total % band, kRun));
  }

  [[nodiscard]] BATTEN_DEVICE Index first_row(Index strip) const {
    const Index place = per_band.divide(strip);
    return strip * per_band.value() * rows + place * kRun;
  }

  /// From a strip's first row to its i-th.
  [[nodiscard]] BATTEN_DEVICE int offset(int i) const {
    const auto runs = static_cast<int>(static_cast<unsigned>(i) / kRun);
    return i + runs * kRun * (static_cast<int>(per_band.value()) - 1);
  }
};

template <int Order, class Real>
struct SweepPlan {
  Divisor column_groups;
  Strips strips;
  SharedArray<SweepRow<Order, Real>> rows;
  bool prefetches;
  int element_bytes;  ///< Of the input.
};

/// With IsBytes, both arrays are uint8 and Real is float, but the results are still SciPy's: what
/// float leaves too near a half is computed again in float64, once the walk is over.
template <int Order, int CrossRank, class Real, bool IsBytes>
class SweepThread {
 public:
  using Column = SweepColumn<Order, CrossRank, Real>;
  using Row = SweepRow<Order, Real>;
  static constexpr int kCorners = Column::kCorners;
  static constexpr int kColumns = tuning::sweep::kColumns<kCorners>;

  /// Columns past the end repeat the last one, so that loads need no test.
  BATTEN_DEVICE SweepThread(const Sweep& sweep, Index group) : sweep_(sweep) {
    BATTEN_UNROLL
    for (int c = 0; c < kColumns; ++c) {
      const Index column = column_number(group, c);
      columns_[c] = Column::at(sweep, std::min(column, sweep.columns.count() - 1));
      count_ += column < sweep.columns.count() ? 1 : 0;
    }
  }

  /// Writes row i of the output. Returns whether that must be redone.
  BATTEN_DEVICE bool take_row(const Row& row, Index i) {
    if (low_.name != row.planes[0])
      low_ = high_.name == row.planes[0] ? high_ : load(row.planes[0]);
    Values values = low_.values;
    if constexpr (Order == 1) {
      if (high_.name != row.planes[1]) high_ = load(row.planes[1]);
      BATTEN_UNROLL
      for (int c = 0; c < kColumns; ++c) {
        values[c] = row.weights[0] * values[c] + row.weights[1] * high_.values[c];
      }
      if constexpr (std::is_same_v<Real, double>) {
        if (sweep_.tie_margin >= 0) settle_ties(row, values);
      }
    }
    const Target target{sweep_.output.data + i * sweep_.to[0].stride, sweep_.output.type};
    if constexpr (IsBytes) {
      return write_bytes(target.data, values);
    } else {
      target.write(
          values, [&](int c) { return columns_[c].output_offset; },
          [&](int c) { return c < count_; });
      return false;
    }
  }

  BATTEN_DEVICE static Index column_number(Index group, int c) {
    return (group * kColumns + c) * tuning::sweep::kThreads + thread_index();
  }

  BATTEN_DEVICE void prefetch_plane(Index name, int element_bytes) {
    if (name == prefetched_ || name == kFilledPlane) return;
    prefetched_ = name;
    const std::byte* const plane = sweep_.input.data + name;
    BATTEN_UNROLL
    for (const Column& column : columns_)
      prefetch(plane + column.input_offset + Index{column.cell.offsets[0]} * element_bytes);
  }

 private:
  using Values = std::array<Real, kColumns>;

  struct Plane {
    Index name = kNoPlane;
    Values values{};
  };

  [[nodiscard]] BATTEN_DEVICE Plane load(Index name) const {
    const bool may_fill = !IsBytes && sweep_.how.mode == Mode::grid_constant;
    const Source input{sweep_.input.data + (may_fill && name == kFilledPlane ? 0 : name),
                       IsBytes ? ElementType::uint8 : sweep_.input.type};
    auto samples = input.read<Real, kColumns * kCorners>(
        [&](int i) { return columns_[i / kCorners].input_offset; },
        [&](int i) { return columns_[i / kCorners].cell.offsets[i % kCorners]; });
    if (may_fill) {
      BATTEN_UNROLL
      for (int i = 0; i < kColumns * kCorners; ++i) {
        if (name == kFilledPlane || columns_[i / kCorners].cell.is_filled(i % kCorners)) {
          samples[i] = static_cast<Real>(sweep_.how.cval);
        }
      }
    }
    Plane plane{name, {}};
    BATTEN_UNROLL
    for (int c = 0; c < kColumns; ++c) {
      plane.values[c] = columns_[c].cell.blend(piece_of<kCorners>(samples, c));
    }
    return plane;
  }

  /// Returns whether any value is too near a half. A value is a mean of bytes, and needs no clamp.
  /// Spare columns are written too: each writer of a byte ends with the right one.
  BATTEN_DEVICE bool write_bytes(std::byte* row, const Values& values) const {
    // Along each axis, the weights are off by 2^-24 and two operations round by 2^-17.
    constexpr float kError = (CrossRank + 1) * 0x1p-15F;
    constexpr float kWhole = 0x1p23F;  // A sum with it has no fraction, and ends with the byte.
    bool is_doubtful = false;
    BATTEN_UNROLL
    for (int c = 0; c < kColumns; ++c) {
      const float sum = values[c] + kWhole;
      is_doubtful |= std::fabs(values[c] - (sum - kWhole)) >= 0.5F - kError;
      row[columns_[c].output_offset] = static_cast<std::byte>(std::bit_cast<std::uint32_t>(sum));
    }
    return is_doubtful;
  }

  BATTEN_DEVICE void settle_ties(const Row& row, Values& values) const {
    BATTEN_UNROLL
    for (int c = 0; c < kColumns; ++c) {
      if (sweep_.is_near_tie(values[c])) {
        values[c] = columns_[c].value_like_scipy(sweep_, row);
      }
    }
  }

  const Sweep& sweep_;
  std::array<Column, kColumns> columns_;
  int count_ = 0;
  Plane low_;
  Plane high_;
  Index prefetched_ = kNoPlane;
};

/// A bit for each row of a strip of bytes.
using RowBits = std::uint32_t;

/// Writes the rows row_of(i) of a column of bytes with SciPy's operations, for each bit i.
template <int CrossRank, class RowOf>
BATTEN_DEVICE void redo_bytes(const Sweep& sweep, Index number, RowBits rows, RowOf row_of) {
  const auto column = SweepColumn<1, CrossRank, double>::at(sweep, number);
  BATTEN_NO_UNROLL
  for (; rows != 0; rows &= rows - 1) {
    const Index row = row_of(lowest_bit(rows));
    store<std::uint8_t>(sweep.output.data + row * sweep.to[0].stride + column.output_offset,
                        column.value_like_scipy(sweep, SweepRow<1, double>::at(sweep, row)));
  }
}

template <int Order, int CrossRank, class Real, bool IsBytes>
BATTEN_KERNEL(tuning::sweep::kThreads,
              (tuning::sweep::kBlocks<SweepColumn<Order, CrossRank, Real>::kCorners, IsBytes>))
sweep_kernel(const Sweep sweep, const SweepPlan<Order, Real> plan) {
  Index strip = block_index();
  const Index group = plan.column_groups.divide(strip);
  const Strips& strips = plan.strips;
  const Index first_row = strips.first_row(strip);
  const auto left = static_cast<int>(std::clamp<Index>(sweep.to[0].extent - first_row, 0, 1 << 30));
  const auto exists = [&](int i) { return i < strips.rows && strips.offset(i) < left; };
  if (exists(thread_index())) {
    plan.rows[thread_index()] =
        SweepRow<Order, Real>::at(sweep, first_row + strips.offset(thread_index()));
  }
  using Thread = SweepThread<Order, CrossRank, Real, IsBytes>;
  Thread thread(sweep, group);
  sync_block();
  RowBits doubts = 0;
  BATTEN_NO_UNROLL
  for (int i = 0; exists(i); ++i) {
    const int ahead = i + tuning::sweep::kRowsAhead;
    if (CrossRank <= 1 && plan.prefetches && exists(ahead))
      thread.prefetch_plane(plan.rows[ahead].planes[Order], plan.element_bytes);
    const auto row = plan.rows[i];
    if (thread.take_row(row, first_row + strips.offset(i))) doubts |= RowBits{1} << i;
  }
  if constexpr (IsBytes) {
    BATTEN_NO_UNROLL
    for (int c = 0; c < Thread::kColumns && doubts != 0; ++c) {
      const Index column = std::min(Thread::column_number(group, c), sweep.columns.count() - 1);
      redo_bytes<CrossRank>(sweep, column, doubts,
                            [&](int i) { return first_row + strips.offset(i); });
    }
  }
}

}  // namespace batten::detail::ndimage::gpu
