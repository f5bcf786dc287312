#pragma once

#include <complex>
#include <type_traits>

#include <batten/core/detail/storage.hpp>
#include <batten/core/executor.hpp>
#include <batten/core/view.hpp>

namespace batten {

/// A dense row-major array that owns its host or device memory. It can be moved but not copied:
/// upload() and download() make copies.
template <detail::Element T>
class Array {
 public:
  using value_type = T;

  /// An empty array of rank 1.
  Array() = default;

  /// Uninitialised memory from the executor. It is freed in the order of the executor's stream.
  Array(const Executor& executor, const Shape& shape)
      : executor_(executor), storage_(executor, shape, detail::element_type_of<T>()) {}

  [[nodiscard]] T* data() { return reinterpret_cast<T*>(storage_.data()); }
  [[nodiscard]] const T* data() const { return reinterpret_cast<const T*>(storage_.data()); }
  [[nodiscard]] const Shape& shape() const { return storage_.view().shape; }
  [[nodiscard]] int rank() const { return shape().size(); }
  [[nodiscard]] Index size() const { return element_count(shape()); }
  [[nodiscard]] MemorySpace space() const { return executor_.space(); }
  [[nodiscard]] const Executor& executor() const { return executor_; }

  [[nodiscard]] View<T> view() { return {data(), shape(), space()}; }
  [[nodiscard]] View<const T> view() const { return {data(), shape(), space()}; }

 private:
  Executor executor_ = cpu(1);
  detail::Storage storage_;
};

namespace detail {

/// What computing in float64 with values of type T gives.
template <class T>
using Widened = std::conditional_t<kIsComplex<T>, std::complex<double>, double>;

/// What an allocating overload returns: an Array of the type asked for, or else of Default.
template <class Asked, class Default>
using ResultArray = Array<std::conditional_t<std::is_void_v<Asked>, Default, Asked>>;

}  // namespace detail

/// Copies between arrays of one shape, with any strides, in either memory. Another element type is
/// reached through float64: integers are rounded, halves away from zero, and saturated.
template <ArrayLike Input, ArrayLike Output>
void copy(const Executor& executor, const Input& input, Output&& output) {
  detail::copy(executor, detail::as_input(input), detail::as_output(output));
}

/// A dense copy in the executor's memory.
template <ArrayLike Input>
[[nodiscard]] Array<ElementOf<Input>> upload(const Executor& executor, const Input& input) {
  Array<ElementOf<Input>> result(executor, batten::view(input).shape());
  batten::copy(executor, input, result);
  return result;
}

/// A dense copy in host memory. Waits.
template <ArrayLike Input>
[[nodiscard]] Array<ElementOf<Input>> download(const Executor& executor, const Input& input) {
  Array<ElementOf<Input>> result(cpu(), batten::view(input).shape());
  batten::copy(executor, input, result);
  return result;
}

/// A copy in host memory, made on the executor that allocated the array. Waits.
template <class T>
[[nodiscard]] Array<T> download(const Array<T>& array) {
  return batten::download(array.executor(), array);
}

}  // namespace batten
