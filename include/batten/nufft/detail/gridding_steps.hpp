// The steps of spreading onto the caller's own grid, and of density compensation.
#pragma once

#include <cmath>

#include <batten/core/detail/indexer.hpp>
#include <batten/nufft/detail/layout.hpp>

namespace batten::detail::nufft {

/// How the caller's periodic grid lies in the fine grid, which is longer by the kernel's reach and
/// a whole number of bins.
///
/// The fine grid runs backwards. A point that is exactly half a kernel from two cells touches the
/// later one there, and so the earlier one in the caller's grid, as in FINUFFT.
struct PeriodicGrid {
  PerSlot<Divisor> period;  ///< The caller's cells.
  PerSlot<Divisor> cells;   ///< The fine grid's.

  /// From either grid's cell within a period to the other's.
  [[nodiscard]] BATTEN_INLINE Index mirrored(int slot, Index cell) const {
    const Index count = period[slot].value();
    return wrapped((count + 1) / 2 - cell, count);
  }
};

/// Sums the fine cells that are one cell of the caller's. A call takes a cell of a caller's grid.
template <class Real>
struct WrapGrids {
  PeriodicGrid shape;
  const Complex<Real>* fine;
  Complex<Real>* grids;

  BATTEN_INLINE void operator()(Index i) const {
    Index vector = i;
    PerSlot<Index> first{};
    BATTEN_UNROLL
    for (int slot = kSlots - 1; slot >= 0; --slot)
      first[slot] = shape.mirrored(slot, shape.period[slot].divide(vector));
    const auto cells = [&](int slot) { return shape.cells[slot].value(); };
    const auto period = [&](int slot) { return shape.period[slot].value(); };
    Complex<Real> sum{};
    for (Index plane = first[0]; plane < cells(0); plane += period(0)) {
      for (Index row = first[1]; row < cells(1); row += period(1)) {
        const Index line = ((vector * cells(0) + plane) * cells(1) + row) * cells(2);
        for (Index column = first[2]; column < cells(2); column += period(2))
          sum = sum + fine[line + column];
      }
    }
    grids[i] = sum;
  }
};

/// WrapGrids' transpose. A call takes a cell of a fine grid.
template <class Real>
struct UnwrapGrids {
  PeriodicGrid shape;
  const Complex<Real>* grids;
  Complex<Real>* fine;

  BATTEN_INLINE void operator()(Index i) const {
    Index vector = i;
    Index offset = 0;
    Index stride = 1;
    BATTEN_UNROLL
    for (int slot = kSlots - 1; slot >= 0; --slot) {
      Index cell = shape.cells[slot].divide(vector);
      offset += stride * shape.mirrored(slot, shape.period[slot].divide(cell));
      stride *= shape.period[slot].value();
    }
    fine[i] = grids[vector * stride + offset];
  }
};

/// One round of Pipe and Menon's iteration. Both vectors are real numbers, held as complex ones.
template <class Real>
struct DivideByBlur {
  const Complex<Real>* blurred;
  Complex<Real>* weights;

  BATTEN_INLINE void operator()(Index i) const { weights[i].re /= std::fabs(blurred[i].re); }
};

/// Call i sums the magnitudes of every `parts`-th value from the i-th on.
template <class Real>
struct SumMagnitudes {
  const Complex<Real>* values;
  Index count;
  Index parts;
  double* sums;

  BATTEN_INLINE void operator()(Index part) const {
    double sum = 0;
    for (Index i = part; i < count; i += parts) {
      const auto z = values[i].template as<double>();
      sum += std::sqrt(z.re * z.re + z.im * z.im);
    }
    sums[part] = sum;
  }
};

template <class Real>
struct ScaleRealParts {
  const Complex<Real>* input;
  double factor;
  Real* output;

  BATTEN_INLINE void operator()(Index i) const {
    output[i] = static_cast<Real>(factor * input[i].re);
  }
};

}  // namespace batten::detail::nufft
