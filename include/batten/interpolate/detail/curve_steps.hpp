// Evaluating curves that share their knots, and surfaces.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>

#include <batten/core/detail/bits.hpp>
#include <batten/interpolate/detail/curve_bases.hpp>
#include <batten/interpolate/detail/first_fault.hpp>

namespace batten::detail::interpolate {

/// What a query beyond one end of a curve gets.
struct CurveSide {
  enum class Rule : std::uint8_t { extend, clamp, wrap, fill };

  Rule rule = Rule::extend;
  PerLine fill{};
};

/// Shares out the pairs of a query and a line. A call takes one query, and a run of lines, so that
/// those share the search and the weights.
struct QueryRuns {
  enum : std::uint8_t { kCoefficient, kOutput, kLine, kQuery, kPlace };

  Indexer<5> firsts;  ///< kPlace is the first line's index along the axis of the runs.
  std::array<Index, 3> steps;
  Divisor spacing;  ///< Of a run's lines along that axis.
  Index length;     ///< Of that axis.
  int most;         ///< Lines in a run.
  Index row_stride;

  [[nodiscard]] BATTEN_INLINE int lines_from(Index place) const {
    Index more = length - 1 - place;
    spacing.divide(more);
    return static_cast<int>(std::min<Index>(more + 1, Index{most}));
  }
};

template <class Basis>
struct EvaluateCurve {
  Basis basis;
  const double* coefficients;
  const double* queries;
  double* output;
  QueryRuns runs;
  int derivative;
  double way;  ///< As in PowerBasis.
  std::array<CurveSide, 2> sides;

  BATTEN_INLINE void operator()(Index i) const {
    const auto first = runs.firsts(i);
    if (first[QueryRuns::kPlace] >= runs.length) return;
    const double query = way * queries[first[QueryRuns::kQuery]];
    const bool is_below = query < basis.axis.low;
    const bool is_outside = is_below || query > basis.axis.high;
    const CurveSide side = is_below ? sides[0] : sides[1];
    if (is_outside && side.rule == CurveSide::Rule::fill) {
      return write(first, [&](int k) {
        return side.fill[first[QueryRuns::kLine] + k * runs.steps[QueryRuns::kLine]];
      });
    }
    const double x = brought_in(query, side.rule);
    if (std::isnan(x)) return write(first, [](int /*k*/) { return kNan; });
    const auto stencil = basis.at(basis.piece_of(x), x, derivative);
    const double* const line = coefficients + first[QueryRuns::kCoefficient];
    const auto line_of = [&](int k) {
      return Strided<const double>{line + k * runs.steps[QueryRuns::kCoefficient], runs.row_stride};
    };
    if constexpr (requires { stencil.is_full(); }) {
      if (stencil.is_full())
        return write(first, [&](int k) { return stencil.full_sum(line_of(k)); });
    }
    write(first, [&](int k) { return stencil(line_of(k)); });
  }

 private:
  [[nodiscard]] BATTEN_INLINE double brought_in(double x, CurveSide::Rule rule) const {
    const double low = basis.axis.low;
    const double high = basis.axis.high;
    if (rule == CurveSide::Rule::extend || (x >= low && x < high) || std::isnan(x)) return x;
    if (rule != CurveSide::Rule::wrap) return x < low ? low : high;
    const double rest = std::fmod(x - low, high - low);
    return low + (rest < 0 ? rest + (high - low) : rest);
  }

  /// Loads are batched, as a compiler may not move them past the stores.
  template <class ValueOf>
  BATTEN_INLINE void write(const Indexer<5>::Offsets& first, ValueOf value_of) const {
    constexpr int kBatch = 4;
    const int count = runs.lines_from(first[QueryRuns::kPlace]);
    const Strided<double> results{output + first[QueryRuns::kOutput],
                                  runs.steps[QueryRuns::kOutput]};
    int done = 0;
    BATTEN_NO_UNROLL
    for (; done + kBatch <= count; done += kBatch) {
      std::array<double, kBatch> values;
      BATTEN_UNROLL
      for (int k = 0; k < kBatch; ++k) values[k] = value_of(done + k);
      BATTEN_UNROLL
      for (int k = 0; k < kBatch; ++k) results[done + k] = values[k];
    }
    BATTEN_NO_UNROLL
    for (; done < count; ++done) results[done] = value_of(done);
  }
};

/// Finds the first query below a range, and the first above. A call takes a query.
struct FindQueriesOutside {
  const double* queries;
  double low;
  double high;
  FirstFault* faults;

  BATTEN_INLINE void operator()(Index i) const {
    if (queries[i] < low) faults[0].report(i);
    if (queries[i] > high) faults[1].report(i);
  }
};

/// A tensor product of two splines, at pairs of coordinates, which are clamped. A call takes a
/// pair.
struct EvaluateSurface {
  std::array<SplineBasis<5>, 2> bases;
  std::array<int, 2> derivatives;
  std::array<const double*, 2> queries;
  const double* coefficients;
  double* output;

  BATTEN_INLINE void operator()(Index i) const {
    if (std::isnan(queries[0][i]) || std::isnan(queries[1][i])) {
      output[i] = kNan;
      return;
    }
    const auto down = stencil_along(0, i);
    const auto across = stencil_along(1, i);
    double sum = 0;
    BATTEN_UNROLL
    for (int k = 0; k <= 5; ++k) {
      const Index row = Index{down.first + k} * bases[1].axis.count;
      if (k <= down.degree) sum += down.weights[k] * across({coefficients + row, 1});
    }
    output[i] = sum;
  }

 private:
  [[nodiscard]] BATTEN_INLINE SplineBasis<5>::Stencil stencil_along(int r, Index i) const {
    const double x = std::max(bases[r].axis.low, std::min(queries[r][i], bases[r].axis.high));
    return bases[r].at(bases[r].piece_of(x), x, derivatives[r]);
  }
};

}  // namespace batten::detail::interpolate
