// The tuning numbers of the kernels for scattered data, chosen on an H100 with
// bench/interpolate.cpp.
#pragma once

namespace batten::detail::interpolate::gpu::tuning {

/// A spacing is the number of inserted points for each candidate of a round.
struct Rounds {
  int sparse_spacing;   ///< Once the device is full.
  int crowded_spacing;  ///< Until then.
  int candidates_per_multiprocessor;
  int phase_bits;  ///< See RankInsertions.
};

/// Halving or doubling any one of these moves the time by under 10%.
constexpr Rounds rounds(int dimensions) {
  return dimensions == 2 ? Rounds{10, 2, 256, 2} : Rounds{32, 4, 16, 6};
}

namespace stars {

inline constexpr int kWarps = 4;
inline constexpr int kNearBlocks = 8;

/// How far a point looks for its near neighbours, in mean spacings of its warp's points. By an
/// estimate, that settles all but a few in a hundred stars of a uniform cloud. It is not tuned.
inline constexpr double kRadius = 3.4;
inline constexpr int kMostNeighbors = 64;

inline constexpr int kSearchBlocks = 4;

/// A search costs more than an insertion, and only spares the rounds' waits. So where most of many
/// points need one, as on survey tracks, rounds are faster. A lattice's ties make it three times as
/// slow.
inline constexpr int kMostPostponedPerMultiprocessor = 2048;
inline constexpr int kMostTiedPerMultiprocessor = 256;

/// Searches spread out, down to one a warp, until they have this many threads.
inline constexpr int kSearchThreadsPerMultiprocessor = 2048;

/// A point on a straight piece of the hull searches all of that piece, which holds about the root
/// of the number of points. The mesh waits for the slowest point, so each has a limit.
inline constexpr int kLeastInstalments = 8;
inline constexpr int kRootOfPointsPerInstalment = 32;

/// Of a lattice's points, only those at the hull draw an instalment. On a circle all would.
inline constexpr int kPointsPerInstalment = 4;

}  // namespace stars

/// Warps in a block that inserts points in 3-D, and blocks that must share a multiprocessor.
inline constexpr int kInserterWarps = 4;
inline constexpr int kInserterBlocks = 4;

}  // namespace batten::detail::interpolate::gpu::tuning
