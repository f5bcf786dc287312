// The transposes of ndimage's linear maps. A forward call pads, prefilters and samples, so its
// adjoint spreads values onto padded coefficients, prefilters, and folds the pad back.
//
// Each function takes a caller's checked arrays: `values` has the forward call's output shape, and
// `result` its input shape.
#pragma once

#include "src/ndimage/operation.hpp"
#include "src/ndimage/sampler.hpp"

namespace batten::detail::ndimage {

void gather_adjoint(const Executor& executor, const AnyView& values, const Positions& positions,
                    const OutputLayout& layout, const AnyView& result, const Settings& settings);

void operation_adjoint(const Executor& executor, const Operation& operation, const AnyView& values,
                       const AnyView& result, const Settings& settings);

}  // namespace batten::detail::ndimage
