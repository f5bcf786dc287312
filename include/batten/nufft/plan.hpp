#pragma once

#include <complex>
#include <concepts>
#include <optional>
#include <utility>

#include <batten/core/coordinate_arrays.hpp>
#include <batten/nufft/detail/api.hpp>

namespace batten {
namespace detail::nufft {

template <class Real>
concept NufftReal = std::same_as<Real, float> || std::same_as<Real, double>;

/// What the plans share.
template <NufftReal Real>
class PlanBase {
 public:
  /// The tolerance in force, after clamping.
  [[nodiscard]] double eps() const { return nufft_.eps(); }

 protected:
  using Result = Array<std::complex<Real>>;

  PlanBase(Executor executor, const std::optional<Shape>& modes, const NufftOptions& options)
      : executor_(std::move(executor)),
        nufft_(element_type_of<std::complex<Real>>(), modes, options) {}

  PlanBase(Executor executor, const Shape& grid, const GriddingOptions& options)
      : executor_(std::move(executor)),
        nufft_(element_type_of<std::complex<Real>>(), grid, options) {}

  void set(CoordinateViews points, CoordinateViews targets = {}) {
    nufft_.set_points(executor_, points, targets);
  }

  void run(Direction direction, const AnyView& input, const AnyView& output) {
    nufft_.run(executor_, direction, input, output);
  }

  [[nodiscard]] Result run(Direction direction, const AnyView& input) {
    Result output(executor_, nufft_.output_shape(direction, input.shape));
    run(direction, input, as_output(output));
    return output;
  }

  void gradient(Side side, const AnyView& at_points, const AnyView& at_targets,
                const AnyView& output) {
    nufft_.gradient(executor_, side, at_points, at_targets, output);
  }

  [[nodiscard]] Array<Real> gradient(Side side, const AnyView& at_points,
                                     const AnyView& at_targets) {
    Array<Real> output(executor_, nufft_.coordinates_shape(side));
    gradient(side, at_points, at_targets, as_output(output));
    return output;
  }

 private:
  Executor executor_;
  Nufft nufft_;
};

/// What the plans between points and a grid share.
template <NufftReal Real>
class GridPlanBase : public PlanBase<Real> {
 public:
  /// Takes one array for each axis or a list of points, copies what it needs, and waits. If it
  /// throws, the earlier points stay.
  template <ArrayLike... Axis>
  void set_points(const Axis&... axes) {
    set_points(CoordinateArrays(axes...));
  }

  void set_points(const CoordinateArrays& points) { this->set(views_of(points)); }

 protected:
  template <class Options>
  GridPlanBase(const Executor& executor, const Shape& grid, const Options& options)
      : PlanBase<Real>(executor, grid, options) {}
};

}  // namespace detail::nufft

/// Types 1 and 2 on one set of points, which are each other's adjoint. It computes in Real.
///
/// Given dense device arrays of std::complex<Real> that do not overlap, a transform allocates
/// nothing and does not wait, so a CUDA graph can capture it. A plan holds its own scratch, and so
/// serves one thread at a time. It can be moved but not copied.
template <detail::nufft::NufftReal Real>
class NufftPlan : public detail::nufft::GridPlanBase<Real> {
 public:
  /// `modes` has 1 to 3 extents. Call set_points before any transform.
  NufftPlan(const Executor& executor, const Shape& modes, const NufftOptions& options = {})
      : detail::nufft::GridPlanBase<Real>(executor, modes, options), modes_(modes) {}

  /// The number of modes along each axis.
  [[nodiscard]] const Shape& modes() const { return modes_; }

  /// From the points to the modes: modes[k] = the sum over j of strengths[j] exp(+i k.x[j]).
  template <ArrayLike Strengths, ArrayLike Modes>
  void type1(const Strengths& strengths, Modes&& modes) {
    this->run(detail::nufft::Direction::forward, detail::as_input(strengths),
              detail::as_output(modes));
  }

  template <ArrayLike Strengths>
  [[nodiscard]] Array<std::complex<Real>> type1(const Strengths& strengths) {
    return this->run(detail::nufft::Direction::forward, detail::as_input(strengths));
  }

  /// From the modes to the points: values[j] = the sum over k of modes[k] exp(-i k.x[j]).
  template <ArrayLike Modes, ArrayLike Values>
  void type2(const Modes& modes, Values&& values) {
    this->run(detail::nufft::Direction::adjoint, detail::as_input(modes),
              detail::as_output(values));
  }

  template <ArrayLike Modes>
  [[nodiscard]] Array<std::complex<Real>> type2(const Modes& modes) {
    return this->run(detail::nufft::Direction::adjoint, detail::as_input(modes));
  }

  /// The gradient in the points, of the shape (rank, points), of Re(sum(conj(modes)
  /// type1(strengths))). That is also Re(sum(conj(strengths) type2(modes))), so a loss's gradient
  /// in either type's result goes in that result's place. It sums over a batch, allocates, and
  /// takes a transform an axis.
  template <ArrayLike Strengths, ArrayLike Modes, ArrayLike Gradient>
  void point_gradient(const Strengths& strengths, const Modes& modes, Gradient&& output) {
    this->gradient(detail::nufft::Side::points, detail::as_input(strengths),
                   detail::as_input(modes), detail::as_output(output));
  }

  template <ArrayLike Strengths, ArrayLike Modes>
  [[nodiscard]] Array<Real> point_gradient(const Strengths& strengths, const Modes& modes) {
    return this->gradient(detail::nufft::Side::points, detail::as_input(strengths),
                          detail::as_input(modes));
  }

 private:
  Shape modes_;
};

/// Type 3 and its adjoint, and otherwise as NufftPlan. Its grid grows along each axis as the extent
/// of the points times that of the targets.
template <detail::nufft::NufftReal Real>
class NufftType3Plan : public detail::nufft::PlanBase<Real> {
 public:
  explicit NufftType3Plan(const Executor& executor, const NufftOptions& options = {})
      : detail::nufft::PlanBase<Real>(executor, std::nullopt, options) {}

  /// Copies what it needs of the points and the targets, and waits. Throws OutOfMemory if the grid
  /// does not fit.
  void set_points(const CoordinateArrays& points, const CoordinateArrays& targets) {
    this->set(detail::views_of(points), detail::views_of(targets));
  }

  /// From the points to the targets: values[l] = the sum over j of strengths[j] exp(+i t[l].x[j]).
  template <ArrayLike Strengths, ArrayLike Values>
  void type3(const Strengths& strengths, Values&& values) {
    this->run(detail::nufft::Direction::forward, detail::as_input(strengths),
              detail::as_output(values));
  }

  template <ArrayLike Strengths>
  [[nodiscard]] Array<std::complex<Real>> type3(const Strengths& strengths) {
    return this->run(detail::nufft::Direction::forward, detail::as_input(strengths));
  }

  /// The adjoint of type3: from the targets to the points, with the opposite sign.
  template <ArrayLike Values, ArrayLike Strengths>
  void adjoint(const Values& values, Strengths&& strengths) {
    this->run(detail::nufft::Direction::adjoint, detail::as_input(values),
              detail::as_output(strengths));
  }

  template <ArrayLike Values>
  [[nodiscard]] Array<std::complex<Real>> adjoint(const Values& values) {
    return this->run(detail::nufft::Direction::adjoint, detail::as_input(values));
  }

  /// The gradient in the points of Re(sum(conj(values) type3(strengths))), as in NufftPlan.
  template <ArrayLike Strengths, ArrayLike Values, ArrayLike Gradient>
  void point_gradient(const Strengths& strengths, const Values& values, Gradient&& output) {
    this->gradient(detail::nufft::Side::points, detail::as_input(strengths),
                   detail::as_input(values), detail::as_output(output));
  }

  template <ArrayLike Strengths, ArrayLike Values>
  [[nodiscard]] Array<Real> point_gradient(const Strengths& strengths, const Values& values) {
    return this->gradient(detail::nufft::Side::points, detail::as_input(strengths),
                          detail::as_input(values));
  }

  /// The gradient of the same sum in the targets.
  template <ArrayLike Strengths, ArrayLike Values, ArrayLike Gradient>
  void target_gradient(const Strengths& strengths, const Values& values, Gradient&& output) {
    this->gradient(detail::nufft::Side::targets, detail::as_input(strengths),
                   detail::as_input(values), detail::as_output(output));
  }

  template <ArrayLike Strengths, ArrayLike Values>
  [[nodiscard]] Array<Real> target_gradient(const Strengths& strengths, const Values& values) {
    return this->gradient(detail::nufft::Side::targets, detail::as_input(strengths),
                          detail::as_input(values));
  }
};

}  // namespace batten
