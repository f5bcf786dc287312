// The steps of Sense's weights, and of the Toeplitz form of its normal operator.
#pragma once

#include <cmath>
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
  int rank;
  PerSlot<Coordinate> coordinates;
  PerSlot<int> shift;
  const Real* weights;  ///< Null for weights of 1.
  Complex<Real>* strengths;

  BATTEN_INLINE void operator()(Index i) const {
    Complex<double> product{weights != nullptr ? weights[i] : 1.0, 0};
    BATTEN_NO_UNROLL
    for (int slot = 0; slot < kSlots; ++slot) {
      if (!uses_slot(rank, slot)) continue;
      // Whole turns go first, so that no finite coordinate overflows.
      const double turn = part_of_turn<IntegerRounding>(coordinates[slot][i] * kRadians.high);
      const double phase = 2 * std::numbers::pi * turn * shift[slot];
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
