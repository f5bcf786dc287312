// Interpolating lines that each have points of their own.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>

#include <batten/interpolate/detail/curve_steps.hpp>
#include <batten/interpolate/detail/slopes.hpp>

namespace batten::detail::interpolate {

/// Lines of values with their points. The two parts of a complex line share theirs.
struct Columns {
  Lines<const double> x;
  Lines<const double> y;
  int count;
  int part_bits;  ///< 1 for complex values, and else 0.

  /// From the least point on.
  template <class T>
  [[nodiscard]] BATTEN_INLINE Strided<T> rising(Index line, const Strided<T>& rows) const {
    const Strided<const double> points = x[line >> part_bits];
    if (points[0] < points[count - 1]) return rows;
    return {&rows[count - 1], -rows.stride};
  }

  BATTEN_INLINE SampledLine operator[](Index line) const {
    return {rising(line, x[line >> part_bits]), rising(line, y[line]), count};
  }
};

/// Finds the first line whose points are not finite, and the first whose points neither strictly
/// rise nor strictly fall. A call takes a run of points.
struct SurveyColumns {
  static constexpr int kRun = 16;

  Lines<const double> x;
  int count;
  LineElements runs;
  FirstFault* faults;

  BATTEN_INLINE void operator()(Index i) const {
    const auto [line, run] = runs(i);
    const Strided<const double> points = x[line];
    const double way = points[0] < points[1] ? 1 : -1;
    bool is_finite = true;
    bool is_monotonic = true;
    BATTEN_UNROLL
    for (int k = 0; k < kRun; ++k) {
      const int row = std::min(run * kRun + k, count - 2);
      const double gap = way * (points[row + 1] - points[row]);
      is_finite = is_finite && std::isfinite(gap);
      is_monotonic = is_monotonic && gap > 0;
    }
    if (!is_finite) faults[0].report(line);
    if (!is_monotonic) faults[1].report(line);
  }
};

/// Finds the slopes of each line's not-a-knot spline, from its least point on. Each line has a
/// matrix of its own, so there are no factors to share. A call takes a line.
struct SolveColumns {
  Columns columns;
  Lines<double> slopes;
  Lines<double> factors;  ///< Scratch.

  BATTEN_INLINE void operator()(Index line) const {
    const SampledLine sampled = columns[line];
    const Strided<double> slope = slopes[line];
    const Strided<double> factor = factors[line];
    const CubicEquations equations{};
    double last = 0;
    double last_factor = 0;
    for (int i = 0; i < sampled.count; ++i) {
      const SlopeEquation e = equations.at(sampled, line, i);
      const double reciprocal = 1 / (e.own - e.before * last_factor);
      slope[i] = last = (e.sum - e.before * last) * reciprocal;
      factor[i] = last_factor = e.after * reciprocal;
    }
    for (int i = sampled.count - 2; i >= 0; --i) slope[i] = last = slope[i] - factor[i] * last;
  }
};

enum class ColumnRule : std::uint8_t { linear, pchip, given_slopes };

/// A call takes a run of queries on a line. Each search starts from the piece of the query before.
template <ColumnRule Rule>
struct InterpolateColumns {
  static constexpr int kRun = 32;

  Columns columns;
  Lines<const double> slopes;
  Lines<const double> queries;  ///< Like the points, unless all lines share them.
  int query_count;
  PerLine fill;
  Lines<double> output;
  LineElements runs;

  BATTEN_INLINE void operator()(Index i) const {
    const auto [line, run] = runs(i);
    const SampledLine sampled = columns[line];
    const Strided<const double> at = queries[line >> columns.part_bits];
    const Strided<double> results = output[line];
    const double low = sampled.x[0];
    const double high = sampled.x[sampled.count - 1];
    int piece = 0;
    BATTEN_NO_UNROLL
    for (int j = run * kRun; j < query_count && j < (run + 1) * kRun; ++j) {
      const double x = at[j];
      if (x >= low && x <= high) {
        piece = piece_near(sampled, piece, x);
        results[j] = value_at(sampled, line, piece, x);
      } else {
        results[j] = std::isnan(x) ? x : fill[line];
      }
    }
  }

 private:
  /// The last piece that starts at or before x.
  BATTEN_INLINE static int piece_near(const SampledLine& line, int guess, double x) {
    constexpr int kNeighbours = 3;
    int first = 0;
    int last = line.count - 2;
    for (int tries = 0; first < last; ++tries) {
      if (tries >= kNeighbours) guess = first + (last - first) / 2;
      if (x < line.x[guess]) {
        last = --guess;
      } else if (guess < last && x >= line.x[guess + 1]) {
        first = ++guess;
      } else {
        return guess;
      }
    }
    return first;
  }

  [[nodiscard]] BATTEN_INLINE double value_at(const SampledLine& line, Index number, int piece,
                                              double x) const {
    const double u = x - line.x[piece];
    const double width = line.x[piece + 1] - line.x[piece];
    const double y0 = line.y[piece];
    const double y1 = line.y[piece + 1];
    if (u == 0 || u == width) return u == 0 ? y0 : y1;
    if constexpr (Rule == ColumnRule::linear) {
      return y0 + u / width * (y1 - y0);
    } else {
      const HermiteBasis::Stencil stencil{0, HermiteBasis::weights(u, width, 0)};
      if constexpr (Rule == ColumnRule::pchip) {
        return stencil.of(y0, pchip_slope(line, piece), y1, pchip_slope(line, piece + 1));
      } else {
        return stencil.of(y0, slopes[number][piece], y1, slopes[number][piece + 1]);
      }
    }
  }
};

}  // namespace batten::detail::interpolate
