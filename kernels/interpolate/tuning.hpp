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

/// Warps in a block that inserts points in 3-D, and blocks that must share a multiprocessor.
inline constexpr int kInserterWarps = 4;
inline constexpr int kInserterBlocks = 4;

}  // namespace batten::detail::interpolate::gpu::tuning
