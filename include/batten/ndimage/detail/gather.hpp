// The job for sampling at arbitrary positions.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstdlib>
#include <optional>
#include <type_traits>

#include <batten/core/detail/indexer.hpp>
#include <batten/ndimage/detail/bspline.hpp>
#include <batten/ndimage/detail/job.hpp>

namespace batten::detail::ndimage {

/// Gathers are compiled for each rank up to this, over points with up to this many axes. A GPU
/// has higher ranks too at orders 0 and 1.
inline constexpr int kMaxFixedRank = 3;

/// In place of a rank: the one gather that serves all the others.
inline constexpr int kAnyRank = 0;

/// Where a gather's points lie. Arrays over the points' axes end with the last one, and begin with
/// axes of extent 1.
struct Positions {
  enum class Kind : std::uint8_t { table, matrix, maps };

  Kind kind;

  Source table;
  Index coordinate_stride;  ///< From a point's coordinate along one input axis to the next.
  std::array<Index, kMaxRank> table_strides;

  std::array<std::array<double, kMaxRank>, kMaxRank> matrix;  ///< [input axis][point axis]
  std::array<double, kMaxRank> offset;

  std::array<AxisMap, kMaxRank> maps;  ///< One a point axis.
};

/// Samples each array of a batch at the same points. From order 2 up, the input holds padded
/// coefficients in the working precision.
struct Gather {
  Source input;
  Target output;
  Interpolation how;
  int rank;
  std::array<InputAxis, kMaxRank> from;
  int point_rank;
  std::array<OutputAxis, kMaxRank> to;
  Positions positions;
  Indexer<2> batch;  ///< Offsets in the input and the output.

  // Code that takes any kind of gather asks these, which a FloatGather answers at compile time.
  static constexpr bool kMayHaveBatch = true;
  [[nodiscard]] BATTEN_INLINE Target target() const { return output; }
  [[nodiscard]] BATTEN_INLINE Source table() const { return positions.table; }
  [[nodiscard]] BATTEN_INLINE Positions::Kind kind() const { return positions.kind; }
};

inline Index point_count(const Gather& job) {
  Index count = 1;
  for (const OutputAxis& axis : job.to) count *= axis.extent;
  return count;
}

/// The points of a table as one line, in the order of the output's memory.
struct PointLine {
  Index count = 0;
  Index table_stride = 0;
  Index output_stride = 0;
};

/// Empty unless their axes continue each other, in both the table and the output.
inline std::optional<PointLine> points_as_line(const Gather& job) {
  std::array<int, kMaxRank> axes{0, 1, 2, 3, 4, 5, 6, 7};
  std::ranges::sort(axes, {}, [&](int a) { return std::abs(job.to.at(a).stride); });
  Indexer<2> points;
  for (const int a : axes) {
    points.add_outer_axis(job.to.at(a).extent,
                          {job.positions.table_strides.at(a), job.to.at(a).stride});
  }
  if (points.count() != points.inner_extent()) return {};
  return PointLine{points.count(), points.inner_strides()[0], points.inner_strides()[1]};
}

/// A move from one point of a gather to another.
struct PointStep {
  std::array<double, kMaxRank> indices;
  Index table;
  Index output;

  /// `count` points along one axis.
  static PointStep along(const Gather& job, int axis, Index count) {
    PointStep step{
        {}, count * job.positions.table_strides.at(axis), count * job.to.at(axis).stride};
    step.indices.at(axis) = static_cast<double>(count);
    return step;
  }
};

/// One point of a gather that is compiled for Rank.
template <int Rank>
class GatherPoint {
 public:
  static constexpr int kAxes = Rank == kAnyRank ? kMaxRank : std::max(Rank, kMaxFixedRank);
  static constexpr int kFirstAxis = kMaxRank - kAxes;
  static constexpr int kCoordinates = Rank == kAnyRank ? kMaxRank : Rank;

  using Indices = std::array<Index, kAxes>;  ///< Within the output block.
  using Position = std::array<double, kCoordinates>;

  BATTEN_INLINE static int rank(const Gather& job) { return Rank == kAnyRank ? job.rank : Rank; }

  BATTEN_INLINE GatherPoint(const Gather& job, const Indices& indices) {
    BATTEN_UNROLL
    for (int a = 0; a < kAxes; ++a) {
      indices_[a] = static_cast<double>(job.to[kFirstAxis + a].origin + indices[a]);
      table_offset_ += indices[a] * job.positions.table_strides[kFirstAxis + a];
      output_offset_ += indices[a] * job.to[kFirstAxis + a].stride;
    }
  }

  [[nodiscard]] BATTEN_INLINE GatherPoint moved(const PointStep& step, int times) const {
    GatherPoint point = *this;
    BATTEN_UNROLL
    for (int a = 0; a < kAxes; ++a) point.indices_[a] += times * step.indices[kFirstAxis + a];
    point.table_offset_ += times * step.table;
    point.output_offset_ += times * step.output;
    return point;
  }

  [[nodiscard]] BATTEN_INLINE Index table_offset() const { return table_offset_; }
  [[nodiscard]] BATTEN_INLINE Index output_offset() const { return output_offset_; }

  template <class Job>
  [[nodiscard]] BATTEN_INLINE Position position(const Job& job) const {
    if (job.kind() == Positions::Kind::matrix) return from_matrix(job);
    if (job.kind() == Positions::Kind::maps) return from_maps(job);
    const Source table = job.table();
    return table.read<double, kCoordinates>([&](int r) {
      return table_offset_ + (r < rank(job) ? r : 0) * job.positions.coordinate_stride;
    });
  }

 private:
  /// The offset comes first and the terms follow in order, as in SciPy.
  [[nodiscard]] BATTEN_INLINE Position from_matrix(const Gather& job) const {
    Position x;
    BATTEN_UNROLL
    for (int r = 0; r < kCoordinates; ++r) x[r] = job.positions.offset[r];
    BATTEN_UNROLL
    for (int a = 0; a < kAxes; ++a) {
      if (a < kAxes - Rank && kAxes - a > job.point_rank) continue;  // Its terms are 0.
      BATTEN_UNROLL
      for (int r = 0; r < kCoordinates; ++r) {
        if (r < rank(job))
          x[r] += unfused_product(indices_[a], job.positions.matrix[r][kFirstAxis + a]);
      }
    }
    return x;
  }

  [[nodiscard]] BATTEN_INLINE Position from_maps(const Gather& job) const {
    Position x{};
    BATTEN_UNROLL
    for (int r = 0; r < rank(job); ++r) {
      const int a = kAxes - rank(job) + r;
      x[r] = job.positions.maps[kFirstAxis + a].at(indices_[a]);
    }
    return x;
  }

  std::array<double, kAxes> indices_;  // In the whole output.
  Index table_offset_ = 0;
  Index output_offset_ = 0;
};

/// Calls f(order, rank, Real{}), the first two as integral constants.
template <class F>
void visit_gather(const Gather& job, F f) {
  const bool fixed = job.rank <= kMaxFixedRank && job.point_rank <= kMaxFixedRank;
  visit_constant<kAnyRank, kMaxFixedRank>(fixed ? job.rank : kAnyRank, [&](auto rank) {
    if (job.how.order == 0) return f(std::integral_constant<int, 0>{}, rank, double{});
    visit_constant<1, kMaxOrder>(job.how.order, [&](auto order) {
      visit_precision(job.how.float32, [&](auto real) { f(order, rank, real); });
    });
  });
}

}  // namespace batten::detail::ndimage
