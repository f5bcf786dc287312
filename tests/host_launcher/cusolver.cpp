// Stands in for kernels/core/cusolver.cpp, with the CPU's solver.
#include "src/core/dense_solver.hpp"

namespace batten::detail::gpu {

bool solve_dense(const Executor& /*executor*/, const DenseSystem& system) {
  return detail::solve_dense(cpu(1), system);
}

}  // namespace batten::detail::gpu
