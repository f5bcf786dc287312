#pragma once

#include <algorithm>

#include <batten/ndimage/region.hpp>

#include "src/core/views.hpp"

namespace batten::detail::ndimage {

/// Cuts `part` of a block where its gaps are closed. Calls f(in the whole input, in the part) for
/// each piece that is not empty.
template <class F>
void for_each_piece(const InputRegion& block, const Box& part, F f) {
  const int rank = part.shape.size();
  for (unsigned past_gaps = 0; past_gaps < 1U << rank; ++past_gaps) {
    Box from = part;
    Box to = part;
    for (int axis = 0; axis < rank; ++axis) {
      const AxisRange& range = block.axes[axis];
      const bool is_past = ((past_gaps >> axis) & 1U) != 0;
      const Index before =
          std::clamp<Index>(range.gap_begin - range.begin - part.origin[axis], 0, part.shape[axis]);
      to.origin[axis] = is_past ? before : 0;
      to.shape[axis] = from.shape[axis] = is_past ? part.shape[axis] - before : before;
      from.origin[axis] += range.begin + (is_past ? before + range.gap_end - range.gap_begin : 0);
    }
    if (element_count(to.shape) > 0) f(from, to);
  }
}

}  // namespace batten::detail::ndimage
