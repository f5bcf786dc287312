// Axis tables in an executor's memory, and the cache that keeps them between calls.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "src/core/buffer.hpp"
#include "src/image/taps.hpp"

namespace batten::detail {

/// The cache holds no more than this, over all devices. When it is full, it starts again.
inline constexpr Index kTableCacheBytes = Index{32} << 20;

/// A table stays valid for work that is queued on the executor while this lives.
struct HeldTable {
  AxisTable table{};
  std::shared_ptr<const Buffer<std::byte>> memory;
};

/// The table for each rule. On a GPU it waits if it adds any to the cache, since another stream may
/// then find them there.
[[nodiscard]] std::vector<HeldTable> tables_for(const Executor& executor,
                                                std::span<const AxisRule> rules);

}  // namespace batten::detail
