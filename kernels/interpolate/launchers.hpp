#pragma once

#include <batten/core/executor.hpp>
#include <batten/interpolate/detail/insert_3d.hpp>

#include "kernels/interpolate/gpu.hpp"

namespace batten::detail::interpolate::gpu {

/// RankInsertions' phase bits, for insertion in rounds.
[[nodiscard]] int phase_bits(int dimensions);

/// How many points the next round should try to insert into a mesh that has `inserted`.
[[nodiscard]] int round_candidates(const Executor& executor, int dimensions, int inserted);

void run(const Executor& executor, const TetrahedronRound& job);

}  // namespace batten::detail::interpolate::gpu
