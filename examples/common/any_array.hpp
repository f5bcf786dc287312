#pragma once

#include <complex>
#include <cstdint>
#include <variant>

#include <batten/core.hpp>

namespace example {

template <class... Elements>
using ArrayOfOneOf = std::variant<batten::Array<Elements>...>;

/// A host array whose element type is known only at run time, as a file's is.
using AnyArray =
    ArrayOfOneOf<bool, std::int8_t, std::int16_t, std::int32_t, std::int64_t, std::uint8_t,
                 std::uint16_t, std::uint32_t, std::uint64_t, batten::Half, float, double,
                 std::complex<float>, std::complex<double>>;

template <class T>
inline constexpr bool kIsComplex = false;
template <class T>
inline constexpr bool kIsComplex<std::complex<T>> = true;

[[nodiscard]] inline batten::Shape shape_of(const AnyArray& array) {
  return std::visit([](const auto& typed) { return typed.shape(); }, array);
}

/// The real (0) or imaginary (1) part of an element, in its own precision.
template <class T>
[[nodiscard]] auto part_of(const T& element, [[maybe_unused]] int part) {
  if constexpr (kIsComplex<T>) {
    return part == 0 ? element.real() : element.imag();
  } else {
    return element;
  }
}

}  // namespace example
