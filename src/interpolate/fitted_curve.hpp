#pragma once

#include <string_view>

#include <batten/interpolate/detail/curve_api.hpp>

#include "src/core/algorithms.hpp"
#include "src/interpolate/axis_points.hpp"
#include "src/interpolate/staged_numbers.hpp"

namespace batten::detail::interpolate {

/// The lines of an array along one axis.
struct LineShape {
  Shape lines;  ///< The array's shape without the axis.
  int axis = 0;
  bool is_complex = false;

  /// Throws InvalidArgument if the array has no such axis.
  [[nodiscard]] static LineShape of(std::string_view name, const AnyView& values, int axis);

  /// The array's shape, with these extents in place of the axis.
  [[nodiscard]] Shape around(const Shape& middle) const;

  [[nodiscard]] bool empty() const { return element_count(lines) == 0; }

  /// Unless it is empty.
  [[nodiscard]] LineLayout layout() const;

  [[nodiscard]] ElementType type() const {
    return is_complex ? ElementType::complex128 : ElementType::float64;
  }

  /// The caller's number for a line of a layout.
  [[nodiscard]] Index number_of(Index line) const { return is_complex ? line / 2 : line; }
};

struct FittedCurve {
  CurveForm form;
  int degree;
  LineShape shape;
  Knots knots;  ///< For B-splines, of their degree. Else the breakpoints, as knots of degree 0.
  Storage coefficients{};

  // As in PowerBasis.
  double way = 1;
  bool skips_empty_ends = false;

  /// Allocates the coefficients.
  FittedCurve(const Executor& executor, CurveForm own_form, int own_degree,
              const LineShape& own_shape, Knots own_knots);

  /// The coefficients of each line.
  [[nodiscard]] Index rows() const;

  [[nodiscard]] Lines<double> lines() const {
    return shape.layout().lines(reinterpret_cast<double*>(coefficients.data()), rows());
  }

  [[nodiscard]] PowerBasis power_basis() const {
    return {knots.axis, degree, way, skips_empty_ends};
  }
};

/// One pass of evaluation: from dense coefficients to dense results, neither of which is empty.
struct CurvePass {
  LineLayout layout;
  const double* coefficients;
  Index rows;
  const double* queries;
  Index query_count;
  double* output;
  int derivative = 0;
  std::array<CurveSide, 2> sides{};
};

/// On a GPU, a warp takes one query on a tile of neighbouring lines, and the next warp takes the
/// next query there, which often finds its coefficients in the cache. Where few lines lie side by
/// side, neighbouring calls take neighbouring queries instead.
[[nodiscard]] QueryRuns share_out(const Executor& executor, const CurvePass& pass);

/// `way` is as in PowerBasis.
template <class Basis>
void evaluate_pass(const Executor& executor, const Basis& basis, const CurvePass& pass,
                   double way = 1) {
  const QueryRuns runs = share_out(executor, pass);
  for_each(executor, runs.firsts.count(),
           EvaluateCurve<Basis>{basis, pass.coefficients, pass.queries, pass.output, runs,
                                pass.derivative, way, pass.sides},
           4096 / std::min<Index>(runs.most, runs.length));
}

void evaluate_bsplines(const Executor& executor, const KnotAxis& axis, int degree,
                       const CurvePass& pass);

}  // namespace batten::detail::interpolate
