// The kernels for a LineFilter and a PlaneFilter. A block takes a strip of columns, and a few
// groups of rows in turn.
//
// Memory bounds them: each pass takes little more than a copy's time, and a volume needs two
// passes.
#include <algorithm>
#include <array>
#include <bit>
#include <cstdlib>

#include <batten/ndimage/detail/bspline.hpp>

#include "kernels/core/for_each.cuh"
#include "kernels/ndimage/column_sums.cuh"
#include "kernels/ndimage/line_launchers.hpp"

namespace batten::detail::ndimage::gpu {
namespace {

namespace tuned = tuning::line_filter;
using tuned::kRows;

/// A block's number has a digit for its strip, then for its run of rows, and then for its plane. So
/// the blocks that run together touch few pages.
struct Strips {
  Divisor runs;
  int run_rows;
  Divisor strips;
  Index width;  ///< The lines of a strip, or its outputs across.

  Strips(const Executor& executor, Index rows, Index extent, Index most_width, Index planes)
      : strips(ceil_div(extent, most_width)), width(ceil_div(extent, strips.value())) {
    const Index wanted =
        Index{device_limits(executor.device()).multiprocessors} * tuned::kBlocksPerMultiprocessor;
    const Index groups = ceil_div<Index>(rows, kRows) * strips.value() * planes;
    run_rows = kRows * static_cast<int>(std::clamp<Index>(groups / wanted, 1, tuned::kMostGroups));
    runs = Divisor(ceil_div<Index>(rows, run_rows));
  }

  struct Part {
    Index first_row;
    Index first;  ///< Line, or output across.
    Index plane;
  };

  [[nodiscard]] BATTEN_DEVICE Part of_block() const {
    unsigned block = block_index();
    const Index strip = strips.divide(block);
    const Index run = runs.divide(block);
    return {run * run_rows, strip * width, block};
  }

  [[nodiscard]] BATTEN_DEVICE Index end_of_inputs(const Part& part, const LineAxis& axis) const {
    return axis.table.span(part.first_row, std::min<Index>(run_rows, axis.outputs - part.first_row))
        .end;
  }

  /// Calls f(first, count) for each group of rows in the block's run.
  template <class F>
  BATTEN_DEVICE void for_each_group(const Part& part, Index rows, F f) const {
    const Index end = std::min(rows, part.first_row + run_rows);
    BATTEN_NO_UNROLL
    for (Index first = part.first_row; first < end; first += kRows)
      f(first, static_cast<int>(std::min<Index>(+kRows, end - first)));
  }
};

/// The number in its strip of one of a thread's columns.
BATTEN_DEVICE int column_number(int c) { return c * block_size() + thread_index(); }

/// Writes `count` sums down a line of the output, from `to` on.
template <class T, class Real>
BATTEN_DEVICE void store_rows(const std::array<Real, kRows>& sums, std::byte* to, Index stride,
                              int count) {
  BATTEN_UNROLL
  for (int r = 0; r < kRows; ++r, to += stride) {
    if (r < count) store<T>(to, sums[r]);
  }
}

template <class Real>
BATTEN_KERNEL(tuned::kThreads, tuned::kBlocks)
line_filter_kernel(const LineFilter job, const Strips strips,
                   const SharedArray<StagedInput<Real>> staged) {
  constexpr int kColumns = tuned::kColumns<Real>;
  const Strips::Part part = strips.of_block();
  const int lines = static_cast<int>(std::min(strips.width, job.lines.count() - part.first));
  const auto line = [&](int c) {
    return job.lines(part.first + std::min(column_number(c), lines - 1));
  };
  typename ColumnSums<Real>::Columns inputs;
  BATTEN_UNROLL
  for (int c = 0; c < kColumns; ++c) inputs[c] = job.input.data + line(c)[LineFilter::kInput];
  ColumnSums<Real> columns(job, inputs, staged, strips.end_of_inputs(part, job.along));
  strips.for_each_group(part, job.along.outputs, [&](Index first, int count) {
    const auto sums = columns.sum(first, count);
    const Index stride = job.along.output_stride;
    BATTEN_UNROLL
    for (int c = 0; c < kColumns; ++c) {
      if (column_number(c) >= lines) break;
      std::byte* const to = job.output.data + line(c)[LineFilter::kOutput] + first * stride;
      visit_real_type(job.output.type,
                      [&]<class T>(T) { store_rows<T>(sums[c], to, stride, count); });
    }
  });
  if (job.ranges.keys != nullptr) widen_together(job.ranges, 0, columns.range());
}

/// As many rows of one column as one load from shared memory takes.
template <class Real>
struct alignas(16) RowPack {
  static constexpr int kSize = 16 / sizeof(Real);
  static constexpr int kPerColumn = kRows / kSize;

  std::array<Real, kSize> rows;
};

template <class Real>
struct PlaneMemory {
  SharedArray<StagedInput<Real>> staged;

  /// A group of rows, filtered down but not yet across. Pack p of each column lies in the p-th run
  /// of `pitch` packs, so that neighbouring lanes read neighbouring banks.
  SharedArray<RowPack<Real>> tile;
  int pitch;

  BATTEN_DEVICE void set(int column, const std::array<Real, kRows>& rows) const {
    const auto packs = std::bit_cast<std::array<RowPack<Real>, RowPack<Real>::kPerColumn>>(rows);
    BATTEN_UNROLL
    for (int p = 0; p < RowPack<Real>::kPerColumn; ++p) tile[p * pitch + column] = packs[p];
  }

  BATTEN_DEVICE void fill(int column, Real value) const {
    std::array<Real, kRows> rows;
    BATTEN_UNROLL
    for (Real& row : rows) row = value;
    set(column, rows);
  }

  [[nodiscard]] BATTEN_DEVICE std::array<Real, kRows> get(int column) const {
    std::array<RowPack<Real>, RowPack<Real>::kPerColumn> packs;
    BATTEN_UNROLL
    for (int p = 0; p < RowPack<Real>::kPerColumn; ++p) packs[p] = tile[p * pitch + column];
    return std::bit_cast<std::array<Real, kRows>>(packs);
  }
};

/// One block's strip of a plane. Its columns are the channels of each input across in turn.
template <class Real>
class PlaneStrip {
 public:
  BATTEN_DEVICE PlaneStrip(const PlaneFilter& job, const Strips::Part& part, Index width,
                           const Divisor& channels)
      : job_(job),
        channels_(channels),
        plane_(job.first.lines(part.plane)),
        first_(part.first),
        outputs_(static_cast<int>(std::min(width, job.across.outputs - part.first))),
        span_(job.across.table.span(first_, outputs_)),
        columns_(static_cast<int>(span_.end - span_.begin) * channel_count()) {}

  /// Where one of the thread's columns lies. One that is cval, or past the strip, gets another's.
  struct Column {
    const std::byte* input;
    bool is_filled;
  };

  [[nodiscard]] BATTEN_DEVICE Column column(int c) const {
    auto number = static_cast<unsigned>(std::min(column_number(c), columns_ - 1));
    const auto channel = job_.channels(channels_.divide(number));
    const Index at = job_.across.locate(span_.begin + number);
    const Index offset = plane_[LineFilter::kInput] + channel[LineFilter::kInput] +
                         (at == kFilled ? 0 : at) * job_.across.input_stride;
    return {job_.first.input.data + offset, at == kFilled};
  }

  [[nodiscard]] BATTEN_DEVICE Index item() const { return plane_[LineFilter::kItem]; }

  /// Filters a group of rows of the tile across, into the output.
  BATTEN_DEVICE void write(const PlaneMemory<Real>& memory, Index first_row, int rows) const {
    const TapTable& table = job_.across.table;
    const Index stride = job_.first.along.output_stride;
    std::byte* const corner = job_.first.output.data + plane_[LineFilter::kOutput] +
                              first_row * stride + first_ * job_.across.output_stride;
    BATTEN_NO_UNROLL
    for (int element = thread_index(); element < outputs_ * channel_count();
         element += block_size()) {
      auto x = static_cast<unsigned>(element);
      const auto channel = static_cast<int>(channels_.divide(x));
      const TapRow taps = table.row(first_ + x);
      const Real* const weights = table.weights_of<Real>(taps);
      int cell = taps.count == 0
                     ? 0
                     : static_cast<int>(taps.first - span_.begin) * channel_count() + channel;
      std::array<Real, kRows> sums{};
      BATTEN_UNROLL_BY(2)
      for (int k = 0; k < taps.count; ++k, cell += channel_count()) {
        const Real weight = weights[k];
        const std::array<Real, kRows> column = memory.get(cell);
        BATTEN_UNROLL
        for (int r = 0; r < kRows; ++r) sums[r] += weight * column[r];
      }
      std::byte* const to = corner + Index{x} * job_.across.output_stride +
                            job_.channels(channel)[LineFilter::kOutput];
      visit_real_type(job_.first.output.type,
                      [&]<class T>(T) { store_rows<T>(sums, to, stride, rows); });
    }
  }

 private:
  [[nodiscard]] BATTEN_DEVICE int channel_count() const {
    return static_cast<int>(channels_.value());
  }

  const PlaneFilter& job_;
  const Divisor& channels_;
  Indexer<3>::Offsets plane_;
  Index first_;
  int outputs_;
  InputSpan span_;
  int columns_;
};

template <class Real>
BATTEN_KERNEL(tuned::kThreads, tuned::kBlocks)
plane_filter_kernel(const PlaneFilter job, const Strips strips, const Divisor channels,
                    const PlaneMemory<Real> memory) {
  constexpr int kColumns = tuned::kColumns<Real>;
  const Strips::Part part = strips.of_block();
  const PlaneStrip<Real> strip(job, part, strips.width, channels);
  typename ColumnSums<Real>::Columns inputs;
  unsigned filled = 0;
  BATTEN_UNROLL
  for (int c = 0; c < kColumns; ++c) {
    const auto column = strip.column(c);
    inputs[c] = column.input;
    filled |= column.is_filled ? 1U << c : 0;
  }
  ColumnSums<Real> columns(job.first, inputs, memory.staged,
                           strips.end_of_inputs(part, job.first.along));
  strips.for_each_group(part, job.first.along.outputs, [&](Index first, int count) {
    const auto sums = columns.sum(first, count);
    BATTEN_UNROLL
    for (int c = 0; c < kColumns; ++c) memory.set(column_number(c), sums[c]);
    for (unsigned left = filled; left != 0; left &= left - 1)
      memory.fill(column_number(lowest_bit(left)), static_cast<Real>(job.first.cval));
    sync_block();
    strip.write(memory, first, count);
  });
  if (job.first.ranges.keys != nullptr)
    widen_together(job.first.ranges, strip.item(), columns.range());
}

/// Whole warps, which take that many columns.
template <class Real>
int threads_for(Index columns) {
  const auto threads = round_up<Index>(ceil_div<Index>(columns, tuned::kColumns<Real>), kWarpSize);
  return static_cast<int>(std::min<Index>(threads, tuned::kThreads));
}

template <class Real>
void launch_lines(const Executor& executor, const LineFilter& job) {
  const Indexer<3>& lines = job.lines;
  const bool are_side_by_side =
      std::abs(lines.inner_strides()[LineFilter::kInput]) <= std::abs(job.along.input_stride);
  if (!are_side_by_side || lines.count() < tuned::kFewestLines) {
    return for_each(executor, lines.count() * job.along.outputs,
                    FilterOutputs<Real>{job, Divisor(job.along.outputs)});
  }
  const Strips strips(executor, job.along.outputs, lines.count(),
                      tuned::kThreads * tuned::kColumns<Real>, 1);
  SharedLayout layout;
  const auto staged = layout.add<StagedInput<Real>>(tuned::kStagedInputs);
  launch(executor, line_filter_kernel<Real>,
         {strips.runs.value() * strips.strips.value(), threads_for<Real>(strips.width),
          layout.bytes()},
         job, strips, staged);
}

/// The most outputs across whose inputs a block's threads can take.
template <class Real>
Index widest_strip(const PlaneFilter& job) {
  const Index channels = job.channels.count();
  const Index room = tuned::kThreads * tuned::kColumns<Real> / channels;
  Index low = 1;
  for (Index high = tuned::kMostStripOutputs / channels; low < high;) {
    const Index middle = (low + high + 1) / 2;
    job.across.table.longest_span(middle) <= room ? low = middle : high = middle - 1;
  }
  return low;
}

template <class Real>
void launch_planes(const Executor& executor, const PlaneFilter& job) {
  const Index planes = job.first.lines.count();
  const Strips strips(executor, job.first.along.outputs, job.across.outputs,
                      widest_strip<Real>(job), planes);
  const Index longer = std::max(strips.width, job.across.table.longest_span(strips.width));
  const int threads = threads_for<Real>(longer * job.channels.count());
  const int pitch = threads * tuned::kColumns<Real>;
  SharedLayout layout;
  const PlaneMemory<Real> memory{layout.add<StagedInput<Real>>(tuned::kStagedInputs),
                                 layout.add<RowPack<Real>>(RowPack<Real>::kPerColumn * pitch),
                                 pitch};
  launch(executor, plane_filter_kernel<Real>,
         {strips.runs.value() * strips.strips.value() * planes, threads, layout.bytes()}, job,
         strips, Divisor(job.channels.count()), memory);
}

}  // namespace

void run(const Executor& executor, const LineFilter& job) {
  visit_precision(job.along.table.is_float,
                  [&]<class Real>(Real) { launch_lines<Real>(executor, job); });
}

void run(const Executor& executor, const PlaneFilter& job) {
  visit_precision(job.across.table.is_float,
                  [&]<class Real>(Real) { launch_planes<Real>(executor, job); });
}

bool prefers_planes(Index outputs, Index channels, Index span) {
  // A strip then has at least as many columns of its own as it shares with the next.
  constexpr Index kRoom = Index{tuned::kThreads} * tuned::kColumns<double>;
  return outputs >= kRows / 2 && channels <= tuned::kMostChannels && 2 * span * channels <= kRoom;
}

}  // namespace batten::detail::ndimage::gpu
