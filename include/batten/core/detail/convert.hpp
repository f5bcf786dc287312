// Reading and writing real elements whose type is known only at run time.
#pragma once

#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <type_traits>

#include <batten/core/detail/element.hpp>
#include <batten/core/detail/portable.hpp>
#include <batten/core/shape.hpp>

namespace batten::detail {

/// Adds or takes a half and truncates, as SciPy does, and saturates. NaN gives what SciPy gives on
/// x86-64: the minimum in int32 and int64, and 0 in every other type.
template <class Int, class Real>
BATTEN_INLINE Int
round_to_integer(Real value, Real lowest = static_cast<Real>(std::numeric_limits<Int>::min()),
                 Real highest = static_cast<Real>(std::numeric_limits<Int>::max())) {
  using Limits = std::numeric_limits<Int>;
  if constexpr (std::is_signed_v<Int> && sizeof(Int) < 4) value = std::isnan(value) ? 0 : value;
  value += std::is_unsigned_v<Int> || value > 0 ? Real{0.5} : Real{-0.5};
  value = value > lowest ? value : lowest;
  if constexpr (Limits::digits > std::numeric_limits<Real>::digits) {
    return value < highest ? static_cast<Int>(value) : Limits::max();  // It was rounded up.
  } else {
    value = value < highest ? value : highest;  // Within the cast, g++ would convert both first.
    return static_cast<Int>(value);
  }
}

/// A computed value as an output element.
template <class T, class Real>
BATTEN_INLINE T convert(Real value) {
  if constexpr (std::is_same_v<T, bool>) {
    return value >= Real{0.5};
  } else if constexpr (std::is_integral_v<T>) {
    return round_to_integer<T>(value);
  } else {
    return static_cast<T>(value);
  }
}

template <class T, class Real, class Int = int>
BATTEN_INLINE Real load(const std::byte* address, Int index = 0) {
  // A bool is read as a byte, since other libraries leave values other than 0 and 1 in them.
  using Stored = std::conditional_t<std::is_same_v<T, bool>, std::uint8_t, T>;
  return static_cast<Real>(reinterpret_cast<const Stored*>(address)[index]);
}

template <class T, class Real>
BATTEN_INLINE void store(std::byte* address, Real value) {
  *reinterpret_cast<T*>(address) = convert<T>(value);
}

/// Calls f(T{}) for the real type T that `type` names. The commonest types are tested first.
template <class F>
BATTEN_INLINE void visit_real_type(ElementType type, F f) {
  using enum ElementType;
  if (type == float32) return f(float{});
  if (type == float64) return f(double{});
  if (type == uint8) return f(std::uint8_t{});
  switch (type) {
    case boolean: return f(bool{});
    case int8: return f(std::int8_t{});
    case int16: return f(std::int16_t{});
    case int32: return f(std::int32_t{});
    case int64: return f(std::int64_t{});
    case uint16: return f(std::uint16_t{});
    case uint32: return f(std::uint32_t{});
    case uint64: return f(std::uint64_t{});
    case bfloat16: return f(BFloat16{});
    default: return f(Half{});
  }
}

/// Calls f(T{}) for the unsigned integer T of `size` bytes.
template <class F>
BATTEN_INLINE void visit_word(int size, F f) {
  switch (size) {
    case 1: return f(std::uint8_t{});
    case 2: return f(std::uint16_t{});
    case 4: return f(std::uint32_t{});
    default: return f(std::uint64_t{});
  }
}

/// Real elements to read. Offsets from `data` count bytes.
struct Source {
  const std::byte* data;
  ElementType type;

  /// It avoids std::array, for which nvcc needs a flag in any file that includes this one.
  [[nodiscard]] BATTEN_INLINE double read(Index offset) const {
    double value = 0;
    visit_real_type(
        type, [&](auto element) { value = load<decltype(element), double>(data + offset, 0); });
    return value;
  }

  /// values[i] is the element at offset_of(i). One branch on the type serves all N.
  template <class Real, int N, class OffsetOf>
  [[nodiscard]] BATTEN_INLINE std::array<Real, N> read(OffsetOf offset_of) const {
    return read<Real, N>(offset_of, [](int) { return 0; });
  }

  /// The same, where values[i] is index_of(i) elements past byte offset_of(i). A 32-bit index
  /// halves what a GPU spends on an address.
  template <class Real, int N, class OffsetOf, class IndexOf>
  [[nodiscard]] BATTEN_INLINE std::array<Real, N> read(OffsetOf offset_of, IndexOf index_of) const {
    std::array<Real, N> values;
    visit_real_type(type, [&](auto element) {
      using T = decltype(element);
      BATTEN_UNROLL
      for (int i = 0; i < N; ++i) values[i] = load<T, Real>(data + offset_of(i), index_of(i));
    });
    return values;
  }
};

/// Real elements to write. Offsets from `data` count bytes.
struct Target {
  std::byte* data;
  ElementType type;

  [[nodiscard]] BATTEN_INLINE Source source() const { return {data, type}; }

  template <class Real>
  BATTEN_INLINE void write(Real value, Index offset) const {
    visit_real_type(type, [&](auto element) { store<decltype(element)>(data + offset, value); });
  }

  /// Converts values[i] into the element at offset_of(i), for each i that is wanted(i).
  template <class Real, std::size_t N, class OffsetOf, class Wanted>
  BATTEN_INLINE void write(const std::array<Real, N>& values, OffsetOf offset_of,
                           Wanted wanted) const {
    visit_real_type(type, [&](auto element) {
      BATTEN_UNROLL
      for (int i = 0; i < int{N}; ++i) {
        if (wanted(i)) store<decltype(element)>(data + offset_of(i), values[i]);
      }
    });
  }
};

}  // namespace batten::detail
