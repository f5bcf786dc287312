// scikit-image's resizes, and the argmax of resized logits.
//
// Each function scales to the output's shape, or allocates for `extents`, which has one entry for
// each of options.axes. The allocating forms return float for float, and else double, unless T says
// otherwise. The adjoints are as adjoint.hpp describes, and neither clip nor change the range.
#pragma once

#include <cstdint>
#include <type_traits>

#include <batten/core/array.hpp>
#include <batten/ndimage/adjoint.hpp>
#include <batten/ndimage/detail/api.hpp>

namespace batten {
namespace detail::ndimage {

template <class T, class Input>
using RescaledArray = ResultArray<T, std::conditional_t<std::is_same_v<ElementOf<Input>, float>,
                                                        float, Widened<ElementOf<Input>>>>;

}  // namespace detail::ndimage

/// Smooths each axis that shrinks, samples a spline with the outer edges aligned, and clips. The
/// first two make one table of taps for each axis, so a reduction reads its input about once.
template <ArrayLike Input, detail::ShapedOutput Output>
void rescale_to(const Executor& executor, const Input& input, Output&& output,
                const RescaleOptions& options = {}) {
  detail::ndimage::rescale_to(executor, detail::as_input(input), detail::as_output(output),
                              options);
}

template <class T = void, ArrayLike Input>
[[nodiscard]] auto rescale_to(const Executor& executor, const Input& input, const Shape& extents,
                              const RescaleOptions& options = {}) {
  detail::ndimage::RescaledArray<T, Input> output(
      executor, detail::ndimage::resized_shape(batten::view(input).shape(), options.axes, extents));
  batten::rescale_to(executor, input, output, options);
  return output;
}

/// The adjoint of rescale_to: from `values` in its output's shape to its input's.
template <ArrayLike Values, detail::ShapedOutput Output>
void rescale_to_adjoint(const Executor& executor, const Values& values, Output&& output,
                        const RescaleOptions& options = {}) {
  detail::ndimage::rescale_to(executor, detail::as_output(output), detail::as_input(values),
                              options, {detail::ndimage::Task::Kind::adjoint});
}

template <class T = void, ArrayLike Values>
[[nodiscard]] auto rescale_to_adjoint(const Executor& executor, const Values& values,
                                      const Shape& input_shape,
                                      const RescaleOptions& options = {}) {
  detail::ndimage::AdjointArray<T, Values> output(executor, input_shape);
  batten::rescale_to_adjoint(executor, values, output, options);
  return output;
}

/// Each output is the mean of the input over its cell.
template <ArrayLike Input, detail::ShapedOutput Output>
void local_mean_to(const Executor& executor, const Input& input, Output&& output,
                   const LocalMeanOptions& options = {}) {
  detail::ndimage::local_mean_to(executor, detail::as_input(input), detail::as_output(output),
                                 options);
}

template <class T = void, ArrayLike Input>
[[nodiscard]] auto local_mean_to(const Executor& executor, const Input& input, const Shape& extents,
                                 const LocalMeanOptions& options = {}) {
  detail::ndimage::RescaledArray<T, Input> output(
      executor, detail::ndimage::resized_shape(batten::view(input).shape(), options.axes, extents));
  batten::local_mean_to(executor, input, output, options);
  return output;
}

/// The adjoint of local_mean_to: from `values` in its output's shape to its input's.
template <ArrayLike Values, detail::ShapedOutput Output>
void local_mean_to_adjoint(const Executor& executor, const Values& values, Output&& output,
                           const LocalMeanOptions& options = {}) {
  detail::ndimage::local_mean_to(executor, detail::as_output(output), detail::as_input(values),
                                 options, {detail::ndimage::Task::Kind::adjoint});
}

template <class T = void, ArrayLike Values>
[[nodiscard]] auto local_mean_to_adjoint(const Executor& executor, const Values& values,
                                         const Shape& input_shape,
                                         const LocalMeanOptions& options = {}) {
  detail::ndimage::AdjointArray<T, Values> output(executor, input_shape);
  batten::local_mean_to_adjoint(executor, values, output, options);
  return output;
}

/// The mean of each block. `block` has one extent, or one an axis. Blocks at the far ends are
/// filled up with cval, so an axis of n samples gives n / block outputs, rounded up.
template <ArrayLike Input, ArrayLike Output>
void block_mean(const Executor& executor, const Input& input, const Shape& block, Output&& output,
                const BlockMeanOptions& options = {}) {
  detail::ndimage::block_mean(executor, detail::as_input(input), block, detail::as_output(output),
                              options);
}

template <class T = void, ArrayLike Input>
[[nodiscard]] auto block_mean(const Executor& executor, const Input& input, const Shape& block,
                              const BlockMeanOptions& options = {}) {
  detail::ndimage::RescaledArray<T, Input> output(
      executor, detail::ndimage::block_counts(batten::view(input).shape(), block, options.axes));
  batten::block_mean(executor, input, block, output, options);
  return output;
}

/// The adjoint of block_mean: from `values` in its output's shape to its input's.
template <ArrayLike Values, detail::ShapedOutput Output>
void block_mean_adjoint(const Executor& executor, const Values& values, const Shape& block,
                        Output&& output, const BlockMeanOptions& options = {}) {
  detail::ndimage::block_mean(executor, detail::as_output(output), block, detail::as_input(values),
                              options, {detail::ndimage::Task::Kind::adjoint});
}

template <class T = void, ArrayLike Values>
[[nodiscard]] auto block_mean_adjoint(const Executor& executor, const Values& values,
                                      const Shape& block, const Shape& input_shape,
                                      const BlockMeanOptions& options = {}) {
  detail::ndimage::AdjointArray<T, Values> output(executor, input_shape);
  batten::block_mean_adjoint(executor, values, block, output, options);
  return output;
}

/// The index of the greatest along the axis 0 of `logits`, once its other 1 to 4 axes are resized
/// linearly to the output's shape, with the outer edges aligned and clamped. It never holds the
/// resized logits. The lowest index wins a tie, a NaN never wins, and a weight of 0 reads nothing.
/// The output holds integers.
template <ArrayLike Logits, detail::ShapedOutput Output>
void resize_argmax(const Executor& executor, const Logits& logits, Output&& output,
                   const ArgmaxOptions& options = {}) {
  detail::ndimage::resize_argmax(executor, detail::as_input(logits), detail::as_output(output),
                                 options);
}

template <class T = std::uint8_t, ArrayLike Logits>
[[nodiscard]] Array<T> resize_argmax(const Executor& executor, const Logits& logits,
                                     const Shape& shape, const ArgmaxOptions& options = {}) {
  Array<T> output(executor, shape);
  batten::resize_argmax(executor, logits, output, options);
  return output;
}

}  // namespace batten
