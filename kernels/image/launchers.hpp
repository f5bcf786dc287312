#pragma once

#include <span>

#include <batten/core/executor.hpp>
#include <batten/image/detail/job.hpp>

#include "kernels/image/gpu.hpp"

namespace batten::detail::image::gpu {

/// Runs jobs that have one number of channels. Each kernel below takes all of its own in one
/// launch.
void resize(const Executor& executor, Scheme scheme, ElementType type,
            std::span<const ResizeJob> jobs);

/// Whether a Pillow filter to so few pixels in all is faster as two jobs, one for each pass. A
/// scale is the inputs to an output.
[[nodiscard]] bool prefers_separate_passes(const Executor& executor, Index pixels, double row_scale,
                                           double column_scale);

/// Whether a job with Pillow's 8-bit arithmetic suits filter_bytes.
[[nodiscard]] bool fits_byte_kernel(const Executor& executor, const ResizeJob& job);

void filter_bytes(const Executor& executor, std::span<const ResizeJob> jobs);

}  // namespace batten::detail::image::gpu
