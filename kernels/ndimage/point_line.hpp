#pragma once

#include <algorithm>
#include <array>
#include <cstdlib>
#include <optional>

#include <batten/ndimage/detail/gather.hpp>

#include "kernels/ndimage/gpu.hpp"

namespace batten::detail::ndimage::gpu {

/// The points of a table as one line, in the order of the output's memory. Strides count bytes.
struct PointLine {
  Index count = 0;
  Index table_stride = 0;
  Index output_stride = 0;
};

/// Empty unless the axes of the points continue each other, in both the table and the output.
inline std::optional<PointLine> points_as_line(const Gather& job) {
  std::array<int, kMaxRank> axes{0, 1, 2, 3, 4, 5, 6, 7};
  std::ranges::sort(axes, {}, [&](int a) { return std::abs(job.to.at(a).stride); });
  Indexer<2> points;
  for (const int a : axes) {
    points.add_outer_axis(job.to.at(a).extent,
                          {job.positions.table_strides.at(a), job.to.at(a).stride});
  }
  if (points.count() != points.inner_extent()) return {};
  return PointLine{points.count(), points.inner_strides()[0], points.inner_strides()[1]};
}

}  // namespace batten::detail::ndimage::gpu
