#pragma once

#include <batten/core/detail/convert.hpp>
#include <batten/core/detail/indexer.hpp>

namespace batten::detail {

/// Copies real elements: bit for bit if the types are equal, and else through double. If there is
/// no input, it writes `fill`.
struct CopyJob {
  Source input;
  Target output;
  Indexer<2> elements;  ///< Offsets in the input and the output.
  double fill;
};

}  // namespace batten::detail
