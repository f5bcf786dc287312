// The tuning numbers of the NUFFT's kernels, chosen on an H100 with bench/nufft.cpp.
#pragma once
#include <cstdlib>

namespace batten::detail::gpu::tuning {
inline int knob(const char* name, int value) {
  const char* s = std::getenv(name);
  return s ? std::atoi(s) : value;
}

/// How many taps of spreading cost as much as one cell of the grid's FFT.
inline constexpr int kTapsPerCell = 24;

namespace spread {

/// The planes of a segment. Each also scans the points of the planes before it.
inline constexpr int kSegmentPlanes = 32;

/// A segment is cut into parts if its bins hold more points than twice the mean, within these
/// bounds.
inline constexpr int kLeastPart = 768;
inline constexpr int kGreatestPart = 4096;

/// The most batches of a warp's points that are added one after another.
inline constexpr int kBatchesPerRun = 8;

/// A thread's registers beside its sums.
inline constexpr int kWorkingRegisters = 44;

}  // namespace spread

namespace interpolation {

inline constexpr int kThreads = 256;
inline constexpr int kChunk = 2048;

/// A tile is as large as lets this many blocks share a multiprocessor, while it keeps a bin for
/// each of kLeastBins.
inline constexpr int kBlocks = 3;
inline constexpr int kLeastBins = 8;

/// A tap in global memory costs as much as copying this many cells to shared memory.
inline constexpr int kCellsPerGlobalTap = 4;

/// With fewer taps a point, ordering the points by memory bank costs more than it saves.
inline constexpr int kLeastTapsToOrder = 32;

}  // namespace interpolation
}  // namespace batten::detail::gpu::tuning
