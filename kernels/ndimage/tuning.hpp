// The tuning numbers of the ndimage kernels.
#pragma once

#include <cstdlib>

namespace batten::detail::gpu::tuning {

inline int knob(const char* name, int value) {
  const char* text = std::getenv(name);
  return text ? std::atoi(text) : value;
}

namespace axis_pass {
/// Lines in a tile, and samples that a thread filters: 128 bytes.
template <class Real>
inline constexpr int kRun = 128 / sizeof(Real);
inline constexpr int kMaxThreads = 512;
inline constexpr int kBlocks = 2;
inline constexpr int kOutputsAtOnce = 4;
inline constexpr int kAdjacentLines = 8;
}  // namespace axis_pass

namespace plane_pass {
inline constexpr int kRows = 32;
inline constexpr int kMaxThreads = 320;
template <class Real>
inline constexpr int kBlocks = sizeof(Real) == 4 ? 3 : 2;
inline constexpr int kLoadsAtOnce = 14;
}  // namespace plane_pass

namespace sweep {
inline constexpr int kThreads = 128;
template <int Corners, class Real>
inline constexpr int kColumns = Corners * sizeof(Real) <= 16 ? 4
                                : Corners <= 4               ? 2
                                                             : 1;
inline constexpr int kBlocks = 4;
}  // namespace sweep

namespace gather {
inline constexpr int kThreadBits = 8;
inline constexpr int kBlocksPerMultiprocessor = 24;
inline constexpr int kAdjacentArrays = 8;
inline constexpr int kBatchTurns = 16;
template <int Order, int Rank, class Real>
inline constexpr int kBlocks = Rank == 0                         ? 2
                               : Order <= 1                      ? 4
                               : Rank < 3                        ? 4
                               : sizeof(Real) == 4 && Order <= 3 ? 4
                                                                 : 2;
}  // namespace gather

}  // namespace batten::detail::gpu::tuning
