#include "src/core/fixed_sums.hpp"

#include <algorithm>
#include <cmath>

#include "src/core/views.hpp"

namespace batten::detail {

/// It has a kernel of its own.
template <>
void gpu::for_each(const Executor& executor, Index count, const AdmitValues& step);

namespace {

constexpr Index kRunGrain = 2048;

/// The least n for which 2^n is at least `number`, within reach of FixedSums' scales.
int bits_above(double number) {
  constexpr double kMost = 512;
  return static_cast<int>(std::clamp(std::ceil(std::log2(number)), 0.0, kMost));
}

/// The bits of a term, such that `count` of them fit in a word.
int term_bits(double count) {
  return std::min(FixedSums::kMostTermBits, FixedSums::kSumBits - bits_above(count));
}

}  // namespace

FixedSumArray::FixedSumArray(const Executor& executor, Index cells, Index slices,
                             const SumBounds& bounds, bool is_narrow)
    : slices_(slices) {
  constexpr Index kExponentsPerWord = sizeof(Atomic64) / sizeof(int);
  const int word_count = is_narrow ? 1 : 2;
  const Index words = element_count({word_count, cells});
  memory_ = {executor, words + ceil_div(slices, kExponentsPerWord)};
  const auto values = static_cast<double>(bounds.values);
  sums_ = {.words = memory_.data(),
           .word_stride = cells,
           .word_count = word_count,
           .exponents = reinterpret_cast<int*>(memory_.data() + words),
           .value_bits = term_bits(values) - bits_above(bounds.gain),
           .low_bits = term_bits(values * bounds.taps)};
}

void FixedSumArray::clear(const Executor& executor) const {
  zero_bytes(executor, memory_.data(), memory_.size() * sizeof(Atomic64));
}

void FixedSumArray::admit(const Executor& executor, const AnyView& values,
                          const Strides& slices) const {
  const AdmitValues::Elements runs(values.shape, fastest_first(values), {values.strides, slices},
                                   [&](int axis) { return slices[axis] == 0; });
  for_each(executor, runs.count(), AdmitValues{sums_, source_of(values), runs}, kRunGrain);
}

void FixedSumArray::write(const Executor& executor, const AnyView& result, const Strides& cells,
                          const Strides& slices) const {
  const WriteSums::Elements runs(result.shape, fastest_first(result),
                                 {result.strides, cells, slices}, [](int) { return true; });
  for_each(executor, runs.count(), WriteSums{sums_, target_of(result), runs}, kRunGrain);
}

void FixedSumArray::write_matrix(const Executor& executor, double* result) const {
  const View matrix(result, {sums_.word_stride / slices_, slices_}, executor.space());
  write(executor, as_output(matrix), matrix.strides(), {0, 1});
}

}  // namespace batten::detail
