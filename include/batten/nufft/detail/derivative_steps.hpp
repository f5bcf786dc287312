// The steps of derivatives in a transform's coordinates. Each multiplies vectors by one coordinate.
#pragma once

#include <batten/core/detail/indexer.hpp>
#include <batten/nufft/detail/complex.hpp>

namespace batten::detail::nufft {

/// One coordinate of each element of a vector: from a table, or else a frequency of the modes.
struct ElementCoordinate {
  const double* table;
  Divisor inner;  ///< The modes from one index along the axis to the next.
  Divisor extent;
  bool is_in_fft_order;

  BATTEN_INLINE double operator()(Index element) const {
    if (table != nullptr) return table[element];
    inner.divide(element);
    const Index index = extent.divide(element);
    const Index count = extent.value();
    const Index centre = count / 2;
    if (!is_in_fft_order) return static_cast<double>(index - centre);
    return static_cast<double>(2 * index < count ? index : index - count);
  }
};

/// Multiplies dense vectors by a coordinate and by `factor`. A call takes an element.
template <class Real>
struct WeighVectors {
  const Complex<Real>* input;
  Divisor length;
  ElementCoordinate coordinate;
  Complex<Real> factor;
  bool adds;  ///< To what the output holds.
  Complex<Real>* output;

  BATTEN_INLINE void operator()(Index i) const {
    Index vector = i;
    const auto weight = static_cast<Real>(coordinate(length.divide(vector)));
    const Complex<Real> product = input[i] * Complex<Real>{factor.re * weight, factor.im * weight};
    output[i] = adds ? output[i] + product : product;
  }
};

/// Sums Re(i sign a conj(b)) over the vectors. A call takes an element of a vector.
template <class Real>
struct SumTurnedProducts {
  const Complex<Real>* a;
  const Complex<Real>* b;
  Index length;
  Index vectors;
  int sign;
  Real* sums;

  BATTEN_INLINE void operator()(Index element) const {
    Real sum = 0;
    for (Index i = element; i < vectors * length; i += length)
      sum += a[i].re * b[i].im - a[i].im * b[i].re;
    sums[element] = static_cast<Real>(sign) * sum;
  }
};

}  // namespace batten::detail::nufft
