// The element types, as a concept for the public templates and as a tag for the compiled library.
#pragma once

#include <bit>
#include <complex>
#include <cstdint>
#include <type_traits>

#include <batten/core/half.hpp>

namespace batten::detail {

enum class ElementType : std::uint8_t {
  boolean,
  int8,
  int16,
  int32,
  int64,
  uint8,
  uint16,
  uint32,
  uint64,
  float16,
  float32,
  float64,
  bfloat16,
  complex64,
  complex128,

  /// No caller's type: a 64-bit integer as two uint32 parts, each of which a double holds exactly.
  /// Code that works a part at a time takes it for a complex type.
  word_pair,
};

template <class T>
inline constexpr bool kIsComplex = std::is_same_v<std::remove_cv_t<T>, std::complex<float>> ||
                                   std::is_same_v<std::remove_cv_t<T>, std::complex<double>>;

template <class T>
concept Element =
    (std::is_integral_v<T> && sizeof(T) <= 8) || kIsComplex<T> ||
    std::is_same_v<std::remove_cv_t<T>, Half> || std::is_same_v<std::remove_cv_t<T>, BFloat16> ||
    std::is_same_v<std::remove_cv_t<T>, float> || std::is_same_v<std::remove_cv_t<T>, double>;

template <Element T>
constexpr ElementType element_type_of() {
  using enum ElementType;
  if constexpr (std::is_same_v<std::remove_cv_t<T>, bool>) {
    return boolean;
  } else if constexpr (std::is_integral_v<T>) {
    const auto narrowest = static_cast<int>(std::is_signed_v<T> ? int8 : uint8);
    return static_cast<ElementType>(narrowest + std::countr_zero(sizeof(T)));
  } else if constexpr (std::is_same_v<std::remove_cv_t<T>, BFloat16>) {
    return bfloat16;
  } else if constexpr (kIsComplex<T>) {
    return sizeof(T) == 8 ? complex64 : complex128;
  } else {
    return static_cast<ElementType>(static_cast<int>(float16) + std::countr_zero(sizeof(T) / 2));
  }
}

/// True for bool too.
constexpr bool is_integer(ElementType type) { return type < ElementType::float16; }

constexpr bool is_complex(ElementType type) { return type >= ElementType::complex64; }

constexpr int size_of(ElementType type) {
  using enum ElementType;
  switch (type) {
    case boolean:
    case int8:
    case uint8: return 1;
    case int16:
    case uint16:
    case float16:
    case bfloat16: return 2;
    case int32:
    case uint32:
    case float32: return 4;
    case complex128: return 16;
    default: return 8;
  }
}

/// NumPy's name for the type.
[[nodiscard]] const char* name_of(ElementType type);

}  // namespace batten::detail
