// What the library itself needs of lifetimes, beside <batten/core/detail/lifetimes.hpp>.
#pragma once

#include <memory>

#include <batten/core/detail/lifetimes.hpp>

namespace batten::detail {

/// Keeps `object` until the work that is now on a CUDA executor's stream has run, or during a
/// capture until the graph is gone. The object's deleter must not call CUDA.
void keep_until_done(const Executor& executor, std::shared_ptr<const void> object);

/// Destroys the objects on the executor's device that nothing needs any more. It does not wait.
void reclaim(const Executor& executor);

/// The same for trim(), after which the pool has the memory back. It waits for the default stream.
void reclaim_all(const Executor& executor);

}  // namespace batten::detail
