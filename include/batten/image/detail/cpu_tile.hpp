// Resizing one tile of an image on a CPU. Rows go through the first pass as they are needed, into a
// ring that the second pass reads.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <limits>
#include <type_traits>
#include <vector>

#include <batten/image/detail/cpu_across.hpp>

namespace batten::detail::image {

struct ImageTile {
  Index image;
  OutputRange rows;
  OutputRange columns;
};

/// The first pass's results for the input rows that a tile needs, in order. Rows between spans are
/// left out.
template <class Kind>
class RowRing {
 public:
  using Between = typename Kind::Between;

  RowRing(const ResizeJob& job, const ImageTile& tile)
      : job_(job),
        tile_(tile),
        across_(job, tile.columns),
        entries_(round_up(job.rows.taps + kLanes - 1, kLanes)),
        next_output_(tile.rows.begin) {
    if (!reads_in_place()) results_ = uninitialized<Between>(capacity() * Index{across_.pitch()});
  }

  /// Sets rows[k] to the results for each row of a span. Spans must come in order.
  void fetch(TapSpan span, const Between** rows) {
    if (span.count == 0) return;
    while (true) {
      for (; held_ > 0 && entries_[oldest_].row < span.first; --held_) oldest_ = after(oldest_);
      if (held_ >= span.count) break;
      advance();
    }
    for (int k = 0, slot = oldest_; k < span.count; ++k, slot = after(slot))
      rows[k] = entries_[slot].results;
  }

 private:
  struct Entry {
    int row;
    const Between* results;
  };

  [[nodiscard]] int capacity() const { return static_cast<int>(entries_.size()); }
  [[nodiscard]] int after(int slot) const { return slot + 1 == capacity() ? 0 : slot + 1; }

  /// Whether the first pass would only copy.
  [[nodiscard]] bool reads_in_place() const {
    const TapSpan* const spans = job_.columns.spans;
    return std::is_same_v<Between, typename Kind::Sample> && job_.columns.is_identity &&
           job_.input.is_packed && !job_.premultiply && spans[tile_.columns.begin].count > 0 &&
           spans[tile_.columns.end - 1].count > 0;
  }

  /// Takes up to kLanes more rows.
  void advance() {
    const int slot = (oldest_ + held_) % capacity();
    Between* const results = results_ ? &results_[Index{slot} * across_.pitch()] : nullptr;
    const int offset = job_.input.offset(job_.columns.spans[tile_.columns.begin].first, 0);
    Lanes<const std::byte*> inputs{};
    int count = 0;
    for (; count < kLanes && find_next_row(); ++count, ++next_row_) {
      inputs[count] = job_.input.row(tile_.image, clamp_index(next_row_, job_.input.height));
      entries_[slot + count] = {
          next_row_, results != nullptr ? results + Index{count} * across_.pitch()
                                        : reinterpret_cast<const Between*>(inputs[count] + offset)};
    }
    if (results != nullptr) across_.run(inputs, count, results);
    held_ += count;
  }

  bool find_next_row() {
    for (; next_output_ < tile_.rows.end; ++next_output_) {
      const TapSpan span = job_.rows.spans[next_output_];
      next_row_ = std::max(next_row_, span.first);
      if (next_row_ < span.end()) return true;
    }
    return false;
  }

  const ResizeJob& job_;
  ImageTile tile_;
  AcrossPass<Kind> across_;
  std::vector<Entry> entries_;
  Uninitialized<Between> results_;
  int oldest_ = 0;
  int held_ = 0;
  int next_output_;
  int next_row_ = std::numeric_limits<int>::min();
};

/// Takes a tile's rows of samples to the output, through a row of its own unless they can go there
/// as they are.
template <class T>
class RowWriter {
 public:
  RowWriter(const ResizeJob& job, const ImageTile& tile) : job_(job), tile_(tile) {
    if (!job.output.is_packed) own_.resize(Index{tile.columns.size()} * job.channels);
  }

  /// Where to put the samples of row y.
  [[nodiscard]] T* start(int y) {
    return own_.empty() ? reinterpret_cast<T*>(output(y, 0)) : own_.data();
  }

  void finish(int y) {
    if constexpr (std::is_same_v<T, std::uint8_t>) {
      if (job_.unpremultiply) unpremultiply(start(y));
    }
    for (int c = 0; c < job_.channels && !own_.empty(); ++c) write_channel(y, c);
  }

 private:
  [[nodiscard]] std::byte* output(int y, int channel) const {
    return job_.output.row(tile_.image, y) + job_.output.offset(tile_.columns.begin, channel);
  }

  void unpremultiply(T* pixel) const {
    const int last = job_.channels - 1;
    for (int x = 0; x < tile_.columns.size(); ++x, pixel += last + 1) {
      for (int c = 0; c < last && pixel[last] != 255; ++c)
        pixel[c] = unpremultiplied(pixel[c], pixel[last]);
    }
  }

  void write_channel(int y, int channel) const {
    const Normalization how = job_.normalization;
    const T* const samples = own_.data() + channel;
    const int channels = job_.channels;
    const int count = tile_.columns.size();
    if (how.enabled && how.type == ElementType::float32 &&
        job_.output.column_stride == sizeof(float)) {
      const int plane = output_channel(how, channel);
      auto* const values = reinterpret_cast<float*>(output(y, plane));
      for (int x = 0; x < count; ++x) values[x] = static_cast<float>(samples[Index{x} * channels]);
      return vectorized([=] {
        for (int x = 0; x < count; ++x) values[x] = normalized(how, values[x], plane);
      });
    }
    std::byte* const row = output(y, 0);
    for (int x = 0; x < count; ++x)
      store_sample(job_, row, x, channel, samples[Index{x} * channels]);
  }

  const ResizeJob& job_;
  ImageTile tile_;
  std::vector<T> own_;
};

/// The pass down the columns.
template <class Kind>
class DownPass {
 public:
  using Sample = typename Kind::Sample;
  using Between = typename Kind::Between;
  using Weight = typename Kind::Weight;

  DownPass(const ResizeJob& job, const ImageTile& tile)
      : job_(job),
        ring_(job, tile),
        rows_(job.rows.taps),
        count_(tile.columns.size() * job.channels),
        tail_(std::clamp(job.tail - tile.columns.begin * job.channels, 0, count_)) {
    if constexpr (Kind::kTaps == 0) {
      sums_.resize(count_);
      widths_.reserve(count_);
      for (int x = tile.columns.begin; x < tile.columns.end; ++x)
        widths_.insert(widths_.end(), job.channels, job.columns.spans[x].count);
    }
  }

  void run(int y, Sample* samples) {
    const TapSpan span = job_.rows.spans[y];
    ring_.fetch(span, rows_.data());
    if (span.count == 0) {
      std::fill_n(samples, count_, Sample{});
    } else if constexpr (Kind::kTaps == 0) {
      vectorized([&] { filter(y, span, samples); });
    } else {
      vectorized([&] { interpolate<false>(y, 0, tail_, samples); });
      vectorized([&] { interpolate<true>(y, tail_, count_, samples); });
    }
  }

 private:
  void filter(int y, TapSpan span, Sample* __restrict samples) {
    const int count = count_;
    auto* const __restrict sums = sums_.data();
    std::fill_n(sums, count, empty_sum<Kind>(job_.rows, span, job_.input.height));
    for (int k = 0; k < span.count; ++k) {
      const auto weight = weight_of<Weight>(job_.rows, y, k);
      const Between* const __restrict row = rows_[k];
      BATTEN_VECTOR_LOOP
      for (int i = 0; i < count; ++i) sums[i] = Kind::add(sums[i], row[i], weight);
    }
    const std::uint32_t* const widths = widths_.data();
    BATTEN_VECTOR_LOOP
    for (int i = 0; i < count; ++i) samples[i] = Kind::result(sums[i], widths[i] * span.count);
  }

  template <bool InTail>
  void interpolate(int y, int begin, int end, Sample* samples) const {
    std::array<const Between*, Kind::kTaps> rows;
    std::array<Weight, Kind::kTaps> weights;
    for (int k = 0; k < Kind::kTaps; ++k) {
      rows[k] = rows_[k];
      weights[k] = weight_of<Weight>(job_.rows, y, k);
    }
    BATTEN_VECTOR_LOOP
    for (int i = begin; i < end; ++i) {
      std::array<Between, Kind::kTaps> column;
      for (int k = 0; k < Kind::kTaps; ++k) column[k] = rows[k][i];
      samples[i] = Kind::down(column, weights, InTail);
    }
  }

  const ResizeJob& job_;
  RowRing<Kind> ring_;
  std::vector<const Between*> rows_;
  int count_;
  int tail_;
  std::vector<typename Kind::Sum> sums_;
  std::vector<std::uint32_t> widths_;
};

template <class Kind>
void resize_tile(const ResizeJob& job, const ImageTile& tile) {
  RowWriter<typename Kind::Sample> writer(job, tile);
  const auto for_each_row = [&](auto compute) {
    for (int y = tile.rows.begin; y < tile.rows.end; ++y) {
      compute(y, writer.start(y));
      writer.finish(y);
    }
  };
  if constexpr (kIsOrderedMean<Kind>) {
    for_each_row([&]<class T>(int y, T* samples) {
      for (int x = tile.columns.begin; x < tile.columns.end; ++x) {
        for (int c = 0; c < job.channels; ++c)
          *samples++ = ordered_mean<T>(job, tile.image, y, x, c);
      }
    });
  } else {
    DownPass<Kind> down(job, tile);
    for_each_row([&](int y, auto* samples) { down.run(y, samples); });
  }
}

}  // namespace batten::detail::image
