#pragma once

#include <concepts>
#include <memory>
#include <utility>

#include <batten/core/array.hpp>
#include <batten/core/detail/point_arrays.hpp>
#include <batten/ndimage/detail/api.hpp>
#include <batten/ndimage/spline_view.hpp>

namespace batten {

/// The spline through an array of T: prefiltered once, to be sampled many times. It owns its
/// coefficients, which its copies share. Its calls are thread-safe.
template <detail::Element T>
class Spline {
 public:
  /// Copies the input, and from order 2 up prefilters it.
  template <ArrayLike Input>
    requires std::same_as<ElementOf<Input>, T>
  Spline(const Executor& executor, const Input& input, const SampleOptions& options = {})
      : executor_(executor),
        shape_(batten::view(input).shape()),
        state_(detail::ndimage::make_spline(executor, detail::as_input(input), options)) {}

  /// The input's shape.
  [[nodiscard]] const Shape& shape() const { return shape_; }

  /// The values at `coordinates`, with the same bits as map_coordinates gives for the constructor's
  /// arguments.
  template <PointsLike Coordinates = CoordinateArrays, ArrayLike Output>
  void sample(const Coordinates& coordinates, Output&& output) const {
    detail::ndimage::sample(executor_, *state_,
                            detail::as_input(detail::as_columns(executor_, coordinates)),
                            detail::as_output(output));
  }

  template <class Result = T, PointsLike Coordinates = CoordinateArrays>
  [[nodiscard]] Array<Result> sample(const Coordinates& coordinates) const {
    const auto& table = detail::as_columns(executor_, coordinates);
    Array<Result> output(executor_,
                         detail::ndimage::sample_shape(*state_, batten::view(table).shape()));
    sample(table, output);
    return output;
  }

  /// The derivative along each interpolated axis, in index units. The output's shape is that of
  /// sample()'s, after an axis for those. Outside the input under `constant`, they are 0.
  template <PointsLike Coordinates = CoordinateArrays, ArrayLike Output>
  void gradient(const Coordinates& coordinates, Output&& output) const {
    detail::ndimage::gradient(executor_, *state_,
                              detail::as_input(detail::as_columns(executor_, coordinates)),
                              detail::as_output(output));
  }

  template <class Result = detail::Widened<T>, PointsLike Coordinates = CoordinateArrays>
  [[nodiscard]] Array<Result> gradient(const Coordinates& coordinates) const {
    const auto& table = detail::as_columns(executor_, coordinates);
    Array<Result> output(executor_,
                         detail::ndimage::gradient_shape(*state_, batten::view(table).shape()));
    gradient(table, output);
    return output;
  }

  /// sample() and gradient() in one pass, which is fastest if both outputs have one type and are
  /// dense. The values are sample()'s to within rounding.
  template <PointsLike Coordinates = CoordinateArrays, ArrayLike Values, ArrayLike Gradient>
  void sample_with_gradient(const Coordinates& coordinates, Values&& values,
                            Gradient&& gradient) const {
    detail::ndimage::sample_with_gradient(
        executor_, *state_, detail::as_input(detail::as_columns(executor_, coordinates)),
        detail::as_output(values), detail::as_output(gradient));
  }

  /// Returns the values and the gradient.
  template <class Result = detail::Widened<T>, PointsLike Coordinates = CoordinateArrays>
  [[nodiscard]] std::pair<Array<Result>, Array<Result>> sample_with_gradient(
      const Coordinates& coordinates) const {
    const auto& table = detail::as_columns(executor_, coordinates);
    const Shape points = batten::view(table).shape();
    std::pair outputs(Array<Result>(executor_, detail::ndimage::sample_shape(*state_, points)),
                      Array<Result>(executor_, detail::ndimage::gradient_shape(*state_, points)));
    sample_with_gradient(table, outputs.first, outputs.second);
    return outputs;
  }

  /// A view for your own kernel or loop. Rank and Order must be the spline's, which has no batch
  /// axes. From order 2 up, Real must be float if allow_float32 took effect, and else double. On a
  /// GPU, use it in the order of the executor's stream.
  template <int Rank, int Order, std::floating_point Real = double>
    requires(!detail::kIsComplex<T>)
  [[nodiscard]] auto view() const {
    using Stored = std::conditional_t<(Order < 2), T, Real>;
    return SplineView<Rank, Order, Real, Stored>(
        detail::ndimage::spline_samples(*state_, Rank, Order, detail::element_type_of<Stored>()));
  }

 private:
  Executor executor_;
  Shape shape_;
  std::shared_ptr<const detail::ndimage::SplineState> state_;
};

template <ArrayLike Input>
Spline(const Executor&, const Input&, const SampleOptions& = {}) -> Spline<ElementOf<Input>>;

}  // namespace batten
