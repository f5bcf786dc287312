#pragma once

#include <cstddef>
#include <type_traits>

#include <batten/core/view.hpp>

namespace batten::detail {

/// A view whose element type is a run-time tag: what the public templates hand to the compiled
/// library. Its strides count bytes.
struct AnyView {
  std::byte* data = nullptr;
  ElementType type = ElementType::float64;
  Shape shape{};
  Strides strides{};
  MemorySpace space = MemorySpace::host;

  [[nodiscard]] int rank() const { return shape.size(); }
  [[nodiscard]] Index size() const { return element_count(shape); }
};

template <ArrayLike C>
[[nodiscard]] AnyView as_input(C&& array) {
  using T = ElementOf<C>;
  const auto typed = batten::view(array);
  Strides strides = typed.strides();
  for (Index& stride : strides) stride *= static_cast<Index>(sizeof(T));
  return {reinterpret_cast<std::byte*>(const_cast<T*>(typed.data())), element_type_of<T>(),
          typed.shape(), strides, typed.space()};
}

template <ArrayLike C>
[[nodiscard]] AnyView as_output(C&& array) {
  static_assert(!std::is_const_v<std::remove_pointer_t<decltype(batten::view(array).data())>>,
                "batten: the output is read-only. Pass an array that is not const");
  return as_input(array);
}

}  // namespace batten::detail
