// B-splines on the integers, from their definition.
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

}  // namespace batten::reference::detail
