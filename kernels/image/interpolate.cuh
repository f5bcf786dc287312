// Kinds that need no shared memory. A thread takes four samples of each of a run of output rows.
#pragma once

#include <algorithm>
#include <array>
#include <limits>

#include "kernels/image/batch.cuh"
#include "kernels/image/quads.cuh"
#include "kernels/image/tuning.hpp"

namespace batten::detail::image::gpu {

struct RunTiling {
  Index blocks;
  int shared_bytes;
  int quads;   ///< In a row.
  int across;  ///< The warps that share a run.
  int run;
  int rows_ahead;  ///< How far ahead input rows are prefetched, or 0.
};

/// A thread's four samples of a row. They follow each other in a packed output, and else are one
/// channel of four pixels.
template <class T>
class QuadPlace {
 public:
  BATTEN_DEVICE QuadPlace(const ResizeJob& job, Index image, int quad)
      : job_(job),
        top_(job.output.row(image, 0)),
        first_(job.output.is_packed ? 4 * quad : quad / job.channels * 4),
        channel_(job.output.is_packed ? 0 : quad % job.channels),
        is_whole_(job.output.is_packed && samples_left() >= 4 &&
                  is_aligned_column<T>(top_, job.output.row_stride)) {}

  /// Calls visit(i, x, channel) for each. Those beyond the row get its last pixel.
  template <class Visit>
  BATTEN_DEVICE void for_each(Visit visit) const {
    const bool is_packed = job_.output.is_packed;
    int x = is_packed ? first_ / job_.channels : first_;
    int channel = is_packed ? first_ - x * job_.channels : channel_;
    BATTEN_UNROLL
    for (int i = 0; i < 4; ++i) {
      visit(i, std::min(x, job_.output.width - 1), channel);
      if (is_packed) channel = channel + 1 == job_.channels ? 0 : channel + 1;
      x += !is_packed || channel == 0 ? 1 : 0;
    }
  }

  BATTEN_DEVICE void store(int y, const Quad<T> quad) const {
    std::byte* const row = top_ + y * job_.output.row_stride;
    if (is_whole_) return store_global(row + first_ * sizeof(T), quad);
    if (!job_.output.is_packed) return store_channel(job_, row, first_, channel_, quad);
    store_quad(row + first_ * sizeof(T), quad, samples_left());
  }

 private:
  [[nodiscard]] BATTEN_DEVICE int samples_left() const {
    return job_.output.width * job_.channels - first_;
  }

  const ResizeJob& job_;
  std::byte* top_;
  int first_;
  int channel_;
  bool is_whole_;
};

/// The offset of a row's lowest sample. Those from there are unsigned, which saves registers.
BATTEN_DEVICE int lowest_offset(const ResizeJob& job) {
  return std::min(0, job.input.offset(job.input.width - 1, 0)) +
         std::min(0, job.input.offset(0, job.channels - 1));
}

/// How a register holds a value.
template <class T>
using Promoted = std::conditional_t<std::is_integral_v<T> && sizeof(T) < sizeof(int), int, T>;

/// One output sample's place in a row, for an interpolating kind. It keeps the first pass's results
/// for the last kTaps input rows, so an enlargement computes each only once.
template <class Kind>
class ColumnWalker {
 public:
  static constexpr int kTaps = Kind::kTaps;
  using Sample = typename Kind::Sample;
  using Weight = typename Kind::Weight;

  BATTEN_DEVICE void start(const ResizeJob& job, int x, int channel) {
    const TapSpan span = job.columns.spans[x];
    count_ = span.count;
    in_tail_ = x * job.channels + channel >= job.tail;
    empty_ = empty_sum<Kind>(job.columns, span, job.input.width);
    BATTEN_UNROLL
    for (int k = 0; k < kTaps; ++k) {
      offsets_[k] = job.input.offset(clamp_index(span.first + k, job.input.width), channel) -
                    lowest_offset(job);
      weights_[k] = k < count_ ? weight_of<Weight>(job.columns, x, k) : Weight{};
    }
  }

  BATTEN_DEVICE void prefetch_from(const std::byte* row) const { prefetch_far(row + offsets_[0]); }

  /// `row` is the address of the row's lowest sample.
  BATTEN_DEVICE void take(const std::byte* row) {
    // An integer with a weight of 0 adds nothing, so only others need to be left out.
    constexpr bool kAddsAll = std::is_integral_v<Weight>;
    auto sum = empty_;
    BATTEN_UNROLL
    for (int k = 0; k < kTaps; ++k) {
      const auto more = Kind::add(
          sum, read_only(reinterpret_cast<const Sample*>(row + offsets_[k])), weights_[k]);
      sum = kAddsAll || k < count_ ? more : sum;
      if (k > 0) window_[k - 1] = window_[k];
    }
    window_[kTaps - 1] = Kind::between(sum);
  }

  [[nodiscard]] BATTEN_DEVICE Promoted<Sample> down(
      const std::array<Promoted<Weight>, kTaps>& weights) const {
    return Kind::down(window_, weights, in_tail_);
  }

 private:
  std::array<unsigned, kTaps> offsets_;
  std::array<Promoted<Weight>, kTaps> weights_;
  std::array<Promoted<typename Kind::Between>, kTaps> window_{};
  typename Kind::Sum empty_;
  int count_;
  bool in_tail_;
};

/// The same for a kind that averages a cell. It keeps the result for one row.
template <class Kind>
struct CellWalker {
  using Sample = typename Kind::Sample;

  const typename Kind::Weight* weights;
  int offset;
  int count;
  typename Kind::Sum sum;

  BATTEN_DEVICE void start(const ResizeJob& job, int x, int channel) {
    const TapSpan span = job.columns.spans[x];
    *this = {job.columns.weights_of<typename Kind::Weight>(x),
             job.input.offset(span.first, channel), span.count, 0};
  }

  /// The four go together, so that their loads overlap.
  BATTEN_DEVICE static void take(const ResizeJob& job, const std::byte* row,
                                 std::array<CellWalker, 4>& walkers) {
    BATTEN_UNROLL
    for (CellWalker& walker : walkers) walker.sum = 0;
    BATTEN_UNROLL_BY(2)
    for (int k = 0; k < job.columns.taps; ++k, row += job.input.column_stride) {
      BATTEN_UNROLL
      for (CellWalker& walker : walkers) {
        const Sample value =
            k < walker.count ? read_only(reinterpret_cast<const Sample*>(row + walker.offset)) : 0;
        walker.sum = Kind::add(walker.sum, value, weight_at(walker.weights, k));
      }
    }
  }
};

/// A thread's work.
template <class Kind>
struct Run {
  const ResizeJob& job;
  Index image;
  int top;
  int bottom;
  int rows_ahead;
  QuadPlace<typename Kind::Sample> place;
};

template <class Kind>
BATTEN_DEVICE void interpolate(const Run<Kind>& run) {
  constexpr int kTaps = Kind::kTaps;
  using Sample = typename Kind::Sample;
  using Weight = typename Kind::Weight;
  const ResizeJob& job = run.job;
  std::array<ColumnWalker<Kind>, 4> walkers;
  run.place.for_each([&](int i, int x, int channel) { walkers[i].start(job, x, channel); });
  const std::byte* const corner = job.input.row(run.image, 0) + lowest_offset(job);
  const auto input = [&](int row) {
    return corner + clamp_index(row, job.input.height) * job.input.row_stride;
  };
  int next = std::numeric_limits<int>::min();
  for (int y = run.top; y < run.bottom; ++y) {
    const TapSpan span = read_only(job.rows.spans + y);
    std::array<Promoted<Weight>, kTaps> weights;
    BATTEN_UNROLL
    for (int k = 0; k < kTaps; ++k) weights[k] = weight_at(job.rows.weights_of<Weight>(y), k);
    BATTEN_NO_UNROLL
    for (next = std::max(next, span.first); next < span.end(); ++next) {
      if (run.rows_ahead > 0) walkers[0].prefetch_from(input(next + run.rows_ahead));
      BATTEN_UNROLL
      for (ColumnWalker<Kind>& walker : walkers) walker.take(input(next));
    }
    const auto quad = make_quad<Sample>([&](int i) { return walkers[i].down(weights); });
    run.place.store(y, span.count > 0 ? quad : Quad<Sample>{});
  }
}

/// For filtering kinds whose spans share at most a row, so that little is gained by sharing more.
template <class Kind>
BATTEN_DEVICE void average(const Run<Kind>& run) {
  using Sample = typename Kind::Sample;
  using Weight = typename Kind::Weight;
  const ResizeJob& job = run.job;
  std::array<CellWalker<Kind>, 4> walkers;
  run.place.for_each([&](int i, int x, int channel) { walkers[i].start(job, x, channel); });
  int held = -1;
  for (int y = run.top; y < run.bottom; ++y) {
    const TapSpan span = read_only(job.rows.spans + y);
    std::array<typename Kind::Sum, 4> sums{};
    BATTEN_NO_UNROLL
    for (int row = span.first; row < span.end(); held = row++) {
      if (row != held) CellWalker<Kind>::take(job, job.input.row(run.image, row), walkers);
      const auto weight = weight_at(job.rows.weights_of<Weight>(y), row - span.first);
      BATTEN_UNROLL
      for (int i = 0; i < 4; ++i) sums[i] = Kind::add(sums[i], walkers[i].sum, weight);
    }
    run.place.store(y, make_quad<Sample>([&](int i) {
                      return Kind::result(sums[i], walkers[i].count * span.count);
                    }));
  }
}

template <class T>
BATTEN_DEVICE void average(const Run<OrderedMean<T>>& run) {
  for (int y = run.top; y < run.bottom; ++y) {
    std::array<T, 4> means;
    run.place.for_each(
        [&](int i, int x, int c) { means[i] = ordered_mean<T>(run.job, run.image, y, x, c); });
    run.place.store(y, make_quad<T>([&](int i) { return means[i]; }));
  }
}

template <class Kind>
struct RunKernel {
  using Tiling = RunTiling;

  static constexpr int kThreads = tuning::interpolate::kThreads;
  static constexpr int kBlocks = tuning::interpolate::blocks_for(Kind::kTaps);

  BATTEN_DEVICE static void run(const Share<Tiling>& share) {
    const auto& [job, tiling, image, tile] = share;
    const auto across = static_cast<unsigned>(tiling.across);
    const unsigned warp = tile * (kThreads / kWarpSize) + thread_index() / kWarpSize;
    const int quad = static_cast<int>(warp % across) * kWarpSize + lane_index();
    const int top = static_cast<int>(warp / across) * tiling.run;
    if (quad >= tiling.quads || top >= job.output.height) return;
    const Run<Kind> run{job,
                        image,
                        top,
                        std::min(top + tiling.run, job.output.height),
                        tiling.rows_ahead,
                        {job, image, quad}};
    if constexpr (Kind::kTaps == 0) {
      average(run);
    } else {
      interpolate(run);
    }
  }
};

}  // namespace batten::detail::image::gpu
