// A counting sort of a table's points by the bin of a 3-D input that holds them. The line of points
// is cut into chunks, which are sorted one at a time. Within a bin the order is left to chance,
// since no value depends on it.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "kernels/ndimage/reordered_warp.cuh"
#include "kernels/ndimage/reordering.cuh"

namespace batten::detail::ndimage::gpu {

inline constexpr int kSortedRank = 3;
using SortedPosition = std::array<double, kSortedRank>;

/// A chunk's points, in the narrower of float and double that holds the table's values.
class SortedPoints {
 public:
  static constexpr int record_bytes(ElementType table) {
    return is_narrow(table) ? sizeof(Record<float>) : sizeof(Record<double>);
  }

  SortedPoints(std::byte* records, ElementType table)
      : records_(records), is_narrow_(is_narrow(table)) {}

  BATTEN_DEVICE void write(int place, const SortedPosition& x, int point) const {
    visit_records([&]<class T>(Record<T>* records) {
      records[place] = {{static_cast<T>(x[0]), static_cast<T>(x[1]), static_cast<T>(x[2])}, point};
    });
  }

  [[nodiscard]] BATTEN_DEVICE ListedPoint<kSortedRank> read(int place, Index output_stride) const {
    ListedPoint<kSortedRank> listed{};
    visit_records([&](const auto* records) {
      const auto record = records[place];
      listed = {{record.x[0], record.x[1], record.x[2]}, record.point * output_stride};
    });
    return listed;
  }

  BATTEN_DEVICE void prefetch_record(int place) const {
    visit_records([&](auto* records) { prefetch(reinterpret_cast<std::byte*>(records + place)); });
  }

 private:
  /// It has no padding, so it fills whole sectors of memory.
  template <class T>
  struct alignas(16) Record {
    std::array<T, kSortedRank> x;
    std::conditional_t<sizeof(T) == 4, std::int32_t, std::int64_t> point;
  };

  static constexpr bool is_narrow(ElementType table) {
    return table == ElementType::float32 || size_of(table) <= 2;
  }

  template <class F>
  BATTEN_DEVICE void visit_records(F f) const {
    if (is_narrow_) return f(reinterpret_cast<Record<float>*>(records_));
    f(reinterpret_cast<Record<double>*>(records_));
  }

  std::byte* records_;
  bool is_narrow_;
};

/// Small boxes that cover the input, numbered in the order of its memory.
struct Bins {
  struct Axis {
    float per_sample;
    int count;
    int pitch;
  };

  /// A float counts exactly up to this. With more, only `count` is of use.
  static constexpr Index kMost = Index{1} << 24;

  explicit Bins(const Gather& job);

  [[nodiscard]] BATTEN_DEVICE int holding(const SortedPosition& x) const {
    int bin = 0;
    BATTEN_UNROLL
    for (int r = 0; r < kSortedRank; ++r) {
      const Axis& axis = axes[r];
      bin += axis.pitch * part_holding(static_cast<float>(x[r]), axis.per_sample, axis.count);
    }
    return bin;
  }

  std::array<Axis, kSortedRank> axes{};
  Index count = 1;
};

struct PointSort {
  Reordering reordering;
  Source table;
  Index coordinate_stride;
  Bins bins;
  Divisor chunk;  ///< Its number of points.

  /// One for each bin of each chunk: first its number of points, and then the place of the next.
  std::uint32_t* counters;
  SortedPoints sorted;

  [[nodiscard]] int chunk_end(int begin) const {
    return std::min(begin + static_cast<int>(chunk.value()), reordering.points);
  }
};

/// Finds where each bin of each chunk starts, and writes Reordering::is_crowded.
void count_points(const Executor& executor, const PointSort& sort);

/// After that, fills `sorted` with the chunk that starts at the point `begin`.
void place_points(const Executor& executor, const PointSort& sort, int begin);

}  // namespace batten::detail::ndimage::gpu
