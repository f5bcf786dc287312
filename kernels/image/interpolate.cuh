// Kinds that need no shared memory. A thread takes four samples of each of a run of output rows.
#pragma once

#include <algorithm>
#include <array>
#include <limits>

#include "kernels/image/batch.cuh"
#include "kernels/image/tuning.hpp"

namespace batten::detail::gpu {

struct RunTiling {
  Index blocks;
  int shared_bytes;
  int quads;  ///< In a row.
  int run;
};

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
    empty_ = empty_sum<Kind>(job.columns, span, job.input.width);
    BATTEN_UNROLL
    for (int k = 0; k < kTaps; ++k) {
      offsets_[k] = job.input.offset(clamp_index(span.first + k, job.input.width), channel);
      weights_[k] = k < count_ ? weight_of<Weight>(job.columns, x, k) : Weight{};
    }
  }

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

  [[nodiscard]] BATTEN_DEVICE Sample down(const std::array<Weight, kTaps>& weights,
                                          bool in_tail) const {
    return Kind::down(window_, weights, in_tail);
  }

 private:
  std::array<int, kTaps> offsets_;
  std::array<Weight, kTaps> weights_;
  std::array<typename Kind::Between, kTaps> window_{};
  typename Kind::Sum empty_;
  int count_;
};

template <class Kind>
BATTEN_DEVICE void interpolate_run(const ResizeJob& job, Index image, int first, int top,
                                   int bottom) {
  constexpr int kTaps = Kind::kTaps;
  std::array<ColumnWalker<Kind>, 4> walkers;
  for_each_in_quad(job.channels, first, [&](int i, int x, int channel) {
    walkers[i].start(job, std::min(x, job.output.width - 1), channel);
  });
  const QuadWriter<typename Kind::Sample> writer(job, image, first);
  const Raster<int> input = job.input;
  const AxisTable rows = job.rows;
  const int tail = job.tail - first;
  int next = std::numeric_limits<int>::min();
  for (int y = top; y < bottom; ++y) {
    const TapSpan span = rows.spans[y];
    Quad<typename Kind::Sample> quad{};
    if (span.count > 0) {
      BATTEN_NO_UNROLL
      for (next = std::max(next, span.first); next < span.end(); ++next) {
        const std::byte* const row = input.row(image, clamp_index(next, input.height));
        BATTEN_UNROLL
        for (ColumnWalker<Kind>& walker : walkers) walker.take(row);
      }
      std::array<typename Kind::Weight, kTaps> weights;
      BATTEN_UNROLL
      for (int k = 0; k < kTaps; ++k) weights[k] = weight_of<typename Kind::Weight>(rows, y, k);
      BATTEN_UNROLL
      for (int i = 0; i < 4; ++i) quad.samples[i] = walkers[i].down(weights, i >= tail);
    }
    writer.write(y, quad);
  }
}

template <class T>
BATTEN_DEVICE void average_run(const ResizeJob& job, Index image, int first, int top, int bottom) {
  const int end = std::min(first + 4, job.output.width * job.channels);
  for (int y = top; y < bottom; ++y) {
    BATTEN_NO_UNROLL
    for (int sample = first; sample < end; ++sample) {
      const int x = sample / job.channels;
      const int channel = sample % job.channels;
      store_sample(job, job.output.row(image, y), x, channel,
                   ordered_mean<T>(job, image, y, x, channel));
    }
  }
}

template <class Kind>
BATTEN_KERNEL(tuning::interpolate::kThreads, tuning::interpolate::blocks_for(Kind::kTaps))
run_kernel(const BATTEN_IN_PLACE JobBatch<RunTiling> batch) {
  const auto [job, tiling, image, tile] = batch.share();
  const Index item = Index{tile} * tuning::interpolate::kThreads + thread_index();
  const Index run = item / tiling.quads;
  if (run * tiling.run >= job.output.height) return;
  const int first = 4 * static_cast<int>(item - run * tiling.quads);
  const int top = static_cast<int>(run) * tiling.run;
  const int bottom = std::min(top + tiling.run, job.output.height);
  if constexpr (kIsOrderedMean<Kind>) {
    average_run<typename Kind::Sample>(job, image, first, top, bottom);
  } else {
    interpolate_run<Kind>(job, image, first, top, bottom);
  }
}

}  // namespace batten::detail::gpu
