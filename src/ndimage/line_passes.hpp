// Filtering an array along several axes, each by its LineRule.
#pragma once

#include "src/ndimage/arguments.hpp"
#include "src/ndimage/line_rule.hpp"

namespace batten::detail::ndimage {

/// Where an array's ranges go. `items` are its strides in the numbers of the items.
struct RangeRequest {
  ItemRanges ranges;
  Strides items;
};

struct LineRequest {
  PerAxis<AxisRule> rules;               ///< At least one.
  double lowest = -kInfinity;            ///< Lower inputs count as this.
  const RangeRequest* ranges = nullptr;  ///< If not null, the input's are found too.
};

/// Where this is not 1, filter_lines also holds the whole output in the working precision.
[[nodiscard]] double gain_of(const PerAxis<AxisRule>& rules);

/// The arrays are in the executor's memory, are not empty, and do not overlap. Of the settings it
/// takes cval, the precision, the limit on scratch and the place. All scratch but the tables of a
/// later slab is allocated before the output is touched.
void filter_lines(const Executor& executor, const AnyView& input, const LineRequest& request,
                  const AnyView& output, const Settings& settings);

/// Widens the ranges by a real array in the executor's memory, which is not empty.
void find_ranges(const Executor& executor, const AnyView& values, const RangeRequest& request);

/// An axis of a job, but for its table. The arrays differ from whole ones as the settings say.
[[nodiscard]] LineAxis line_axis(int axis, const AnyView& input, const AnyView& output,
                                 const Settings& settings);

}  // namespace batten::detail::ndimage
