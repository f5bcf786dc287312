// The tuning numbers of the image kernels, chosen on an H200 with bench/image.cpp.
#pragma once

namespace batten::detail::image::gpu::tuning {

namespace bytes {

inline constexpr int kThreads = 256;

/// How many blocks must share a multiprocessor. Each channel needs 12 sums.
constexpr int blocks_for(int channels) { return channels < 4 ? 4 : 3; }

/// A strip is widened, by a quad of pixels for each lane at a time, until it has this many output
/// columns or reads this many words of a row, and is kWidthPerOverlap times as wide as what it
/// shares with the next.
inline constexpr int kEnoughColumns = 96;
inline constexpr int kEnoughWords = 192;
inline constexpr int kWidthPerOverlap = 6;
inline constexpr int kMostColumns = 128;

/// It is not widened beyond this much shared memory, unless it must be.
inline constexpr int kUsualSharedBytes = 56 * 1024;

/// Strips are cut into bands until each multiprocessor has this many blocks.
inline constexpr int kBlocksPerMultiprocessor = 20;

}  // namespace bytes

namespace filter {

inline constexpr int kThreads = 256;
inline constexpr int kBlocks = 4;

/// The output rows of a thread, and the input rows that it takes between two barriers.
inline constexpr int kOutputRows = 4;
inline constexpr int kInputRows = 8;

/// The input rows that share each weight that a thread loads.
inline constexpr int kRowsAtOnce = 4;

/// Tiles shrink until each multiprocessor has this many.
inline constexpr int kBlocksPerMultiprocessor = 2;

}  // namespace filter

namespace long_spans {

inline constexpr int kThreads = 256;
inline constexpr int kBlocks = 4;

/// From this many taps up, a warp takes each pixel of a job that filters one axis and is too large
/// for strips.
inline constexpr int kFewestTaps = 256;
inline constexpr int kWidestPassDown = 256;

/// A result that is this small, and shrunk this much, has too few tiles to fill the device. From
/// 4000x6000, two jobs are 30% faster than one to 100x150, and 50 times as fast to 4x6.
inline constexpr int kMostPixelsPerMultiprocessor = 128;
inline constexpr int kLeastScale = 32;

}  // namespace long_spans

namespace interpolate {

inline constexpr int kThreads = 128;

/// How many blocks must share a multiprocessor. Each tap needs about 16 registers.
constexpr int blocks_for(int taps) { return taps <= 2 ? 8 : 16 / taps; }

/// Cells of more samples than this are shared among the threads of a tile.
inline constexpr int kLargestCell = 32;

/// How many output rows ahead a thread prefetches.
inline constexpr int kRowsAhead = 2;

/// The most output rows of a thread. It takes fewer if a multiprocessor would else have fewer than
/// kBlocksPerMultiprocessor.
inline constexpr int kLongestRun = 32;
inline constexpr int kBlocksPerMultiprocessor = 48;

/// A shorter run does not repay setting up its columns. To reach it, there may be as many times
/// fewer blocks as kBlocksGivenUp. That gains 30% on one enlarged image.
inline constexpr int kShortRun = 5;
inline constexpr int kBlocksGivenUp = 12;

}  // namespace interpolate

}  // namespace batten::detail::image::gpu::tuning
