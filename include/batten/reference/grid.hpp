// The one kind of array that the reference works on.
#pragma once

#include <algorithm>
#include <cmath>
#include <complex>
#include <cstddef>
#include <string>
#include <vector>

#include <batten/core/array.hpp>
#include <batten/core/error.hpp>
#include <batten/core/shape.hpp>
#include <batten/core/view.hpp>

namespace batten::reference {

/// A dense row-major array of float64.
struct Grid {
  Shape shape;                 ///< The extent of each axis.
  std::vector<double> values;  ///< The elements, in row-major order.

  /// A view of the values. Throws InvalidArgument if they do not fill the shape.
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

/// The array itself, which must be on the host.
template <ArrayLike C>
[[nodiscard]] const C& on_host(const C& array) {
  require(batten::view(array).space() == MemorySpace::host,
          "the reference cannot read a view of device memory: download the array first");
  return array;  // NOLINT(bugprone-return-const-ref-from-parameter): callers pass lvalues.
}

/// An Array knows its executor, and so can be downloaded. Waits.
template <class T>
[[nodiscard]] Array<T> on_host(const Array<T>& array) {
  return download(array);
}

template <class T>
[[nodiscard]] std::complex<double> widen(const T& value) {
  if constexpr (batten::detail::kIsComplex<T>) {
    return value;
  } else {
    return static_cast<double>(value);
  }
}

/// Calls visit(value) for each element, in row-major order, as a std::complex<double>.
template <ArrayLike C, class Visit>
void for_each_value(const C& array, Visit visit) {
  const auto& readable = on_host(array);
  const auto elements = batten::view(readable);
  for_each_index(elements.shape(),
                 [&](const Shape& index) { visit(widen(element(elements, index))); });
}

}  // namespace detail

/// A float64 copy of an array of any element type, with any strides. Here and in the rest of the
/// reference, an Array may be on a GPU, but any other array must be on the host.
template <ArrayLike C>
[[nodiscard]] Grid real_part(const C& array) {
  Grid grid{batten::view(array).shape(), {}};
  detail::for_each_value(array, [&](std::complex<double> x) { grid.values.push_back(x.real()); });
  return grid;
}

/// The same as real_part for the imaginary part, which is 0 in a real array.
template <ArrayLike C>
[[nodiscard]] Grid imag_part(const C& array) {
  Grid grid{batten::view(array).shape(), {}};
  detail::for_each_value(array, [&](std::complex<double> x) { grid.values.push_back(x.imag()); });
  return grid;
}

/// The kind of array that the reference's NUFFT works on: flat, and in row-major order.
using ComplexVector = std::vector<std::complex<double>>;

/// A copy of an array's elements, for the reference's NUFFT.
template <ArrayLike C>
[[nodiscard]] ComplexVector complex_vector(const C& array) {
  ComplexVector values;
  detail::for_each_value(array, [&](std::complex<double> x) { values.push_back(x); });
  return values;
}

/// The largest finite magnitude in an array, or 0 if there is none.
template <ArrayLike C>
[[nodiscard]] double largest_magnitude(const C& array) {
  double largest = 0.0;
  detail::for_each_value(array, [&](std::complex<double> x) {
    if (std::isfinite(std::abs(x))) largest = std::max(largest, std::abs(x));
  });
  return largest;
}

[[nodiscard]] inline double largest_magnitude(const Grid& grid) {
  return largest_magnitude(batten::view(grid.values));
}

}  // namespace batten::reference
