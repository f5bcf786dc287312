#pragma once

#include <batten/core/detail/copy_job.hpp>
#include <batten/core/executor.hpp>

namespace batten::detail::gpu {

void run(const Executor& executor, const CopyJob& job);

/// Calls step(i) for each i below a positive count. for_each.cuh defines it.
template <class Step>
void for_each(const Executor& executor, Index count, const Step& step);

}  // namespace batten::detail::gpu
