// The memory of FixedSums, and the passes before and after their terms are added.
#pragma once

#include <cstddef>

#include <batten/core/detail/buffer.hpp>
#include <batten/core/detail/fixed_sums.hpp>

#include "src/core/algorithms.hpp"

namespace batten::detail {

/// What bounds a sum, which sets how many bits each of its terms can keep.
struct SumBounds {
  Index values;     ///< In a slice.
  double taps = 1;  ///< The terms of each value.
  double gain = 1;  ///< The most that their magnitudes can sum to, over the value's own.
};

class FixedSumArray {
 public:
  /// With `is_narrow`, a sum has one word.
  FixedSumArray(const Executor& executor, Index cells, Index slices, const SumBounds& bounds,
                bool is_narrow = false);

  [[nodiscard]] const FixedSums& sums() const { return sums_; }

  /// Starts a new set of sums.
  void clear(const Executor& executor) const;

  /// Admits a real array that is not empty. `slices` are its strides in the numbers of the slices.
  void admit(const Executor& executor, const AnyView& values, const Strides& slices) const;

  /// Converts the sums into a real array that is not empty, whose strides in the numbers of the
  /// cells and of the slices are given.
  void write(const Executor& executor, const AnyView& result, const Strides& cells,
             const Strides& slices) const;

  /// All the steps, for `count` items of Terms as AdmitTerms describes them. The cells form a dense
  /// matrix with a slice in each column, and so does `result`.
  template <class Terms>
  void sum_terms(const Executor& executor, Index count, const Terms& terms, double* result) const {
    clear(executor);
    for_each(executor, count, AdmitTerms<Terms>{sums_, terms});
    for_each(executor, count, AddTerms<Terms>{sums_, terms});
    write_matrix(executor, result);
  }

 private:
  void write_matrix(const Executor& executor, double* result) const;

  Buffer<Atomic64> memory_;
  Index slices_;
  FixedSums sums_;
};

}  // namespace batten::detail
