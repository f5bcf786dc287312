#pragma once

#include <concepts>
#include <memory>

#include <batten/core/array.hpp>
#include <batten/ndimage/detail/api.hpp>

namespace batten {

/// The spline through an array of T: prefiltered once, to be sampled many times. It owns its
/// coefficients, which its copies share. Its calls are thread-safe.
template <detail::Element T>
class Spline {
 public:
  template <ArrayLike Input>
    requires std::same_as<ElementOf<Input>, T>
  Spline(const Executor& executor, const Input& input, const SampleOptions& options = {})
      : executor_(executor),
        shape_(batten::view(input).shape()),
        axes_(options.axes),
        state_(detail::make_spline(executor, detail::as_input(input), options)) {}

  /// The input's shape.
  [[nodiscard]] const Shape& shape() const { return shape_; }

  /// Gives the same bits as map_coordinates with the constructor's arguments.
  template <ArrayLike Coordinates, ArrayLike Output>
  void sample(const Coordinates& coordinates, Output&& output) const {
    detail::sample(*state_, detail::as_input(coordinates), detail::as_output(output));
  }

  template <class Result = T, ArrayLike Coordinates>
  [[nodiscard]] Array<Result> sample(const Coordinates& coordinates) const {
    Array<Result> output(executor_,
                         detail::mapped_shape(shape_, axes_, batten::view(coordinates).shape()));
    sample(coordinates, output);
    return output;
  }

 private:
  Executor executor_;
  Shape shape_;
  Axes axes_;
  std::shared_ptr<const detail::SplineState> state_;
};

template <ArrayLike Input>
Spline(const Executor&, const Input&, const SampleOptions& = {}) -> Spline<ElementOf<Input>>;

}  // namespace batten
