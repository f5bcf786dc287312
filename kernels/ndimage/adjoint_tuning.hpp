// The tuning numbers of the kernels for adjoints and derivatives, as tuning.hpp describes them.
#pragma once

namespace batten::detail::ndimage::gpu::tuning {

namespace scatter {

/// A block has 2^ThreadBits threads, each of which brings TilePoints points to a tile. Its
/// registers leave room for Blocks blocks on a multiprocessor.
template <int ThreadBits, int TilePoints, int Blocks>
struct Shape {
  static constexpr int kThreadBits = ThreadBits;
  static constexpr int kTilePoints = TilePoints;
  static constexpr int kBlocks = Blocks;
};

template <class V>
using UsualShape = Shape<9, 1, V::kRank == 0 ? 1 : 2>;

/// For typed linear jobs. Fitting a tile costs as much as a linear point, so two points share that.
/// On an H100, a smooth 256^3 field takes 324 us, and 2-D images 291 us. With four points a thread
/// they take 332 and 367 us, since those spill.
using LinearShape = Shape<8, 2, 4>;

/// No tile has more than 2 to this power of points.
inline constexpr int kMostTilePointBits = 9;

/// A brick has this many more bits of threads along the fastest axis than along the next two.
inline constexpr int kFastestLead = 1;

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

/// As for a scatter. A warp then reads and writes whole lines of the cache.
inline constexpr int kFastestLead = 3;

template <class V>
inline constexpr int kBlocks = V::kOrder == 1 && V::kRank != 0 ? 4 : 2;

inline constexpr int kBlocksPerMultiprocessor = 24;

}  // namespace position_derivative
}  // namespace batten::detail::ndimage::gpu::tuning
