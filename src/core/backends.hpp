// What the core needs of each back end.
#pragma once

#include <memory>

#include <batten/core/memory.hpp>

namespace batten::detail {

/// Code behind `if constexpr (kHasCuda)` may name what only a CUDA build defines.
inline constexpr bool kHasCuda = BATTEN_HAS_CUDA != 0;

[[nodiscard]] std::shared_ptr<MemoryResource> default_host_memory();

}  // namespace batten::detail
