// Running an operation a block at a time, within the executor's budget.
#pragma once

#include "src/ndimage/operation.hpp"

namespace batten::detail::ndimage {

/// False for the many calls that cannot need it.
[[nodiscard]] bool may_stream(const Executor& executor, const AnyView& input,
                              const AnyView& output);

/// The arrays have been checked. Waits.
void stream(const Executor& executor, const Operation& operation, const AnyView& input,
            const AnyView& output, const Settings& settings);

}  // namespace batten::detail::ndimage
