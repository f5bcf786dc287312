#pragma once

#include <batten/core/detail/any_view.hpp>
#include <batten/core/executor.hpp>
#include <batten/ndimage/detail/positions.hpp>

#include "src/ndimage/arguments.hpp"
#include "src/ndimage/passes.hpp"

namespace batten::detail::ndimage {

/// Those of a gather along the changed axes.
[[nodiscard]] Positions axis_map_positions(const PerAxis<AxisChange>& changes);

/// Whether an axis needs no work, since its positions are its own indices.
[[nodiscard]] bool is_skipped(const AxisMap& map, Index inputs, Index outputs,
                              const Settings& settings, ElementType input_type);

/// Whether the call does what only a gather can.
[[nodiscard]] bool needs_gather(const Settings& settings, ElementType input, ElementType output);

/// Whether an output of that shape might be made by a gather from order 2 up, which needs all of
/// the coefficients at once.
[[nodiscard]] bool may_gather(const Executor& executor, const Shape& output, int order);

/// Resamples a caller's input into a caller's output, with maps[i] along settings.axes[i]. Both
/// have been checked.
void resample_separably(const Executor& executor, const AnyView& input,
                        const PerAxis<AxisMap>& maps, const AnyView& output,
                        const Settings& settings);

}  // namespace batten::detail::ndimage
