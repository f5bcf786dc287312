// Evaluating a rectilinear grid. Except in FindStrayQueries, a call takes one field of one query.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>

#include <batten/core/detail/atomic.hpp>
#include <batten/core/detail/convert.hpp>
#include <batten/interpolate/detail/knots.hpp>
#include <batten/interpolate/detail/located.hpp>

namespace batten::detail::interpolate {

struct GridQueries {
  int rank;
  std::array<KnotAxis, kMaxRank> axes;
  const double* queries;
  Source coefficients;  ///< At degree 3 or 5, and for pchip, they are doubles.
  Indexer<1> starts;    ///< For each field, the index of its first coefficient.
  Fields fields;        ///< Without values.
  bool fills;           ///< Else the end pieces continue.
  std::array<int, kMaxRank> derivatives;

  /// Stores evaluate(query, the index of the field's first coefficient), unless the query settles
  /// the result.
  template <class Evaluate>
  BATTEN_INLINE void answer(Index i, Evaluate evaluate) const {
    Index query = i;
    const Index field = fields.count.divide(query);
    const double* const x = queries + query * rank;
    if (is_nan(x)) {
      fields.output[i] = kNan;
    } else {
      fields.output[i] = gets_fill(x) ? fields.fill(field) : evaluate(x, starts(field)[0]);
    }
  }

  [[nodiscard]] BATTEN_INLINE bool is_nan(const double* query) const {
    bool has_nan = false;
    for (int r = 0; r < rank; ++r) has_nan = has_nan || std::isnan(query[r]);
    return has_nan;
  }

  [[nodiscard]] BATTEN_INLINE bool gets_fill(const double* query) const {
    bool is_outside = false;
    for (int r = 0; r < rank; ++r)
      is_outside = is_outside || query[r] < axes[r].low || query[r] > axes[r].high;
    return is_outside && fills;
  }

  template <class T>
  [[nodiscard]] BATTEN_INLINE double coefficient(Index index) const {
    return load<T, double>(coefficients.data, index);
  }
};

/// Lowers `axis` to the first along which some query is outside the grid. A call takes a query.
struct FindStrayQueries {
  GridQueries grid;
  int* axis;

  BATTEN_INLINE void operator()(Index i) const {
    for (int r = 0; r < grid.rank; ++r) {
      const double x = grid.queries[i * grid.rank + r];
      const bool is_inside = x >= grid.axes[r].low && x <= grid.axes[r].high;
      if (!is_inside && r < atomic_load(axis)) atomic_min(axis, r);
    }
  }
};

struct PickFromGrid {
  GridQueries grid;

  BATTEN_INLINE void operator()(Index i) const {
    grid.answer(i, [&](const double* x, Index node) {
      for (int r = 0; r < grid.rank; ++r)
        node += grid.axes[r].nearest_point(x[r]) * grid.axes[r].stride;
      return grid.coefficients.read<double, 1>([](int) { return 0; }, [&](int) { return node; })[0];
    });
  }
};

/// Reduces Taps^rank values to one, along the last axis first. combine(r, taps) gives the value
/// between those along axis r. It visits the rows of the last axis in order, with no recursion.
template <int Taps, class T, class Combine>
BATTEN_INLINE double reduce_axes(const GridQueries& grid, Index first, Combine combine) {
  std::array<std::array<double, Taps>, kMaxRank> taps;
  std::array<int, kMaxRank> filled{};
  const int last = grid.rank - 1;
  while (true) {
    BATTEN_UNROLL
    for (int k = 0; k < Taps; ++k)
      taps[last][k] = grid.coefficient<T>(first + k * grid.axes[last].stride);
    for (int r = last;; --r) {
      const double value = combine(r, taps[r]);
      if (r == 0) return value;
      taps[r - 1][filled[r - 1]] = value;
      first +=
          ++filled[r - 1] < Taps ? grid.axes[r - 1].stride : (1 - Taps) * grid.axes[r - 1].stride;
      if (filled[r - 1] < Taps) break;
      filled[r - 1] = 0;
    }
  }
}

/// Rank is the grid's, or 0 for any.
template <int Degree, int Rank>
struct SumOverGrid {
  GridQueries grid;

  BATTEN_INLINE void operator()(Index i) const {
    grid.answer(i, [&](const double* x, Index first) {
      Weights weights;
      BATTEN_UNROLL_BY(std::max(Rank, 1))
      for (int r = 0; r < (Rank > 0 ? Rank : grid.rank); ++r) {
        const int piece = grid.axes[r].template piece_of<Degree>(x[r]);
        weights[r] = grid.axes[r].template weights<Degree>(piece, x[r], grid.derivatives[r]);
        first += piece * grid.axes[r].stride;
      }
      if constexpr (Degree > 1) {
        return sum<double>(weights, first);
      } else {
        double value = 0;
        visit_real_type(grid.coefficients.type,
                        [&](auto element) { value = sum<decltype(element)>(weights, first); });
        return value;
      }
    });
  }

 private:
  static constexpr int kTaps = Degree + 1;
  using Row = std::array<double, kTaps>;
  using Weights = std::array<Row, (Rank > 0 ? Rank : kMaxRank)>;

  BATTEN_INLINE static double dot_of(const Row& weights, const Row& taps) {
    double sum = 0;
    BATTEN_UNROLL
    for (int k = 0; k < kTaps; ++k)
      sum += Degree == 1 && weights[k] == 0 ? 0 : weights[k] * taps[k];
    return sum;
  }

  template <class T>
  [[nodiscard]] BATTEN_INLINE double sum(const Weights& weights, Index first) const {
    if constexpr (Rank > 0) {
      return sum_from<T, 0>(weights, first);
    } else {
      return reduce_axes<kTaps, T>(
          grid, first, [&](int r, const Row& taps) { return dot_of(weights[r], taps); });
    }
  }

  template <class T, int Axis>
  [[nodiscard]] BATTEN_INLINE double sum_from(const Weights& weights, Index first) const {
    if constexpr (Axis == Rank) {
      return grid.coefficient<T>(first);
    } else {
      Row taps;
      BATTEN_UNROLL
      for (int k = 0; k < kTaps; ++k)
        taps[k] = sum_from<T, Axis + 1>(weights, first + k * grid.axes[Axis].stride);
      return dot_of(weights[Axis], taps);
    }
  }
};

/// Piecewise cubic Hermite interpolation with the slopes of Fritsch and Butland (SIAM J. Sci. Stat.
/// Comput. 5, 1984). A piece depends on four points only.
struct PchipOverGrid {
  GridQueries grid;

  BATTEN_INLINE void operator()(Index i) const {
    grid.answer(i, [&](const double* x, Index first) {
      std::array<int, kMaxRank> pieces;
      for (int r = 0; r < grid.rank; ++r) {
        pieces[r] = grid.axes[r].piece_of<1>(x[r]);
        first += start_of(grid.axes[r], pieces[r]) * grid.axes[r].stride;
      }
      return reduce_axes<4, double>(grid, first, [&](int r, const std::array<double, 4>& y) {
        const int start = start_of(grid.axes[r], pieces[r]);
        return interpolate(grid.axes[r].knots + 1 + start, y, pieces[r] - start, x[r]);
      });
    });
  }

 private:
  struct Chord {
    double width;
    double slope;
  };

  BATTEN_INLINE static int start_of(const KnotAxis& axis, int piece) {
    return std::max(0, std::min(piece - 1, axis.count - 4));
  }

  BATTEN_INLINE static double inner_slope(Chord a, Chord b) {
    if (sign_of(a.slope) * sign_of(b.slope) <= 0) return 0;
    // A width over a slope would square the unit of length, and could overflow.
    const double share = a.width / (a.width + b.width);
    return 3 / ((2 - share) / a.slope + (1 + share) / b.slope);
  }

  /// That of the parabola through three points, kept from overshooting.
  BATTEN_INLINE static double end_slope(Chord end, Chord next) {
    const double slope = ((2 * end.width + next.width) * end.slope - end.width * next.slope) /
                         (end.width + next.width);
    if (sign_of(slope) != sign_of(end.slope)) return 0;
    const bool turns = sign_of(end.slope) != sign_of(next.slope);
    return turns && std::fabs(slope) > 3 * std::fabs(end.slope) ? 3 * end.slope : slope;
  }

  /// `piece` counts from the first of the four points, so only 1 has two neighbours.
  BATTEN_INLINE static double interpolate(const double* points, const std::array<double, 4>& y,
                                          int piece, double x) {
    const auto chord = [&](int k) {
      const double width = points[k + 1] - points[k];
      return Chord{width, (y[k + 1] - y[k]) / width};
    };
    const Chord own = chord(piece);
    const double left = piece == 0 ? end_slope(own, chord(1)) : inner_slope(chord(piece - 1), own);
    const double right = piece == 2 ? end_slope(own, chord(1)) : inner_slope(own, chord(piece + 1));
    const double t = (x - points[piece]) / own.width;
    const double bend = left + right - 2 * own.slope;
    return y[piece] + (x - points[piece]) * (left + t * (own.slope - left - bend + t * bend));
  }
};

}  // namespace batten::detail::interpolate
