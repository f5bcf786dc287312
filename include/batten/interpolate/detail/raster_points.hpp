#pragma once

#include <array>

#include <batten/core/detail/indexer.hpp>

namespace batten::detail::interpolate {

/// Writes the coordinates of some consecutive points of a raster. A call takes a point.
struct ListRasterPoints {
  int dimensions;
  std::array<Divisor, kMaxRank> extents;
  const double* axes_end;  ///< The axes lie one after another, up to here.
  Index first;
  double* points;

  BATTEN_INLINE void operator()(Index i) const {
    Index rest = first + i;
    const double* axis = axes_end;
    for (int r = dimensions - 1; r >= 0; --r) {
      axis -= extents[r].value();
      points[i * dimensions + r] = axis[extents[r].divide(rest)];
    }
  }
};

}  // namespace batten::detail::interpolate
