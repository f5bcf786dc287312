// The kernel for a FixedPass whose lines lie side by side in both arrays. A thread walks along its
// line a chunk at a time, and filters and resamples each chunk in its registers.
#pragma once

#include <array>
#include <cstdint>

#include "kernels/ndimage/fixed_window.cuh"
#include "kernels/ndimage/tuning.hpp"

namespace batten::detail::ndimage::gpu {

struct FixedWalkPlan {
  static constexpr int kChunk = kWarpSize;

  FixedWindows windows;
  int input_stride;  ///< Along a line.
  int output_stride;
  SharedArray<Quad> samples;  ///< The indices behind each four cells, for whole chunks.
};

template <bool ReadsBytes, bool WritesBytes>
class FixedWalker {
 public:
  BATTEN_DEVICE FixedWalker(const FixedPass& job, const FixedWalkPlan& plan)
      : format_(job.format), plan_(plan), window_(job, plan.windows) {
    BATTEN_NO_UNROLL
    for (int cell = thread_index(); cell < 4 * plan.samples.count; cell += block_size())
      plan.samples[cell / 4].items[cell % 4] = static_cast<int>(window_.sample_at(cell));
    const auto offsets = window_.offsets_of(line());
    input_ = job.axis.input.data + offsets[0];
    output_ = job.axis.output.data + offsets[1];
    sync_block();
  }

  BATTEN_DEVICE void run() {
    BATTEN_NO_UNROLL
    for (int start = 0; done_ < window_.outputs(); start += kChunk) {
      if (start + kChunk < 4 * plan_.samples.count) prefetch_chunk(start + kChunk);
      filter_forwards(start);
      if (window_.first_cell(done_) < start - kAhead + kChunk) resample(start - kAhead);
    }
  }

 private:
  static constexpr int kChunk = FixedWalkPlan::kChunk;

  /// The cells after a chunk that its coefficients, and the taps that start in it, depend on.
  static constexpr int kAhead = FixedFormat::kReach + FixedFormat::kTaps - 1;

  static constexpr int kOneTie = 1 << 16;  // More than a window has outputs.

  using Coefficients = std::array<std::int32_t, kChunk + FixedFormat::kTaps - 1>;

  [[nodiscard]] BATTEN_DEVICE Index line() const {
    return window_.group() * block_size() + thread_index();
  }

  /// Each lane takes a cell of the warp's first and last lines, between which the others lie.
  BATTEN_DEVICE void prefetch_chunk(int start) const {
    const int cell = start + lane_index();
    const Index offset =
        add_wide_product(0, plan_.samples[cell / 4].items[cell % 4], plan_.input_stride);
    const auto own = reinterpret_cast<long long>(input_);
    BATTEN_UNROLL
    for (int lane = 0; lane < kWarpSize; lane += kWarpSize - 1)
      prefetch_far(input_ + (shuffle(own, lane) - own + offset));
  }

  /// Moves on by a chunk, whose new cells begin at `start`.
  BATTEN_DEVICE void filter_forwards(int start) {
    BATTEN_UNROLL
    for (int i = 0; i < kAhead; ++i) cells_[i] = cells_[kChunk + i];
    BATTEN_UNROLL
    for (int quad = 0; quad < kChunk / 4; ++quad) {
      const Quad samples = plan_.samples[start / 4 + quad];
      BATTEN_UNROLL
      for (int i = 0; i < 4; ++i) {
        const Index offset = add_wide_product(0, samples.items[i], plan_.input_stride);
        cells_[kAhead + 4 * quad + i] = read_sample<ReadsBytes>(input_ + offset);
      }
    }
    BATTEN_UNROLL
    for (int i = kAhead; i < kChunk + kAhead; ++i)
      cells_[i] = format_.advance(cells_[i - 1], format_.to_fixed<ReadsBytes>(cells_[i]));
  }

  [[nodiscard]] BATTEN_DEVICE Coefficients filter_backwards() const {
    Coefficients coefficients;
    std::int32_t state = 0;
    BATTEN_UNROLL
    for (int i = kChunk + kAhead - 1; i >= 0; --i) {
      state = format_.advance(state, cells_[i]);
      if (i < kChunk + FixedFormat::kTaps - 1) coefficients[i] = state;
    }
    return coefficients;
  }

  /// Writes the outputs whose first taps are in the chunk, which begins at the cell `start`. The
  /// loop is over cells, since only a constant can index registers.
  BATTEN_DEVICE void resample(int start) {
    const Coefficients coefficients = filter_backwards();
    const int first_output = done_;
    int next_cell = window_.first_cell(done_) - start;
    int ties = 0;
    BATTEN_UNROLL
    for (int cell = 0; cell < kChunk; ++cell) {
      BATTEN_NO_UNROLL
      for (; next_cell == cell; ++done_) {
        const Quad weights = window_.weights(done_);
        next_cell = window_.first_cell(done_ + 1) - start;
        std::byte* const address = output_ + add_wide_product(0, done_, plan_.output_stride);
        const auto coefficient = [&](int k) { return coefficients[cell + k]; };
        if (write_output<WritesBytes>(format_, address, weights, coefficient))
          ties += kOneTie + done_;
      }
    }
    if (ties != 0) list_ties(ties, first_output);
  }

  /// `ties` is the sum over a chunk's ties of kOneTie plus the output's number. Two in a chunk are
  /// rare, and then all of its outputs are listed.
  BATTEN_DEVICE void list_ties(int ties, int first_output) {
    const bool is_lone = ties < 2 * kOneTie;
    const int end = is_lone ? ties - kOneTie + 1 : done_;
    BATTEN_NO_UNROLL
    for (int output = is_lone ? end - 1 : first_output; output < end; ++output)
      window_.list_tie(line(), output);
  }

  const FixedFormat& format_;
  const FixedWalkPlan& plan_;
  FixedWindow window_;
  const std::byte* input_;
  std::byte* output_;
  std::array<std::int32_t, kChunk + kAhead> cells_{};  // Filtered forwards.
  int done_ = 0;                                       // Outputs.
};

template <bool ReadsBytes, bool WritesBytes>
BATTEN_KERNEL(tuning::fixed_walk::kThreads, tuning::fixed_walk::kBlocks)
fixed_walk_kernel(const FixedPass job, const FixedWalkPlan plan) {
  FixedWalker<ReadsBytes, WritesBytes>(job, plan).run();
}

}  // namespace batten::detail::ndimage::gpu
