// The tuning numbers of the kernels for adjoints and derivatives, as tuning.hpp describes them.
#pragma once

namespace batten::detail::ndimage::gpu::tuning {

namespace scatter {

inline constexpr int kThreadBits = 9;

template <class V>
inline constexpr int kBlocks = V::kRank == 0 ? 1 : 2;

/// Blocks take several turns while there are this many.
inline constexpr int kBlocksPerMultiprocessor = 12;

/// It holds the footprint of a brick of cubic points at any angle.
inline constexpr int kTileBytes = 64 * 1024;

/// Channels that share a block's stencils.
inline constexpr int kGroupChannels = 16;

/// Other kernels compute in float64, which costs them little.
template <class V>
inline constexpr bool kHasFloatKernel = V::kRank >= 2 && V::kOrder <= 3;

}  // namespace scatter

namespace position_derivative {

inline constexpr int kThreadBits = 8;

template <class V>
inline constexpr int kBlocks = V::kOrder == 1 && V::kRank != 0 ? 4 : 2;

inline constexpr int kBlocksPerMultiprocessor = 24;

}  // namespace position_derivative
}  // namespace batten::detail::ndimage::gpu::tuning
