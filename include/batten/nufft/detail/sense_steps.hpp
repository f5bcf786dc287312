// The steps of Sense's weights, and of the Toeplitz form of its normal operator.
#pragma once

#include <cmath>
#include <cstdlib>
#include <numbers>

#include <batten/core/detail/atomic.hpp>
#include <batten/core/detail/indexer.hpp>
#include <batten/nufft/detail/point_steps.hpp>

namespace batten::detail::nufft {

template <class Real>
struct FindBadWeight {
  const Real* weights;
  int* first_bad;  ///< Lowered to the index of a weight that is negative or not finite.

  BATTEN_INLINE void operator()(Index i) const {
    if (weights[i] < 0 || !std::isfinite(weights[i])) atomic_min(first_bad, static_cast<int>(i));
  }
};

/// Multiplies each vector by the same real factors. A call takes an element of a vector.
template <class Real>
struct ScaleVectors {
  const Real* factors;
  Divisor length;
  Complex<Real>* values;

  BATTEN_INLINE void operator()(Index i) const {
    Index vector = i;
    values[i] = factors[length.divide(vector)] * values[i];
  }
};

/// Writes each point's weight times exp(i shift.x), which moves type 1's modes by `shift`.
template <class Real>
struct ModulateWeights {
  PerSlot<Coordinate> coordinates;
  PerSlot<int> shift;   ///< 0 for a slot that is not used.
  const Real* weights;  ///< Null for weights of 1.
  Complex<Real>* strengths;

  BATTEN_INLINE void operator()(Index i) const {
    constexpr AxisFold kFold = kRadians;  // A kernel cannot refer to a variable of the host.
    Complex<double> product{weights != nullptr ? weights[i] : 1.0, 0};
    BATTEN_NO_UNROLL
    for (int slot = 0; slot < kSlots; ++slot) {
      if (shift[slot] == 0) continue;
      // On a grid of |shift| cells, each cell is one turn of the phase.
      const double turn =
          fold<true>(coordinates[slot][i], kFold, std::abs(shift[slot]), 0).fraction;
      const double phase = 2 * std::numbers::pi * (shift[slot] < 0 ? -turn : turn);
      product = product * Complex<double>{std::cos(phase), std::sin(phase)};
    }
    strengths[i] = product.as<Real>();
  }
};

template <class Real>
struct Halve {
  Complex<Real>* values;

  BATTEN_INLINE void operator()(Index i) const { values[i] = Real{0.5} * values[i]; }
};

/// Adds the real part of each cell times a factor for its place along each slot.
template <class Real>
struct AddToResponse {
  PerSlot<Divisor> cells;
  PerSlot<const Complex<Real>*> factors;
  const Complex<Real>* grid;
  Real* response;

  BATTEN_INLINE void operator()(Index i) const {
    Index rest = i;
    Complex<Real> product = grid[i];
    BATTEN_UNROLL
    for (int slot = kSlots - 1; slot >= 0; --slot)
      product = product * factors[slot][cells[slot].divide(rest)];
    response[i] += product.re;
  }
};

}  // namespace batten::detail::nufft
