#include "src/ndimage/backends.hpp"

#include "kernels/ndimage/launchers.hpp"
#include "kernels/ndimage/line_launchers.hpp"
#include "src/core/backends.hpp"

namespace batten::detail::ndimage {
namespace {

template <class Job>
void dispatch(const Executor& executor, const Job& job) {
  if constexpr (kHasCuda) {
    if (executor.is_cuda()) return gpu::run(executor, job);
  }
  host::run(executor, job);
}

}  // namespace

void run(const Executor& executor, const AxisPass& pass) { dispatch(executor, pass); }
void run(const Executor& executor, const Sweep& sweep) { dispatch(executor, sweep); }
void run(const Executor& executor, const Gather& job) { dispatch(executor, job); }
void run(const Executor& executor, const LineFilter& job) { dispatch(executor, job); }

}  // namespace batten::detail::ndimage
