// The steps that differentiate and integrate curves, and find their roots.
#pragma once

#include <algorithm>
#include <array>
#include <cfloat>
#include <cmath>

#include <batten/core/detail/bits.hpp>
#include <batten/interpolate/detail/curve_bases.hpp>

namespace batten::detail::interpolate {

/// Writes a derivative of a curve in a PowerBasis. A call takes a piece of a line.
///
/// A derivative of -1 is the integral from each piece's start. Its constant term then holds the
/// integral over the whole piece instead, or 0 if the piece ends at or before `from`.
template <class Basis>
struct ExpandPieces {
  Basis basis;
  const double* breakpoints;
  double way;  ///< As in PowerBasis.
  Lines<const double> coefficients;
  int derivative;
  double from;
  int degree;  ///< Of the result.
  Lines<double> powers;
  LineElements pieces;

  BATTEN_INLINE void operator()(Index i) const {
    const auto [line, piece] = pieces(i);
    const Strided<double> terms = powers[line].from(Index{piece} * (degree + 1));
    const double width = way * (breakpoints[piece + 1] - breakpoints[piece]);
    double whole = 0;
    for (int power = degree; power >= std::max(0, -derivative); --power) {
      const double term =
          basis.at(piece, breakpoints[piece], power + derivative)(coefficients[line]) /
          falling_power(power, power);
      terms[degree - power] = term;
      whole = (whole + term) * width;
    }
    if (derivative < 0) terms[degree] = breakpoints[piece + 1] > from ? whole : 0;
  }
};

/// Writes the coefficients of a B-spline's derivative, or the terms whose running sums are those of
/// its antiderivative. A call takes one of those.
struct StepSplineDegree {
  const double* knots;
  int count;  ///< Of the coefficients.
  int degree;
  bool integrates;
  Lines<const double> coefficients;
  Lines<double> results;
  LineElements elements;

  BATTEN_INLINE void operator()(Index i) const {
    const auto [line, row] = elements(i);
    results[line][row] = result_of(coefficients[line], row);
  }

 private:
  [[nodiscard]] BATTEN_INLINE double result_of(const Strided<const double>& c, int row) const {
    if (integrates)
      return row < count ? c[row] * (knots[row + degree + 1] - knots[row]) / (degree + 1) : 0;
    const double support = knots[row + degree + 1] - knots[row + 1];
    return support > 0 ? (c[row + 1] - c[row]) * degree / support : 0;
  }
};

/// Replaces each row of a chunk with the sum of those before it. A call takes a chunk of a line.
struct SumRowsBefore {
  static constexpr int kChunk = 128;

  Lines<double> lines;
  int rows;
  LineElements chunks;

  /// If it has data, a row for each chunk. The first round only writes the chunks' sums here, and
  /// the second starts each chunk from what is here.
  Lines<double> totals;
  bool is_first_round;

  BATTEN_INLINE void operator()(Index i) const {
    const auto [line, chunk] = chunks(i);
    const Strided<double> own = lines[line].from(Index{chunk} * kChunk);
    double sum = is_first_round || totals.data == nullptr ? 0 : totals[line][chunk];
    for (int k = 0; k < kChunk && k < rows - chunk * kChunk; ++k) {
      const double term = own[k];
      if (!is_first_round) own[k] = sum;
      sum += term;
    }
    if (is_first_round) totals[line][chunk] = sum;
  }
};

/// From an antiderivative at a start, at an end and after one period, to the integral. A call takes
/// a line.
struct FinishIntegrals {
  Lines<const double> values;
  double periods;
  double* integrals;

  BATTEN_INLINE void operator()(Index line) const {
    const Strided<const double> at = values[line];
    integrals[line] = at[1] - at[0] + (periods != 0 ? periods * at[2] : 0);
  }
};

/// One piece less a level, as a polynomial in the distance along its axis.
class PiecePolynomial {
 public:
  static constexpr int kHighestDegree = 23;

  struct Roots {
    std::array<double, kHighestDegree + 1> values;
    int count = 0;

    BATTEN_INLINE void add(double value) {
      if (count <= kHighestDegree && (count == 0 || value != values[count - 1]))
        values[count++] = value;
    }
  };

  BATTEN_INLINE PiecePolynomial(const PowerBasis& basis, const Strided<const double>& line,
                                int piece, double level) {
    const Strided<const double> terms = line.from(Index{piece} * (basis.degree + 1));
    for (int power = 0; power <= basis.degree; ++power) {
      terms_[power] = terms[basis.degree - power] * (power % 2 == 0 ? 1 : basis.way);
      if (terms_[power] != 0) degree_ = power;
    }
    constant_size_ = std::fabs(terms_[0]);
    terms_[0] -= level;
  }

  [[nodiscard]] BATTEN_INLINE bool is_zero() const { return degree_ == 0 && terms_[0] == 0; }

  /// The sign of a derivative, or 0 if rounding could have decided it.
  [[nodiscard]] BATTEN_INLINE int sure_sign(int derivative, double u) const {
    double size = 0;
    for (int power = degree_; power > derivative; --power)
      size = (size + std::fabs(term(power, derivative))) * std::fabs(u);
    if (derivative == 0 && u != 0) size += constant_size_;
    const double value = at(derivative, u);
    if (std::fabs(value) <= 4 * DBL_EPSILON * size && std::isfinite(size)) return 0;
    return value < 0 ? -1 : 1;
  }

  /// Cauchy's bound on the magnitude of a root, with room to spare.
  [[nodiscard]] BATTEN_INLINE double reach() const {
    double largest = 0;
    for (int power = 0; power < degree_; ++power)
      largest = std::max(largest, std::fabs(terms_[power] / terms_[degree_]));
    return std::min(2 + 2 * largest, DBL_MAX);
  }

  /// In ascending order. Each derivative is monotonic between the roots of the next.
  [[nodiscard]] BATTEN_INLINE Roots roots(double low, double high) const {
    Roots turns;
    if (!is_finite()) return turns;
    for (int derivative = degree_ - 1; derivative >= 0; --derivative) {
      Roots found;
      double left = low;
      int left_sign = sure_sign(derivative, low);
      if (left_sign == 0) found.add(low);
      for (int k = 0; k <= turns.count; ++k) {
        const double right = k < turns.count ? turns.values[k] : high;
        const int sign = sure_sign(derivative, right);
        // Between two roots of a monotonic stretch lies only rounding, so they count as one.
        if (sign == 0 && left_sign != 0) found.add(right);
        if (sign * left_sign < 0) found.add(bisect(derivative, left, right, sign));
        left = right;
        left_sign = sign;
      }
      turns = found;
    }
    return turns;
  }

 private:
  [[nodiscard]] BATTEN_INLINE bool is_finite() const {
    bool finite = true;
    for (int power = 0; power <= degree_; ++power) finite = finite && std::isfinite(terms_[power]);
    return finite;
  }

  [[nodiscard]] BATTEN_INLINE double term(int power, int derivative) const {
    return terms_[power] * falling_power(power, derivative);
  }

  [[nodiscard]] BATTEN_INLINE double at(int derivative, double u) const {
    double value = 0;
    for (int power = degree_; power >= derivative; --power)
      value = value * u + term(power, derivative);
    return value;
  }

  /// Halves the count of doubles in the range, and so takes at most 64 turns.
  [[nodiscard]] BATTEN_INLINE double bisect(int derivative, double low, double high,
                                            int rise) const {
    std::uint64_t below = sort_key(low);
    std::uint64_t above = sort_key(high);
    while (above - below > 1) {
      const std::uint64_t middle = below + (above - below) / 2;
      const double value = rise * at(derivative, from_sort_key(middle));
      if (value == 0) return from_sort_key(middle);
      (value < 0 ? below : above) = middle;
    }
    return from_sort_key(above);
  }

  std::array<double, kHighestDegree + 1> terms_{};
  int degree_ = 0;
  double constant_size_;
};

/// Writes degree + 2 slots for each piece: its roots, and then NaNs. A piece that is at the level
/// throughout has its start, and then an infinity. A call takes a piece of a line.
struct FindRoots {
  PowerBasis basis;
  Lines<const double> coefficients;
  LineElements pieces;
  double level;
  bool extends;
  bool counts_jumps;
  double* slots;  ///< A line at a time.

  BATTEN_INLINE void operator()(Index i) const {
    const auto [line, piece] = pieces(i);
    double* slot = slots + (line * basis.axis.count + piece) * (basis.degree + 2);
    double* const end = slot + basis.degree + 2;
    const double* const x = basis.axis.knots + piece;
    const PiecePolynomial own(basis, coefficients[line], piece, level);
    if (own.is_zero() && x[0] < x[1]) {
      *slot++ = basis.way * x[0];
      *slot++ = kInfinity;
    } else if (counts_jumps && piece > 0) {
      const PiecePolynomial before(basis, coefficients[line], piece - 1, level);
      if (before.sure_sign(0, x[0] - x[-1]) * own.sure_sign(0, 0) < 0 && !std::isnan(level))
        *slot++ = basis.way * x[0];
    }
    const double width = x[1] - x[0];
    const auto roots =
        own.roots(extends && piece == 0 ? -own.reach() : 0,
                  extends && piece == basis.axis.count - 1 ? std::max(own.reach(), width) : width);
    for (int k = 0; k < roots.count && slot < end; ++k)
      *slot++ = basis.way * (roots.values[k] == width ? x[1] : x[0] + roots.values[k]);
    while (slot < end) *slot++ = kNan;
  }
};

}  // namespace batten::detail::interpolate
