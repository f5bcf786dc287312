// A convolution of images by FFTs of twice their size, in which the padding is never stored.
//
// cuFFT can neither skip lines that are all zeros nor multiply between two transforms, and those
// two things save two thirds of the traffic. A convolution also needs no frequency in its own
// place, so these FFTs work in place and leave their outputs in digit-reversed order.
#pragma once

#include <array>
#include <cstdint>

#include <batten/core/detail/indexer.hpp>
#include <batten/nufft/detail/layout.hpp>
#include <batten/nufft/detail/mode_batch.hpp>

#include "kernels/nufft/gpu.hpp"

namespace batten::detail::nufft::gpu {

/// One step of decimation in frequency. A butterfly takes `radix` numbers that are `stride` apart.
struct FftStage {
  int radix;
  int root_step;  ///< The line's length over radix * stride.
  Divisor stride;
};

/// The FFT of `count` numbers that are followed by zeros, to a length of at least 2 count. The
/// first stage has the radix 2 and only zeros for its second inputs, so it is not listed.
template <class Real>
struct PaddedFft {
  static constexpr int kMostLength = 8192;
  static constexpr int kMostStages = 8;

  int count = 1;
  int length = 1;                        ///< 1 for a slot that is not used.
  const Complex<Real>* roots = nullptr;  ///< exp(-2 pi i k / length), for each k.
  int stage_count = 0;
  std::array<FftStage, kMostStages> stages{};

  /// `length` is a multiple of 4, with no prime factor above 5.
  [[nodiscard]] static PaddedFft plan(int count, int length, const Complex<Real>* roots) {
    PaddedFft fft{count, length, roots};
    int span = length / 2;
    for (const int radix : {8, 4, 2, 5, 3}) {
      for (; span % radix == 0; span /= radix)
        fft.stages.at(fft.stage_count++) = {radix, length / span, Divisor(span / radix)};
    }
    return fft;
  }

  /// The frequency that the stages leave at a position.
  [[nodiscard]] BATTEN_INLINE int frequency_at(int position) const {
    int frequency = 2 * position < length ? 0 : 1;
    auto rest = static_cast<std::uint32_t>(position - frequency * (length / 2));
    for (int s = 0; s < stage_count; ++s) {
      std::uint32_t digit = rest;
      rest = stages[s].stride.divide(digit);
      frequency += static_cast<int>(digit) * stages[s].root_step;
    }
    return frequency;
  }
};

template <class Real>
struct ConvolutionJob {
  PerSlot<PaddedFft<Real>> ffts;  ///< The first slot and the last are used.
  const Real* response;           ///< As ArrangeResponse leaves it.
  Complex<Real>* scratch;         ///< scratch_cells(ffts) for each vector.
  ModeInput<Real> input;
  ModeOutput<Real> output;
};

/// Only the last slot's padding stays in shared memory.
template <class Real>
[[nodiscard]] Index scratch_cells(const PerSlot<PaddedFft<Real>>& ffts) {
  return Index{ffts[0].length} * ffts[1].length * ffts[2].count;
}

/// Reorders a row-major frequency response by position, with the last slot varying most slowly. A
/// call takes an element of the result.
template <class Real>
struct ArrangeResponse {
  PerSlot<PaddedFft<Real>> ffts;
  const Real* response;
  Real* arranged;

  BATTEN_INLINE void operator()(Index i) const {
    const Index line = i / ffts[1].length;
    const Index row = ffts[1].frequency_at(static_cast<int>(i % ffts[1].length));
    const Index plane = ffts[0].frequency_at(static_cast<int>(line % ffts[0].length));
    const Index column = ffts[2].frequency_at(static_cast<int>(line / ffts[0].length));
    arranged[i] = response[(plane * ffts[1].length + row) * ffts[2].length + column];
  }
};

}  // namespace batten::detail::nufft::gpu
