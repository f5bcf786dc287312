// The steps that fit curves to values at shared points.
#pragma once

#include <array>
#include <cmath>
#include <cstdint>

#include <batten/interpolate/detail/band_steps.hpp>
#include <batten/interpolate/detail/curve_steps.hpp>
#include <batten/interpolate/detail/slopes.hpp>

namespace batten::detail::interpolate {

/// Each names the first line that has the fault.
struct ValueFaults {
  FirstFault not_finite;
  FirstFault not_periodic;
};

/// The checks of the values, which the step that first reads them makes.
struct ValueChecks {
  ValueFaults* faults = nullptr;  ///< May be null if there are no checks.
  bool needs_finite = false;
  int period = 0;        ///< If not 0, the row whose value must be that of row 0,
  double tolerance = 0;  ///< to within this share of it, and 1e-15.

  BATTEN_INLINE void check_finite(double value, Index line) const {
    if (needs_finite && !std::isfinite(value)) faults->not_finite.report(line);
  }

  BATTEN_INLINE void check(const Strided<const double>& y, Index line, int row) const {
    check_finite(y[row], line);
    if (period > 0 && row == 0 &&
        std::fabs(y[0] - y[period]) > 1e-15 + tolerance * std::fabs(y[period]))
      faults->not_periodic.report(line);
  }
};

/// Copies rows of every line. A call takes an element.
struct TakeRows {
  Lines<const double> from;
  Lines<double> to;
  LineElements elements;
  const int* order = nullptr;  ///< If not null, the row that each row is taken from.
  ValueChecks checks{};

  BATTEN_INLINE void operator()(Index i) const {
    const auto [line, row] = elements(i);
    const Strided<const double> source = from[line];
    const int taken = order != nullptr ? order[row] : row;
    checks.check(source, line, taken);
    to[line][row] = source[taken];
  }
};

/// Fills the other rows of every line from those that are `period` apart. A call takes an element.
struct RepeatRows {
  Lines<double> lines;
  LineElements elements;  ///< Of the other rows.
  int first;              ///< Of the rows that are known.
  int period;

  BATTEN_INLINE void operator()(Index i) const {
    const auto [line, other] = elements(i);
    const int row = other < first ? other : other + period;
    const int phase = (row - first) % period;
    const Strided<double> own = lines[line];
    own[row] = own[first + (phase < 0 ? phase + period : phase)];
  }
};

/// A call takes a point.
struct ScalePoints {
  const double* points;
  double factor;
  double* scaled;

  BATTEN_INLINE void operator()(Index i) const { scaled[i] = factor * points[i]; }
};

/// Lists points for a sort. A call takes a point.
struct ListPoints {
  const double* points;
  std::uint64_t* keys;
  int* order;

  BATTEN_INLINE void operator()(Index i) const {
    keys[i] = sort_key(points[i]);
    order[i] = static_cast<int>(i);
  }
};

/// Lines of values at shared points.
struct SampledLines {
  const double* x;
  Lines<const double> y;
  LineElements elements;

  BATTEN_INLINE SampledLine operator[](Index line) const {
    return {{x, 1}, y[line], static_cast<int>(elements.rows.value())};
  }
};

/// Raises each line's sort key to that of its greatest Akima weight. A call takes a value.
struct WeighAkimaChords {
  SampledLines samples;
  bool is_modified;
  Atomic64* heaviest;

  BATTEN_INLINE void operator()(Index i) const {
    const auto [line, row] = samples.elements(i);
    const Atomic64 key = sort_key(AkimaChords(samples[line], row, is_modified).weight());
    if (key > atomic_load(heaviest + line)) atomic_max(heaviest + line, key);
  }
};

// A rule gives the slope at any row of line `number`. Its inner() gives the same bits from the
// kReach chords on each side of a point, of which `after` is the first after it.

struct PchipRule {
  static constexpr int kReach = 1;

  BATTEN_INLINE double operator()(const SampledLine& line, Index /*number*/, int row) const {
    return pchip_slope(line, row);
  }

  BATTEN_INLINE static double inner(const Chord* after, Index /*number*/) {
    return pchip_inner_slope(after[-1], after[0]);
  }
};

struct AkimaRule {
  static constexpr int kReach = 2;

  bool is_modified;
  const Atomic64* heaviest;

  BATTEN_INLINE double operator()(const SampledLine& line, Index number, int row) const {
    return AkimaChords(line, row, is_modified).slope(from_sort_key(heaviest[number]));
  }

  BATTEN_INLINE double inner(const Chord* after, Index number) const {
    return AkimaChords({after[-2].slope, after[-1].slope, after[0].slope, after[1].slope},
                       is_modified)
        .slope(from_sort_key(heaviest[number]));
  }
};

/// It gives the sums from which a solve then finds the slopes.
struct CubicRule {
  static constexpr int kReach = 1;

  CubicEquations equations;

  BATTEN_INLINE double operator()(const SampledLine& line, Index number, int row) const {
    return equations.at(line, number, row).sum;
  }

  BATTEN_INLINE static double inner(const Chord* after, Index /*number*/) {
    return CubicEquations::between(after[-1], after[0]).sum;
  }
};

inline constexpr int kSlopeRun = 4;

/// Writes the coefficients of a HermiteBasis. A call takes kSlopeRun rows of a line, which share
/// their chords and are loaded at once.
template <class Rule>
struct ChooseSlopes {
  SampledLines samples;
  LineElements runs;
  Rule rule;
  ValueChecks checks;
  Lines<double> coefficients;

  BATTEN_INLINE void operator()(Index i) const {
    const auto [line, run] = runs(i);
    const SampledLine sampled = samples[line];
    const int first = run * kSlopeRun;
    if (first >= Rule::kReach && first + kSlopeRun + Rule::kReach <= sampled.count)
      return choose_inner(sampled, line, first);
    BATTEN_NO_UNROLL
    for (int row = first; row < std::min(first + kSlopeRun, sampled.count); ++row) {
      checks.check(sampled.y, line, row);
      write(coefficients[line], row, sampled.y[row], rule(sampled, line, row));
    }
  }

 private:
  BATTEN_INLINE static void write(const Strided<double>& line, Index row, double value,
                                  double slope) {
    line[2 * row] = value;
    line[2 * row + 1] = slope;
  }

  BATTEN_INLINE void choose_inner(const SampledLine& sampled, Index line, int first) const {
    constexpr int kPoints = kSlopeRun + 2 * Rule::kReach;
    std::array<double, kPoints> y;
    BATTEN_UNROLL
    for (int k = 0; k < kPoints; ++k) y[k] = sampled.y[first - Rule::kReach + k];
    const SampledLine near{sampled.x.from(first - Rule::kReach), {y.data(), 1}, kPoints};
    std::array<Chord, kPoints - 1> chords;
    BATTEN_UNROLL
    for (int k = 0; k < kPoints - 1; ++k) chords[k] = near.chord(k);
    const Strided<double> pairs = coefficients[line].from(2 * Index{first});
    BATTEN_UNROLL
    for (int k = 0; k < kSlopeRun; ++k) {
      checks.check_finite(y[Rule::kReach + k], line);
      write(pairs, k, y[Rule::kReach + k], rule.inner(&chords[Rule::kReach + k], line));
    }
  }
};

/// A call takes a row.
struct AssembleCubic {
  const double* x;
  int count;  ///< Of points.
  CubicEquations equations;
  BandMatrix matrix;

  BATTEN_INLINE void operator()(Index i) const {
    const auto row = static_cast<int>(i);
    const int last = matrix.order.count - 1;
    const SlopeEquation e = equations.at({{x, 1}, {x, 1}, count}, 0, row);
    matrix.add(row, row == 0 ? last : row - 1, e.before);
    matrix.add(row, row, e.own);
    matrix.add(row, row == last ? 0 : row + 1, e.after);
  }
};

/// A derivative that is given at an end of a B-spline.
struct EndDerivative {
  int order;
  PerLine values;
};

/// The conditions that fix a B-spline, in an order that needs no pivots: the first value, the
/// derivatives at that end, the inner values, those at the other end, and the last value.
struct SplineConditions {
  static constexpr int kMostDerivatives = kWidestBand - 1;

  struct Condition {
    int point;
    EndDerivative derivative;  ///< Of order 0 for a value.
  };

  int points = 0;
  std::array<int, 2> counts{};

  /// Each end's, from the lowest order.
  std::array<std::array<EndDerivative, kMostDerivatives>, 2> derivatives{};

  [[nodiscard]] BATTEN_INLINE int size() const { return points + counts[0] + counts[1]; }

  BATTEN_INLINE Condition operator[](int row) const {
    const int from_last = size() - 1 - row;
    if (row <= counts[0]) return {0, derivative_in(derivatives[0], row)};
    if (from_last > counts[1]) return {row - counts[0], {}};
    return {points - 1, derivative_in(derivatives[1], from_last)};
  }

  /// The one that is `depth` rows from an end. Constant indices keep a kernel from copying its
  /// parameters to local memory.
  BATTEN_INLINE static EndDerivative derivative_in(
      const std::array<EndDerivative, kMostDerivatives>& end, int depth) {
    EndDerivative found{};
    BATTEN_UNROLL
    for (int k = 0; k < kMostDerivatives; ++k) {
      if (depth == k + 1) found = end[k];
    }
    return found;
  }
};

/// A call takes a row. In a cyclic matrix, unknown j is coefficient j + degree / 2.
struct AssembleSpline {
  SplineBasis<kWidestBand> basis;
  Strided<const double> x;
  SplineConditions conditions;
  BandMatrix matrix;

  BATTEN_INLINE void operator()(Index i) const {
    const auto row = static_cast<int>(i);
    const auto [point, derivative] = conditions[row];
    const auto stencil = basis.at(basis.piece_of(x[point]), x[point], derivative.order);
    BATTEN_UNROLL
    for (int k = 0; k <= kWidestBand; ++k) {
      if (k <= basis.degree) matrix.add(row, unknown_of(stencil.first + k), stencil.weights[k]);
    }
  }

 private:
  [[nodiscard]] BATTEN_INLINE int unknown_of(int coefficient) const {
    if (!matrix.order.is_folded) return coefficient;
    const int phase = (coefficient - basis.degree / 2) % matrix.order.count;
    return phase < 0 ? phase + matrix.order.count : phase;
  }
};

/// Writes the sums of the same conditions. A call takes an element.
struct ListSplineSums {
  Lines<const double> values;
  SplineConditions conditions;
  ValueChecks checks;
  Lines<double> sums;
  LineElements elements;

  BATTEN_INLINE void operator()(Index i) const {
    const auto [line, row] = elements(i);
    const auto [point, derivative] = conditions[row];
    const Strided<const double> y = values[line];
    checks.check(y, line, point);
    sums[line][row] = derivative.order > 0 ? derivative.values[line] : y[point];
  }
};

}  // namespace batten::detail::interpolate
