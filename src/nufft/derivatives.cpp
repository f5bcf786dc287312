// Derivatives in a transform's coordinates. The derivative of exp(i s t.x) by x[a] is i s t[a]
// times itself, so each axis takes one more transform, of data that the other side's coordinate
// weights.
#include <array>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include <batten/core/detail/message.hpp>
#include <batten/nufft/detail/derivative_steps.hpp>

#include "src/core/algorithms.hpp"
#include "src/core/entry_scope.hpp"
#include "src/core/staging.hpp"
#include "src/nufft/arguments.hpp"
#include "src/nufft/engine.hpp"

namespace batten::detail::nufft {
namespace {

Side other(Side side) { return side == Side::points ? Side::targets : Side::points; }
Side source_side(Direction direction) {
  return direction == Direction::forward ? Side::points : Side::targets;
}

}  // namespace

/// For a batch of dense vectors in the executor's memory.
template <class Real>
class Nufft::Derivatives {
  using Value = Complex<Real>;

 public:
  /// It allocates all that it needs.
  Derivatives(const Executor& executor, Nufft& nufft, const Shape& at_points)
      : executor_(executor),
        nufft_(nufft),
        vectors_(element_count(std::span(at_points.begin(), at_points.end() - 1))),
        scratch_{Buffer<Value>(executor, vectors_ * length(Side::points)),
                 Buffer<Value>(executor, vectors_ * length(Side::targets))} {}

  /// `own` is the data on that side.
  void gradient(Side side, const Value* own, const Value* others, Real* output) const {
    for (int axis = 0; axis < rank(); ++axis) {
      transform_weighted(other(side), others, coordinate(other(side), axis));
      for_each(executor_, length(side),
               SumTurnedProducts<Real>{own, scratch(side), length(side), vectors_, sign_from(side),
                                       output + axis * length(side)});
    }
  }

  void tangent(Side source, const Value* input, Side moved, const double* moves, bool adds,
               Value* output) const {
    const Value factor{0, static_cast<Real>(sign_from(source))};
    for (int axis = 0; axis < rank(); ++axis) {
      const auto weights = [&](Side side) {
        return side == moved ? ElementCoordinate{moves + axis * length(side), {}, {}, false}
                             : coordinate(side, axis);
      };
      const Side to = other(source);
      transform_weighted(source, input, weights(source));
      weigh(to, scratch(to), weights(to), factor, adds || axis > 0, output);
    }
  }

 private:
  [[nodiscard]] int rank() const {
    return static_cast<int>(nufft_.coordinates_shape(Side::points)[0]);
  }

  [[nodiscard]] Index length(Side side) const {
    return element_count(side == Side::points ? nufft_.points_ : nufft_.results_);
  }

  [[nodiscard]] Value* scratch(Side side) const { return scratch_[static_cast<int>(side)].data(); }

  /// That of the exponent of a transform that starts on that side.
  [[nodiscard]] int sign_from(Side side) const {
    return nufft_.options_.sign.value_or(1) * (side == Side::points ? 1 : -1);
  }

  /// Types 1 and 2 have only their targets'.
  [[nodiscard]] ElementCoordinate coordinate(Side side, int axis) const {
    if (!nufft_.modes_) {
      const std::byte* const rows = nufft_.coordinates_[static_cast<int>(side)].data();
      return {reinterpret_cast<const double*>(rows) + axis * length(side), {}, {}, false};
    }
    return {nullptr, Divisor(row_major_strides(nufft_.results_)[axis]),
            Divisor(nufft_.results_[axis]), nufft_.options_.mode_order == ModeOrder::fft};
  }

  void weigh(Side side, const Value* input, const ElementCoordinate& weights, Value factor,
             bool adds, Value* output) const {
    if (length(side) == 0) return;
    for_each(executor_, vectors_ * length(side),
             WeighVectors<Real>{input, Divisor(length(side)), weights, factor, adds, output});
  }

  /// Into the other side's scratch.
  void transform_weighted(Side source, const Value* input, const ElementCoordinate& weights) const {
    if (vectors_ * length(other(source)) == 0) return;
    weigh(source, input, weights, {1, 0}, false, scratch(source));
    nufft_.engine_->run(executor_, source == Side::points ? Direction::forward : Direction::adjoint,
                        vectors_, scratch(source), scratch(other(source)));
  }

  const Executor& executor_;
  Nufft& nufft_;
  Index vectors_;
  std::array<Buffer<Value>, 2> scratch_;
};

Shape Nufft::coordinates_shape(Side side) const {
  require(!gridding_, "spreading and interpolation alone have no derivatives in their points");
  require(engine_ != nullptr, "the plan has no points: set them before running it");
  if (!modes_) return coordinates_[static_cast<int>(side)].view().shape;
  require(side == Side::points, "only type 3 has targets");
  return {modes_->size(), points_[0]};
}

void Nufft::gradient(const Executor& executor, Side side, const AnyView& at_points,
                     const AnyView& at_targets, const AnyView& output) {
  const EntryScope scope("NUFFT: gradient");
  check_data(executor, at_points);
  check_data(executor, at_targets);
  const Shape transformed = output_shape(Direction::forward, at_points.shape);
  require(at_targets.shape == transformed, "the strengths have shape ", at_points.shape,
          ", so the other data must have shape ", transformed, ", not ", at_targets.shape);
  check_output(executor, output, coordinates_shape(side), ElementType::float64);
  const DenseInput own(executor, side == Side::points ? at_points : at_targets, type_);
  const DenseInput others(executor, side == Side::points ? at_targets : at_points, type_);
  const auto differentiate = [&]<class Real>(Real) {
    const DenseOutput target(executor, output, element_type_of<Real>(),
                             {own.view(), others.view()});
    Derivatives<Real>(executor, *this, at_points.shape)
        .gradient(side, own.data<Complex<Real>>(), others.data<Complex<Real>>(),
                  target.data<Real>());
    target.finish(executor);
  };
  type_ == ElementType::complex64 ? differentiate(float{}) : differentiate(double{});
}

void Nufft::tangent(const Executor& executor, Direction direction, const AnyView& input,
                    const std::array<std::optional<AnyView>, 2>& moves, const AnyView& output) {
  const EntryScope scope("NUFFT: tangent");
  check_data(executor, input);
  check_output(executor, output, output_shape(direction, input.shape), input.type);
  require(moves[0] || moves[1], "neither the points nor the targets have a tangent");
  std::vector<std::pair<Side, DenseInput>> moved;
  for (const Side side : {Side::points, Side::targets}) {
    const std::optional<AnyView>& own = moves.at(static_cast<int>(side));
    if (!own) continue;
    check_input(executor, "the tangent", *own);
    require(own->shape == coordinates_shape(side) && !is_complex(own->type), "the tangent is ",
            name_of(own->type), " of shape ", own->shape, ", but must be real and of shape ",
            coordinates_shape(side));
    moved.emplace_back(side, DenseInput(executor, *own, ElementType::float64));
  }
  const DenseInput source(executor, input, type_);
  const DenseOutput target(executor, output, type_);
  const auto differentiate = [&]<class Real>(Real) {
    const Derivatives<Real> derivatives(
        executor, *this, direction == Direction::forward ? input.shape : output.shape);
    for (const auto& [side, dense] : moved) {
      derivatives.tangent(source_side(direction), source.data<Complex<Real>>(), side,
                          dense.template data<double>(), side != moved.front().first,
                          target.data<Complex<Real>>());
    }
  };
  type_ == ElementType::complex64 ? differentiate(float{}) : differentiate(double{});
  target.finish(executor);
}

}  // namespace batten::detail::nufft
