// Stands in for kernels/core/profiler.cpp, and records the ranges.
#include "kernels/core/profiler.hpp"

#include "tests/host_launcher/profiler.hpp"

namespace batten::detail::gpu {

Ranges& recorded_ranges() {
  thread_local Ranges ranges;
  return ranges;
}

void push_range(const char* name) {
  if (recorded_ranges().depth++ == 0) recorded_ranges().outermost.emplace_back(name);
}

void pop_range() { --recorded_ranges().depth; }

}  // namespace batten::detail::gpu
