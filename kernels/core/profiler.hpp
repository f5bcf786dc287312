// Named ranges for Nsight Systems and other profilers, in NVTX's domain "batten". They cost a few
// nanoseconds unless a profiler is attached, and need no GPU.
#pragma once

namespace batten::detail::gpu {

/// Opens a range on the calling thread. Ranges nest.
void push_range(const char* name);

/// Closes the thread's innermost range.
void pop_range();

}  // namespace batten::detail::gpu
