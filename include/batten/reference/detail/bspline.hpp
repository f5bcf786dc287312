// B-splines on the integers, and Keys' cubic, from their definitions.
#pragma once

#include <cmath>
#include <string>

#include <batten/core/shape.hpp>
#include <batten/reference/grid.hpp>

namespace batten::reference::detail {

inline void check_order(int order) {
  require(order >= 0 && order <= 5, "order " + std::to_string(order) + " is not within 0 to 5");
}

/// The order + 1 B-splines that reach a position. The one centred on first + j has the value
/// weights[j] there.
struct Basis {
  Index first = 0;
  PerAxis<double> weights;
};

/// The Cox-de Boor recursion, at the fraction t of the way from one knot to the next. Each round
/// raises the degree by splitting every value between two neighbours.
[[nodiscard]] inline PerAxis<double> cox_de_boor(double t, int order) {
  PerAxis<double> values{1.0};
  for (int degree = 1; degree <= order; ++degree) {
    PerAxis<double> raised = PerAxis<double>::filled(degree + 1, 0.0);
    for (int j = 0; j < degree; ++j) {
      raised[j] += values[j] * ((j + 1) - t) / degree;
      raised[j + 1] += values[j] * (t + (degree - j - 1)) / degree;
    }
    values = raised;
  }
  return values;
}

/// For |x| <= 2^62. Knots are at the integers for odd orders and at the halves for even ones.
[[nodiscard]] inline Basis basis_at(double x, int order) {
  const double knot_shift = order % 2 == 0 ? 0.5 : 0.0;
  const double centre = std::floor(x + knot_shift);
  Basis basis{static_cast<Index>(centre) - order / 2,
              cox_de_boor((x - centre) + knot_shift, order)};
  // SciPy's second linear weight can be an ulp from t, which decides how a tie rounds.
  if (order == 1) basis.weights[1] = 1.0 - basis.weights[0];
  return basis;
}

/// The derivatives of those B-splines, each of which is the difference of two of the order below.
[[nodiscard]] inline Basis basis_slopes_at(double x, int order) {
  Basis basis{basis_at(x, order).first, PerAxis<double>::filled(order + 1, 0.0)};
  if (order == 0) return basis;
  const double knot_shift = order % 2 == 0 ? 0.5 : 0.0;
  const PerAxis<double> lower = cox_de_boor(x + knot_shift - std::floor(x + knot_shift), order - 1);
  for (int j = 0; j < order; ++j) {
    basis.weights[j] -= lower[j];
    basis.weights[j + 1] += lower[j];
  }
  return basis;
}

/// Keys' kernel with the parameter a, at a distance s from 0 to 2.
[[nodiscard]] inline double keys_kernel(double s, double a) {
  return s <= 1 ? (a + 2) * s * s * s - (a + 3) * s * s + 1
                : a * (s * s * s - 5 * s * s + 8 * s - 4);
}

[[nodiscard]] inline double keys_kernel_slope(double s, double a) {
  return s <= 1 ? 3 * (a + 2) * s * s - 2 * (a + 3) * s : a * (3 * s * s - 10 * s + 8);
}

/// The four copies of Keys' kernel that reach x, or their derivatives.
[[nodiscard]] inline Basis keys_basis_at(double x, double a, bool slopes) {
  const double knot = std::floor(x);
  Basis basis{static_cast<Index>(knot) - 1, {}};
  for (int j = -1; j <= 2; ++j) {
    const double s = std::abs(x - knot - j);
    basis.weights.push_back(slopes ? (j <= 0 ? 1 : -1) * keys_kernel_slope(s, a)
                                   : keys_kernel(s, a));
  }
  return basis;
}

}  // namespace batten::reference::detail
