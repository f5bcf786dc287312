// The tuning numbers of the NUFFT's kernels, chosen on an H100 with bench/nufft.cpp and
// bench/mri.py.
#pragma once

namespace batten::detail::nufft::gpu::tuning {

/// How many taps of spreading cost as much as one cell of the grid's FFT.
inline constexpr int kTapsPerCell = 24;

/// Up to this many cells for each multiprocessor, a pass of the FFT costs little but its launch.
inline constexpr int kSmallGridCells = 4096;

/// On such a grid one vector leaves the device half idle, so a plan that was told no batch holds
/// this many grids.
inline constexpr int kSmallGridVectors = 4;

/// The grids of the vectors that are transformed together take at most these bytes, and a small
/// share of the card. Filling the device gains more than keeping a group in its cache.
inline constexpr int kGroupBytes = 1 << 30;
inline constexpr int kGroupsInMemory = 32;
inline constexpr int kMostGroupVectors = 256;

namespace spread {

/// The planes of a segment. Each also scans the points of the planes before it.
inline constexpr int kSegmentPlanes = 32;

/// On a small grid it has fewer, until each multiprocessor has this many segments.
inline constexpr int kSegmentsPerMultiprocessor = 12;

/// A segment is cut into parts if it has more points, for each source bin, than the greatest of
/// twice the mean, this many for each byte of a cell, and 1 / kFewestParts of all points. Each
/// extra part costs scratch, and a long one keeps the device waiting.
constexpr int least_part_per_byte(int rank) {
  if (rank == 3) return 128;
  return rank == 2 ? 32 : 24;
}
inline constexpr int kFewestParts = 8192;

/// The most in any case. It bounds the runs that a warp adds up.
inline constexpr int kGreatestPart = 4096;

/// The most batches of a warp's points that are added one after another.
inline constexpr int kBatchesPerRun = 8;

/// A thread's registers beside its sums and one set of weights.
inline constexpr int kWorkingRegisters = 44;

/// A warp takes at most this many vectors together, and no more than have sums in these registers.
inline constexpr int kMostVectors = 4;
inline constexpr int kSumRegisters = 112;

}  // namespace spread

namespace interpolation {

inline constexpr int kThreads = 256;

/// The most points for a block. With more, three tiles of width 6 would not share an H100's
/// multiprocessor.
inline constexpr int kChunk = 1280;

/// A tile is as large as lets this many blocks share a multiprocessor, while it keeps a bin for
/// each of kLeastBins.
inline constexpr int kBlocks = 3;
inline constexpr int kLeastBins = 8;

/// The blocks that must fit a multiprocessor's registers, if an axis's weights take that many
/// bytes.
constexpr int least_blocks(int rank, int weight_bytes) {
  if (weight_bytes <= 32) return kBlocks;
  return rank == 2 && weight_bytes <= 80 ? 2 : 1;
}

/// A tap in global memory costs as much as copying this many cells to shared memory.
inline constexpr int kCellsPerGlobalTap = 4;

/// With fewer taps a point, ordering the points by memory bank costs more than it saves.
inline constexpr int kLeastTapsToOrder = 32;

/// The most vectors whose tiles one block holds.
inline constexpr int kMostVectors = 4;

}  // namespace interpolation

namespace convolution {

/// The most memory for the images that are convolved together.
inline constexpr int kGroupBytes = 64 << 20;

/// The lines of a tile take this many bytes at each position if they fit, and at least the second.
inline constexpr int kTileWidthBytes = 128;
inline constexpr int kLeastTileWidthBytes = 32;

/// A block has the first number of threads if kSmallBlocks tiles share a multiprocessor.
inline constexpr int kThreads = 256;
inline constexpr int kMostThreads = 512;
inline constexpr int kSmallBlocks = 3;

/// The loads that a thread has in flight as it fills a tile.
inline constexpr int kLoads = 8;

}  // namespace convolution
}  // namespace batten::detail::nufft::gpu::tuning
