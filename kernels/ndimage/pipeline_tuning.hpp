// The tuning numbers of the kernels for line filters and labels, as tuning.hpp describes them.
#pragma once

namespace batten::detail::ndimage::gpu::tuning {

namespace line_filter {

inline constexpr int kThreads = 256;
inline constexpr int kBlocks = 3;

/// The outputs along a line that a thread sums at once. Each input is loaded once for all of them.
inline constexpr int kRows = 8;

/// The lines that a thread takes. With kRows, they fill 32 registers.
template <class Real>
inline constexpr int kColumns = sizeof(Real) == sizeof(float) ? 4 : 2;

/// The inputs along a line that a thread loads at once.
inline constexpr int kInputsAtOnce = 4;

/// How far along a line a thread fetches ahead, into the second-level cache.
inline constexpr int kPrefetchedInputs = 8;

/// The inputs along a line whose weights a block holds at once.
inline constexpr int kStagedInputs = 32;

/// A block takes up to this many groups of rows, while there are kBlocksPerMultiprocessor.
inline constexpr int kMostGroups = 8;
inline constexpr int kBlocksPerMultiprocessor = 24;

/// With fewer lines side by side, a thread takes one output.
inline constexpr int kFewestLines = 32;

/// A block's strip has at most this many outputs across.
inline constexpr int kMostStripOutputs = 2048;

/// More elements than this between two neighbours across fill a warp as lines of their own.
inline constexpr int kMostChannels = 16;

}  // namespace line_filter

namespace label_vote {

inline constexpr int kThreadBits = 8;
inline constexpr int kFastestLead = 3;
inline constexpr int kBlocksPerMultiprocessor = 24;

template <class V>
inline constexpr int kBlocks = V::kRank == 0 ? 2 : 3;

}  // namespace label_vote
}  // namespace batten::detail::ndimage::gpu::tuning
