// Fitting curves to values at shared points.
#include <algorithm>
#include <deque>
#include <utility>

#include <batten/core/detail/message.hpp>

#include "src/core/algorithms.hpp"
#include "src/core/entry_scope.hpp"
#include "src/core/views.hpp"
#include "src/interpolate/fitted_curve.hpp"

namespace batten::detail::interpolate {
namespace {

constexpr Index kGrain = 4096;
constexpr std::string_view kFitWaits = "the fit of a curve, which waits for its checks";

// The shares by which SciPy lets the first and the last value of a periodic spline differ.
constexpr double kCubicEndsTolerance = 1e-15;
constexpr double kSplineEndsTolerance = 1e-5;

bool is_hermite(CurveMethod method) { return method <= CurveMethod::makima; }

/// Checks all but the numbers in the arrays.
LineShape check_samples(const Executor& executor, const AnyView& x, const AnyView& y, int axis,
                        int fewest) {
  check_axis(executor, "x", x, fewest);
  check_input(executor, "y", y);
  const LineShape shape = LineShape::of("y", y, axis);
  require(y.shape[shape.axis] == x.size(), "y has length ", y.shape[shape.axis], " along axis ",
          shape.axis, ", which doesn't match the length ", x.size(), " of x");
  refuse_capture(executor, kFitWaits);
  return shape;
}

void check_ends(const CurveOptions& options) {
  const bool has_ends = !options.left.empty() || !options.right.empty();
  const bool is_spline = options.method == CurveMethod::bspline;
  const bool is_cubic = options.method == CurveMethod::cubic;
  require(is_cubic || is_spline || !(has_ends || options.periodic),
          "only the cubic and bspline methods take end conditions");
  require(!(has_ends && options.periodic), "a periodic spline takes no other end conditions");
  const int highest = is_cubic ? 2 : options.degree;
  const int most = is_cubic ? 1 : SplineConditions::kMostDerivatives;
  for (const auto* ends : {&options.left, &options.right}) {
    require(std::ssize(*ends) <= most, "an end has ", ends->size(),
            " conditions, but may have at most ", most);
    for (const EndCondition& end : *ends) {
      require(end.derivative >= 1 && end.derivative <= highest, "an end condition has order ",
              end.derivative, ", but the order of its derivative must be from 1 to ", highest);
      require(std::ranges::count(*ends, end.derivative, &EndCondition::derivative) == 1,
              "an end has two conditions of order ", end.derivative);
    }
  }
}

void check_method(const CurveOptions& options, const AnyView& y, bool has_knots) {
  using enum CurveMethod;
  require(options.method <= next, "method is ", static_cast<int>(options.method),
          ", which is none of the methods");
  require(options.method == cubic || !is_hermite(options.method) || !is_complex(y.type), "y is ",
          name_of(y.type), ", but pchip and Akima's methods only work with real values");
  require(options.method != bspline || (options.degree >= 0 && options.degree <= kWidestBand),
          "the degree is ", options.degree, ", but must be from 0 to ", kWidestBand);
  require(
      !has_knots || (options.method == bspline && options.degree > 0 && !options.periodic),
      "knots are given, but only a bspline of degree 1 or more that is not periodic takes them");
  check_ends(options);
}

int fewest_points(const CurveOptions& options, bool has_knots) {
  if (options.method != CurveMethod::bspline) return is_hermite(options.method) ? 2 : 1;
  const bool is_not_a_knot =
      options.left.empty() && options.right.empty() && !options.periodic && !has_knots;
  return is_not_a_knot ? options.degree + 1 : 2;
}

/// Holds the faults of a fit's values until they are reported.
class ValueJudge {
 public:
  explicit ValueJudge(const Executor& executor)
      : executor_(executor), faults_(Buffer<ValueFaults>::holding(executor, {})) {}

  [[nodiscard]] ValueChecks checks(bool needs_finite, int period = 0, double tolerance = 0) {
    has_checks_ = needs_finite || period > 0;
    return {has_checks_ ? faults_.data() : nullptr, needs_finite, period, tolerance};
  }

  /// Waits if there were any checks.
  void report(std::string_view name, const LineShape& shape) const {
    if (!has_checks_) return;
    const ValueFaults faults = fetch(executor_, faults_.data());
    require(!faults.not_finite.exists(), name, " must contain only finite values, but line ",
            shape.number_of(faults.not_finite.number()), " does not");
    require(!faults.not_periodic.exists(),
            "the spline is periodic, so the first and last values of ", name,
            " must be identical, but those of line ", shape.number_of(faults.not_periodic.number()),
            " differ");
  }

 private:
  const Executor& executor_;
  Buffer<ValueFaults> faults_;
  bool has_checks_ = false;
};

/// Points and values that are dense, in the executor's memory, and sorted if that is asked for.
class Samples {
 public:
  Samples(const Executor& executor, const AnyView& x, const AnyView& y, const LineShape& shape,
          bool sorts)
      : points_(executor, x), values_(executor, y, shape.type()), shape_(shape) {
    if (sorts && points_.is_finite() && points_.survey().never_falls == 0) sort(executor);
  }

  [[nodiscard]] const AxisPoints& points() const { return points_; }
  [[nodiscard]] int count() const { return points_.count(); }

  [[nodiscard]] Lines<const double> values() const {
    const double* const data =
        sorted_values_.size() > 0 ? sorted_values_.data() : values_.data<double>();
    return shape_.layout().lines(data, count());
  }

 private:
  void sort(const Executor& executor) {
    const int rows = count();
    Buffer<std::uint64_t> keys(executor, rows);
    Buffer<int> order(executor, rows);
    for_each(executor, rows, ListPoints{points_.data(), keys.data(), order.data()});
    sort_by_key(executor, keys, order, 64);
    const auto take = [&](const LineLayout& layout, const double* from, double* to) {
      const LineElements elements = layout.elements(rows);
      for_each(executor, elements.count,
               TakeRows{layout.lines(from, rows), layout.lines(to, rows), elements, order.data()});
    };
    sorted_points_ = Storage(executor, {rows}, ElementType::float64);
    take({1, 1}, points_.data(), reinterpret_cast<double*>(sorted_points_.data()));
    points_ = AxisPoints(executor, sorted_points_.view());
    if (shape_.empty()) return;
    sorted_values_ = Buffer<double>(executor, shape_.layout().count() * rows);
    take(shape_.layout(), values_.data<double>(), sorted_values_.data());
  }

  AxisPoints points_;
  DenseInput values_;
  LineShape shape_;
  Storage sorted_points_;
  Buffer<double> sorted_values_;
};

/// One fit, whose arguments have been checked but for their numbers.
class CurveFitter {
 public:
  CurveFitter(const Executor& executor, const AnyView& x, const AnyView& y, const LineShape& shape,
              const CurveOptions& options)
      : executor_(executor),
        options_(options),
        shape_(shape),
        samples_(executor, x, y, shape, options.sort),
        judge_(executor),
        conditions_{samples_.count()} {
    samples_.points().require_rising("x", options.method >= CurveMethod::linear);
    stage_ends(0, options.left);
    stage_ends(1, options.right);
  }

  [[nodiscard]] SharedCurve fit(const std::optional<AnyView>& knots) {
    const SharedCurve curve = is_hermite(options_.method) ? fit_cubics() : fit_bsplines(knots);
    judge_.report("y", shape_);
    return curve;
  }

 private:
  void stage_ends(int side, std::vector<EndCondition> ends) {
    std::ranges::sort(ends, {}, &EndCondition::derivative);
    for (const EndCondition& end : ends) {
      const auto& staged =
          end_values_.emplace_back(executor_, "the value of an end condition", end.value, "line",
                                   shape_.lines, shape_.is_complex);
      conditions_.derivatives.at(side).at(conditions_.counts.at(side)++) = {end.derivative,
                                                                            staged.per_line()};
    }
  }

  [[nodiscard]] ValueChecks checks(double tolerance) {
    return judge_.checks(options_.check_finite, options_.periodic ? samples_.count() - 1 : 0,
                         tolerance);
  }

  [[nodiscard]] SharedCurve fit_cubics() {
    auto curve = std::make_shared<FittedCurve>(executor_, CurveForm::hermite, 3, shape_,
                                               samples_.points().as_knots(0));
    if (shape_.empty()) return curve;
    const SampledLines lines{samples_.points().data(), samples_.values(),
                             shape_.layout().elements(samples_.count())};
    const auto choose = [&]<class Rule>(const Rule& rule) {
      const LineElements runs = shape_.layout().elements(ceil_div(samples_.count(), kSlopeRun));
      for_each(executor_, runs.count,
               ChooseSlopes<Rule>{lines, runs, rule, checks(kCubicEndsTolerance), curve->lines()},
               kGrain / kSlopeRun);
    };
    if (options_.method == CurveMethod::pchip) {
      choose(PchipRule{});
    } else if (options_.method == CurveMethod::cubic) {
      const BandSolver solver = cubic_solver();
      choose(CubicRule{cubic_equations()});
      solve(solver, curve->lines().from(1, 2), samples_.count(), 0);
    } else {
      const bool is_modified = options_.method == CurveMethod::makima;
      const Buffer<Atomic64> heaviest(executor_, shape_.layout().count());
      zero_bytes(executor_, heaviest.data(), heaviest.size() * sizeof(Atomic64));
      for_each(executor_, lines.elements.count,
               WeighAkimaChords{lines, is_modified, heaviest.data()}, kGrain);
      choose(AkimaRule{is_modified, heaviest.data()});
    }
    return curve;
  }

  [[nodiscard]] CubicEquations cubic_equations() const {
    CubicEquations equations{};
    for (int side = 0; side < 2; ++side) {
      const EndDerivative& given = conditions_.derivatives.at(side)[0];
      equations.ends.at(side) =
          options_.periodic ? CubicEnd::periodic : static_cast<CubicEnd>(given.order);
      equations.derivatives.at(side) = given.values;
    }
    return equations;
  }

  [[nodiscard]] BandSolver cubic_solver() const {
    const BandShape shape{samples_.count() - (options_.periodic ? 1 : 0), 1, options_.periodic};
    return {executor_, executor_, shape, [&](const BandMatrix& matrix) {
              for_each(executor_, shape.count,
                       AssembleCubic{samples_.points().data(), samples_.count(), cubic_equations(),
                                     matrix},
                       kGrain);
            }};
  }

  /// The sums lie from row `first` on. A periodic spline's other rows then repeat the solution.
  void solve(const BandSolver& solver, const Lines<double>& lines, int rows, int first) const {
    solver.solve(lines.from(first), shape_.layout());
    const int period = samples_.count() - 1;
    if (!options_.periodic || rows == period) return;
    const LineElements others = shape_.layout().elements(rows - period);
    for_each(executor_, others.count, RepeatRows{lines, others, first, period});
  }

  [[nodiscard]] int degree() const {
    if (options_.method == CurveMethod::bspline) return options_.degree;
    const AxisPoints& points = samples_.points();
    return options_.method == CurveMethod::linear && points.low() < points.high() ? 1 : 0;
  }

  [[nodiscard]] KnotRule knot_rule() const {
    if (options_.method == CurveMethod::nearest_up) return KnotRule::not_a_knot;
    if (options_.method == CurveMethod::nearest) return KnotRule::nearest;
    if (options_.method == CurveMethod::next) return KnotRule::next;
    if (degree() == 0) return KnotRule::previous;
    if (options_.periodic && degree() > 1) return KnotRule::periodic;
    return conditions_.size() > samples_.count() ? KnotRule::every_point : KnotRule::not_a_knot;
  }

  [[nodiscard]] Knots given_knots(const AnyView& knots) const {
    check_axis(executor_, "t", knots, 2 * degree() + 2);
    const AxisPoints given(executor_, knots, degree());
    given.require_rising("t", true);
    const AxisPoints& points = samples_.points();
    require(points.low() >= given.low() && points.high() <= given.high(), "x runs from ",
            points.low(), " to ", points.high(), ", which is out of bounds for knots from ",
            given.low(), " to ", given.high());
    return given.as_knots(degree());
  }

  [[nodiscard]] SharedCurve fit_bsplines(const std::optional<AnyView>& given) {
    const auto rule = given ? std::nullopt : std::optional(knot_rule());
    Knots knots = given ? given_knots(*given) : samples_.points().knots(degree(), knot_rule());
    const bool is_cyclic = rule == KnotRule::periodic;
    require(is_cyclic || knots.axis.count == conditions_.size(), "the spline has ",
            knots.axis.count, " coefficients and ", samples_.count(),
            " values, so the number of derivatives at its ", "ends must be ",
            knots.axis.count - samples_.count(), ", not ", conditions_.size() - samples_.count());
    auto curve = std::make_shared<FittedCurve>(executor_, CurveForm::bsplines, degree(), shape_,
                                               std::move(knots));
    if (shape_.empty()) return curve;
    const int first = is_cyclic ? degree() / 2 : 0;
    const LineElements sums =
        shape_.layout().elements(is_cyclic ? samples_.count() - 1 : conditions_.size());
    for_each(executor_, sums.count,
             ListSplineSums{samples_.values(), conditions_, checks(kSplineEndsTolerance),
                            curve->lines().from(first), sums},
             kGrain);
    if (degree() <= 1 && !given) return curve;
    const BandSolver solver =
        spline_solver(executor_, samples_.points(), curve->knots, rule, conditions_);
    require(!solver.is_singular(), "the collocation matrix is singular: no one spline with those ",
            "knots and end conditions goes through every set of values");
    solve(solver, curve->lines(), curve->knots.axis.count, first);
    return curve;
  }

  const Executor& executor_;
  const CurveOptions& options_;
  LineShape shape_;
  Samples samples_;
  ValueJudge judge_;
  std::deque<StagedNumbers> end_values_;
  SplineConditions conditions_;
};

SharedCurve fit_with(const Executor& executor, const AnyView& x, const AnyView& y,
                     const std::optional<AnyView>& knots, const CurveOptions& options) {
  const EntryScope scope("Curve");
  check_method(options, y, knots.has_value());
  const LineShape shape =
      check_samples(executor, x, y, options.axis, fewest_points(options, knots.has_value()));
  return CurveFitter(executor, x, y, shape, options).fit(knots);
}

}  // namespace

SharedCurve fit_curve(const Executor& executor, const AnyView& x, const AnyView& y,
                      const CurveOptions& options) {
  if (options.knots.empty()) return fit_with(executor, x, y, std::nullopt, options);
  return fit_with(executor, x, y, as_input(options.knots), options);
}

SharedCurve fit_curve(const Executor& executor, const AnyView& x, const AnyView& y,
                      const AnyView& knots, const CurveOptions& options) {
  return fit_with(executor, x, y, knots, options);
}

SharedCurve curve_from_slopes(const Executor& executor, const AnyView& x, const AnyView& y,
                              const AnyView& slopes, int axis) {
  const EntryScope scope("Curve::from_slopes");
  check_input(executor, "dydx", slopes);
  LineShape shape = check_samples(executor, x, y, axis, 2);
  require(slopes.shape == y.shape, "dydx has shape ", slopes.shape,
          ", but the shapes of y and dydx must be identical, and y has ", y.shape);
  shape.is_complex = shape.is_complex || is_complex(slopes.type);
  const AxisPoints points(executor, x);
  points.require_rising("x");
  auto curve =
      std::make_shared<FittedCurve>(executor, CurveForm::hermite, 3, shape, points.as_knots(0));
  if (shape.empty()) return curve;
  const LineElements elements = shape.layout().elements(points.count());
  for (const int row : {0, 1}) {
    const WideInput dense(executor, row == 0 ? y : slopes, shape.type());
    ValueJudge judge(executor);
    for_each(executor, elements.count,
             TakeRows{shape.layout().lines(dense.data(), points.count()),
                      curve->lines().from(row, 2), elements, nullptr, judge.checks(true)});
    judge.report(row == 0 ? "y" : "dydx", shape);
  }
  return curve;
}

}  // namespace batten::detail::interpolate
