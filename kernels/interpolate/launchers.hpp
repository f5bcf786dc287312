#pragma once

#include <batten/core/executor.hpp>
#include <batten/interpolate/detail/insert_3d.hpp>

namespace batten::detail::gpu {

void run(const Executor& executor, const TetrahedronRound& job);

}  // namespace batten::detail::gpu
