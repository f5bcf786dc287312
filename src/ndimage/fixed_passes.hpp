#pragma once

#include "src/ndimage/passes.hpp"

namespace batten::detail::ndimage {

/// run_passes for 8-bit arrays on a GPU, in fixed point. Returns false, and does nothing, unless
/// the request suits that.
[[nodiscard]] bool try_fixed_passes(const Executor& executor, const AnyView& input,
                                    const PassRequest& request, const AnyView& output,
                                    const Settings& settings);

/// The most memory that it takes beside the request's scratch, for so many outputs of a type.
[[nodiscard]] Index tie_list_bytes(const Executor& executor, ElementType type, Index outputs);

}  // namespace batten::detail::ndimage
