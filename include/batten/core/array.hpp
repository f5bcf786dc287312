#pragma once

#include <complex>
#include <concepts>
#include <type_traits>
#include <utility>

#include <batten/core/detail/storage.hpp>
#include <batten/core/executor.hpp>
#include <batten/core/view.hpp>

namespace batten {

/// A dense row-major array that owns its host or device memory. It can be moved but not copied:
/// upload() and download() make copies.
template <detail::Element T>
class Array {
 public:
  /// The type of the elements.
  using value_type = T;

  /// An empty array of rank 1.
  Array() = default;

  /// Uninitialised memory from the executor. It is freed in the order of the executor's stream.
  Array(const Executor& executor, const Shape& shape)
      : executor_(executor), storage_(executor, shape, detail::element_type_of<T>()) {}

  /// The first element.
  [[nodiscard]] T* data() { return reinterpret_cast<T*>(storage_.data()); }
  [[nodiscard]] const T* data() const { return reinterpret_cast<const T*>(storage_.data()); }
  /// The extent of each axis.
  [[nodiscard]] const Shape& shape() const { return storage_.view().shape; }
  /// The number of axes.
  [[nodiscard]] int rank() const { return shape().size(); }
  /// The number of elements.
  [[nodiscard]] Index size() const { return element_count(shape()); }
  /// Whether the elements are on the host or on a device.
  [[nodiscard]] MemorySpace space() const { return executor_.space(); }
  /// The executor that allocated the array.
  [[nodiscard]] const Executor& executor() const { return executor_; }

  /// A view of the whole array.
  [[nodiscard]] View<T> view() { return {data(), shape(), space()}; }
  [[nodiscard]] View<const T> view() const { return {data(), shape(), space()}; }

  /// An element. Throws InvalidArgument unless the array is on the host and there is an index for
  /// each axis. As in a std::vector, the indices' range is not checked.
  template <std::integral... Indices>
  T& operator()(Indices... indices) {
    return data()[offset_of(indices...)];
  }

  template <std::integral... Indices>
  const T& operator()(Indices... indices) const {
    return data()[offset_of(indices...)];
  }

  /// The first element, in row-major order. Throws InvalidArgument unless the array is on the host.
  [[nodiscard]] T* begin() { return const_cast<T*>(std::as_const(*this).begin()); }
  [[nodiscard]] const T* begin() const {
    detail::check_on_host(space());
    return data();
  }

  /// One past the last element, with the same check.
  [[nodiscard]] T* end() { return begin() + size(); }
  [[nodiscard]] const T* end() const { return begin() + size(); }

 private:
  template <class... Indices>
  [[nodiscard]] Index offset_of(Indices... indices) const {
    constexpr int kCount = sizeof...(Indices);
    if (kCount != rank() || space() != MemorySpace::host) [[unlikely]]
      detail::refuse_indices(kCount, shape(), space());
    Index offset = 0;
    [[maybe_unused]] int axis = 0;
    ((offset = offset * shape()[axis++] + static_cast<Index>(indices)), ...);
    return offset;
  }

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
