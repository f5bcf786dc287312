#pragma once

#include <optional>

#include <batten/core/executor.hpp>

#include "kernels/nufft/convolution_job.hpp"
#include "kernels/nufft/jobs.hpp"

namespace batten::detail::nufft::gpu {

/// The cost of a grid's FFT, in taps of spreading.
[[nodiscard]] double fft_cost(const Executor& executor, double cells);

/// Whether skipping the lines that hold no modes repays the further launches.
[[nodiscard]] bool prefers_pruned_fft(const Executor& executor, const GridLayout& layout);

/// How many vectors to transform together, if calls bring `batch` of them.
[[nodiscard]] int vectors_at_once(const Executor& executor, const GridLayout& layout,
                                  int cell_bytes, std::optional<Index> batch);

/// The layout's tile_bits, for cells of that size.
[[nodiscard]] PerSlot<int> choose_tile(const Executor& executor, GridLayout layout, int cell_bytes);

[[nodiscard]] Segments choose_segments(const Executor& executor, const GridLayout& layout,
                                       Index points, int cell_bytes);

template <class Real>
void run(const Executor& executor, const SpreadJob<Real>& job);

/// There is at least one point.
template <class Real>
void run(const Executor& executor, const InterpolationJob<Real>& job);

/// Whether a ConvolutionJob can take that padded grid. It has no prime factor above 5.
[[nodiscard]] bool fits_convolution(const Executor& executor, const GridLayout& padded,
                                    int cell_bytes);

/// How many of `batch` images to convolve together, if each takes that much scratch.
[[nodiscard]] int images_at_once(Index scratch_bytes, Index batch);

template <class Real>
void run(const Executor& executor, const ConvolutionJob<Real>& job);

}  // namespace batten::detail::nufft::gpu
