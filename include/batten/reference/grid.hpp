// The one kind of array that the reference works on.
#pragma once

#include <algorithm>
#include <cmath>
#include <complex>
#include <cstddef>
#include <string>
#include <vector>

#include <batten/core/error.hpp>
#include <batten/core/shape.hpp>
#include <batten/core/view.hpp>

namespace batten::reference {

/// A dense row-major array of float64.
struct Grid {
  Shape shape;
  std::vector<double> values;

  /// Throws InvalidArgument if the values do not fill the shape.
  [[nodiscard]] View<const double> view() const { return batten::view(values, shape); }
};

namespace detail {

inline void require(bool condition, const std::string& message) {
  if (!condition) throw InvalidArgument(message);
}

[[nodiscard]] inline Grid zeros(const Shape& shape) {
  return {shape, std::vector<double>(static_cast<std::size_t>(element_count(shape)))};
}

/// Calls visit(index) for every index within the shape, in row-major order.
template <class Visit>
void for_each_index(const Shape& shape, Visit visit) {
  Shape index = Shape::filled(shape.size(), 0);
  for (Index left = element_count(shape); left > 0; --left) {
    visit(index);
    for (int axis = shape.size() - 1; axis >= 0; --axis) {
      if (++index[axis] < shape[axis]) break;
      index[axis] = 0;
    }
  }
}

template <class T>
[[nodiscard]] T& element(const View<T>& array, const Shape& index) {
  Index offset = 0;
  for (int axis = 0; axis < index.size(); ++axis) offset += index[axis] * array.strides()[axis];
  return array.data()[offset];
}

/// The grid that holds value_at(index) at each index. The calls come in row-major order.
template <class ValueAt>
[[nodiscard]] Grid tabulate(const Shape& shape, ValueAt value_at) {
  Grid grid{shape, {}};
  grid.values.reserve(static_cast<std::size_t>(element_count(shape)));
  for_each_index(shape, [&](const Shape& index) { grid.values.push_back(value_at(index)); });
  return grid;
}

template <ArrayLike C>
[[nodiscard]] auto host_view(const C& array) {
  const auto elements = batten::view(array);
  require(elements.space() == MemorySpace::host,
          "the reference cannot read device memory: download the array first");
  return elements;
}

template <class T>
[[nodiscard]] std::complex<double> widen(const T& value) {
  if constexpr (batten::detail::kIsComplex<T>) {
    return value;
  } else {
    return static_cast<double>(value);
  }
}

}  // namespace detail

/// A float64 copy of a host array of any element type, with any strides.
template <ArrayLike C>
[[nodiscard]] Grid real_part(const C& host_array) {
  const auto array = detail::host_view(host_array);
  return detail::tabulate(array.shape(), [&](const Shape& index) {
    return detail::widen(detail::element(array, index)).real();
  });
}

/// The same for the imaginary part, which is 0 in a real array.
template <ArrayLike C>
[[nodiscard]] Grid imag_part(const C& host_array) {
  const auto array = detail::host_view(host_array);
  return detail::tabulate(array.shape(), [&](const Shape& index) {
    return detail::widen(detail::element(array, index)).imag();
  });
}

/// The largest finite magnitude, or 0 if there is none.
[[nodiscard]] inline double largest_magnitude(const Grid& grid) {
  double largest = 0.0;
  for (const double value : grid.values) {
    if (std::isfinite(value)) largest = std::max(largest, std::abs(value));
  }
  return largest;
}

}  // namespace batten::reference
