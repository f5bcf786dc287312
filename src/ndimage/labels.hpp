#pragma once

#include <batten/core/executor.hpp>
#include <batten/ndimage/detail/gather.hpp>

namespace batten::detail::ndimage {

/// Runs a complete gather of order 1 as a vote among its input's labels.
void vote(const Executor& executor, const Gather& gather, Labels rule);

}  // namespace batten::detail::ndimage
