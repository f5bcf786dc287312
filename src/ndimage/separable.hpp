#pragma once

#include <batten/core/detail/any_view.hpp>
#include <batten/core/executor.hpp>
#include <batten/ndimage/detail/job.hpp>

#include "src/ndimage/arguments.hpp"

namespace batten::detail {

/// Resamples a caller's input into a caller's output, with maps[i] along settings.axes[i]. Both
/// have been checked.
void resample_separably(const Executor& executor, const AnyView& input,
                        const PerAxis<AxisMap>& maps, const AnyView& output,
                        const Settings& settings);

}  // namespace batten::detail
