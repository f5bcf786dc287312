// Type 3 spreads the points onto a grid that is fine enough for the highest target. The grid's
// cells are then the modes of a type 2 at the targets, where the blur is undone.
#include <algorithm>
#include <cmath>
#include <memory>
#include <numbers>

#include <batten/core/detail/message.hpp>
#include <batten/nufft/detail/type3_steps.hpp>

#include "src/core/algorithms.hpp"
#include "src/nufft/design.hpp"
#include "src/nufft/mode_engine.hpp"
#include "src/nufft/prolate.hpp"

namespace batten::detail::nufft {
namespace {

struct Extent {
  double centre;
  double radius;
};

Extent extent_of(const Executor& executor, const StagedPoints& points, int slot) {
  if (points.count() == 0) return {0, 0};
  const auto shared = Buffer<SharedRange>::holding(executor, {.first_bad = points.count()});
  for_each(executor, ceil_div(Index{points.count()}, kRangeRun),
           FindRange{points.coordinates().at(slot), points.count(), shared.data()}, 256);
  const SharedRange range = fetch(executor, shared.data());
  points.require_finite(range.first_bad);
  const double centre = range.low() / 2 + range.high() / 2;
  return {centre, std::max(range.high() - centre, centre - range.low())};
}

struct Axis {
  Extent points;
  Extent targets;

  /// The kernel is least accurate at the edge of its band, where a lattice has many targets.
  static constexpr double kMargin = 1.25;

  /// The size of a cell. Narrow targets would allow one so large that the points all share it. If
  /// the points have no extent, it is so small that every target has the same error, which then
  /// shrinks with a sum that cancels.
  [[nodiscard]] double spacing(double oversampling) const {
    const double radius = std::max(targets.radius, 1 / std::clamp(points.radius, 1e-290, 1e290));
    return std::numbers::pi / (oversampling * kMargin) / radius;
  }

  [[nodiscard]] double greatest_phase() const {
    return (std::abs(points.centre) + points.radius) * (std::abs(targets.centre) + targets.radius);
  }
};

/// The tolerance for each of the two stages. Their errors add in squares, with a little more for
/// points at the ends of their range, which are the second's highest modes. Points that span only a
/// few cells have nearly the same errors, and those add in full.
double share_of(double eps, const PerAxis<double>& spans) {
  constexpr double kFewCells = 4;
  return eps / (std::ranges::min(spans) < kFewCells ? 3 : 1.5);
}

/// How the two sets of points lie on the grid.
template <class Real>
struct Type3Layout {
  Type3Layout(const Executor& executor, const StagedPoints& points, const StagedPoints& targets,
              double eps) {
    PerAxis<double> spans;
    for (int slot = 0; slot < kSlots; ++slot) {
      if (!uses_slot(points.rank(), slot)) continue;
      const Axis& axis =
          axes.at(slot) = {extent_of(executor, points, slot), extent_of(executor, targets, slot)};
      require(std::isfinite(kSlots * axis.greatest_phase()),
              "the product of a point and a target overflows");
      spans.push_back(2 * (axis.points.radius / axis.spacing(1)));
    }
    stage_eps = share_of(eps, spans);
    const Design design = design_for_spans<Real>(executor, spans, points.count(), stage_eps);
    grid = design.layout;
    oversampling = design.oversampling;
    kernel = make_kernel<Real>(grid.width, grid.width, oversampling);
    for (int slot = 0; slot < kSlots; ++slot) {
      if (!uses_slot(grid.rank, slot)) continue;
      const Axis& axis = axes.at(slot);
      const long double spacing = axis.spacing(oversampling);
      modes.push_back(grid.cells.at(slot));
      point_folds.at(slot) = axis_fold(axis.points.centre, 1 / (spacing * grid.cells.at(slot)));
      target_folds.at(slot) =
          axis_fold(axis.targets.centre, spacing / (2 * std::numbers::pi_v<long double>));
    }
  }

  PerSlot<Axis> axes{};
  double stage_eps = 0;
  GridLayout grid{};
  double oversampling = 0;
  Kernel<Real> kernel{};
  Shape modes;
  PerSlot<AxisFold> point_folds{};
  PerSlot<AxisFold> target_folds{};
};

template <class Real>
class Type3Engine final : public Nufft::Engine {
 public:
  Type3Engine(const Executor& executor, const StagedPoints& points, const StagedPoints& targets,
              const Type3Layout<Real>& layout, int sign)
      : inner_(executor, layout.modes, targets, layout.target_folds,
               {layout.stage_eps, -sign, ModeOrder::fft, 1}),
        cells_(executor, layout.grid.cell_count()),
        gridder_(executor, layout.grid, layout.kernel.table, points, layout.point_folds, 1),
        at_points_(executor, points.count()),
        at_targets_(executor, targets.count()),
        scaled_(executor, std::max(points.count(), targets.count())) {
    TabulateFactors<Real> first{
        points.rank(), points.coordinates(), {}, layout.kernel.spectrum, at_points_.data()};
    TabulateFactors<Real> last{
        points.rank(), targets.coordinates(), {}, layout.kernel.spectrum, at_targets_.data()};
    for (int slot = 0; slot < kSlots; ++slot) {
      const Axis& axis = layout.axes.at(slot);
      first.axes.at(slot) = {axis.points.centre, sign * axis.targets.centre, 0, 0};
      last.axes.at(slot) = {0, sign * axis.points.centre, axis.targets.centre,
                            axis.spacing(layout.oversampling)};
    }
    for_each(executor, points.count(), first);
    for_each(executor, targets.count(), last);
  }

  void run(const Executor& executor, Direction direction, Index vectors, const void* input,
           void* output) override {
    const bool is_forward = direction == Direction::forward;
    const Index inputs = (is_forward ? at_points_ : at_targets_).size();
    const Index outputs = (is_forward ? at_targets_ : at_points_).size();
    for (Index i = 0; i < vectors; ++i) {
      transform(executor, direction, static_cast<const Complex<Real>*>(input) + i * inputs,
                static_cast<Complex<Real>*>(output) + i * outputs);
    }
  }

 private:
  void transform(const Executor& executor, Direction direction, const Complex<Real>* from,
                 Complex<Real>* to) const {
    const auto scale = [&](const Buffer<Complex<Real>>& factors, const Complex<Real>* values,
                           Complex<Real>* products) {
      for_each(
          executor, factors.size(),
          ApplyFactors<Real>{factors.data(), direction == Direction::adjoint, values, products});
    };
    if (direction == Direction::forward) {
      scale(at_points_, from, scaled_.data());
      gridder_.spread(executor, {scaled_.data(), at_points_.size(), 1}, cells_.data());
      inner_.type2(executor, {cells_.data(), cells_.size(), 1}, to);
      scale(at_targets_, to, to);
    } else {
      scale(at_targets_, from, scaled_.data());
      inner_.type1(executor, scaled_.data(), nullptr, {cells_.data(), cells_.size(), 1});
      gridder_.interpolate(executor, 1, cells_.data(), to);
      scale(at_points_, to, to);
    }
  }

  ModeEngine<Real> inner_;
  Buffer<Complex<Real>> cells_;
  Gridder<Real> gridder_;
  Buffer<Complex<Real>> at_points_;
  Buffer<Complex<Real>> at_targets_;
  Buffer<Complex<Real>> scaled_;
};

}  // namespace

template <class Real>
std::unique_ptr<Nufft::Engine> make_type3_engine(const Executor& executor,
                                                 const StagedPoints& points,
                                                 const StagedPoints& targets,
                                                 const NufftOptions& options) {
  try {
    const Type3Layout<Real> layout(executor, points, targets, options.eps);
    return std::make_unique<Type3Engine<Real>>(executor, points, targets, layout,
                                               options.sign.value_or(1));
  } catch (const OutOfMemory& error) {
    throw OutOfMemory(message(error.what(),
                              ": a type-3 grid grows along each axis as the extent of the points "
                              "times that of the targets"));
  }
}

template decltype(make_type3_engine<float>) make_type3_engine<float>;
template decltype(make_type3_engine<double>) make_type3_engine<double>;

}  // namespace batten::detail::nufft
