#pragma once

#include <string>
#include <vector>

namespace batten::detail::gpu {

/// What a profiler would have seen of the calling thread.
struct Ranges {
  std::vector<std::string> outermost;  ///< Their names, in order.
  int depth = 0;
};

[[nodiscard]] Ranges& recorded_ranges();

}  // namespace batten::detail::gpu
