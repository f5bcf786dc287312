// The step of a prefilter's adjoint.
#pragma once

#include <batten/core/detail/convert.hpp>
#include <batten/core/detail/indexer.hpp>

namespace batten::detail::ndimage {

/// Adds the pad at each end of a line to the sample beside it, and multiplies that sample by a
/// factor. A call takes a line.
struct FoldEnds {
  Target array;
  Indexer<2> lines;  ///< Both offsets are that of a line's first element, pad included.
  Index length;      ///< With the pad.
  Index stride;
  int pad;
  double factor;

  BATTEN_INLINE void operator()(Index i) const {
    const Index first = lines(i)[0];
    fold(first, stride);
    fold(first + (length - 1) * stride, -stride);
  }

 private:
  BATTEN_INLINE void fold(Index end, Index inward) const {
    double sum = 0;
    for (int k = 0; k <= pad; ++k) sum += array.source().read(end + k * inward);
    array.write(factor * sum, end + pad * inward);
  }
};

}  // namespace batten::detail::ndimage
