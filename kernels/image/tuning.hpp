// The tuning numbers of the image kernels, chosen on an H100 with bench/image.cpp.
#pragma once

namespace batten::detail::gpu::tuning {

/// No longer span fits the byte kernel's shared memory on any card.
inline constexpr int kMostByteTaps = 2048;

namespace bytes {

inline constexpr int kThreads = 256;
inline constexpr int kBlocks = 4;

/// A strip is widened, by a quad of pixels for each lane at a time, until it has this many output
/// columns or reads this many quads, and is kWidthPerOverlap times as wide as what it shares with
/// the next.
inline constexpr int kEnoughColumns = 96;
inline constexpr int kEnoughQuads = 64;
inline constexpr int kWidthPerOverlap = 5;
inline constexpr int kMostColumns = 128;

/// It is not widened beyond this much shared memory, unless it must be.
inline constexpr int kUsualSharedBytes = 56 * 1024;

/// Strips are cut into bands until each multiprocessor has this many blocks.
inline constexpr int kBlocksPerMultiprocessor = 24;

}  // namespace bytes

namespace filter {

inline constexpr int kThreads = 256;
inline constexpr int kBlocks = 4;

/// The output rows of a thread, and the input rows that it takes between two barriers.
inline constexpr int kOutputRows = 4;
inline constexpr int kInputRows = 8;

/// Tiles shrink until each multiprocessor has this many.
inline constexpr int kBlocksPerMultiprocessor = 2;

}  // namespace filter

namespace interpolate {

inline constexpr int kThreads = 128;

/// How many blocks must share a multiprocessor. Each tap needs about 16 registers.
constexpr int blocks_for(int taps) { return taps <= 2 ? 8 : 16 / taps; }

/// The most output rows of a thread. It takes fewer if a multiprocessor would else have fewer than
/// kBlocksPerMultiprocessor.
inline constexpr int kLongestRun = 16;
inline constexpr int kBlocksPerMultiprocessor = 32;

}  // namespace interpolate

}  // namespace batten::detail::gpu::tuning
