#pragma once

#include <functional>
#include <optional>

#include <batten/core/shape.hpp>

namespace batten {

/// How an executor takes ndimage's zooms, shifts, affine maps and filters a block at a time.
struct Streaming {
  /// The most bytes of the executor's memory that a call may hold, beside the caller's own arrays.
  /// If it is not set, a CPU has no limit, and a GPU gives host arrays half of its memory.
  std::optional<Index> memory_budget{};

  /// Called on the calling thread with how many of the output's elements are done, and their total:
  /// at the start, as blocks end, and on a CPU about ten times a second in between. If it returns
  /// false the call throws Cancelled, and if it throws, so does the call.
  std::function<bool(Index done, Index total)> progress{};
};

}  // namespace batten
