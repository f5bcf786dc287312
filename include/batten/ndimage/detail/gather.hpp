// The job for sampling at arbitrary positions.
#pragma once

#include <array>
#include <cstdint>
#include <type_traits>

#include <batten/core/detail/indexer.hpp>
#include <batten/ndimage/detail/job.hpp>
#include <batten/ndimage/detail/taps.hpp>

namespace batten::detail {

/// Gathers are compiled for each rank up to this, over points with up to this many axes.
inline constexpr int kMaxFixedRank = 3;

/// In place of a rank: the one gather that serves all the others.
inline constexpr int kAnyRank = 0;

/// Where a gather's points lie. Arrays over the points' axes end with the last one, and begin with
/// axes of extent 1.
struct Positions {
  enum class Kind : std::uint8_t { table, matrix, maps };

  Kind kind;

  Source table;
  Index table_step;  ///< From a point's coordinate along one input axis to the next.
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
};

/// The points of a gather that is compiled for Rank.
template <int Rank>
struct Points {
  static constexpr int kAxes = Rank == kAnyRank ? kMaxRank : kMaxFixedRank;
  static constexpr int kFirstAxis = kMaxRank - kAxes;
  static constexpr int kCoordinates = Rank == kAnyRank ? kMaxRank : Rank;

  using Point = std::array<Index, kAxes>;  ///< Its indices within the output block.
  using Position = std::array<double, kCoordinates>;

  BATTEN_INLINE static int rank(const Gather& job) { return Rank == kAnyRank ? job.rank : Rank; }

  BATTEN_INLINE static Index output_offset(const Gather& job, const Point& point) {
    Index offset = 0;
    BATTEN_UNROLL
    for (int a = 0; a < kAxes; ++a) offset += point[a] * job.to[kFirstAxis + a].stride;
    return offset;
  }

  BATTEN_INLINE static Position position(const Gather& job, const Point& point) {
    switch (job.positions.kind) {
      case Positions::Kind::table: return from_table(job, point);
      case Positions::Kind::matrix: return from_matrix(job, point);
      default: return from_maps(job, point);
    }
  }

 private:
  BATTEN_INLINE static Position from_table(const Gather& job, const Point& point) {
    const Positions& positions = job.positions;
    Index offset = 0;
    BATTEN_UNROLL
    for (int a = 0; a < kAxes; ++a) offset += point[a] * positions.table_strides[kFirstAxis + a];
    return positions.table.read<double, kCoordinates>(
        [&](int r) { return offset + (r < rank(job) ? r : 0) * positions.table_step; });
  }

  /// The offset comes first and the terms follow in order, as in SciPy.
  BATTEN_INLINE static Position from_matrix(const Gather& job, const Point& point) {
    Position x;
    BATTEN_UNROLL
    for (int r = 0; r < kCoordinates; ++r) x[r] = job.positions.offset[r];
    BATTEN_UNROLL
    for (int a = 0; a < kAxes; ++a) {
      if (kAxes - a > job.point_rank) continue;
      const auto index = static_cast<double>(job.to[kFirstAxis + a].origin + point[a]);
      BATTEN_UNROLL
      for (int r = 0; r < kCoordinates; ++r) {
        x[r] += unfused_product(index, job.positions.matrix[r][kFirstAxis + a]);
      }
    }
    return x;
  }

  BATTEN_INLINE static Position from_maps(const Gather& job, const Point& point) {
    Position x{};
    BATTEN_UNROLL
    for (int r = 0; r < rank(job); ++r) {
      const int a = kMaxRank - rank(job) + r;
      x[r] = job.positions.maps[a](job.to[a].origin + point[a - kFirstAxis]);
    }
    return x;
  }
};

/// The taps around one position, ready to be applied to each array of the batch.
template <int Order, int Rank, class Real>
class Stencil {
 public:
  /// False if the value at x is simply cval. The stencil is then of no use.
  BATTEN_INLINE bool place(const Gather& job, typename Points<Rank>::Position x) {
    bool inside = true;
    BATTEN_UNROLL
    for (int r = 0; r < Points<Rank>::rank(job); ++r)
      inside &= job.from[r].locate(x[r], job.how.mode);
    if (!inside) return false;
    BATTEN_UNROLL
    for (int r = 0; r < Points<Rank>::rank(job); ++r) {
      taps_[r] = taps_at<Order, Real>(x[r], job.from[r], job.how.mode);
    }
    return true;
  }

  /// The value for the array at `offset` in the input.
  [[nodiscard]] BATTEN_INLINE Real value(const Gather& job, Index offset) const {
    const Source input{job.input.data + offset, job.input.type};
    const auto cval = static_cast<Real>(job.how.cval);
    if constexpr (Rank == kAnyRank) {
      return value_by_rows(input, job.rank, cval);
    } else if constexpr (Order <= 1) {
      const auto cell = make_cell<Order, Rank, Real>(0, [&](int r) { return taps_[r]; });
      if constexpr (std::is_same_v<Real, double>) {
        return cell.blend_like_scipy(cell.read(input, cval));
      } else {
        return cell.blend(cell.read(input, cval));
      }
    } else {
      return job.how.mode == Mode::grid_constant ? weighted_sum<true>(taps_, input.data, cval)
                                                 : weighted_sum<false>(taps_, input.data, cval);
    }
  }

 private:
  static constexpr int kTaps = Order + 1;

  /// Visits the rows of taps along the last axis. Up to order 1 the arithmetic is SciPy's.
  [[nodiscard]] BATTEN_INLINE Real value_by_rows(const Source& input, int rank, Real cval) const {
    const Taps<Order, Real> last = taps_[rank - 1];
    std::array<int, kMaxRank> row{};
    Real sum = 0;
    for (int moved = 0; moved >= 0;) {
      std::array<Real, kTaps> terms = read_row(input, rank, row, last, cval);
      BATTEN_NO_UNROLL
      for (int r = 0; r < rank - 1; ++r) {
        BATTEN_UNROLL
        for (Real& term : terms) term = product(term, taps_[r].weights[row[r]]);
      }
      BATTEN_UNROLL
      for (int k = 0; k < kTaps; ++k) sum += product(terms[k], last.weights[k]);
      for (moved = rank - 2; moved >= 0 && ++row[moved] == kTaps; --moved) row[moved] = 0;
    }
    return sum;
  }

  [[nodiscard]] BATTEN_INLINE std::array<Real, kTaps> read_row(const Source& input, int rank,
                                                               const std::array<int, kMaxRank>& row,
                                                               const Taps<Order, Real>& last,
                                                               Real cval) const {
    Index offset = 0;
    bool filled = false;
    BATTEN_NO_UNROLL
    for (int r = 0; r < rank - 1; ++r) {
      offset += taps_[r].offsets[row[r]];
      filled |= taps_[r].is_filled(row[r]);
    }
    std::array<Real, kTaps> values;
    if constexpr (Order <= 1) {
      values = input.read<Real, kTaps>([&](int k) { return offset + last.offsets[k]; });
    } else {
      BATTEN_UNROLL
      for (int k = 0; k < kTaps; ++k)
        values[k] = load<Real, Real>(input.data + offset + last.offsets[k]);
    }
    BATTEN_UNROLL
    for (int k = 0; k < kTaps; ++k) values[k] = filled || last.is_filled(k) ? cval : values[k];
    return values;
  }

  BATTEN_INLINE static Real product(Real a, Real b) {
    if constexpr (Order <= 1 && std::is_same_v<Real, double>) {
      return unfused_product(a, b);
    } else {
      return a * b;
    }
  }

  std::array<Taps<Order, Real>, Points<Rank>::kCoordinates> taps_;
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

}  // namespace batten::detail
