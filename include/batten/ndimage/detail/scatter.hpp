// The job for the transpose of a gather: each point adds its value, weighted, to its taps.
#pragma once

#include <batten/core/detail/fixed_sums.hpp>
#include <batten/ndimage/detail/point_position.hpp>

namespace batten::detail::ndimage {

/// Each channel of each item is a slice of the sums, whose cells are dense and row-major. GatherJob
/// is a Gather, or a form of one that knows its types at compile time.
template <class GatherJob>
struct ScatterOf {
  /// The gather to transpose. Its values are read, and it has no samples: its pitches count cells,
  /// and the input offsets of its items and channels count slices.
  GatherJob gather;
  FixedSums sums;
  Index slice_cells;

  /// One channel of one item.
  struct Slice {
    Index number;
    Index first_cell;
    Index values_offset;  ///< The channel's, in bytes.
  };

  [[nodiscard]] BATTEN_INLINE Slice slice(Index item, Index channel) const {
    const Gather::Channel own = channel_of(gather, channel);
    const Index number = item * gather.items.input + own[Gather::kInput];
    return {number, number * slice_cells, own[Gather::kOutput]};
  }

  /// `offset` is the point's in the values, with its item's.
  [[nodiscard]] BATTEN_INLINE double value(const Slice& slice, Index offset) const {
    return gather.output().source().read(offset + slice.values_offset);
  }
};

using Scatter = ScatterOf<Gather>;

/// The taps along one axis, of any length, in float64.
template <int Order>
using LineStencil = FoldedStencil<Variant<Order, 1, double, false, false>>;

/// Calls add(offset, value times weight) for each tap of a stencil that is not filled. `first` is
/// the offset of its first tap.
template <class Stencil, class Offset, class Real, class Add>
BATTEN_INLINE void spread(const Stencil& stencil, Offset first, Real value, Add add) {
  using V = typename Stencil::Variant;
  constexpr int kLast = V::kAxes - 1;
  for_each_row(stencil, first, [&](const Tap<Offset, V::kAxes>& row) {
    if (row.is_filled) return;
    Real share = value;
    BATTEN_UNROLL
    for (int axis = 0; axis < kLast; ++axis) share *= stencil.weight(axis, row.index[axis]);
    BATTEN_UNROLL
    for (int k = 0; k < V::kTaps; ++k) {
      if (!stencil.is_filled(kLast, k))
        add(row.address + stencil.offset(kLast, k), share * stencil.weight(kLast, k));
    }
  });
}

}  // namespace batten::detail::ndimage
