// The job for the transpose of a gather: each point adds its value, weighted, to its taps.
#pragma once

#include <batten/core/detail/fixed_sums.hpp>
#include <batten/ndimage/detail/point_position.hpp>

namespace batten::detail::ndimage {

/// Each channel of each item is a slice of the sums, whose cells are dense and row-major.
struct Scatter {
  /// The gather to transpose. Its values are read, and it has no samples: its pitches count cells,
  /// and the input offsets of its items and channels count slices.
  Gather gather;
  FixedSums sums;
  Index slice_cells;

  /// One channel of one point.
  struct Value {
    double scaled;
    Index first_cell;  ///< Of its slice.
    bool is_finite;
  };

  /// `offset` is the point's in the values, with its item's.
  [[nodiscard]] BATTEN_INLINE Value value(Index item, Index channel, Index offset) const {
    const Gather::Channel own = gather.channels(channel);
    const Index slice = item * gather.items.input + own[Gather::kInput];
    const double read =
        Source{gather.values.data, gather.values.type}.read(offset + own[Gather::kOutput]);
    return {sums.scaled(read, slice), slice * slice_cells, FixedSums::is_finite(read)};
  }
};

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
