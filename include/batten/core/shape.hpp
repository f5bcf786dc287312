#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <iterator>
#include <string>
#include <type_traits>

#include <batten/core/error.hpp>

namespace batten {

/// Extents, indices and strides are signed and 64 bits wide.
using Index = std::int64_t;

inline constexpr int kMaxRank = 8;

/// One value an axis: a list of at most kMaxRank values that never allocates.
template <class T>
class PerAxis {
 public:
  using value_type = T;

  PerAxis() = default;

  PerAxis(std::initializer_list<T> values) {
    for (const T& value : values) push_back(value);
  }

  /// Copies a std::vector, a std::array or any other range of numbers.
  template <class Range>
    requires std::is_convertible_v<decltype(*std::begin(std::declval<const Range&>())), T>
  PerAxis(const Range& values) {
    for (const auto& value : values) push_back(static_cast<T>(value));
  }

  /// A lone factor or shift, which stands for every axis.
  PerAxis(T value)
    requires std::is_floating_point_v<T>
  {
    push_back(value);
  }

  [[nodiscard]] static PerAxis filled(int size, T value) {
    PerAxis list;
    for (int i = 0; i < size; ++i) list.push_back(value);
    return list;
  }

  void push_back(T value) {
    if (size_ == kMaxRank) throw InvalidArgument("rank is above 8, the most that batten supports");
    (*this)[size_++] = value;
  }

  [[nodiscard]] constexpr int size() const { return size_; }
  [[nodiscard]] constexpr bool empty() const { return size_ == 0; }
  constexpr T& operator[](int axis) { return values_[static_cast<std::size_t>(axis)]; }
  constexpr const T& operator[](int axis) const { return values_[static_cast<std::size_t>(axis)]; }
  [[nodiscard]] constexpr T* begin() { return values_.data(); }
  [[nodiscard]] constexpr T* end() { return begin() + size_; }
  [[nodiscard]] constexpr const T* begin() const { return values_.data(); }
  [[nodiscard]] constexpr const T* end() const { return begin() + size_; }

  friend bool operator==(const PerAxis& a, const PerAxis& b) {
    return std::equal(a.begin(), a.end(), b.begin(), b.end());
  }

 private:
  std::array<T, kMaxRank> values_{};
  int size_ = 0;
};

/// Extents in row-major order: the last axis varies fastest.
using Shape = PerAxis<Index>;

/// The distance from one element to the next along each axis. It may be negative or zero.
using Strides = PerAxis<Index>;

/// Axis numbers. A negative one counts from the end.
using Axes = PerAxis<int>;

/// The product of the extents. Throws InvalidArgument if one is negative or the size overflows.
[[nodiscard]] Index element_count(const Shape& shape);

/// For example "(208, 208, 224)".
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
