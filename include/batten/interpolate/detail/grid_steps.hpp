// Evaluating a rectilinear grid. Unless a step says otherwise, a call takes one field of one query.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>

#include <batten/core/detail/atomic.hpp>
#include <batten/core/detail/convert.hpp>
#include <batten/interpolate/detail/curve_bases.hpp>
#include <batten/interpolate/detail/located.hpp>
#include <batten/interpolate/detail/slopes.hpp>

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
        const int piece = grid.axes[r].piece_of(Degree, x[r]);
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

/// A piece depends on four points only.
struct PchipOverGrid {
  GridQueries grid;

  BATTEN_INLINE void operator()(Index i) const {
    grid.answer(i, [&](const double* x, Index first) {
      std::array<int, kMaxRank> pieces;
      for (int r = 0; r < grid.rank; ++r) {
        pieces[r] = grid.axes[r].piece_of(1, x[r]);
        first += start_of(grid.axes[r], pieces[r]) * grid.axes[r].stride;
      }
      return reduce_axes<4, double>(grid, first, [&](int r, const std::array<double, 4>& y) {
        const int start = start_of(grid.axes[r], pieces[r]);
        return interpolate(grid.axes[r].knots + 1 + start, y, pieces[r] - start, x[r]);
      });
    });
  }

 private:
  BATTEN_INLINE static int start_of(const KnotAxis& axis, int piece) {
    return std::max(0, std::min(piece - 1, axis.count - 4));
  }

  /// `piece` counts from the first of the four points, so only 1 has two neighbours.
  BATTEN_INLINE static double interpolate(const double* points, const std::array<double, 4>& y,
                                          int piece, double x) {
    const SampledLine line{{points, 1}, {y.data(), 1}, 4};
    const double width = points[piece + 1] - points[piece];
    return HermiteBasis::Stencil{0, HermiteBasis::weights(x - points[piece], width, 0)}.of(
        y[piece], pchip_slope(line, piece), y[piece + 1], pchip_slope(line, piece + 1));
  }
};

// As in curve_bases.hpp, two bases whose coefficients are a grid's values. Their axis has degree 1.

struct NearestBasis {
  KnotAxis axis;

  [[nodiscard]] BATTEN_INLINE int piece_of(double x) const { return axis.nearest_point(x); }

  [[nodiscard]] BATTEN_INLINE static auto at(int piece, double /*x*/, int /*derivative*/) {
    return SplineBasis<0>::Stencil{piece, 0, {1}};
  }
};

struct PchipBasis {
  struct Stencil {
    const double* points;
    int count;
    int piece;
    HermiteBasis::Stencil cubic;

    BATTEN_INLINE double operator()(const Strided<const double>& y) const {
      const SampledLine line{{points, 1}, y, count};
      return cubic.of(y[piece], pchip_slope(line, piece), y[piece + 1],
                      pchip_slope(line, piece + 1));
    }
  };

  KnotAxis axis;

  [[nodiscard]] BATTEN_INLINE int piece_of(double x) const { return axis.piece_of(1, x); }

  [[nodiscard]] BATTEN_INLINE Stencil at(int piece, double x, int derivative) const {
    const double* const points = axis.knots + 1;
    const double width = points[piece + 1] - points[piece];
    return {points,
            axis.count,
            piece,
            {0, HermiteBasis::weights(x - points[piece], width, derivative)}};
  }
};

/// Gives the fill to the points of a raster that are outside. A call takes one field of one
/// point. `grid.queries` is not read.
struct FillRaster {
  GridQueries grid;
  std::array<const double*, kMaxRank> coordinates;
  std::array<Divisor, kMaxRank> extents;

  BATTEN_INLINE void operator()(Index i) const {
    Index point = i;
    const Index field = grid.fields.count.divide(point);
    bool is_nan = false;
    bool is_outside = false;
    for (int r = grid.rank - 1; r >= 0; --r) {
      const double x = coordinates[r][extents[r].divide(point)];
      is_nan = is_nan || std::isnan(x);
      is_outside = is_outside || x < grid.axes[r].low || x > grid.axes[r].high;
    }
    if (is_outside && !is_nan) grid.fields.output[i] = grid.fields.fill(field);
  }
};

}  // namespace batten::detail::interpolate
