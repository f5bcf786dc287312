// The points or knots along an axis, and the B-splines that interpolate at them.
#pragma once

#include <algorithm>
#include <optional>
#include <string_view>

#include <batten/core/detail/buffer.hpp>
#include <batten/interpolate/detail/fit_steps.hpp>

#include "src/core/staging.hpp"
#include "src/interpolate/band_solver.hpp"

namespace batten::detail::interpolate {

/// Knots in an executor's memory, with the axis that searches them.
struct Knots {
  Buffer<double> buffer;
  KnotAxis axis{};

  Knots() = default;

  /// `low` and `high` are the knots number `degree` from each end.
  Knots(Buffer<double> knots, int degree, double low, double high);

  [[nodiscard]] int degree() const { return static_cast<int>(buffer.size()) - axis.count - 1; }
};

[[nodiscard]] AnyView view_of(const Buffer<double>& buffer, MemorySpace space);

/// Throws InvalidArgument unless the array is real, has rank 1, and has from `fewest` to 2^30
/// elements.
void check_axis(const Executor& executor, std::string_view name, const AnyView& axis, int fewest);

/// Points that have been surveyed in the memory of `home`. With the host as the home, nothing here
/// waits for a GPU.
class AxisPoints {
 public:
  /// Waits for `home`. `margin` is as in SurveyAxis.
  AxisPoints(Executor home, const AnyView& axis, int margin = 0);

  [[nodiscard]] const Executor& home() const { return home_; }
  [[nodiscard]] const AxisSurvey& survey() const { return survey_; }
  [[nodiscard]] int count() const { return count_; }
  [[nodiscard]] const double* data() const { return points_.data<double>(); }
  [[nodiscard]] bool descends() const { return survey_.front > survey_.back; }
  [[nodiscard]] double low() const { return std::min(survey_.front, survey_.back); }
  [[nodiscard]] double high() const { return std::max(survey_.front, survey_.back); }
  [[nodiscard]] bool is_finite() const;

  /// Throws InvalidArgument unless they are finite and rise.
  void require_rising(std::string_view name, bool may_repeat = false) const;

  /// From the least.
  [[nodiscard]] Strided<const double> rising() const;

  /// In the memory of the home.
  [[nodiscard]] Knots knots(int degree, KnotRule rule) const;

  /// The points themselves as knots, for a degree that is the survey's margin.
  [[nodiscard]] Knots as_knots(int degree) const;

 private:
  Executor home_;
  DenseInput points_;
  int count_;
  AxisSurvey survey_;
};

/// Knots that lie in the memory of `home`, in that of `executor`.
[[nodiscard]] Knots moved_to(const Executor& executor, const Executor& home, Knots knots);

/// The solver that turns the sums of some conditions into coefficients. The knots lie with the
/// points. `rule` is empty if they are the caller's own.
[[nodiscard]] BandSolver spline_solver(const Executor& executor, const AxisPoints& points,
                                       const Knots& knots, std::optional<KnotRule> rule,
                                       const SplineConditions& conditions);

/// Turns the values along the lines of a dense array into the coefficients of not-a-knot splines,
/// and returns their knots in the executor's memory.
[[nodiscard]] Knots fit_in_place(const Executor& executor, const AxisPoints& points, int degree,
                                 const AnyView& values, int axis);

/// That of the lines of a dense array of float64 or complex128, which is not empty.
[[nodiscard]] LineLayout layout_along(const AnyView& values, int axis);

}  // namespace batten::detail::interpolate
