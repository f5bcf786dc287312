// The least and the greatest of many numbers, which threads find a run at a time.
#pragma once

#include <algorithm>
#include <cmath>
#include <limits>

#include <batten/core/detail/atomic.hpp>
#include <batten/core/detail/bits.hpp>
#include <batten/core/shape.hpp>

namespace batten::detail {

/// What the threads share. Its bounds mean something once it has seen a number, and no bad one.
struct SharedRange {
  Atomic64 low_key = std::numeric_limits<Atomic64>::max();
  Atomic64 high_key = 0;
  /// The index of the first number that is not finite.
  int first_bad = std::numeric_limits<int>::max();

  [[nodiscard]] double low() const { return from_sort_key(low_key); }
  [[nodiscard]] double high() const { return from_sort_key(high_key); }
};

/// How many numbers a thread reads for each update of a SharedRange.
inline constexpr Index kRangeRun = 64;

/// Adds one run of `count` numbers to the range. read(i) gives each, and is called once for it.
template <class Read>
BATTEN_INLINE void add_run(SharedRange& range, Index run, Index count, Read read) {
  double low = kInfinity;
  double high = -kInfinity;
  for (Index i = run * kRangeRun; i < std::min(count, (run + 1) * kRangeRun); ++i) {
    const double x = read(i);
    if (!std::isfinite(x)) atomic_min(&range.first_bad, static_cast<int>(i));
    low = std::min(low, x);
    high = std::max(high, x);
  }
  atomic_min(&range.low_key, sort_key(low));
  atomic_max(&range.high_key, sort_key(high));
}

}  // namespace batten::detail
