// The steps that type 3 adds. With x = C + u and t = D + v about the middles of their ranges,
// t.x = D.u + v.u + t.C. The first and last terms are factors at the points and at the targets.
#pragma once

#include <cmath>

#include <batten/core/detail/range.hpp>
#include <batten/nufft/detail/point_steps.hpp>

namespace batten::detail::nufft {

/// A call takes kRangeRun points.
struct FindRange {
  Coordinate coordinate;
  Index count;
  SharedRange* range;

  BATTEN_INLINE void operator()(Index run) const {
    add_run(*range, run, count, [&](Index i) { return coordinate[i]; });
  }
};

/// Writes exp(i sum of (x - origin) * rate), divided along each slot that has a `spacing` by the
/// spectrum at (x - centre) * spacing.
template <class Real>
struct TabulateFactors {
  struct Axis {
    double origin;
    double rate;
    double centre;
    double spacing;
  };

  int rank;
  PerSlot<Coordinate> coordinates;
  PerSlot<Axis> axes;
  KernelSpectrum spectrum;
  Complex<Real>* factors;

  BATTEN_INLINE void operator()(Index i) const {
    double phase = 0;
    double gain = 1;
    for (int slot = 0; slot < kSlots; ++slot) {
      if (!uses_slot(rank, slot)) continue;
      const Axis& axis = axes[slot];
      const double x = coordinates[slot][i];
      phase += (x - axis.origin) * axis.rate;
      if (axis.spacing != 0) gain *= spectrum.at((x - axis.centre) * axis.spacing);
    }
    factors[i] = Complex<double>{std::cos(phase) / gain, std::sin(phase) / gain}.as<Real>();
  }
};

/// `input` may be `output`.
template <class Real>
struct ApplyFactors {
  const Complex<Real>* factors;
  bool conjugated;
  const Complex<Real>* input;
  Complex<Real>* output;

  BATTEN_INLINE void operator()(Index i) const {
    output[i] = (conjugated ? conj(factors[i]) : factors[i]) * input[i];
  }
};

}  // namespace batten::detail::nufft
