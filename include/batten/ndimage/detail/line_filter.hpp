// The jobs that multiply each line along an axis by a banded matrix, which the host has tabulated.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>

#include <batten/core/detail/indexer.hpp>
#include <batten/ndimage/detail/boundary.hpp>
#include <batten/ndimage/detail/value_ranges.hpp>

namespace batten::detail::ndimage {

/// The taps of one output: `count` neighbouring inputs, which may lie past the ends of the line.
struct alignas(16) TapRow {
  Index first;
  int count;
  int weights;  ///< Where its weights start among the table's.
};

/// Some neighbouring inputs.
struct InputSpan {
  Index begin;
  Index end;
};

/// A row of taps for each output, in an executor's memory.
struct TapTable {
  const TapRow* rows;
  const void* weights;  ///< float or double, as `is_float` says.
  bool is_float;
  Extension extension;  ///< What a tap past an end stands for.

  /// Row `repeated` stands for the next `repeats` outputs too, each `step` inputs further on. So a
  /// convolution's table is small for any length of line.
  Index repeated;
  Index repeats;

  /// The taps of output j lie from `low` to below `high` past floor(j step).
  double step;
  Index low;
  Index high;

  [[nodiscard]] BATTEN_INLINE TapRow row(Index j) const {
    const Index skipped = std::max<Index>(0, std::min(j - repeated, Index{repeats}));
    TapRow own = rows[j - skipped];
    own.first += skipped * static_cast<Index>(step);
    return own;
  }

  template <class Real>
  [[nodiscard]] BATTEN_INLINE const Real* weights_of(const TapRow& own) const {
    return static_cast<const Real*>(weights) + own.weights;
  }

  [[nodiscard]] BATTEN_INLINE Index anchor(Index j) const {
    return static_cast<Index>(std::floor(static_cast<double>(j) * step));
  }

  /// It holds the taps of `count` outputs from j on, and needs no row to be read.
  [[nodiscard]] BATTEN_INLINE InputSpan span(Index j, Index count) const {
    const Index a = anchor(j);
    const Index b = anchor(j + count - 1);
    return {std::min(a, b) + low, std::max(a, b) + high};
  }

  /// No span of `count` outputs is longer.
  [[nodiscard]] Index longest_span(Index count) const {
    const double spread = static_cast<double>(count - 1) * std::fabs(step);
    return static_cast<Index>(spread) + (step == std::floor(step) ? 0 : 2) + high - low;
  }
};

/// One axis of a job. Its input may be a block of a longer line, as for an InputAxis.
struct LineAxis {
  TapTable table;
  Index outputs;
  Index output_stride;
  Index input_stride;
  Index inputs;  ///< In the block.
  Index length;  ///< Of the whole line.
  Index seam;
  Index cut_before;
  Index cut_after;

  /// Whether all of an output's taps are within the line. They are then neighbours in the block.
  [[nodiscard]] BATTEN_INLINE bool holds(const TapRow& row) const {
    return row.first >= 0 && row.first + row.count <= length;
  }

  /// The index in the block of the input that any tap stands for, or kFilled. A tap that no output
  /// of the job has may get another input's.
  [[nodiscard]] BATTEN_INLINE Index locate(Index tap) const {
    const Index i = extend(tap, length, table.extension);
    if (i == kFilled) return kFilled;
    return std::max<Index>(0, std::min(i - (i < seam ? cut_before : cut_after), inputs - 1));
  }
};

/// Filters each line along one axis, in the precision of its table.
struct LineFilter {
  enum : std::uint8_t { kInput, kOutput, kItem };

  Source input;
  Target output;
  LineAxis along;
  Indexer<3> lines;
  double cval;
  double lowest;  ///< Lower inputs count as this.

  /// If it has keys, it is widened by each input that the job reads. On a GPU, all lines are then
  /// of item 0, or for a PlaneFilter all channels of a plane are of one item.
  ItemRanges ranges;
};

/// The same along two axes (GPU only). The filter's lines are then planes.
struct PlaneFilter {
  LineFilter first;
  LineAxis across;      ///< It is filtered second, in the same precision.
  Indexer<3> channels;  ///< The few elements that lie between two neighbours across.
};

/// A LineFilter with a call for each output, which suits few lines.
template <class Real>
struct FilterOutputs {
  LineFilter job;
  Divisor outputs;

  BATTEN_INLINE void operator()(Index i) const {
    const LineAxis& axis = job.along;
    const Index j = outputs.divide(i);
    const Indexer<3>::Offsets line = job.lines(i);
    const TapRow row = axis.table.row(j);
    const Real* const weights = axis.table.weights_of<Real>(row);
    ValueRange<Real> range;
    Real sum = 0;
    visit_real_type(job.input.type, [&]<class T>(T) {
      const auto read = [&](Index at) {
        const Real value = std::max(
            load<T, Real>(job.input.data + line[LineFilter::kInput] + at * axis.input_stride),
            static_cast<Real>(job.lowest));
        range.include(value);
        return value;
      };
      if (axis.holds(row)) {
        const Index first = axis.locate(row.first);
        BATTEN_UNROLL_BY(4)
        for (int k = 0; k < row.count; ++k) sum += weights[k] * read(first + k);
        return;
      }
      BATTEN_NO_UNROLL
      for (int k = 0; k < row.count; ++k) {
        const Index at = axis.locate(row.first + k);
        sum += weights[k] * (at == kFilled ? static_cast<Real>(job.cval) : read(at));
      }
    });
    job.output.write(sum, line[LineFilter::kOutput] + j * axis.output_stride);
    if (job.ranges.keys != nullptr) job.ranges.widen(line[LineFilter::kItem], range);
  }
};

}  // namespace batten::detail::ndimage
