// Two counting sorts, each in cache. A thread folds a piece of the points and sorts it into a few
// buckets of keys. Then a thread collects one bucket from all the pieces, and sorts it by key.
#include "src/nufft/cpu_points.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>
#include <numeric>
#include <span>
#include <vector>

#include <batten/core/detail/buffer.hpp>
#include <batten/core/detail/parallel.hpp>

namespace batten::detail::nufft::host {
namespace {

/// Whole numbers as doubles, since AVX2 cannot convert to 64-bit integers.
struct FloatRounding {
  static double truncated(double x) { return std::trunc(x); }
  static double floor(double x) { return std::floor(x); }

  /// The half keeps the quotient far from a whole number, so its rounding cannot matter.
  static int modulo(double cell, int cells) {
    return static_cast<int>(cell - std::floor((cell + 0.5) * (1.0 / cells)) * cells);
  }
};

/// Folds a few consecutive points, in loops that vectorise.
template <class Real>
class BatchFolder {
 public:
  static constexpr int kSize = 64;

  explicit BatchFolder(const PointsOnGrid& points) : points_(points) {}

  /// Returns the first point that is not finite, or else the number of all points.
  int fold_batch(int first, int count, Sample<Real>* samples, int* keys) {
    const GridLayout layout = points_.layout;
    int first_bad = points_.count;
    for (int slot = 0; slot < kSlots; ++slot) {
      if (!uses_slot(layout.rank, slot)) continue;
      const Coordinate& coordinate = points_.coordinates[slot];
      const std::array<double, kSize> values = coordinate.source.template read<double, kSize>(
          [&](int i) { return (first + std::min(i, count - 1)) * coordinate.stride; });
      if (!fold_along(slot, values)) {
        const auto* const bad =
            std::ranges::find_if_not(values, [](double x) { return std::isfinite(x); });
        first_bad = std::min(first_bad, first + static_cast<int>(bad - values.begin()));
      }
    }
    for (int i = 0; i < count; ++i) keys[i] = layout.key({bins_[0][i], bins_[1][i], bins_[2][i]});
    for (int i = 0; i < count; ++i) {
      samples[i] = {{positions_[0][i], positions_[1][i], positions_[2][i]},
                    static_cast<std::uint32_t>(first + i)};
    }
    return first_bad;
  }

 private:
  /// Returns whether all the values are finite. Any other is put at a valid place.
  bool fold_along(int slot, const std::array<double, kSize>& values) {
    const GridLayout& layout = points_.layout;
    const AxisFold axis = points_.folds[slot];
    const int cells = layout.cells[slot];
    const int width = layout.width;
    std::array<int, kSize> first_taps;
    std::array<double, kSize> fractions;
    int bad = 0;
    for (int i = 0; i < kSize; ++i) {
      const bool finite = std::fabs(values[i]) < std::numeric_limits<double>::infinity();
      bad += finite ? 0 : 1;
      const FoldedCoordinate folded =
          fold<sizeof(Real) == 8, FloatRounding>(finite ? values[i] : 0, axis, cells, width);
      first_taps[i] = folded.cell;
      fractions[i] = folded.fraction;
    }
    const int bin_bits = layout.bin_bits[slot];
    const int in_bin = (1 << bin_bits) - 1;
    for (int i = 0; i < kSize; ++i) {
      positions_[slot][i] = Sample<Real>::fixed_point(first_taps[i] & in_bin, fractions[i]);
      bins_[slot][i] = first_taps[i] >> bin_bits;
    }
    return bad == 0;
  }

  PointsOnGrid points_;
  PerSlot<std::array<typename Sample<Real>::Word, kSize>> positions_{};
  PerSlot<std::array<int, kSize>> bins_{};
};

template <class Real>
class PointSorter {
 public:
  PointSorter(const Executor& executor, const PointsOnGrid& points)
      : threads_(executor.threads()),
        points_(points),
        key_count_(points.layout.key_count()),
        low_bits_(static_cast<int>(std::bit_width((key_count_ - 1U) / wanted_buckets(points)))),
        buckets_(((key_count_ - 1) >> low_bits_) + 1),
        pieces_(ceil_div<Index>(points.count, kPiece)),
        samples_(executor, points.count),
        keys_(executor, points.count),
        bounds_(pieces_ * (buckets_ + 1)) {}

  /// Returns the first point that is not finite, or else their number.
  int sort_pieces(const Executor& executor) {
    const Index room = std::min(points_.count, kPiece);
    const Buffer<Sample<Real>> unsorted(executor, useful_threads(threads_, pieces_, 1) * room);
    const Buffer<int> unsorted_keys(executor, unsorted.size());
    int first_bad = points_.count;
    parallel_for_workers(threads_, pieces_, 1, [&](int worker, Index begin, Index end) {
      Sample<Real>* const samples = unsorted.data() + worker * room;
      int* const keys = unsorted_keys.data() + worker * room;
      for (Index piece = begin; piece < end; ++piece) {
        const auto first = static_cast<int>(piece * kPiece);
        const int count = std::min(kPiece, points_.count - first);
        atomic_min(&first_bad, fold_piece(first, count, samples, keys));
        sort_piece(piece, samples, std::span(keys, count));
      }
    });
    return first_bad;
  }

  void sort_buckets(Sample<Real>* sorted, int* starts) const {
    starts[0] = 0;
    parallel_for(threads_, buckets_, 1, [&](Index begin, Index end) {
      for (Index bucket = begin; bucket < end; ++bucket) sort_bucket(bucket, sorted, starts + 1);
    });
  }

 private:
  static constexpr int kPiece = 1 << 13;

  /// Enough to share out and to fit in cache, but few enough that each has a long run in a piece.
  static unsigned wanted_buckets(const PointsOnGrid& points) {
    return std::clamp(std::max(points.count, points.layout.key_count()) / kPiece, 1, 128);
  }

  int fold_piece(int first, int count, Sample<Real>* samples, int* keys) const {
    constexpr int kBatch = BatchFolder<Real>::kSize;
    int first_bad = points_.count;
    vectorized_with_fma([&] {
      BatchFolder<Real> folder(points_);
      for (int i = 0; i < count; i += kBatch) {
        first_bad = std::min(first_bad, folder.fold_batch(first + i, std::min(kBatch, count - i),
                                                          samples + i, keys + i));
      }
    });
    return first_bad;
  }

  void sort_piece(Index piece, const Sample<Real>* samples, std::span<const int> keys) {
    const int low_bits = low_bits_;
    int* const bounds = &bounds_[piece * (buckets_ + 1)];
    bounds[0] = static_cast<int>(piece * kPiece);
    int* const places = bounds + 1;  // Each bucket's start, until filling makes it its end.
    for (const int key : keys) ++places[key >> low_bits];
    std::exclusive_scan(places, places + buckets_, places, bounds[0]);
    Sample<Real>* const to_samples = samples_.data();
    int* const to_keys = keys_.data();
    for (std::size_t i = 0; i < keys.size(); ++i) {
      const int place = places[keys[i] >> low_bits]++;
      to_samples[place] = samples[i];
      to_keys[place] = keys[i];
    }
  }

  /// Calls visit(begin, end) for the bucket's run in each piece.
  template <class Visit>
  void for_each_run(Index bucket, Visit visit) const {
    for (Index piece = 0; piece < pieces_; ++piece) {
      const int* const bounds = &bounds_[piece * (buckets_ + 1) + bucket];
      visit(bounds[0], bounds[1]);
    }
  }

  /// Writes the bucket's samples, and where each of its keys ends.
  void sort_bucket(Index bucket, Sample<Real>* sorted, int* ends) const {
    const Sample<Real>* const samples = samples_.data();
    int place = points_before(bucket);
    if (low_bits_ == 0) {
      for_each_run(bucket, [&](int begin, int end) {
        std::copy(samples + begin, samples + end, sorted + place);
        place += end - begin;
      });
      ends[bucket] = place;
      return;
    }
    // The thread has its own counters, since those of neighbouring buckets share cache lines.
    const Index first_key = bucket << low_bits_;
    std::vector<int> places(std::min(Index{1} << low_bits_, key_count_ - first_key));
    const auto for_each_point = [&, keys = keys_.data(), own = places.data()](auto visit) {
      for_each_run(bucket, [=](int begin, int end) {
        for (int i = begin; i < end; ++i) visit(i, own[keys[i] - first_key]);
      });
    };
    for_each_point([](int /*i*/, int& count) { ++count; });
    std::exclusive_scan(places.begin(), places.end(), places.begin(), place);
    for_each_point([=](int i, int& own) { sorted[own++] = samples[i]; });
    std::ranges::copy(places, ends + first_key);
  }

  /// How many points the earlier buckets have.
  [[nodiscard]] int points_before(Index bucket) const {
    int count = 0;
    for (Index piece = 0; piece < pieces_; ++piece)
      count += bounds_[piece * (buckets_ + 1) + bucket] - bounds_[piece * (buckets_ + 1)];
    return count;
  }

  int threads_;
  PointsOnGrid points_;
  int key_count_;
  int low_bits_;  // Of a key, within its bucket.
  int buckets_;
  Index pieces_;
  Buffer<Sample<Real>> samples_;  // By piece, and then by bucket.
  Buffer<int> keys_;              // Likewise.
  std::vector<int> bounds_;       // For each piece, where its buckets start and the last one ends.
};

}  // namespace

template <class Real>
int sort_points(const Executor& executor, const PointsOnGrid& points, Sample<Real>* samples,
                int* starts) {
  PointSorter<Real> sorter(executor, points);
  const int first_bad = sorter.sort_pieces(executor);
  sorter.sort_buckets(samples, starts);
  return first_bad;
}

template decltype(sort_points<float>) sort_points<float>;
template decltype(sort_points<double>) sort_points<double>;

}  // namespace batten::detail::nufft::host
