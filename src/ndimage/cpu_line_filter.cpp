// A LineFilter on the CPU. A thread takes a tile of a few lines at a time, with a line in each lane
// of its vectors.
#include <algorithm>
#include <array>
#include <cstdlib>
#include <vector>

#include <batten/core/detail/cpu_rows.hpp>
#include <batten/core/detail/cpu_vector.hpp>
#include <batten/core/detail/parallel.hpp>

#include "src/ndimage/backends.hpp"

namespace batten::detail::ndimage::host {
namespace {

/// The most lines, inputs along each, and outputs along each, that a thread holds at once.
struct TileShape {
  int lines;
  int inputs;
  int outputs;
  bool reads_along;  ///< Whether memory is read and written along the lines, and not across them.
};

/// Rows of 2 KB keep a CPU's prefetcher going.
constexpr TileShape kSideBySide{512, 32, 48, false};
constexpr TileShape kEndToEnd{32, 512, 256, true};
constexpr TileShape kOneLine{1, 8192, 4096, true};

TileShape shape_for(const LineFilter& job) {
  const Indexer<3>& lines = job.lines;
  const bool are_side_by_side =
      std::abs(lines.inner_strides()[LineFilter::kInput]) <= std::abs(job.along.input_stride);
  if (are_side_by_side && lines.inner_extent() >= 16) return kSideBySide;
  return lines.count() >= 4 ? kEndToEnd : kOneLine;
}

/// sums[lane] += weights[k] * values[k * pitch + lane], for each k in turn.
template <class Real>
void add_taps(Real* sums, const Real* values, Index pitch, const Real* weights, Index count) {
  using Lanes = FullVector<Real>;
  constexpr int kVectors = 4;
  if (pitch == 1) {
    Real sum = *sums;
    for (Index k = 0; k < count; ++k) sum += weights[k] * values[k];
    *sums = sum;
    return;
  }
  for (Index lane = 0; lane < pitch; lane += kVectors * Lanes::kLanes) {
    std::array<Lanes, kVectors> own;
    for (int v = 0; v < kVectors; ++v) own[v] = Lanes::load(sums + lane + v * Lanes::kLanes);
    for (Index k = 0; k < count; ++k) {
      const Real* const row = values + k * pitch + lane;
      for (int v = 0; v < kVectors; ++v)
        own[v] = own[v] + weights[k] * Lanes::load(row + v * Lanes::kLanes);
    }
    for (int v = 0; v < kVectors; ++v) own[v].store(sums + lane + v * Lanes::kLanes);
  }
}

template <class Real>
class LineTile {
 public:
  LineTile(const LineFilter& job, const TileShape& shape)
      : job_(job), axis_(job.along), shape_(shape) {}

  /// Filters `lines` lines from `first_line` on, for `count` outputs from `first` on.
  void run(Index first_line, int lines, Index first, int count) {
    start(first_line, lines, count);
    const InputSpan span = axis_.table.span(first, count);
    for (Index begin = span.begin; begin < span.end; begin += shape_.inputs) {
      const InputSpan part{begin, std::min(span.end, begin + shape_.inputs)};
      values_.resize(std::max<std::size_t>(values_.size(), (part.end - part.begin) * pitch_));
      shape_.reads_along ? read_along(part) : read_across(part);
      vectorized([&] {
        prepare(part);
        add(part, first, count);
      });
    }
    shape_.reads_along ? write_along(first, count) : write_across(first, count);
    for (int line = 0; line < lines && job_.ranges.keys != nullptr; ++line)
      job_.ranges.widen(offsets_[line][LineFilter::kItem],
                        ValueRange<Real>{lows_[line], highs_[line]});
  }

 private:
  void start(Index first_line, int lines, int count) {
    pitch_ = shape_.lines == 1 ? 1 : round_up(lines, 32);
    const bool needs_all = shape_.reads_along || job_.ranges.keys != nullptr;
    offsets_.resize(needs_all ? lines : 1);
    for (Index line = 0; line < std::ssize(offsets_); ++line)
      offsets_[line] = job_.lines(first_line + line);
    lines_ = lines;
    sums_.assign(count * pitch_, 0);
    lows_.assign(pitch_, ValueRange<Real>().low);
    highs_.assign(pitch_, ValueRange<Real>().high);
  }

  void read_across(const InputSpan& part) {
    for (Index tap = part.begin; tap < part.end; ++tap) {
      const Index at = axis_.locate(tap);
      if (at == kFilled) continue;
      read_row(job_.input, offsets_[0][LineFilter::kInput] + at * axis_.input_stride,
               job_.lines.inner_strides()[LineFilter::kInput], lines_,
               &values_[(tap - part.begin) * pitch_]);
    }
  }

  /// Reads each stretch of taps that are neighbours in the input.
  void read_along(const InputSpan& part) {
    for (Index tap = part.begin, count = 0; tap < part.end; tap += count) {
      const Index at = axis_.locate(tap);
      for (count = 1;
           tap + count < part.end && at != kFilled && axis_.locate(tap + count) == at + count;)
        ++count;
      line_.resize(std::max<std::size_t>(line_.size(), count));
      for (int line = 0; line < lines_ && at != kFilled; ++line) {
        read_row(job_.input, offsets_[line][LineFilter::kInput] + at * axis_.input_stride,
                 axis_.input_stride, count, line_.data());
        Real* const to = &values_[(tap - part.begin) * pitch_ + line];
        for (Index i = 0; i < count; ++i) to[i * pitch_] = line_[i];
      }
    }
  }

  /// Puts cval in its places, and raises and measures the inputs.
  void prepare(const InputSpan& part) {
    const auto lowest = static_cast<Real>(job_.lowest);
    const bool looks = job_.ranges.keys != nullptr || job_.lowest > -kInfinity;
    if (!looks && axis_.table.extension != Extension::fill) return;
    Real* const lows = lows_.data();
    Real* const highs = highs_.data();
    const Index pitch = pitch_;
    for (Index tap = part.begin; tap < part.end; ++tap) {
      Real* const row = &values_[(tap - part.begin) * pitch];
      if (axis_.locate(tap) == kFilled) {
        std::fill_n(row, pitch, static_cast<Real>(job_.cval));
      } else if (looks) {
        BATTEN_VECTOR_LOOP
        for (Index lane = 0; lane < pitch; ++lane) {
          row[lane] = row[lane] < lowest ? lowest : row[lane];
          lows[lane] = row[lane] < lows[lane] ? row[lane] : lows[lane];
          highs[lane] = row[lane] > highs[lane] ? row[lane] : highs[lane];
        }
      }
    }
  }

  void add(const InputSpan& part, Index first, int count) {
    for (int j = 0; j < count; ++j) {
      const TapRow row = axis_.table.row(first + j);
      const Index begin = std::max(row.first, part.begin);
      const Index end = std::min(row.first + row.count, part.end);
      if (begin >= end) continue;
      add_taps(&sums_[j * pitch_], &values_[(begin - part.begin) * pitch_], pitch_,
               axis_.table.weights_of<Real>(row) + (begin - row.first), end - begin);
    }
  }

  void write_across(Index first, int count) const {
    for (int j = 0; j < count; ++j) {
      write_row(job_.output, offsets_[0][LineFilter::kOutput] + (first + j) * axis_.output_stride,
                job_.lines.inner_strides()[LineFilter::kOutput], lines_, &sums_[j * pitch_]);
    }
  }

  void write_along(Index first, int count) {
    line_.resize(std::max<std::size_t>(line_.size(), count));
    for (int line = 0; line < lines_; ++line) {
      for (int j = 0; j < count; ++j) line_[j] = sums_[j * pitch_ + line];
      write_row(job_.output, offsets_[line][LineFilter::kOutput] + first * axis_.output_stride,
                axis_.output_stride, count, line_.data());
    }
  }

  const LineFilter& job_;
  const LineAxis& axis_;
  TileShape shape_;
  int lines_ = 0;
  Index pitch_ = 0;  // Of the two tiles: the lines, rounded up to whole vectors.
  std::vector<Indexer<3>::Offsets> offsets_;
  std::vector<Real> values_;
  std::vector<Real> sums_;
  std::vector<Real> line_;
  std::vector<Real> lows_;
  std::vector<Real> highs_;
};

template <class Real>
void filter_tiles(const Executor& executor, const LineFilter& job) {
  constexpr Index kGrainValues = 1 << 16;
  const TileShape shape = shape_for(job);
  // Side by side, a tile's lines are evenly spaced, so they come from one row of lines.
  const Index row = shape.reads_along ? job.lines.count() : job.lines.inner_extent();
  const auto per_row = ceil_div<Index>(row, shape.lines);
  const auto runs = ceil_div<Index>(job.along.outputs, shape.outputs);
  const Index tile_values =
      std::min<Index>(row, shape.lines) *
      job.along.table.longest_span(std::min<Index>(job.along.outputs, shape.outputs));
  const auto take = [&](Index begin, Index end) {
    LineTile<Real> tile(job, shape);
    for (Index i = begin; i < end; ++i) {
      const Index first = i % runs * shape.outputs;
      const Index within = i / runs % per_row * shape.lines;
      tile.run(i / runs / per_row * row + within,
               static_cast<int>(std::min<Index>(shape.lines, row - within)), first,
               static_cast<int>(std::min<Index>(shape.outputs, job.along.outputs - first)));
    }
  };
  parallel_for(executor.threads(), job.lines.count() / row * per_row * runs,
               ceil_div(kGrainValues, tile_values), take);
}

}  // namespace

void run(const Executor& executor, const LineFilter& job) {
  job.along.table.is_float ? filter_tiles<float>(executor, job)
                           : filter_tiles<double>(executor, job);
}

}  // namespace batten::detail::ndimage::host
