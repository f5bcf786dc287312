// Queries that have been located, and the weighted sums that give their values.
#pragma once

#include <array>
#include <cstddef>

#include <batten/core/detail/indexer.hpp>
#include <batten/interpolate/detail/cell.hpp>

namespace batten::detail::interpolate {

/// A row of entries for each query.
struct Located {
  int width;                       ///< Of every row, or 0 if they have offsets.
  int* indices;                    ///< The caller's, or all kNone for a query that gets the fill.
  double* weights;                 ///< Null stands for a lone weight of 1.
  int* pieces;                     ///< If not null, each query's cell, or in 1-D its interval.
  const Index* offsets = nullptr;  ///< If not null, where each row starts and the last one ends.

  [[nodiscard]] BATTEN_INLINE Index start_of(Index query) const {
    return offsets != nullptr ? offsets[query] : query * width;
  }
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

/// The Width of an ApplyWeights that reads it from the rows.
inline constexpr int kAnyWidth = 0;

/// A value whose weight is 0 does not count, so it may be NaN.
template <int Width>
struct ApplyWeights {
  Located located;
  Fields fields;
  Divisor sharers;  ///< That many calls share a query, and take its fields in turn.

  BATTEN_INLINE void operator()(Index i) const {
    const Index first_field = sharers.divide(i);
    apply(i, fields.count.value(), first_field, sharers.value());
  }

  /// `count` is that of the fields.
  BATTEN_INLINE void apply(Index query, Index count, Index first_field, Index step) const {
    const Index row = Width == kAnyWidth ? located.start_of(query) : query * Width;
    double* const results = fields.output + query * count;
    if (located.indices[row] == kNone) {
      for (Index field = first_field; field < count; field += step)
        results[field] = fields.fill(field);
      return;
    }
    std::array<Term, Width> terms;
    BATTEN_UNROLL
    for (int k = 0; k != Width; ++k) terms[k] = term(row + k, count);
    for (Index field = first_field; field < count; field += step) {
      double sum = -0.0;
      if constexpr (Width == kAnyWidth) {
        for (Index k = row, end = located.start_of(query + 1); k < end; ++k)
          sum += term(k, count)[field];
      } else {
        BATTEN_UNROLL
        for (const Term& own : terms) sum += own[field];
      }
      results[field] = sum;
    }
  }

 private:
  struct Term {
    const double* values;
    double weight;

    BATTEN_INLINE double operator[](Index field) const {
      const double product = weight * values[field];
      return weight != 0 ? product : -0.0;
    }
  };

  [[nodiscard]] BATTEN_INLINE Term term(Index entry, Index count) const {
    return {fields.values + located.indices[entry] * count,
            Width == 1 && located.weights == nullptr ? 1 : located.weights[entry]};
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
