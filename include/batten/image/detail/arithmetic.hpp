// The libraries' arithmetic, operation for operation. No product may be fused into a sum.
//
// Every kind has these, for the pass along a row:
//   Sample, Weight, Sum   the types of an image, of a table and of a running sum
//   Between               the type of what the pass leaves for the next
//   add(sum, value, w)    one tap
//   between(sum)
// A filtering kind, whose kTaps is 0, adds down a column likewise, and ends with result(sum, area),
// where `area` is the product of both spans' counts. An interpolating kind has kTaps rows, and
// down(rows, weights, in_tail).
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <limits>
#include <type_traits>

#include <batten/core/detail/convert.hpp>
#include <batten/image/detail/job.hpp>

namespace batten::detail::image {

/// The fraction bits of fixed-point weights.
inline constexpr int kPillowBits = 22;
inline constexpr int kOpencvBits = 11;

/// What a kind that needs no weights is given.
struct NoWeight {};

template <class Weight>
BATTEN_INLINE Weight weight_at(const Weight* weights, int tap) {
  if constexpr (std::is_same_v<Weight, NoWeight>) {
    return {};
  } else {
    return weights[tap];
  }
}

template <class Weight>
BATTEN_INLINE Weight weight_of(const AxisTable& table, int output, int tap) {
  return weight_at(table.weights_of<Weight>(output), tap);
}

BATTEN_INLINE std::uint8_t saturate_byte(int value) {
  return static_cast<std::uint8_t>(std::min(255, std::max(0, value)));
}

/// Rounds a fixed-point number, halves up, and saturates. Sums wrap as the libraries' do.
BATTEN_INLINE std::uint8_t to_byte(std::uint32_t sum, int bits) {
  return saturate_byte(static_cast<std::int32_t>(sum + (1U << (bits - 1))) >> bits);
}

/// For an integer type, rounds halves to even and saturates.
template <class T>
BATTEN_INLINE T from_float(float value) {
  if constexpr (std::is_integral_v<T>) {
    constexpr int kHighest = std::numeric_limits<T>::max();
    return static_cast<T>(std::min(+kHighest, std::max(0, static_cast<int>(std::rint(value)))));
  } else {
    return value;
  }
}

template <class SampleType, class WeightType, class SumType, class BetweenType, int Taps = 0>
struct WeightedSum {
  using Sample = SampleType;
  using Weight = WeightType;
  using Sum = SumType;
  using Between = BetweenType;

  static constexpr int kTaps = Taps;

  template <class Value, class AnyWeight>
  BATTEN_INLINE static Sum add(Sum sum, Value value, AnyWeight weight) {
    if constexpr (std::is_same_v<Weight, NoWeight>) {
      return sum + value;
    } else {
      return static_cast<Sum>(sum + static_cast<Sum>(value) * static_cast<Sum>(weight));
    }
  }

  BATTEN_INLINE static Between between(Sum sum) { return static_cast<Between>(sum); }
};

/// The sum before its first tap. Where a library starts from the first product instead of from 0,
/// this is -0, which changes nothing that is added to it.
template <class Kind>
BATTEN_INLINE typename Kind::Sum empty_sum(const AxisTable& table, TapSpan span, int length) {
  using Sum = typename Kind::Sum;
  if constexpr (std::is_integral_v<Sum>) {
    return 0;
  } else {
    const bool from_zero =
        Kind::kTaps == 0 ? !table.is_identity : span.first < 0 || span.end() > length;
    return from_zero || span.count == 0 ? Sum{0} : -Sum{0};
  }
}

// Filtering kinds.

/// Pillow rounds to the image's type after each pass.
template <class T>
struct PillowFilter : WeightedSum<T, double, double, T> {
  BATTEN_INLINE static T between(double sum) { return convert<T>(sum); }
  BATTEN_INLINE static T result(double sum, std::uint32_t /*area*/) { return between(sum); }
};

template <>
struct PillowFilter<std::uint8_t>
    : WeightedSum<std::uint8_t, std::int32_t, std::uint32_t, std::uint8_t> {
  BATTEN_INLINE static Between between(Sum sum) { return to_byte(sum, kPillowBits); }
  BATTEN_INLINE static Sample result(Sum sum, std::uint32_t /*area*/) { return between(sum); }
};

/// The first stage under reducing_gap.
struct PillowReduce : WeightedSum<std::uint8_t, NoWeight, std::uint32_t, std::uint32_t> {
  BATTEN_INLINE static Sample result(Sum sum, std::uint32_t area) {
    const std::uint32_t divisor = 256 * area;  // From an area of 2^24 it wraps, as Pillow's does.
    const auto reciprocal =
        divisor == 0 ? 0 : static_cast<int>(0x1p32F / static_cast<float>(divisor));
    return static_cast<Sample>(((sum + area / 2) * reciprocal) >> 24U);
  }
};

template <class T>
struct AreaFilter : WeightedSum<T, float, float, float> {
  BATTEN_INLINE static T result(float sum, std::uint32_t /*area*/) { return from_float<T>(sum); }
};

/// OpenCV's mean of whole blocks, where its sum is exact and so may be taken in any order.
template <class T>
struct ExactMean : WeightedSum<T, NoWeight, std::uint32_t, std::uint32_t> {
  BATTEN_INLINE static T result(std::uint32_t sum, std::uint32_t area) {
    const float reciprocal = 1 / static_cast<float>(std::max(1U, area));
    return from_float<T>(static_cast<float>(static_cast<std::int32_t>(sum)) * reciprocal);
  }
};

// Interpolating kinds.

/// Takes one sample as it is.
template <class T>
struct Pick : WeightedSum<T, NoWeight, T, T, 1> {
  BATTEN_INLINE static T add(T /*sum*/, T value, NoWeight /*weight*/) { return value; }

  template <class Value>
  BATTEN_INLINE static Value down(const std::array<Value, 1>& rows,
                                  const std::array<NoWeight, 1>& /*weights*/, bool /*in_tail*/) {
    return rows[0];
  }
};

/// The sum of the products: first row first in a row's tail, and else last row first.
template <std::size_t N>
BATTEN_INLINE float sum_down(const std::array<float, N>& rows, const std::array<float, N>& weights,
                             bool in_tail) {
  float forwards = rows[0] * weights[0];
  float backwards = rows[N - 1] * weights[N - 1];
  BATTEN_UNROLL
  for (std::size_t k = 1; k < N; ++k) {
    forwards += rows[k] * weights[k];
    backwards += rows[N - 1 - k] * weights[N - 1 - k];
  }
  return in_tail && N > 2 ? forwards : backwards;
}

/// OpenCV's linear, cubic and lanczos4 modes.
template <class T, int N>
struct Interpolation : WeightedSum<T, float, float, float, N> {
  BATTEN_INLINE static T down(const std::array<float, N>& rows, const std::array<float, N>& weights,
                              bool in_tail) {
    return from_float<T>(sum_down(rows, weights, in_tail));
  }
};

template <int N>
struct Interpolation<std::uint8_t, N>
    : WeightedSum<std::uint8_t, std::int16_t, std::int32_t, std::int32_t, N> {
  template <class Int>
  BATTEN_INLINE static std::uint8_t down(const std::array<std::int32_t, N>& rows,
                                         const std::array<Int, N>& weights, bool in_tail) {
    std::uint32_t sum = 0;
    std::array<float, N> wide_rows;
    std::array<float, N> wide_weights;
    BATTEN_UNROLL
    for (int k = 0; k < N; ++k) {
      sum += static_cast<std::uint32_t>(rows[k]) * static_cast<std::uint32_t>(weights[k]);
      wide_rows[k] = static_cast<float>(rows[k]);
      wide_weights[k] = static_cast<float>(weights[k]) * (1.0F / (1U << (2 * kOpencvBits)));
    }
    if (N != 4 || in_tail) return to_byte(sum, 2 * kOpencvBits);
    return from_float<std::uint8_t>(sum_down(wide_rows, wide_weights, false));
  }
};

/// It truncates each product. The values fit 16 bits, which suit a CPU, but a GPU keeps them as
/// int.
template <>
struct Interpolation<std::uint8_t, 2>
    : WeightedSum<std::uint8_t, std::int16_t, std::int32_t, std::int16_t, 2> {
  BATTEN_INLINE static int between(int sum) { return sum >> 4; }

  template <class Int>
  BATTEN_INLINE static int down(const std::array<Int, 2>& rows, const std::array<Int, 2>& weights,
                                bool /*in_tail*/) {
    return (((rows[0] * weights[0]) >> 16) + ((rows[1] * weights[1]) >> 16) + 2) >> 2;
  }
};

/// A weight has as many fraction bits as a sample has bits, and nothing is lost until the end.
template <class T>
struct ExactLinear : WeightedSum<T, std::int32_t, std::uint32_t, std::uint32_t, 2> {
  BATTEN_INLINE static T down(const std::array<std::uint32_t, 2>& rows,
                              const std::array<std::int32_t, 2>& weights, bool /*in_tail*/) {
    using Wide = std::conditional_t<sizeof(T) == 1, std::uint32_t, std::uint64_t>;
    constexpr unsigned kBits = 16 * sizeof(T);
    const auto term = [&](int k) { return Wide{rows[k]} * static_cast<std::uint32_t>(weights[k]); };
    return static_cast<T>((term(0) + term(1) + (Wide{1} << (kBits - 1))) >> kBits);
  }
};

/// OpenCV's mean of whole blocks where rounding depends on the order. See ordered_mean().
template <class T>
struct OrderedMean {
  using Sample = T;

  static constexpr int kTaps = 0;
};

template <class Kind>
inline constexpr bool kIsOrderedMean = std::is_same_v<Kind, OrderedMean<typename Kind::Sample>>;

template <class T, class F>
void visit_kind_for(Scheme scheme, F f) {
  using std::uint16_t, std::uint8_t;
  if (scheme == Scheme::pick) return f(Pick<T>{});
  if (scheme == Scheme::pillow) return f(PillowFilter<T>{});
  if constexpr (!std::is_same_v<T, std::int32_t>) {
    if (scheme == Scheme::area) return f(AreaFilter<T>{});
    if (scheme == Scheme::linear) return f(Interpolation<T, 2>{});
    if (scheme == Scheme::cubic) return f(Interpolation<T, 4>{});
    if (scheme == Scheme::lanczos4) return f(Interpolation<T, 8>{});
  }
  if constexpr (std::is_same_v<T, uint8_t>) {
    if (scheme == Scheme::pillow_reduce) return f(PillowReduce{});
    if (scheme == Scheme::linear_exact) return f(ExactLinear<T>{});
    f(ExactMean<T>{});
  } else if constexpr (std::is_same_v<T, uint16_t>) {
    if (scheme == Scheme::exact_mean) return f(ExactMean<T>{});
    if (scheme == Scheme::linear_exact) return f(ExactLinear<T>{});
    f(OrderedMean<T>{});
  } else if constexpr (std::is_same_v<T, float>) {
    f(OrderedMean<T>{});
  }
}

/// Calls f(Kind{}) for the kind of arithmetic that a plan names.
template <class F>
void visit_kind(Scheme scheme, ElementType type, F f) {
  if (type == ElementType::uint8) return visit_kind_for<std::uint8_t>(scheme, f);
  if (type == ElementType::uint16) return visit_kind_for<std::uint16_t>(scheme, f);
  if (type == ElementType::int32) return visit_kind_for<std::int32_t>(scheme, f);
  visit_kind_for<float>(scheme, f);
}

}  // namespace batten::detail::image
