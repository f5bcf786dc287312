#pragma once

#include <algorithm>
#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <iterator>
#include <ostream>
#include <string>
#include <type_traits>

#include <batten/core/error.hpp>
#include <batten/core/memory.hpp>

namespace batten {

/// Extents, indices and strides are signed and 64 bits wide.
using Index = std::int64_t;

/// The most axes that an array may have.
inline constexpr int kMaxRank = 8;

namespace detail {

/// An Index from an integer of any type, so that a std::size_t between braces is no narrowing.
struct AnyIndex {
  AnyIndex() = default;

  template <class Integer>
    requires(std::is_convertible_v<const Integer&, Index> && !std::is_floating_point_v<Integer>)
  constexpr AnyIndex(const Integer& integer) : value(static_cast<Index>(integer)) {}

  constexpr explicit operator Index() const { return value; }

  Index value = 0;
};

/// A View or an Array. It has begin(), but is never a list of parameters, as it may be on a device.
template <class C>
concept KnowsItsSpace = requires(const C& array) {
  { array.space() } -> std::same_as<MemorySpace>;
};

}  // namespace detail

/// One value an axis: a list of at most kMaxRank values that never allocates.
template <class T>
class PerAxis {
 public:
  /// The type of the values.
  using value_type = T;

  /// An empty list.
  PerAxis() = default;

  /// From values between braces. Those of a Shape may be integers of any type.
  PerAxis(std::initializer_list<std::conditional_t<std::is_same_v<T, Index>, detail::AnyIndex, T>>
              values) {
    for (const auto& value : values) push_back(static_cast<T>(value));
  }

  /// Copies a std::vector, a std::array or any other range of numbers.
  template <class Range>
    requires(!detail::KnowsItsSpace<Range>) &&
            std::is_convertible_v<decltype(*std::begin(std::declval<const Range&>())), T>
  PerAxis(const Range& values) {
    for (const auto& value : values) push_back(static_cast<T>(value));
  }

  /// A lone factor or shift, which stands for every axis.
  PerAxis(T value)
    requires std::is_floating_point_v<T>
  {
    push_back(value);
  }

  /// A list of `size` copies of `value`.
  [[nodiscard]] static PerAxis filled(int size, T value) {
    PerAxis list;
    for (int i = 0; i < size; ++i) list.push_back(value);
    return list;
  }

  /// Appends a value. Throws InvalidArgument if the list is full.
  void push_back(T value) {
    if (size_ == kMaxRank) throw InvalidArgument("rank is above 8, the most that batten supports");
    (*this)[size_++] = value;
  }

  /// The number of values.
  [[nodiscard]] constexpr int size() const { return size_; }

  /// Whether there are no values.
  [[nodiscard]] constexpr bool empty() const { return size_ == 0; }

  /// The value for an axis, which is not checked.
  constexpr T& operator[](int axis) { return values_[static_cast<std::size_t>(axis)]; }
  constexpr const T& operator[](int axis) const { return values_[static_cast<std::size_t>(axis)]; }

  /// The first value.
  [[nodiscard]] constexpr T* begin() { return values_.data(); }
  [[nodiscard]] constexpr const T* begin() const { return values_.data(); }

  /// One past the last value.
  [[nodiscard]] constexpr T* end() { return begin() + size_; }
  [[nodiscard]] constexpr const T* end() const { return begin() + size_; }

  /// Whether two lists have the same values in the same order.
  friend bool operator==(const PerAxis& a, const PerAxis& b) {
    return std::equal(a.begin(), a.end(), b.begin(), b.end());
  }

 private:
  std::array<T, kMaxRank> values_{};
  int size_ = 0;
};

template <class T>
PerAxis(std::initializer_list<T>) -> PerAxis<T>;

/// Prints a shape or another list, as in "(208, 208, 224)".
template <class T>
  requires requires(std::ostream& stream, const T& value) { stream << value; }
std::ostream& operator<<(std::ostream& stream, const PerAxis<T>& values) {
  stream << '(';
  for (int i = 0; i < values.size(); ++i) stream << (i > 0 ? ", " : "") << values[i];
  return stream << ')';
}

/// Extents in row-major order: the last axis varies fastest.
using Shape = PerAxis<Index>;

/// The distance from one element to the next along each axis. It may be negative or zero.
using Strides = PerAxis<Index>;

/// Axis numbers. A negative one counts from the end.
using Axes = PerAxis<int>;

/// The product of the extents. Throws InvalidArgument if one is negative or the size overflows.
[[nodiscard]] Index element_count(const Shape& shape);

/// A shape as text, for example "(208, 208, 224)".
[[nodiscard]] std::string to_string(const Shape& shape);

namespace detail {

/// The strides of a dense row-major array, with `unit` for the last axis.
[[nodiscard]] Strides row_major_strides(const Shape& shape, Index unit = 1);

/// Returns `axis` counted from the front. Throws InvalidArgument if there is no such axis.
[[nodiscard]] int checked_axis(int axis, int rank);

/// The same for a list without repeats. An empty list becomes every axis.
[[nodiscard]] Axes checked_axes(const Axes& axes, int rank);

}  // namespace detail
}  // namespace batten
