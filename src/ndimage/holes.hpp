// NanPolicy::local. The arrays are in the executor's memory, and are not empty.
#pragma once

#include <batten/core/detail/storage.hpp>

#include "src/ndimage/arguments.hpp"

namespace batten::detail::ndimage {

/// A copy of the input in which each hole near a sample holds one of the nearest, and any other 0.
[[nodiscard]] Storage with_holes_filled(const Executor& executor, const AnyView& input,
                                        const Settings& settings);

/// Whether the prefilter's pad counts as a hole, since cval is not finite.
[[nodiscard]] bool has_hollow_pad(const Settings& settings);

/// Makes NaN of the coefficients that stand for the input's holes. They are padded by
/// settings.pad().
void mark_holes(const Executor& executor, const AnyView& input, const AnyView& coefficients,
                const Settings& settings);

}  // namespace batten::detail::ndimage
