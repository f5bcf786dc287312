// Queries that have been located, and the weighted sums that give their values.
#pragma once

#include <array>
#include <cstddef>

#include <batten/core/detail/indexer.hpp>
#include <batten/interpolate/detail/cell.hpp>

namespace batten::detail::interpolate {

/// A row of `width` entries for each query.
struct Located {
  int width;
  int* indices;     ///< The caller's, or all kNone for a query that gets the fill.
  double* weights;  ///< Null stands for a lone weight of 1.
  int* pieces;      ///< If not null, each query's cell, or in 1-D its interval.
};

/// Dense real fields at points or at queries. A complex field counts as two.
struct Fields {
  const double* values;
  Divisor count;
  std::array<double, 2> fills;  ///< For even and odd fields.
  double* output;

  [[nodiscard]] BATTEN_INLINE double value(int index, Index field) const {
    return values[index * count.value() + field];
  }

  [[nodiscard]] BATTEN_INLINE double fill(Index field) const {
    return field % 2 == 0 ? fills[0] : fills[1];
  }
};

/// A call takes one field of one query. A value whose weight is 0 is not read, so it may be NaN.
struct ApplyWeights {
  Located located;
  Fields fields;

  BATTEN_INLINE void operator()(Index i) const {
    Index query = i;
    const Index field = fields.count.divide(query);
    const Index row = query * located.width;
    if (located.indices[row] == kNone) {
      fields.output[i] = fields.fill(field);
      return;
    }
    double sum = -0.0;
    for (Index k = row; k < row + located.width; ++k) {
      const double weight = located.weights == nullptr ? 1 : located.weights[k];
      if (weight != 0) sum += weight * fields.value(located.indices[k], field);
    }
    fields.output[i] = sum;
  }
};

/// Spells out the weights of rows of one index.
struct WeighNearest {
  Located located;

  BATTEN_INLINE void operator()(Index i) const {
    located.weights[i] = located.indices[i] == kNone ? 0 : 1;
  }
};

}  // namespace batten::detail::interpolate
