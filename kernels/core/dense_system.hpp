#pragma once

#include <batten/core/executor.hpp>

namespace batten::detail {

/// A square matrix and its right-hand sides, each dense and column-major. A solve leaves the
/// factors in the one, and the solutions in the other.
struct DenseSystem {
  double* matrix;
  Index order;
  double* sides;
  Index side_count;
};

namespace gpu {

/// By cuSOLVER, which is loaded on first use. Waits, and returns false if a pivot is 0.
[[nodiscard]] bool solve_dense(const Executor& executor, const DenseSystem& system);

}  // namespace gpu
}  // namespace batten::detail
