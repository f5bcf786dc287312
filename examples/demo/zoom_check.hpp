#pragma once

#include <batten/ndimage/options.hpp>

#include "common/any_array.hpp"

namespace example {

/// Compares a few thousand voxels of a zoom with batten::reference, prints what it finds, and says
/// whether they agree. `output` has the element type of `input`.
[[nodiscard]] bool check_zoom(const AnyArray& input, const AnyArray& output,
                              const batten::ZoomOptions& options);

}  // namespace example
