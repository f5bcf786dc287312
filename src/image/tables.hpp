// Axis tables in an executor's memory, and the cache that keeps them between calls.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include <batten/core/detail/buffer.hpp>
#include <batten/core/detail/lifetimes.hpp>

#include "src/image/taps.hpp"

namespace batten::detail::image {

/// The cache holds no more than this, over all devices. When it is full, it starts again.
inline constexpr Index kTableCacheBytes = Index{32} << 20;

/// The table for each of a call's rules. They are valid for the work that is put on the executor's
/// stream while this lives, whatever the cache drops. Nothing waits.
class Tables {
 public:
  Tables(const Executor& executor, std::span<const AxisRule> rules);

  [[nodiscard]] const AxisTable& operator[](std::size_t rule) const { return tables_[rule]; }

 private:
  std::vector<AxisTable> tables_;
  std::optional<Loan> loan_;  // Of the memory of those that are in the cache.
  Buffer<std::byte> own_;     // The memory of the others.
};

}  // namespace batten::detail::image
