// Reading, computing and writing one sample of a job.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <type_traits>

#include <batten/core/half.hpp>
#include <batten/image/detail/arithmetic.hpp>

namespace batten::detail::image {

/// value * alpha / 255, rounded.
BATTEN_INLINE std::uint8_t premultiplied(std::uint32_t value, std::uint32_t alpha) {
  const std::uint32_t product = value * alpha + 128;
  return static_cast<std::uint8_t>((product + (product >> 8U)) >> 8U);
}

BATTEN_INLINE std::uint8_t unpremultiplied(std::uint32_t value, std::uint32_t alpha) {
  return static_cast<std::uint8_t>(alpha == 0 ? value : std::min(255U, 255 * value / alpha));
}

/// Whether jobs of a kind can ask for either of those.
template <class Kind>
inline constexpr bool kKnowsAlpha =
    std::is_same_v<Kind, PillowFilter<std::uint8_t>> || std::is_same_v<Kind, PillowReduce>;

BATTEN_INLINE int clamp_index(int index, int length) {
  return std::min(length - 1, std::max(0, index));
}

/// A sample of an input row, premultiplied if the job asks.
template <class Kind>
BATTEN_INLINE typename Kind::Sample load_sample(const ResizeJob& job, const std::byte* row, int x,
                                                int channel) {
  using Sample = typename Kind::Sample;
  const auto at = [&](int c) { return load<Sample, Sample>(row + job.input.offset(x, c)); };
  if constexpr (kKnowsAlpha<Kind>) {
    if (job.premultiply && channel + 1 < job.channels)
      return premultiplied(at(channel), at(job.channels - 1));
  }
  return at(channel);
}

/// The pass along N rows, for output column x.
template <class Kind, std::size_t N>
BATTEN_INLINE std::array<typename Kind::Between, N> samples_across(
    const ResizeJob& job, const std::array<const std::byte*, N>& rows, int x, int channel) {
  const TapSpan span = job.columns.spans[x];
  const auto* const weights = job.columns.weights_of<typename Kind::Weight>(x);
  std::array<typename Kind::Sum, N> sums;
  BATTEN_UNROLL
  for (auto& sum : sums) sum = empty_sum<Kind>(job.columns, span, job.input.width);
  BATTEN_UNROLL_BY(2)
  for (int k = 0; k < span.count; ++k) {
    const int at = Kind::kTaps == 0 ? span.first + k : clamp_index(span.first + k, job.input.width);
    const auto weight = weight_at(weights, k);
    BATTEN_UNROLL
    for (std::size_t j = 0; j < N; ++j)
      sums[j] = Kind::add(sums[j], load_sample<Kind>(job, rows[j], at, channel), weight);
  }
  std::array<typename Kind::Between, N> results;
  BATTEN_UNROLL
  for (std::size_t j = 0; j < N; ++j) results[j] = Kind::between(sums[j]);
  return results;
}

/// Adds a block's samples in row order, four at a time. Four integers add up exactly.
template <class T>
BATTEN_INLINE T ordered_mean(const ResizeJob& job, Index image, int y, int x, int channel) {
  using Group = std::conditional_t<std::is_integral_v<T>, int, float>;
  const TapSpan rows = job.rows.spans[y];
  const TapSpan columns = job.columns.spans[x];
  const Index area = Index{rows.count} * columns.count;
  if (area == 0) return 0;
  int row = rows.first;
  int column = columns.first;
  const auto next = [&]() -> Group {
    const T value = load_sample<OrderedMean<T>>(job, job.input.row(image, row), column, channel);
    if (++column == columns.end()) {
      column = columns.first;
      ++row;
    }
    return value;
  };
  const bool is_paired = x * job.channels + channel < job.tail;
  float sum = is_paired ? -0.0F : 0.0F;
  for (Index group = 0; group < area / 4; ++group) {
    const std::array<Group, 4> four{next(), next(), next(), next()};
    sum += static_cast<float>(is_paired ? (four[0] + four[1]) + (four[2] + four[3])
                                        : four[0] + four[1] + four[2] + four[3]);
  }
  for (Index left = area % 4; left > 0; --left) sum += static_cast<float>(next());
  return from_float<T>(sum * (1 / static_cast<float>(area)));
}

/// The channel of the output that a channel of the image goes to.
BATTEN_INLINE int output_channel(const Normalization& how, int channel) {
  return how.swap_rb && channel < 3 ? 2 - channel : channel;
}

/// `channel` is the output's.
BATTEN_INLINE float normalized(const Normalization& how, float value, int channel) {
  const float scaled = how.multiplies ? value * how.factor : value / how.factor;
  return (scaled - how.mean[channel]) / how.deviation[channel];
}

/// Writes a sample into an output row, normalised if the job asks.
template <class T>
BATTEN_INLINE void store_sample(const ResizeJob& job, std::byte* row, int x, int channel, T value) {
  const Normalization& how = job.normalization;
  channel = output_channel(how, channel);
  std::byte* const address = row + job.output.offset(x, channel);
  if (!how.enabled) {
    *reinterpret_cast<T*>(address) = value;
    return;
  }
  const float result = normalized(how, static_cast<float>(value), channel);
  if (how.type == ElementType::float32) return store<float>(address, result);
  if (how.type == ElementType::float16) return store<Half>(address, result);
  store<BFloat16>(address, result);
}

}  // namespace batten::detail::image
