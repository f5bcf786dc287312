// The tuning numbers of the ndimage kernels, chosen on an H100 with bench/ndimage.cpp. A kBlocks is
// the number of blocks that must share a multiprocessor, and so caps a thread's registers.
#pragma once

namespace batten::detail::ndimage::gpu::tuning {

namespace axis_pass {

/// Lines in a tile, and samples that a thread filters: one 128-byte transaction, and 32 registers.
template <class Real>
inline constexpr int kRun = 128 / sizeof(Real);

/// The longest window. Zooms vary by under 3% from 192 to 512, and this holds a line of 256 whole.
inline constexpr int kMaxThreads = 320;
inline constexpr int kBlocks = 3;

/// Outputs that share one branch on the output's type.
inline constexpr int kOutputsAtOnce = 4;

/// Threads go across lines where at least this many lie side by side in memory.
inline constexpr int kAdjacentLines = 8;

}  // namespace axis_pass

namespace fixed_pass {

/// It bounds a window's table of weights.
inline constexpr int kMostOutputsPerCell = 2;

inline constexpr int kFewestOutputsPerMultiprocessor = 1 << 15;

}  // namespace fixed_pass

namespace fixed_tile {

inline constexpr int kMaxThreads = 320;
inline constexpr int kBlocks = 4;

}  // namespace fixed_tile

namespace fixed_walk {

inline constexpr int kThreads = 128;
inline constexpr int kBlocks = 6;

/// Where 21 lines lie side by side, a walk is a quarter slower than tiles.
inline constexpr int kFewestAdjacentLines = 64;

/// Windows shrink from the first size towards the second until there are blocks to fill the device.
inline constexpr int kMostCells = 384;
inline constexpr int kFewestCells = 96;
inline constexpr int kBlocksPerMultiprocessor = 12;

}  // namespace fixed_walk

namespace tie_redo {

inline constexpr int kThreads = 608;
inline constexpr int kBlocks = 2;

/// Noise has a tie in 65,536 outputs of three passes, and fewer in those of one or two.
constexpr int outputs_per_tie(int rank) { return rank == 3 ? 8192 : 2048; }
inline constexpr int kOutputsPerBlock = 50'000;
inline constexpr int kFewestTies = 64;

}  // namespace tie_redo

namespace short_lines {

inline constexpr int kMaxThreads = 512;
inline constexpr int kBlocks = 2;
inline constexpr int kLoadsAtOnce = 16;
inline constexpr int kStepsAtOnce = 8;

/// A block takes planes until it has this many threads.
inline constexpr int kWantedThreads = 128;

/// Planes that lie side by side are taken a whole sector of memory at a time.
inline constexpr int kSectorBytes = 32;

/// Three blocks of this size share a multiprocessor.
inline constexpr int kMostBytes = 75 * 1024;

/// Longer lines leave too few threads at work, and are mostly more than a window's margins.
inline constexpr int kLongest = 96;

/// A thread reads a line of its own, so a line that runs along memory may be no longer than this.
inline constexpr int kLongestAlongMemory = 8;

}  // namespace short_lines

namespace plane_pass {

inline constexpr int kRows = 32;

/// At 192, the margins of a float64 window cost 6% more at order 3 and 13% more at order 5.
inline constexpr int kMaxThreads = 320;

template <class Real>
inline constexpr int kBlocks = sizeof(Real) == 4 ? 3 : 2;

inline constexpr int kLoadsAtOnce = 14;
inline constexpr int kOutputsAtOnce = 8;

/// On smaller planes a tile is mostly margin, and two axis passes do less work.
inline constexpr int kFewestRows = 64;
inline constexpr int kFewestColumns = 128;

/// A tile filters every sample of a plane along both axes, with wide margins, which only the bytes
/// of a larger result repay. A zoom by 2 gains 25 to 35%, and one by 0.5 would lose up to 19%.
constexpr double least_growth(bool float32) { return float32 ? 1 : 2.5; }

/// Where a plane shrinks by more than this along an axis, few threads have an output.
inline constexpr double kGreatestScale = 4;

/// Up to this size a pass costs little but its launch, so one is better than two.
inline constexpr int kLaunchBoundElements = 4096;

}  // namespace plane_pass

namespace sweep {

inline constexpr int kThreads = 128;

/// Columns that a thread walks together. Their loads overlap, and they share each row's choices.
template <int Corners>
inline constexpr int kColumns = Corners == 1 ? 4 : 8 / Corners;

/// For three axes, 8 blocks spill a few registers and are still up to 30% faster than 4.
template <int Corners, bool IsBytes>
inline constexpr int kBlocks = Corners == 4 ? 8 - (IsBytes ? 1 : 0) : 6;

/// How many rows ahead a plane is prefetched, where it serves several rows. That gains 8% in a
/// zoom of two axes by 2, but loses 20% in a zoom by 0.5.
inline constexpr int kRowsAhead = 3;

/// A long walk repays setting up its columns, but there must be blocks enough to fill the device.
inline constexpr int kFewestRows = 8;
inline constexpr int kMostRows = 128;
inline constexpr int kBlocksPerMultiprocessor = 24;

/// Along one axis, fractions with this denominator make a tie of one output in as many.
inline constexpr int kGreatestSimpleDenominator = 16;

/// Rows that a strip takes together in its band. Bands gain up to 8%, but runs of 4 lose up to 12%.
inline constexpr int kRun = 16;

}  // namespace sweep

namespace bricks {

inline constexpr int kThreadBits = 8;

/// How many of those bits go to the two fastest axes. The rest go to the others.
struct BrickShape {
  int fastest_bits;
  int middle_bits;
};

/// On a smooth cubic warp, 32 x 8 x 1 is 9% faster than 16 x 4 x 4.
inline constexpr BrickShape kWide{5, 3};

/// For a matrix whose bricks cannot lean. There, wide ones are over 20% slower with cubic taps.
inline constexpr BrickShape kCompact{4, 2};

/// For an input whose fastest axis is not the output's. That is then the middle one.
inline constexpr BrickShape kTransposed{3, 3};

/// The steepest lean, in points a lane.
inline constexpr float kSteepestLean = 1.25;

/// The same for a map that only the device knows. Every call pays for the bricks that this adds.
inline constexpr float kSteepestStoredLean = 0.66F;

/// Lanes that lean together, and so write side by side. With more taps, reads count for more.
constexpr int leaning_lanes(long long taps) {
  if (taps <= 8) return 8;
  return taps < 64 ? 4 : 2;
}

/// Points and channels that a thread takes, while there are blocks enough to fill the device.
inline constexpr int kTurns = 16;
inline constexpr int kStoredMapTurns = 32;
inline constexpr int kLinearTableTurns = 8;
inline constexpr int kChannelTurns = 16;
constexpr int blocks_per_multiprocessor(int order, bool has_stored_maps) {
  if (order > 1) return 24;
  return has_stored_maps ? 4 : 8;
}

/// Threads go across the channels where at least this many are interleaved.
inline constexpr int kAdjacentChannels = 8;

}  // namespace bricks

namespace gather {

/// Orders 0 and 1 have kernels of fixed rank up to this.
inline constexpr int kMostLinearRank = 5;

/// Up to this many points for each multiprocessor, a gather at those orders costs about a launch.
inline constexpr int kLaunchBoundPoints = 3072;

/// From order 2 up, the same holds for a whole input and output of up to this many elements.
inline constexpr int kLaunchBoundElements = 1024;

/// From this many taps up, the separable path saves more than a wait for the device costs. This is
/// an estimate from the speeds of the two paths, and has not been tuned.
inline constexpr double kTapsPerFetch = 1 << 25;

/// Channels of a linear gather of float32 whose taps are read together.
template <class V>
inline constexpr int kChannelsAtOnce = V::kRank == 2 ? 3 : 2;

template <class V>
constexpr int gradient_blocks() {
  if (V::kOrder == 1) return sizeof(typename V::Real) == sizeof(float) ? 4 : 3;
  return V::kRank < 3 ? 3 : 2;
}

/// For a linear gather of one channel of float32: as many as leave no spill in its loop.
constexpr int plain_blocks(int rank, bool is_narrow, bool is_stepped) {
  if (rank == 2) return is_narrow && !is_stepped ? 8 : 6;
  if (is_stepped) return 5;
  return is_narrow ? 6 : 4;
}

/// Up to order 1 a point has too few taps to hide the wait for them, so it takes many threads.
template <class V, class Job, bool IsStepped>
constexpr int blocks() {
  constexpr bool kIsAllFloat = !Job::kMayWriteIntegers;
  constexpr bool kIsNarrow = sizeof(typename V::Real) == sizeof(float);
  if (V::kRank == 0) return 2;
  if (V::kWithSlopes) return gradient_blocks<V>();
  if (V::kRank > 3) return V::kOrder == 0 || (kIsAllFloat && V::kRank == 4) ? 4 : 3;
  if (kIsAllFloat && !Job::kMayHaveChannels && V::kOrder == 1)
    return plain_blocks(V::kRank, kIsNarrow, IsStepped);
  if (V::kRank < 3) return V::kOrder <= 1 && !kIsAllFloat ? 5 : 4;
  if (V::kOrder <= 1) return 4;
  return V::kOrder <= 3 && kIsNarrow ? 3 : 2;
}

}  // namespace gather

namespace nearest_gather {

inline constexpr int kThreads = 256;
inline constexpr int kBlocks = 4;

/// Reading a point's coordinates together is 14% faster in 3-D than one axis after another.
inline constexpr int kMostAxes = 5;
constexpr int points_at_once(int axes) { return axes <= 3 ? 4 : 2; }

/// A thread takes every channel of its points, so there must be few.
inline constexpr int kMostChannels = 4;

}  // namespace nearest_gather

namespace reordering {

inline constexpr int kThreads = 256;

/// From order 3 up, one more block costs up to 37%.
template <class V>
inline constexpr int kBlocks =
    (V::kOrder == 1 ? 4 : 3) - (V::kOrder > 3 && sizeof(typename V::Real) == 8 ? 1 : 0);

/// Partitions that would fill the second-level cache, whose two halves each keep their own copy of
/// one.
inline constexpr int kPartitionsPerCache = 3;

/// Each partition costs a visit to every point, which must be repaid by hits on its rows of taps.
inline constexpr int kPartitionsPerRow = 2;

/// Points whose partition a thread finds at once.
inline constexpr int kScannedAtOnce = 4;

/// Each chunk of sorted points reads the whole input, but spreads its results over less memory the
/// smaller it is.
inline constexpr int kSamplesPerPoint = 4;
inline constexpr int kLargestChunk = 1 << 24;

/// Sorted points that a block takes before it skips those of the others.
inline constexpr int kRun = 1024;

}  // namespace reordering

namespace point_sort {

inline constexpr int kThreads = 256;
inline constexpr int kBlocks = 4;
inline constexpr int kPointsAtOnce = 4;

/// A bin is a line of the cache wide, and has this many rows and planes.
inline constexpr int kBinBytes = 128;
inline constexpr int kBinSide = 8;

/// A bin is crowded if it has over 1 / kFewestBins of a chunk, and over kMostMeans times the mean.
inline constexpr int kFewestBins = 128;
inline constexpr int kMostMeans = 4;

}  // namespace point_sort
}  // namespace batten::detail::ndimage::gpu::tuning
