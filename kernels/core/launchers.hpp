#pragma once

#include <batten/core/detail/copy_job.hpp>
#include <batten/core/executor.hpp>

namespace batten::detail::gpu {

void run(const Executor& executor, const CopyJob& job);

}  // namespace batten::detail::gpu
