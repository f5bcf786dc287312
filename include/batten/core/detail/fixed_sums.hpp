// Sums that come out the same in whatever order their terms arrive. Each term is rounded to fixed
// point, and integers add exactly.
//
// The sums, or cells, form slices. A slice has its own scale, set by its largest value, so the
// error of a sum does not depend on the magnitude of any other slice.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

#include <batten/core/detail/atomic.hpp>
#include <batten/core/detail/bits.hpp>
#include <batten/core/detail/convert.hpp>
#include <batten/core/detail/runs.hpp>

namespace batten::detail {

/// An array of sums. Each has a high word and, for float64's precision, a low one.
struct FixedSums {
  /// A term of either word is below 2 to this power, however few terms there are.
  static constexpr int kMostTermBits = 40;

  /// A high word is below 2 to this power, which leaves room to mark it as spoilt.
  static constexpr int kSumBits = 61;

  Atomic64* words;
  Index word_stride;  ///< From a cell's high word to its low one.
  int word_count;
  int* exponents;  ///< For each slice, the exponent field of its largest finite value.
  int value_bits;  ///< A scaled value is below 2 to this power.
  int low_bits;    ///< A unit of the high word is 2 to this power in the low one.

  /// The exponent field of a finite value, and else 0.
  BATTEN_INLINE static int finite_exponent(double value) {
    return is_finite(value) ? exponent_of(value) + kExponentBias : 0;
  }

  BATTEN_INLINE static bool is_finite(double value) { return exponent_of(value) <= kExponentBias; }

  /// Makes room in a slice for values with that finite_exponent. It comes before any other use.
  BATTEN_INLINE void admit(Index slice, int exponent) const {
    if (exponent > atomic_load(exponents + slice)) atomic_max(exponents + slice, exponent);
  }

  /// A value in units of the high word.
  [[nodiscard]] BATTEN_INLINE double scaled(double value, Index slice) const {
    return times_power_of_two(value, scale_of(slice));
  }

  /// What a scaled term adds to one word of its cell.
  [[nodiscard]] BATTEN_INLINE std::int64_t part_of(double term, int word) const {
    constexpr double kRounder = 0x1.8p52;  // A sum with it holds a whole number in its last bits.
    if (word > 0) term = (term - ((term + kRounder) - kRounder)) * power_of_two(low_bits);
    return static_cast<std::int64_t>(bits_of(term + kRounder) - bits_of(kRounder));
  }

  [[nodiscard]] BATTEN_INLINE Atomic64* word_at(Index cell, int word) const {
    return words + word * word_stride + cell;
  }

  /// Adds a scaled term. Other threads may add to the same cell.
  BATTEN_INLINE void add(Index cell, double term) const {
    for (int word = 0; word < word_count; ++word) {
      const std::int64_t part = part_of(term, word);
      if (part != 0) atomic_add(word_at(cell, word), static_cast<Atomic64>(part));
    }
  }

  /// The same for a thread that has the cell to itself.
  BATTEN_INLINE void add_alone(Index cell, double term) const {
    words[cell] += static_cast<Atomic64>(part_of(term, 0));
    if (word_count > 1) *word_at(cell, 1) += static_cast<Atomic64>(part_of(term, 1));
  }

  /// Makes a sum NaN, whatever is added before or afterwards.
  BATTEN_INLINE void spoil(Index cell) const { atomic_exchange(words + cell, kSpoilt); }

  /// A finished sum, in the units of the values.
  [[nodiscard]] BATTEN_INLINE double sum(Index cell, Index slice) const {
    const auto number = [](Atomic64 word) {
      return static_cast<double>(static_cast<std::int64_t>(word));
    };
    const Atomic64 high = words[cell];
    const double low = word_count > 1 ? number(*word_at(cell, 1)) * power_of_two(-low_bits) : 0;
    const bool is_spoilt = high + kSpoilt / 2 >= kSpoilt;
    return is_spoilt ? kNan : times_power_of_two(number(high) + low, -scale_of(slice));
  }

 private:
  static constexpr Atomic64 kSpoilt = Atomic64{1} << 63U;

  [[nodiscard]] BATTEN_INLINE int scale_of(Index slice) const {
    return value_bits - (exponents[slice] - kExponentBias + 1);
  }

  /// The power may be beyond a double's range.
  BATTEN_INLINE static double times_power_of_two(double value, int exponent) {
    return value * power_of_two(exponent / 2) * power_of_two(exponent - exponent / 2);
  }
};

/// Admits an array of values. A call takes a run, which lies within one slice.
struct AdmitValues {
  enum : std::uint8_t { kValue, kSlice };
  using Elements = Runs<2, 16>;

  FixedSums sums;
  Source values;
  Elements runs;

  BATTEN_INLINE void operator()(Index i) const {
    const Elements::Run run = runs(i);
    sums.admit(run.first[kSlice], largest_exponent(run));
  }

  [[nodiscard]] BATTEN_INLINE int largest_exponent(const Elements::Run& run) const {
    const auto read =
        values.read<double, Elements::kLength>([&](int k) { return run.offset(kValue, k); });
    int exponent = 0;
    BATTEN_UNROLL
    for (const double value : read)
      exponent = std::max(exponent, FixedSums::finite_exponent(value));
    return exponent;
  }
};

/// Converts finished sums into an array. A call takes a run.
struct WriteSums {
  enum : std::uint8_t { kResult, kCell, kSlice };
  using Elements = Runs<3, 4>;

  FixedSums sums;
  Target result;
  Elements runs;

  BATTEN_INLINE void operator()(Index i) const {
    const Elements::Run run = runs(i);
    std::array<double, Elements::kLength> values;
    BATTEN_UNROLL
    for (int k = 0; k < Elements::kLength; ++k)
      values[k] = sums.sum(run.offset(kCell, k), run.offset(kSlice, k));
    result.write(
        values, [&](int k) { return run.offset(kResult, k); },
        [&](int k) { return k < run.length; });
  }
};

/// Two steps for terms that are cheap to find twice. terms(i, take) calls take(cell, slice, term)
/// for each term of item i.
template <class Terms>
struct AdmitTerms {
  FixedSums sums;
  Terms terms;

  BATTEN_INLINE void operator()(Index i) const {
    terms(i, [&](Index /*cell*/, Index slice, double term) {
      sums.admit(slice, FixedSums::finite_exponent(term));
    });
  }
};

template <class Terms>
struct AddTerms {
  FixedSums sums;
  Terms terms;

  BATTEN_INLINE void operator()(Index i) const {
    terms(i, [&](Index cell, Index slice, double term) {
      FixedSums::is_finite(term) ? sums.add(cell, sums.scaled(term, slice)) : sums.spoil(cell);
    });
  }
};

}  // namespace batten::detail
