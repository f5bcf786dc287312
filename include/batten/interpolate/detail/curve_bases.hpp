// The three ways in which a curve's coefficients describe its pieces.
//
// Each basis has an `axis`, whose pieces it can search. at(piece, x, derivative) gives a stencil,
// which then takes any line of coefficients to that derivative at x.
#pragma once

#include <array>

#include <batten/interpolate/detail/knots.hpp>
#include <batten/interpolate/detail/lines.hpp>

namespace batten::detail::interpolate {

inline constexpr int kHighestSplineDegree = 11;

/// A cubic between each two points, from the value and the slope at each. A line holds those in
/// turn.
struct HermiteBasis {
  struct Stencil {
    Index first;
    std::array<double, 4> weights;  ///< Of the first value, the rise, and the two slopes.

    /// Taking the rise keeps a flat piece exactly flat.
    [[nodiscard]] BATTEN_INLINE double of(double y0, double s0, double y1, double s1) const {
      return weights[0] * y0 + (weights[1] * (y1 - y0) + weights[2] * s0 + weights[3] * s1);
    }

    BATTEN_INLINE double operator()(const Strided<const double>& line) const {
      return of(line[first], line[first + 1], line[first + 2], line[first + 3]);
    }
  };

  KnotAxis axis;  ///< Of degree 0.

  [[nodiscard]] BATTEN_INLINE int piece_of(double x) const { return axis.piece_of(0, x); }

  [[nodiscard]] BATTEN_INLINE Stencil at(int piece, double x, int derivative) const {
    return {2 * Index{piece},
            weights(x - axis.knots[piece], axis.knots[piece + 1] - axis.knots[piece], derivative)};
  }

  /// At u from the start of a piece of width h.
  BATTEN_INLINE static std::array<double, 4> weights(double u, double h, int derivative) {
    const double t = u / h;
    switch (derivative) {
      case 0: return {1, t * t * (3 - 2 * t), u * (1 - t) * (1 - t), u * t * (t - 1)};
      case 1: return {0, 6 * t * (1 - t) / h, (1 - t) * (1 - 3 * t), t * (3 * t - 2)};
      case 2: return {0, (6 - 12 * t) / h / h, (6 * t - 4) / h, (6 * t - 2) / h};
      case 3: return {0, -12 / h / h / h, 6 / h / h, 6 / h / h};
      default: return {};
    }
  }
};

/// n (n - 1) ..., with `count` factors.
BATTEN_INLINE double falling_power(int n, int count) {
  double product = 1;
  for (int k = 0; k < count; ++k) product *= n - k;
  return product;
}

/// Powers of the distance from each piece's start, from the highest.
struct PowerBasis {
  struct Stencil {
    Index first;
    int degree;
    int derivative;
    double distance;

    BATTEN_INLINE double operator()(const Strided<const double>& line) const {
      double value = 0;
      for (int power = degree; power >= derivative; --power) {
        const double term = line[first + degree - power] * falling_power(power, derivative);
        value = power == degree ? term : value * distance + term;
      }
      return value;
    }
  };

  KnotAxis axis;  ///< Of degree 0.
  int degree;
  double way;  ///< -1 if the caller's breakpoints fall. The axis, and x, are then negated.
  bool skips_empty_ends;

  [[nodiscard]] BATTEN_INLINE int piece_of(double x) const {
    const int piece = axis.piece_of(0, x);
    return skips_empty_ends ? axis.nearest_with_width(0, piece) : piece;
  }

  [[nodiscard]] BATTEN_INLINE Stencil at(int piece, double x, int derivative) const {
    return {Index{piece} * (degree + 1), degree, derivative, way * (x - axis.knots[piece])};
  }
};

/// B-splines of any degree up to Most. Below degree 2, a weight of 0 reads nothing.
///
/// An end piece may lie between equal knots. It is then 0, as in SciPy. But at degree 1, which
/// serves repeated points, the piece next to it continues.
template <int Most>
struct SplineBasis {
  struct Stencil {
    int first;
    int degree;
    std::array<double, Most + 1> weights;

    BATTEN_INLINE double operator()(const Strided<const double>& line) const {
      double sum = -0.0;
      BATTEN_UNROLL
      for (int k = 0; k <= Most; ++k) {
        if (k <= degree && (degree > 1 || weights[k] != 0)) sum += weights[k] * line[first + k];
      }
      return sum;
    }

    /// Whether every weight counts. The sum of such a stencil needs no branch.
    [[nodiscard]] BATTEN_INLINE bool is_full() const { return Most > 1 && degree == Most; }

    [[nodiscard]] BATTEN_INLINE double full_sum(const Strided<const double>& line) const {
      double sum = -0.0;
      BATTEN_UNROLL
      for (int k = 0; k <= Most; ++k) sum += weights[k] * line[first + k];
      return sum;
    }
  };

  KnotAxis axis;
  int degree;

  [[nodiscard]] BATTEN_INLINE int piece_of(double x) const {
    const int piece = axis.piece_of(degree, x);
    return degree == 1 ? axis.nearest_with_width(degree, piece) : piece;
  }

  [[nodiscard]] BATTEN_INLINE Stencil at(int piece, double x, int derivative) const {
    const double* const start = axis.knots + degree + piece;
    if (degree > 0 && start[0] == start[1]) return {piece, degree, {}};
    return {piece, degree, axis.weights_up_to<Most>(degree, piece, x, derivative)};
  }
};

}  // namespace batten::detail::interpolate
