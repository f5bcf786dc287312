// The lines of a dense array of doubles along one of its axes. Each part of a complex number has a
// line of its own. Lines are numbered in row-major order.
#pragma once

#include <array>

#include <batten/core/detail/indexer.hpp>

namespace batten::detail::interpolate {

template <class T>
struct Strided {
  T* first;
  Index stride;

  BATTEN_INLINE T& operator[](Index row) const { return first[row * stride]; }

  [[nodiscard]] BATTEN_INLINE Strided from(Index row) const {
    return {first + row * stride, stride};
  }
};

/// The array is seen as one of shape (outer, rows, inner).
template <class T>
struct Lines {
  T* data;
  Index row_stride;
  Index outer_stride;
  Divisor inner;

  BATTEN_INLINE Strided<T> operator[](Index line) const {
    const Index within = inner.divide(line);
    return {data + line * outer_stride + within, row_stride};
  }

  /// The rows `first`, `first + step` and so on.
  [[nodiscard]] Lines from(Index first, Index step = 1) const {
    return {data + first * row_stride, step * row_stride, outer_stride, inner};
  }

  [[nodiscard]] Lines<const T> read_only() const { return {data, row_stride, outer_stride, inner}; }
};

/// Numbers some rows of every line, in the order of their memory.
struct LineElements {
  struct Element {
    Index line;
    int row;
  };

  Divisor inner;
  Divisor rows;
  Index count;

  BATTEN_INLINE Element operator()(Index i) const {
    const Index within = inner.divide(i);
    const auto row = static_cast<int>(rows.divide(i));
    return {i * inner.value() + within, row};
  }
};

/// The extents of the axes before and after the lines' own. Neither is 0.
struct LineLayout {
  Index outer;
  Index inner;

  [[nodiscard]] Index count() const { return outer * inner; }

  template <class T>
  [[nodiscard]] Lines<T> lines(T* data, Index rows) const {
    return {data, inner, rows * inner, Divisor(inner)};
  }

  [[nodiscard]] LineElements elements(Index rows) const {
    return {Divisor(inner), Divisor(rows), count() * rows};
  }
};

/// A number for each line.
struct PerLine {
  const double* each;           ///< If null, lines share theirs.
  std::array<double, 2> parts;  ///< For even and odd lines.

  BATTEN_INLINE double operator[](Index line) const {
    if (each != nullptr) return each[line];
    return line % 2 == 0 ? parts[0] : parts[1];
  }
};

}  // namespace batten::detail::interpolate
