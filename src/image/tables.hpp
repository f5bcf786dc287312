// Axis tables in an executor's memory.
#pragma once

#include <optional>

#include "src/core/table_cache.hpp"
#include "src/image/taps.hpp"

namespace batten::detail::image {

/// The Layout of an AxisTable.
class AxisLayout {
 public:
  using Rule = AxisRule;
  using Table = AxisTable;

  AxisLayout(const AxisRule& rule, const Executor& executor, TableBytes& bytes);

  [[nodiscard]] AxisTable in(const std::byte* memory) const;

 private:
  AxisTable table_{};
  Index spans_;
  Index weights_;
  std::optional<Index> quads_;
};

using Tables = CachedTables<AxisLayout>;

}  // namespace batten::detail::image
