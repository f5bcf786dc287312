// The RBF fit to one query's neighbours. The system is symmetric, so solving it for the query's own
// row of kernels and monomials gives weights that serve every field.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>

#include <batten/interpolate/detail/rbf_steps.hpp>

namespace batten::detail::interpolate {

/// The threads that share one system. A GPU's team is a warp.
struct OneThread {
  static constexpr int kSize = 1;
  static constexpr int kRows = 4;  ///< That a member updates as one vector.

  BATTEN_INLINE static int member() { return 0; }
  BATTEN_INLINE static void sync() {}
  BATTEN_INLINE static bool any(bool flag) { return flag; }
  BATTEN_INLINE static std::int64_t greatest(std::int64_t own) { return own; }
};

struct LocalRbfJob {
  RbfPoints data;
  const double* queries;
  const Index* neighbors;  ///< A row of located.width for each query.
  Located located;
  Index first;  ///< The number of the first query.

  /// Twice the number of the first query whose system is singular, plus 1 unless it repeats a
  /// point.
  FirstFault* singular;

  [[nodiscard]] BATTEN_INLINE int order() const { return located.width + data.basis.monomials; }

  /// Between columns, for a team's kRows. It aligns a CPU's vectors, or by being odd spreads a row
  /// over the banks of shared memory.
  [[nodiscard]] BATTEN_INLINE int stride(int rows) const {
    return rows > 1 ? round_up(order(), rows) : order() | 1;
  }

  /// The doubles that one system needs: its matrix and right-hand side, its box, and its points,
  /// past which a last run of rows may read.
  [[nodiscard]] BATTEN_INLINE Index scratch_size(int rows) const {
    return Index{stride(rows)} * (order() + 1) +
           Index{data.basis.dimensions} * (located.width + 3) + rows;
  }
};

/// Every member of the team makes each call, and takes every kSize-th item of each loop. If the
/// scratch has padding, it starts as zeros.
template <class Team>
class LocalRbfSystem {
 public:
  BATTEN_INLINE LocalRbfSystem(const LocalRbfJob& job, double* scratch)
      : job_(job),
        basis_(job.data.basis),
        count_(job.located.width),
        order_(job.order()),
        stride_(job.stride(Team::kRows)),
        matrix_(scratch),
        box_(reinterpret_cast<AxisSpan*>(column(order_ + 1))),
        points_(column(order_ + 1) + 2 * basis_.dimensions) {}

  BATTEN_INLINE void solve(Index query) const {
    const Index* const neighbors = job_.neighbors + query * count_;
    gather(query, neighbors);
    fill_kernels(neighbors);
    Team::sync();
    fill_monomials();
    Team::sync();
    if (!eliminate() || !substitute(job_.located.weights + query * count_))
      job_.singular->report(2 * (job_.first + query) + (Team::any(has_repeat(neighbors)) ? 0 : 1));
    Team::sync();
  }

 private:
  template <class F>
  BATTEN_INLINE static void share(int begin, int end, F f) {
    BATTEN_NO_UNROLL
    for (int i = begin + Team::member(); i < end; i += Team::kSize) f(i);
  }

  [[nodiscard]] BATTEN_INLINE double* column(int j) const { return matrix_ + j * stride_; }

  /// The neighbours' coordinates along one axis, and then the query's.
  [[nodiscard]] BATTEN_INLINE double* coordinates(int axis) const {
    return points_ + Index{axis} * (count_ + 1);
  }

  /// The column of a neighbour, or for the query the right-hand side.
  [[nodiscard]] BATTEN_INLINE double* column_of_point(int i) const {
    return column(i < count_ ? i : order_);
  }

  BATTEN_INLINE void gather(Index query, const Index* neighbors) const {
    share(0, count_ + 1, [&](int i) {
      const double* const point =
          i < count_ ? job_.data.point(neighbors[i]) : job_.queries + query * basis_.dimensions;
      for (int axis = 0; axis < basis_.dimensions; ++axis) coordinates(axis)[i] = point[axis];
      if (i < count_) job_.located.indices[query * count_ + i] = static_cast<int>(neighbors[i]);
    });
    Team::sync();
    share(0, basis_.dimensions,
          [&](int axis) { box_[axis] = AxisSpan::of({coordinates(axis), 1}, count_); });
    Team::sync();
  }

  /// Whether any of this member's points equals another, and neither has smoothing.
  [[nodiscard]] BATTEN_INLINE bool has_repeat(const Index* neighbors) const {
    const RbfPoints& data = job_.data;
    bool repeats = false;
    share(0, count_, [&](int i) {
      for (int j = 0; j < i; ++j) repeats = repeats || data.are_repeats(neighbors[i], neighbors[j]);
    });
    return repeats;
  }

  /// The first run of kRows rows that has any of the lower triangle in a point's column.
  [[nodiscard]] BATTEN_INLINE int first_run(int j) const {
    return j < count_ ? j / Team::kRows : 0;
  }

  /// Writes the squares of r in a point's column. In its last run, rows past the points mean
  /// nothing.
  BATTEN_INLINE void fill_squares(int j) const {
    share(first_run(j), ceil_div(count_, Team::kRows), [&](int run) {
      std::array<double, Team::kRows> squares{};
      for (int axis = 0; axis < basis_.dimensions; ++axis) {
        const double* const x = coordinates(axis);
        for (int k = 0; k < Team::kRows; ++k) {
          const double gap = basis_.epsilon * (x[run * Team::kRows + k] - x[j]);
          squares[k] += gap * gap;
        }
      }
      for (int k = 0; k < Team::kRows; ++k) column_of_point(j)[run * Team::kRows + k] = squares[k];
    });
  }

  BATTEN_INLINE void fill_kernels(const Index* neighbors) const {
    for (int j = 0; j <= count_; ++j) fill_squares(j);
    basis_.with_kernel([&](auto kernel) {
      for (int j = 0; j <= count_; ++j) {
        double* const entries = column_of_point(j);
        share(first_run(j) * Team::kRows, round_up(count_, Team::kRows),
              [=](int i) { entries[i] = kernel(entries[i]); });
      }
    });
    Team::sync();
    share(0, count_, [&](int i) {
      double* const entries = column(i);
      for (int j = 0; j < i; ++j) entries[j] = column(j)[i];
      entries[i] += job_.data.smoothing[neighbors[i]];
    });
  }

  BATTEN_INLINE void fill_monomials() const {
    for (int j = count_; j < order_; ++j) {
      share(0, count_ + 1, [&](int i) {
        const double value = basis_.monomial_at(j - count_, points_ + i, box_, count_ + 1);
        column_of_point(i)[j] = value;
        if (i < count_) column(j)[i] = value;
      });
      share(count_, order_, [&](int i) { column(j)[i] = 0; });
    }
  }

  /// The row from j on with the largest entry in column j, or kNone if all are 0. With its row in
  /// its last bits, each magnitude is one integer to compare.
  [[nodiscard]] BATTEN_INLINE int choose_pivot(int j) const {
    constexpr std::int64_t kRowMask = (1 << 24) - 1;
    const double* const entries = column(j);
    std::int64_t best = 0;
    share(j, order_, [&](int i) {
      best = std::max(best,
                      (static_cast<std::int64_t>(bits_of(std::fabs(entries[i]))) & ~kRowMask) | i);
    });
    best = Team::greatest(best);
    return best > kRowMask ? static_cast<int>(best & kRowMask) : kNone;
  }

  /// The system is indefinite, so it needs pivots. Returns false if one is 0, as it is
  /// exactly where two rows are equal.
  [[nodiscard]] BATTEN_INLINE bool eliminate() const {
    for (int j = 0; j < order_; ++j) {
      const int pivot = choose_pivot(j);
      if (pivot == kNone) return false;
      Team::sync();
      share(j, order_ + 1, [&](int later) {
        const double held = column(later)[j];
        column(later)[j] = column(later)[pivot];
        column(later)[pivot] = held;
      });
      Team::sync();
      clear_below(j);
      Team::sync();
    }
    return true;
  }

  /// A member takes kRows rows at a time, of which some may be finished, or padding.
  BATTEN_INLINE void clear_below(int j) const {
    constexpr int kRows = Team::kRows;
    const double head = column(j)[j];
    share((j + 1) / kRows, ceil_div(order_, kRows), [&](int run) {
      const int first = run * kRows;
      std::array<double, kRows> factors;
      for (int k = 0; k < kRows; ++k)
        factors[k] = (first + k > j ? column(j)[first + k] : 0) / head;
      for (int later = j + 1; later <= order_; ++later) {
        double* const entries = column(later);
        const double top = entries[j];
        std::array<double, kRows> rests;
        for (int k = 0; k < kRows; ++k) rests[k] = entries[first + k] - factors[k] * top;
        for (int k = 0; k < kRows; ++k) entries[first + k] = rests[k];
      }
    });
  }

  /// Returns whether the solution is finite.
  [[nodiscard]] BATTEN_INLINE bool substitute(double* weights) const {
    double* const side = column(order_);
    bool is_finite = true;
    for (int j = order_ - 1; j >= 0; --j) {
      const double unknown = side[j] / column(j)[j];
      is_finite = is_finite && std::isfinite(unknown);
      if (j < count_ && Team::member() == 0) weights[j] = unknown;
      share(0, j, [&](int i) { side[i] -= column(j)[i] * unknown; });
      Team::sync();
    }
    return is_finite;
  }

  const LocalRbfJob& job_;
  const RbfBasis& basis_;
  int count_;
  int order_;
  Index stride_;
  double* matrix_;
  AxisSpan* box_;
  double* points_;
};

}  // namespace batten::detail::interpolate
