// Dense linear systems, by a library's LU with partial pivots.
#pragma once

#include "kernels/core/dense_system.hpp"

namespace batten::detail {

/// Throws OutOfMemory if a matrix of that order is larger than all the executor's memory. A host
/// may grant such a request, and end the process once it is used.
void check_dense_fits(const Executor& executor, Index order);

/// Waits, and returns false if a pivot is 0. A CPU uses one thread. Throws BackendUnavailable if
/// the executor's library is missing.
[[nodiscard]] bool solve_dense(const Executor& executor, const DenseSystem& system);

}  // namespace batten::detail
