// The range of each item of an array, and the steps that find it and clip to it.
#pragma once

#include <array>
#include <cstdint>
#include <limits>

#include <batten/core/detail/atomic.hpp>
#include <batten/core/detail/bits.hpp>
#include <batten/core/detail/convert.hpp>
#include <batten/core/detail/runs.hpp>

namespace batten::detail::ndimage {

/// The least and the greatest of some values, apart from NaNs. At first it is empty.
template <class Real>
struct ValueRange {
  Real low = std::numeric_limits<Real>::infinity();
  Real high = -std::numeric_limits<Real>::infinity();

  BATTEN_INLINE void include(Real value) { include({value, value}); }

  BATTEN_INLINE void include(const ValueRange& other) {
#ifdef __CUDA_ARCH__
    low = fmin(low, other.low);
    high = fmax(high, other.high);
#else
    low = other.low < low ? other.low : low;
    high = other.high > high ? other.high : high;
#endif
  }

  [[nodiscard]] BATTEN_INLINE bool holds(Real value) const { return value >= low && value <= high; }
};

/// A ValueRange for each item, which any thread may widen. Memory that is all zero holds ranges
/// whose ends are NaN.
struct ItemRanges {
  Atomic64* keys = nullptr;  ///< For each item, the sort_key of -low and of high.

  template <class Real>
  BATTEN_INLINE void widen(Index item, const ValueRange<Real>& range) const {
    if (!(range.low <= range.high)) return;
    raise(keys + 2 * item, sort_key(-range.low));
    raise(keys + 2 * item + 1, sort_key(range.high));
  }

  [[nodiscard]] BATTEN_INLINE ValueRange<double> operator[](Index item) const {
    return {0 - from_sort_key(keys[2 * item]), from_sort_key(keys[2 * item + 1])};
  }

 private:
  BATTEN_INLINE static void raise(Atomic64* key, Atomic64 to) {
    if (to > atomic_load(key)) atomic_max(key, to);
  }
};

/// Widens the ranges by an array's values. A call takes a run, which lies within one item.
struct FindRanges {
  enum : std::uint8_t { kValue, kItem };
  using Elements = Runs<2, 16>;

  Source values;
  Elements runs;
  ItemRanges ranges;

  BATTEN_INLINE void operator()(Index i) const {
    const Elements::Run run = runs(i);
    ranges.widen(run.first[kItem], range_of(run));
  }

  [[nodiscard]] BATTEN_INLINE ValueRange<double> range_of(const Elements::Run& run) const {
    const auto read =
        values.read<double, Elements::kLength>([&](int k) { return run.offset(kValue, k); });
    ValueRange<double> range;
    BATTEN_UNROLL
    for (const double value : read) range.include(value);
    return range;
  }
};

/// How integers are brought to the unit range: max(value, lowest) times `factor`.
struct UnitScale {
  double lowest = -kInfinity;
  double factor = 1;

  [[nodiscard]] BATTEN_INLINE double operator()(double value) const {
    return (value < lowest ? lowest : value) * factor;
  }
};

/// Multiplies an array by a factor in place, and clips each item. It writes only what changes. A
/// call takes a run, which lies within one item.
struct ScaleAndClip {
  enum : std::uint8_t { kValue, kItem };
  using Elements = Runs<2, 8>;

  Target values;
  Elements runs;
  double factor = 1;
  ItemRanges limits{};  ///< If it has keys, the input's ranges, before `scale`.
  UnitScale scale{};

  /// If it has keys, the array's own ranges. Where one holds cval, so do the limits.
  ItemRanges reached{};
  double cval = 0;

  BATTEN_INLINE void operator()(Index i) const {
    const Elements::Run run = runs(i);
    const auto offset = [&](int k) { return run.offset(kValue, k); };
    const ValueRange<double> limit = limit_of(run.first[kItem]);
    const auto before = values.source().read<double, Elements::kLength>(offset);
    std::array<double, Elements::kLength> after;
    BATTEN_UNROLL
    for (int k = 0; k < Elements::kLength; ++k) {
      const double value = before[k] * factor;
      const double raised = value < limit.low ? limit.low : value;
      after[k] = raised > limit.high ? limit.high : raised;
    }
    values.write(after, offset, [&](int k) { return k < run.length && after[k] != before[k]; });
  }

 private:
  [[nodiscard]] BATTEN_INLINE ValueRange<double> limit_of(Index item) const {
    if (limits.keys == nullptr) return {-kInfinity, kInfinity};
    ValueRange<double> limit{scale(limits[item].low), scale(limits[item].high)};
    if (reached.keys != nullptr && reached[item].holds(cval)) limit.include(cval);
    return limit;
  }
};

}  // namespace batten::detail::ndimage
