#include "src/core/dense_solver.hpp"

#include <unistd.h>

#include <batten/core/detail/message.hpp>

#include "kernels/core/runtime.hpp"
#include "src/core/backends.hpp"

#ifdef BATTEN_HAS_EIGEN
#include <Eigen/LU>
#endif

namespace batten::detail {
namespace {

Index memory_bytes(const Executor& executor) {
  if constexpr (kHasCuda) {
    if (executor.is_cuda()) return gpu::device_limits(executor.device()).memory_bytes;
  }
  return Index{sysconf(_SC_PHYS_PAGES)} * sysconf(_SC_PAGESIZE);
}

bool solve_on_host([[maybe_unused]] const DenseSystem& system) {
#ifdef BATTEN_HAS_EIGEN
  Eigen::Map<Eigen::MatrixXd> matrix(system.matrix, system.order, system.order);
  Eigen::Map<Eigen::MatrixXd> sides(system.sides, system.order, system.side_count);
  const Eigen::PartialPivLU<Eigen::Ref<Eigen::MatrixXd>> factors(matrix);
  if ((matrix.diagonal().array() == 0).any()) return false;
  sides = factors.solve(sides);
  return true;
#else
  throw BackendUnavailable(
      "this batten was built without Eigen, which solves dense systems on a CPU");
#endif
}

}  // namespace

void check_dense_fits(const Executor& executor, Index order) {
  const Index bytes = memory_bytes(executor);
  if (order <= bytes / Index{sizeof(double)} / order) return;
  throw OutOfMemory(message("a matrix of order ", order, " takes ", (order * order) >> 17,
                            " MiB, but there are only ", bytes >> 20));
}

bool solve_dense(const Executor& executor, const DenseSystem& system) {
  if constexpr (kHasCuda) {
    if (executor.is_cuda()) return gpu::solve_dense(executor, system);
  }
  return solve_on_host(system);
}

}  // namespace batten::detail
