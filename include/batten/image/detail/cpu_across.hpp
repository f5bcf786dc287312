// The CPU's pass along rows. It takes kLanes rows at once, one in each vector lane, so that every
// lane has the same taps and weights whatever the filter, the type and the number of channels.
#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>

#include <batten/core/detail/parallel.hpp>
#include <batten/image/detail/cpu_taps.hpp>
#include <batten/image/detail/samples.hpp>

namespace batten::detail::image {

/// Consecutive outputs along an axis.
struct OutputRange {
  int begin;
  int end;

  [[nodiscard]] int size() const { return end - begin; }
};

template <class T>
[[nodiscard]] auto uninitialized(Index count) {
  return std::make_unique_for_overwrite<T[]>(count);  // NOLINT(modernize-avoid-c-arrays)
}

template <class T>
using Uninitialized = decltype(uninitialized<T>(0));

template <class Kind>
class AcrossPass {
 public:
  using Sample = typename Kind::Sample;
  using Between = typename Kind::Between;

  AcrossPass(const ResizeJob& job, OutputRange columns)
      : job_(job),
        columns_(columns),
        pitch_(round_up(columns.size() * job.channels, kLanes)),
        first_(job.columns.spans[columns.begin].first),
        end_(job.columns.spans[columns.end - 1].end()) {
    const Index inputs = Index{end_ - first_} * job.channels;
    if (inputs * Index{sizeof(Lanes<Sample>)} > kMostLaneBytes) return;
    inputs_ = uninitialized<Lanes<Sample>>(inputs);
    outputs_ = uninitialized<Lanes<Between>>(pitch_);
    std::fill(&outputs_[pitch_ - kLanes], outputs_.get() + pitch_, Lanes<Between>{});
  }

  /// The distance between rows of results.
  [[nodiscard]] int pitch() const { return pitch_; }

  /// Takes the first `count` rows. `results` has room for kLanes.
  void run(Lanes<const std::byte*> rows, int count, Between* results) {
    if (inputs_ == nullptr || count < kFewestRows) {
      for (int l = 0; l < count; ++l) run_alone(rows[l], results + Index{l} * pitch_);
      return;
    }
    std::fill(rows.begin() + count, rows.end(), rows[0]);
    gather(rows);
    vectorized([&](auto avx2) { filter(avx2); });
    vectorized([&](auto avx2) { lanes_to_rows<avx2>(outputs_.get(), pitch_, results); });
  }

 private:
  /// Only the widest spans need more, and they could need kLanes times the image.
  static constexpr Index kMostLaneBytes = Index{4} << 20;
  static constexpr int kFewestRows = 2;

  void run_alone(const std::byte* row, Between* results) const {
    for (int x = columns_.begin; x < columns_.end; ++x) {
      for (int c = 0; c < job_.channels; ++c)
        *results++ = samples_across<Kind>(job_, std::array{row}, x, c)[0];
    }
  }

  [[nodiscard]] Lanes<Sample>* inputs_from(int x) const {
    return inputs_.get() + Index{x - first_} * job_.channels;
  }

  void gather(const Lanes<const std::byte*>& rows) {
    const int begin = std::max(first_, 0);
    const int end = std::min(end_, job_.input.width);
    if (!job_.input.is_packed || begin >= end) return gather_singly(rows, first_, end_);
    Lanes<const Sample*> starts;
    for (int l = 0; l < kLanes; ++l)
      starts[l] = reinterpret_cast<const Sample*>(rows[l] + job_.input.offset(begin, 0));
    vectorized([&](auto avx2) {
      rows_to_lanes<avx2>(starts, (end - begin) * job_.channels, inputs_from(begin));
      if constexpr (kKnowsAlpha<Kind>) {
        if (job_.premultiply) premultiply(begin, end);
      }
    });
    gather_singly(rows, first_, begin);
    gather_singly(rows, end, end_);
  }

  void gather_singly(const Lanes<const std::byte*>& rows, int begin, int end) {
    for (int x = begin; x < end; ++x) {
      for (int c = 0; c < job_.channels; ++c) {
        Lanes<Sample> samples;
        for (int l = 0; l < kLanes; ++l)
          samples[l] = load_sample<Kind>(job_, rows[l], clamp_index(x, job_.input.width), c);
        inputs_from(x)[c] = samples;
      }
    }
  }

  void premultiply(int begin, int end) {
    for (int x = begin; x < end; ++x) {
      Lanes<Sample>* const pixel = inputs_from(x);
      const Lanes<Sample> alpha = pixel[job_.channels - 1];
      for (int c = 0; c + 1 < job_.channels; ++c) {
        BATTEN_VECTOR_LOOP
        for (int l = 0; l < kLanes; ++l) pixel[c][l] = premultiplied(pixel[c][l], alpha[l]);
      }
    }
  }

  template <class Target>
  void filter(Target target) {
    const AxisTable table = job_.columns;
    const Index channels = job_.channels;
    const int width = job_.input.width;
    const Lanes<Sample>* const inputs = inputs_.get();
    const int first = first_;
    Lanes<Between>* output = outputs_.get();
    for (int x = columns_.begin, end = columns_.end; x < end; ++x) {
      const TapSpan span = table.spans[x];
      LaneTaps<Kind> taps{inputs + (span.first - first) * channels, channels, span.count,
                          table.weights_of<typename Kind::Weight>(x),
                          empty_sum<Kind>(table, span, width)};
      const auto sum_each_channel = [&](int count) {
        taps.count = count;
        for (int c = 0; c < channels; ++c, ++taps.inputs)
          sum_taps(taps, (output++)->data(), target);
      };
      // The usual count is then a constant.
      if (Kind::kTaps > 0 && span.count == Kind::kTaps) {
        sum_each_channel(Kind::kTaps);
      } else {
        sum_each_channel(span.count);
      }
    }
  }

  const ResizeJob& job_;
  OutputRange columns_;
  int pitch_;
  int first_;  // The input columns that are needed, which may reach beyond the image.
  int end_;
  Uninitialized<Lanes<Sample>> inputs_;
  Uninitialized<Lanes<Between>> outputs_;
};

}  // namespace batten::detail::image
