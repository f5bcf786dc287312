// The tuning numbers of the kernels for scattered data, chosen on an H100 with
// bench/interpolate.cpp.
#pragma once
#include <cstdio>
#include <cstdlib>

namespace batten::detail::gpu::tuning {

inline int knob(const char* name, int value) {
  const char* s = std::getenv(name);
  return s ? std::atoi(s) : value;
}

/// A spacing is the number of inserted points for each candidate of a round.
struct Rounds {
  int sparse_spacing;   ///< Once the device is full.
  int crowded_spacing;  ///< Until then.
  int candidates_per_multiprocessor;
  int phase_bits;  ///< See RankInsertions.
};

inline Rounds rounds(int dimensions) {
  static const Rounds two{knob("S2", 8), knob("C2", 2), knob("M2", 256), knob("P2", 4)};
  static const Rounds three{knob("S3", 32), knob("C3", 4), knob("M3", 16), knob("P3", 6)};
  return dimensions == 2 ? two : three;
}

/// Warps in a block that inserts points in 3-D, and blocks that must share a multiprocessor.
inline constexpr int kInserterWarps = 4;
inline constexpr int kInserterBlocks = 4;

}  // namespace batten::detail::gpu::tuning
