// Bringing the host's bytes to a device without waiting for its stream.
#pragma once

#include <cstddef>
#include <memory>

#include <batten/core/executor.hpp>

namespace batten::detail {

/// Page-locked memory from a pool. Dropping it makes no CUDA call, and trim() frees the pool.
[[nodiscard]] std::shared_ptr<std::byte> locked_block(const Executor& executor, std::size_t bytes);

/// Copies from pageable host memory into the executor's, in the order of its stream. It does not
/// wait, and is done with the source when it returns. A graph that captures it keeps the bytes.
void upload_bytes(const Executor& executor, const void* from, void* to, std::size_t bytes);

}  // namespace batten::detail
