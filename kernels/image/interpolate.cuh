// Kinds that need no shared memory. A thread takes four samples of each of a run of output rows.
#pragma once

#include <algorithm>
#include <array>
#include <limits>

#include <batten/core/detail/indexer.hpp>

#include "kernels/image/batch.cuh"
#include "kernels/image/quads.cuh"
#include "kernels/image/tuning.hpp"

namespace batten::detail::gpu {

struct RunTiling {
  Index blocks;
  int shared_bytes;
  Divisor quads;  ///< In a row.
  int run;
};

/// A thread's four samples of a row. They follow each other in a packed output, and else are one
/// channel of four pixels.
class QuadPlace {
 public:
  BATTEN_DEVICE QuadPlace(const ResizeJob& job, int quad)
      : job_(job),
        first_(job.output.is_packed ? 4 * quad : quad / job.channels * 4),
        channel_(job.output.is_packed ? 0 : quad % job.channels) {}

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

  template <class T>
  BATTEN_DEVICE void store(std::byte* row, const Quad<T>& quad) const {
    if (!job_.output.is_packed) return store_channel(job_, row, first_, channel_, quad);
    store_quad(row + first_ * sizeof(T), quad, job_.output.width * job_.channels - first_);
  }

 private:
  const ResizeJob& job_;
  int first_;
  int channel_;
};

/// The offset of a row's lowest sample. Those from there are unsigned, which saves registers.
BATTEN_DEVICE int lowest_offset(const ResizeJob& job) {
  return std::min(0, job.input.offset(job.input.width - 1, 0)) +
         std::min(0, job.input.offset(0, job.channels - 1));
}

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

  [[nodiscard]] BATTEN_DEVICE Sample down(const std::array<Weight, kTaps>& weights) const {
    return Kind::down(window_, weights, in_tail_);
  }

 private:
  std::array<unsigned, kTaps> offsets_;
  std::array<Weight, kTaps> weights_;
  std::array<typename Kind::Between, kTaps> window_{};
  typename Kind::Sum empty_;
  int count_;
  bool in_tail_;
};

template <class Kind>
BATTEN_DEVICE void interpolate_run(const ResizeJob& job, Index image, const QuadPlace& place,
                                   int top, int bottom) {
  constexpr int kTaps = Kind::kTaps;
  std::array<ColumnWalker<Kind>, 4> walkers;
  place.for_each([&](int i, int x, int channel) { walkers[i].start(job, x, channel); });
  const std::byte* const corner = job.input.row(image, 0) + lowest_offset(job);
  const auto input = [&](int row) {
    return corner + clamp_index(row, job.input.height) * job.input.row_stride;
  };
  const auto ahead = static_cast<int>(tuning::interpolate::kRowsAhead * job.rows.step) + 1;
  const bool reads_every_row = job.rows.step <= kTaps;
  std::byte* output = job.output.row(image, top);
  int next = std::numeric_limits<int>::min();
  for (int y = top; y < bottom; ++y, output += job.output.row_stride) {
    const TapSpan span = read_only(job.rows.spans + y);
    std::array<typename Kind::Weight, kTaps> weights;
    BATTEN_UNROLL
    for (int k = 0; k < kTaps; ++k)
      weights[k] = weight_at(job.rows.weights_of<typename Kind::Weight>(y), k);
    Quad<typename Kind::Sample> quad{};
    if (span.count > 0) {
      BATTEN_NO_UNROLL
      for (next = std::max(next, span.first); next < span.end(); ++next) {
        if (reads_every_row) walkers[0].prefetch_from(input(next + ahead));
        BATTEN_UNROLL
        for (ColumnWalker<Kind>& walker : walkers) walker.take(input(next));
      }
      BATTEN_UNROLL
      for (int i = 0; i < 4; ++i) quad.samples[i] = walkers[i].down(weights);
    }
    place.store(output, quad);
  }
}

template <class T>
BATTEN_DEVICE void average_run(const ResizeJob& job, Index image, const QuadPlace& place, int top,
                               int bottom) {
  for (int y = top; y < bottom; ++y) {
    Quad<T> quad;
    place.for_each(
        [&](int i, int x, int c) { quad.samples[i] = ordered_mean<T>(job, image, y, x, c); });
    place.store(job.output.row(image, y), quad);
  }
}

template <class Kind>
struct RunKernel {
  using Tiling = RunTiling;

  static constexpr int kThreads = tuning::interpolate::kThreads;
  static constexpr int kBlocks = tuning::interpolate::blocks_for(Kind::kTaps);

  BATTEN_DEVICE static void run(const Share<Tiling>& share) {
    const auto& [job, tiling, image, tile] = share;
    Index run = Index{tile} * kThreads + thread_index();
    const QuadPlace place(job, static_cast<int>(tiling.quads.divide(run)));
    if (run * tiling.run >= job.output.height) return;
    const int top = static_cast<int>(run) * tiling.run;
    const int bottom = std::min(top + tiling.run, job.output.height);
    if constexpr (kIsOrderedMean<Kind>) {
      average_run<typename Kind::Sample>(job, image, place, top, bottom);
    } else {
      interpolate_run<Kind>(job, image, place, top, bottom);
    }
  }
};

}  // namespace batten::detail::gpu
