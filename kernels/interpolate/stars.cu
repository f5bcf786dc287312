// The kernels that make a 2-D mesh from its points' stars.
//
// They do not bound a mesh: the tree and the sorts before them take longer, and a small mesh is
// bound by their many launches.
#include <algorithm>
#include <bit>
#include <cmath>

#include "kernels/core/for_each.cuh"
#include "kernels/interpolate/launchers.hpp"
#include "kernels/interpolate/near_stars.cuh"

namespace batten::detail::gpu {

template <>
inline constexpr int kStepBlocks<interpolate::SearchStars> =
    interpolate::gpu::tuning::stars::kSearchBlocks;

template void for_each(const Executor&, Index, const interpolate::LinkStars&);

}  // namespace batten::detail::gpu

namespace batten::detail::interpolate::gpu {
namespace {

namespace tuned = tuning::stars;

/// The tree's leaves are its nodes of a warp's size.
BATTEN_KERNEL(tuned::kWarps* kWarpSize, tuned::kNearBlocks)
near_stars_kernel(const PointTree tree, const Stars stars,
                  const SharedArray<PatchMemory> memories) {
  const int warp = thread_index() / kWarpSize;
  const int leaf = static_cast<int>(block_index()) * tuned::kWarps + warp;
  if (leaf * kWarpSize >= tree.count) return;
  const Patch patch(tree, tree.boxes.first_leaf + leaf, memories[warp]);
  const int hub = leaf * kWarpSize + lane_index();
  if (hub >= tree.count) return;
  if (!patch.is_whole()) return stars.postpone(hub);
  const NearStar star(patch, memories[warp], hub,
                      reinterpret_cast<const Point<2>*>(tree.points)[hub]);
  if (star.has_tie()) atomic_add(&stars.tally->tied, 1);
  if (!star.is_certain()) return stars.postpone(hub);
  BATTEN_NO_UNROLL
  for (int edge = 0; edge < star.edges(); ++edge)
    stars.add_if_owned({hub, star.end_of(edge), star.end_of(edge + 1)});
}

}  // namespace

void add_near_stars(const Executor& executor, const PointTree& tree, const Stars& stars) {
  PointTree by_warps = tree;
  by_warps.boxes.first_leaf = std::max(1, tree.boxes.first_leaf * PointTree::kLeafSize / kWarpSize);
  SharedLayout layout;
  const auto memories = layout.add<PatchMemory>(tuned::kWarps);
  constexpr int kThreads = tuned::kWarps * kWarpSize;
  launch(executor, near_stars_kernel, {ceil_div(tree.count, kThreads), kThreads, layout.bytes()},
         by_warps, stars, memories);
}

bool search_stars(const Executor& executor, const PointTree& tree, const Stars& stars,
                  const StarTally& so_far) {
  const int multiprocessors = device_limits(executor.device()).multiprocessors;
  const auto is_most = [&](int count, int allowed_per_multiprocessor) {
    return count > std::max(tree.count / 2, multiprocessors * allowed_per_multiprocessor);
  };
  if (is_most(so_far.tied, tuned::kMostTiedPerMultiprocessor) ||
      is_most(so_far.postponed, tuned::kMostPostponedPerMultiprocessor)) {
    return false;
  }
  const int postponed = so_far.postponed;
  if (postponed == 0) return true;
  const auto root = static_cast<int>(std::sqrt(tree.count));
  const Budget::Limits limits{tuned::kLeastInstalments + root / tuned::kRootOfPointsPerInstalment,
                              tuned::kLeastInstalments + tree.count / tuned::kPointsPerInstalment};
  const int threads = multiprocessors * tuned::kSearchThreadsPerMultiprocessor;
  const auto spacing =
      static_cast<int>(std::bit_floor<unsigned>(std::clamp(threads / postponed, 1, kWarpSize)));
  for_each(executor, Index{postponed} * spacing, SearchStars{tree, limits, stars, spacing});
  return true;
}

}  // namespace batten::detail::interpolate::gpu
