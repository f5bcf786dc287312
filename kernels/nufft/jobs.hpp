// How a GPU shares out spreading and interpolation. It depends only on the points, so the bits do
// not depend on scheduling.
#pragma once

#include <algorithm>
#include <cstdint>

#include <batten/nufft/detail/layout.hpp>

#include "kernels/nufft/gpu.hpp"
#include "kernels/nufft/tuning.hpp"

namespace batten::detail::nufft::gpu {

/// A list in which each owner has a run of shares.
struct Shares {
  const std::uint32_t* starts;  ///< Each owner's first, and then `count`.
  const int* owners;            ///< Each share's.
  int count;

  [[nodiscard]] BATTEN_INLINE int first_of(int owner) const {
    return static_cast<int>(starts[owner]);
  }
  [[nodiscard]] BATTEN_INLINE int count_of(int owner) const {
    return first_of(owner + 1) - first_of(owner);
  }
};

struct ListOwners {
  const std::uint32_t* starts;
  int* owners;

  BATTEN_INLINE void operator()(Index owner) const {
    for (std::uint32_t share = starts[owner]; share < starts[owner + 1]; ++share)
      owners[share] = static_cast<int>(owner);
  }
};

/// Where part `part` of `parts` equal ones starts.
BATTEN_INLINE int cut(int begin, int end, int part, int parts) {
  if (parts == 1) return part == 0 ? begin : end;
  return begin + static_cast<int>(Index{end - begin} * part / parts);
}

/// A segment is a stack of bins, one behind another across the planes. One warp computes its cells,
/// from the points of its own bins and of those just before. Where points crowd, several warps each
/// take a part of every bin, and their sums are added afterwards.
struct Segments {
  GridLayout layout;
  int layers;       ///< Bins in a stack.
  int mean_points;  ///< What a segment scans if the points are uniform.
  int part_points;  ///< The most points for one warp to scan.

  [[nodiscard]] BATTEN_INLINE int count() const {
    return ceil_div(layout.bins(0), layers) * layout.bins(1) * layout.bins(2);
  }

  [[nodiscard]] BATTEN_INLINE int cell_count() const {
    return layers << (layout.bin_bits[0] + layout.bin_bits[1] + layout.bin_bits[2]);
  }

  [[nodiscard]] BATTEN_INLINE PerSlot<int> first_bin(int segment) const {
    const int line = segment / layout.bins(2);
    return {line / layout.bins(1) * layers, line % layout.bins(1), segment % layout.bins(2)};
  }

  [[nodiscard]] BATTEN_INLINE int end_layer(int first) const {
    return std::min(first + layers, layout.bins(0));
  }

  /// The key of a bin whose place may be off the grid.
  [[nodiscard]] BATTEN_INLINE int key(int layer, int row, int column) const {
    return layout.key({wrapped(layer, layout.bins(0)), wrapped(row, layout.bins(1)),
                       wrapped(column, layout.bins(2))});
  }
};

/// For each segment, its parts after the first, and a key that is lower the more points each part
/// has. Long jobs then start first, while ordinary ones keep their order and share the cache.
struct CountExtraParts {
  static constexpr int kKeyBits = 3;

  Segments segments;
  const int* starts;
  std::uint64_t* keys;
  int* order;
  std::uint32_t* counts;

  BATTEN_INLINE void operator()(Index segment) const {
    counts[segment] = 0;
    if (segment == segments.count()) return;
    const GridLayout& layout = segments.layout;
    const PerSlot<int> first = segments.first_bin(static_cast<int>(segment));
    const int end = segments.end_layer(first[0]);
    Index points = 0;
    for (int layer = first[0] - layout.bins_behind(0); layer < end; ++layer) {
      for (int row = first[1] - layout.bins_behind(1); row <= first[1]; ++row) {
        for (int column = first[2] - layout.bins_behind(2); column <= first[2]; ++column) {
          const int key = segments.key(layer, row, column);
          points += starts[key + 1] - starts[key];
        }
      }
    }
    counts[segment] =
        static_cast<std::uint32_t>(std::max<Index>(0, points - 1) / segments.part_points);
    const Index weight = points / (counts[segment] + 1) / (segments.mean_points * 3 / 2 + 64);
    keys[segment] = (1 << kKeyBits) - 1 - std::min<Index>(weight, (1 << kKeyBits) - 1);
    order[segment] = static_cast<int>(segment);
  }
};

/// For each tile, the chunks of its points, which a block interpolates.
struct CountChunks {
  GridLayout layout;
  const int* starts;
  std::uint32_t* counts;

  BATTEN_INLINE void operator()(Index tile) const {
    const Index key = tile * layout.bins_per_tile();
    const int points =
        tile < layout.tile_count() ? starts[key + layout.bins_per_tile()] - starts[key] : 0;
    counts[tile] = ceil_div(points, int{tuning::interpolation::kChunk});
  }
};

/// Where spreading writes. A segment's first part goes to the grid, and the others to their own
/// copies of its cells. The vectors' grids follow each other, and so do their partial sums.
template <class Real>
struct SpreadTarget {
  Segments segments;
  const int* order;  ///< In which the segments start.
  Shares extra_parts;
  Complex<Real>* partial_sums;
  Complex<Real>* grids;

  [[nodiscard]] BATTEN_INLINE Index partial_cells() const {
    return Index{extra_parts.count} * segments.cell_count();
  }
};

template <class Real>
struct SpreadJob {
  Gridding<Real> gridding;
  SpreadTarget<Real> target;
  Strengths<Real> strengths;
};

template <class Real>
struct InterpolationJob {
  Gridding<Real> gridding;
  Shares chunks;
  int points;
  int vectors;  ///< Their grids follow each other, and so do their values.
  const Complex<Real>* grids;
  Complex<Real>* values;
};

}  // namespace batten::detail::nufft::gpu
