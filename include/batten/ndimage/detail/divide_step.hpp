// The step that turns sums into means.
#pragma once

#include <batten/core/detail/convert.hpp>
#include <batten/core/detail/indexer.hpp>

namespace batten::detail::ndimage {

/// A call takes an element.
struct DivideElements {
  Source input;
  Target output;
  Indexer<2> elements;
  double divisor;

  BATTEN_INLINE void operator()(Index i) const {
    const auto at = elements(i);
    output.write(input.read(at[0]) / divisor, at[1]);
  }
};

}  // namespace batten::detail::ndimage
