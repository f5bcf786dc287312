// The terms of the transposes of interpolation, as AdmitTerms describes them. A call takes one
// field of one query, and a slice is a field. A term whose weight is 0 is left out, as in the
// forward sum.
#pragma once

#include <array>

#include <batten/interpolate/detail/grid_steps.hpp>
#include <batten/interpolate/detail/located.hpp>

namespace batten::detail::interpolate {

/// The transpose of ApplyWeights.
struct WeightTerms {
  Located located;
  Divisor fields;
  const double* values;

  template <class Take>
  BATTEN_INLINE void operator()(Index i, Take take) const {
    Index query = i;
    const Index field = fields.divide(query);
    for (Index k = located.start_of(query); k < located.start_of(query + 1); ++k) {
      if (located.indices[k] == kNone || located.weights[k] == 0) continue;
      take(located.indices[k] * fields.value() + field, field, located.weights[k] * values[i]);
    }
  }
};

/// The transpose of PickFromGrid, or of SumOverGrid at degree 1.
struct GridTerms {
  GridQueries grid;  ///< Its axes' strides count cells. It has no coefficients.
  Index first_cell;  ///< That of the first field at the lowest coordinates.
  bool is_nearest;
  Divisor fields;
  const double* values;

  template <class Take>
  BATTEN_INLINE void operator()(Index i, Take take) const {
    Index query = i;
    const Index field = fields.divide(query);
    const double* const x = grid.queries + query * grid.rank;
    if (grid.is_nan(x) || grid.gets_fill(x)) return;
    std::array<std::array<double, 2>, kMaxRank> weights;
    Index first = first_cell + field;
    for (int r = 0; r < grid.rank; ++r) {
      const KnotAxis& axis = grid.axes[r];
      const int piece = is_nearest ? axis.nearest_point(x[r]) : axis.piece_of(1, x[r]);
      weights[r] =
          is_nearest ? std::array{1.0, 0.0} : axis.weights<1>(piece, x[r], grid.derivatives[r]);
      first += piece * axis.stride;
    }
    for (int corner = 0; corner < (is_nearest ? 1 : 1 << grid.rank); ++corner) {
      double weight = 1;
      Index cell = first;
      for (int r = 0; r < grid.rank; ++r) {
        weight *= weights[r][(corner >> r) & 1];
        cell += ((corner >> r) & 1) * grid.axes[r].stride;
      }
      if (weight != 0) take(cell, field, weight * values[i]);
    }
  }
};

}  // namespace batten::detail::interpolate
