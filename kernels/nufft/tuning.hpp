// The tuning numbers of the NUFFT's kernels, chosen on an H100 with bench/nufft.cpp.
#pragma once

namespace batten::detail::nufft::gpu::tuning {

/// How many taps of spreading cost as much as one cell of the grid's FFT.
inline constexpr int kTapsPerCell = 24;

/// Up to this many cells for each multiprocessor, a pass of the FFT costs little but its launch.
inline constexpr int kSmallGridCells = 4096;

/// On such a grid one vector leaves the device half idle, so this many are interpolated together.
inline constexpr int kSmallGridVectors = 4;

namespace spread {

/// The planes of a segment. Each also scans the points of the planes before it.
inline constexpr int kSegmentPlanes = 32;

/// On a small grid it has fewer, until each multiprocessor has this many segments.
inline constexpr int kSegmentsPerMultiprocessor = 12;

/// A segment is cut into parts if it has more points, for each source bin, than the greatest of
/// twice the mean, this many for each byte of a cell, and 1 / kFewestParts of all points. Each
/// extra part costs scratch, and a long one keeps the device waiting.
constexpr int least_part_per_byte(int rank) { return rank == 1 ? 24 : 128; }
inline constexpr int kFewestParts = 8192;

/// The most in any case. It bounds the runs that a warp adds up.
inline constexpr int kGreatestPart = 4096;

/// The most batches of a warp's points that are added one after another.
inline constexpr int kBatchesPerRun = 8;

/// A thread's registers beside its sums and one set of weights.
inline constexpr int kWorkingRegisters = 44;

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

/// A tap in global memory costs as much as copying this many cells to shared memory.
inline constexpr int kCellsPerGlobalTap = 4;

/// With fewer taps a point, ordering the points by memory bank costs more than it saves.
inline constexpr int kLeastTapsToOrder = 32;

}  // namespace interpolation
}  // namespace batten::detail::nufft::gpu::tuning
