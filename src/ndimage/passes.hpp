// Prefiltering and resampling an array as a sequence of axis passes.
#pragma once

#include <batten/core/detail/any_view.hpp>
#include <batten/core/executor.hpp>
#include <batten/ndimage/detail/job.hpp>

#include "src/ndimage/arguments.hpp"

namespace batten::detail::ndimage {

/// What happens along one axis.
struct AxisChange {
  int axis = 0;
  AxisMap map{};
  /// The index of the output's first element: in the whole output if the axis is resampled, and
  /// else in the padded input.
  Index origin = 0;
};

struct PassRequest {
  PerAxis<AxisChange> changes;  ///< At least one. Along the other axes, input and output match.
  bool resample;                ///< If false, the output is the coefficients of the padded input.
  int pad;
  Index scratch_limit = kScratchLimit;
};

/// The arrays are in the executor's memory, are not empty, and do not overlap. All scratch is
/// allocated before the output is touched.
void run_passes(const Executor& executor, const AnyView& input, const PassRequest& request,
                const AnyView& output, const Settings& settings);

/// The scratch left for passes that must stay within two working copies of the larger array, once
/// `held` bytes are in use.
[[nodiscard]] Index remaining_scratch(const AnyView& input, const AnyView& output,
                                      const Settings& settings, Index held);

/// Writes the coefficients along settings.axes of all of `input`, padded by `pad`. The same
/// conditions hold as for run_passes.
void compute_coefficients(const Executor& executor, const AnyView& input, int pad,
                          const AnyView& output, const Settings& settings, Index scratch_limit);

/// The same with no pad, for spline_filter, whose output may be a region.
void filter_samples(const Executor& executor, const AnyView& input, const AnyView& output,
                    const Settings& settings, Index scratch_limit);

}  // namespace batten::detail::ndimage
