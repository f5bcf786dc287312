// The transposes of sampling alone, which spread values onto coefficients.
//
// The arrays are in the executor's memory, are not empty, and do not overlap. `coefficients` is
// padded by settings.pad(), and all scratch is allocated before it is touched.
#pragma once

#include <batten/ndimage/detail/scatter.hpp>

#include "src/ndimage/passes.hpp"
#include "src/ndimage/sampler.hpp"

namespace batten::detail::ndimage {

void scatter(const Executor& executor, const AnyView& values, const Positions& positions,
             const OutputLayout& layout, const AnyView& coefficients, const Settings& settings);

/// For a map along each of settings.axes.
void spread_separably(const Executor& executor, const AnyView& values,
                      const PerAxis<AxisChange>& changes, const AnyView& coefficients,
                      const Settings& settings);

namespace host {

void run(const Executor& executor, const Scatter& job);

}  // namespace host
}  // namespace batten::detail::ndimage
