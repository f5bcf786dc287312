#pragma once

#include <batten/core/executor.hpp>
#include <batten/interpolate/detail/insert_3d.hpp>
#include <batten/interpolate/detail/local_rbf.hpp>
#include <batten/interpolate/detail/stars.hpp>

#include "kernels/interpolate/gpu.hpp"

namespace batten::detail::interpolate::gpu {

/// RankInsertions' phase bits, for insertion in rounds.
[[nodiscard]] int phase_bits(int dimensions);

/// How many points the next round should try to insert into a mesh that has `inserted`.
[[nodiscard]] int round_candidates(const Executor& executor, int dimensions, int inserted);

/// Adds the stars that a point's near neighbours settle, and postpones the other points.
void add_near_stars(const Executor& executor, const PointTree& tree, const Stars& stars);

/// Adds the stars of the postponed points. It gives up once rounds would have been faster, and
/// returns false if `so_far` shows that they will be.
[[nodiscard]] bool search_stars(const Executor& executor, const PointTree& tree, const Stars& stars,
                                const StarTally& so_far);

void run(const Executor& executor, const TetrahedronRound& job);

/// Solves the systems of that many queries.
void run(const Executor& executor, Index count, const LocalRbfJob& job);

/// for_each, for a step of the banded solver that sweeps lines which do not lie side by side.
template <class Step>
void sweep_by_warps(const Executor& executor, Index count, const Step& step);

}  // namespace batten::detail::interpolate::gpu
