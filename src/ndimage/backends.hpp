// Running a job on the executor's back end.
#pragma once

#include <batten/core/executor.hpp>

#include "kernels/ndimage/launchers.hpp"
#include "src/core/backends.hpp"

namespace batten::detail {
namespace host {

void run(const Executor& executor, const AxisPass& pass);
void run(const Executor& executor, const Sweep& sweep);
void run(const Executor& executor, const Gather& job);

}  // namespace host

template <class Job>
void run(const Executor& executor, const Job& job) {
  if constexpr (kHasCuda) {
    if (executor.is_cuda()) return gpu::run(executor, job);
  }
  host::run(executor, job);
}

}  // namespace batten::detail
