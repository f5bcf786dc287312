// B-splines on the uneven axes of a grid, and the solve that fits them to values.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>

#include <batten/core/detail/atomic.hpp>
#include <batten/core/detail/indexer.hpp>

namespace batten::detail::interpolate {

/// An ascending axis with the knots of one degree, whose ends are not-a-knot: each end point
/// degree + 1 times, and between them all but the degree / 2 points next to each end. At degree 1,
/// point i is knot i + 1.
struct KnotAxis {
  const double* knots;
  int count;  ///< Of points, and of coefficients.
  double low;
  double high;
  double density;  ///< Points to a unit of length, were they even.
  Index stride;    ///< Between coefficients, in real numbers.

  /// The last piece that starts at or before x, or else the first. It is named by its first
  /// coefficient.
  template <int Degree>
  [[nodiscard]] BATTEN_INLINE int piece_of(double x) const {
    const double* const starts = knots + Degree;
    int first = 0;
    int last = std::max(0, count - 1 - Degree);
    const double place = (x - low) * density - Degree / 2;  // NOLINT(bugprone-integer-division)
    const int guess = place > 0 ? static_cast<int>(std::min<double>(place, last)) : 0;
    if (x < starts[guess]) {
      last = std::max(0, guess - 1);
    } else if (x < starts[guess + 1]) {
      return guess;
    } else {
      first = guess;
    }
    while (first < last) {
      const int middle = first + (last - first + 1) / 2;
      x < starts[middle] ? last = middle - 1 : first = middle;
    }
    return first;
  }

  /// The weights of a piece's coefficients in a derivative at x, by de Boor's recurrence.
  template <int Degree>
  [[nodiscard]] BATTEN_INLINE std::array<double, Degree + 1> weights(int piece, double x,
                                                                     int derivative) const {
    std::array<double, Degree + 1> w{derivative > Degree ? 0.0 : 1.0};
    if (count == 1) return {derivative > 0 ? 0.0 : 1.0};
    const double* const t = knots + piece + Degree;
    BATTEN_UNROLL
    for (int degree = 1; degree <= Degree; ++degree) {
      const bool differentiates = degree + derivative > Degree;
      double carried = 0;
      BATTEN_UNROLL
      for (int k = 0; k < degree; ++k) {
        const double left = t[k + 1 - degree];
        const double rising = w[k] * ((differentiates ? degree : x - left) / (t[k + 1] - left));
        w[k] = carried + (differentiates ? 0 : w[k]) - rising;
        carried = rising;
      }
      w[degree] = carried;
    }
    return w;
  }

  /// For knots of degree 1. A tie takes the smaller coordinate.
  [[nodiscard]] BATTEN_INLINE int nearest_point(double x) const {
    const int piece = piece_of<1>(x);
    return piece + (weights<1>(piece, x, 0)[1] > 0.5 ? 1 : 0);
  }
};

/// What the checks need to know of an axis's points. A flag is 1 until a point lowers it.
struct AxisSurvey {
  double front = 0;
  double back = 0;
  int is_finite = 1;
  int is_monotonic = 1;  ///< Strictly.
};

/// A call takes a point.
struct SurveyAxis {
  const double* points;
  int count;
  AxisSurvey* survey;

  BATTEN_INLINE void operator()(Index i) const {
    const double front = points[0];
    const double back = points[count - 1];
    if (!std::isfinite(points[i])) atomic_min(&survey->is_finite, 0);
    if (i == 0) {
      survey->front = front;
      survey->back = back;
    } else if (front < back ? points[i - 1] >= points[i] : points[i - 1] <= points[i]) {
      atomic_min(&survey->is_monotonic, 0);
    }
  }
};

/// A call takes a knot of a KnotAxis.
struct PlaceKnots {
  const double* lowest;  ///< The least point.
  int direction;         ///< To the next: 1 or -1.
  int count;
  int degree;
  double* knots;

  [[nodiscard]] int knot_count() const { return std::max(count, 2) + degree + 1; }

  BATTEN_INLINE void operator()(Index i) const {
    const Index inner = i < count ? i - (degree + 1) / 2 : count - 1;
    knots[i] = lowest[direction * (i <= degree ? 0 : inner)];
  }
};

/// Turns the values along each line of a dense array into coefficients. A call takes a line.
template <int Degree>
struct SolveLines {
  /// Row i of the LU factors, from column i - kBand on, with the reciprocal of U's diagonal.
  static constexpr int kBand = Degree - 1;
  using Row = std::array<double, 2 * kBand + 1>;

  const Row* factors;
  int count;
  Divisor stride;
  double* values;

  BATTEN_INLINE void operator()(Index line) const {
    const Index inner = stride.divide(line);
    double* const first = values + line * count * stride.value() + inner;
    sweep<1>(first);
    sweep<-1>(first);
  }

 private:
  template <int Way>
  BATTEN_INLINE void sweep(double* __restrict first) const {
    std::array<double, kBand> recent{};
    BATTEN_UNROLL_BY(4)
    for (int done = 0; done < count; ++done) {
      const int i = Way > 0 ? done : count - 1 - done;
      double value = first[i * stride.value()];
      BATTEN_UNROLL
      for (int k = kBand - 1; k >= 0; --k) {
        value -= factors[i][kBand - Way * (k + 1)] * recent[k];
        if (k > 0) recent[k] = recent[k - 1];
      }
      recent[0] = first[i * stride.value()] = Way > 0 ? value : value * factors[i][kBand];
    }
  }
};

}  // namespace batten::detail::interpolate
